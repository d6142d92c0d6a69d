"""A plan's `[variants.NAME]` tables: other plans, written as changes to it."""

from diarisk.errors import InputError
from diarisk.studies.plan import Plan
from diarisk.studies.plan_file import make_plan


def variant_of(plan: Plan, name: str, _within: tuple[str, ...] = ()) -> Plan:
    """A whole plan, with no variants of its own.

    Tables merge key by key, but a `[model.NAME]` table replaces the one of that name.
    """
    if name not in plan.variants:
        known = ", ".join(plan.variants) or "none"
        raise InputError(f"The plan has no [variants.{name}] table. Its variants are: {known}.")
    if name in _within:
        raise InputError(f"[variants.{name}] extends itself. Correct `extends`.")
    changes = dict(plan.variants[name])
    if fixed := {"variants", "data", "out"} & set(changes):
        raise InputError(f"[variants.{name}] cannot set `{min(fixed)}`. Set it for the whole plan.")
    parent = changes.pop("extends", None)
    base = plan if parent is None else variant_of(plan, str(parent), (*_within, name))
    replaced = changes["model"] if isinstance(changes.get("model"), dict) else {}
    kept = {model: spec for model, spec in base.model.items() if model not in replaced}
    try:
        varied = make_plan(base.model_copy(update={"variants": {}, "model": kept}), **changes)
    except InputError as error:
        raise InputError(f"In [variants.{name}]: {error}") from None
    return _without_idle_models(varied) if "models" in changes else varied


def _without_idle_models(plan: Plan) -> Plan:
    """A variant that names fewer models need not also strike out their tables."""
    needed = ["logistic", *plan.models, *filter(None, [plan.final])]
    for name in needed:
        members = plan.model[name].members if name in plan.model else ()
        needed.extend(member for member in members if member not in needed)
    return plan.model_copy(update={"model": {n: s for n, s in plan.model.items() if n in needed}})
