"""Which models a plan fits, in what order, and which one is saved."""

from dataclasses import dataclass, replace

from diarisk.errors import InputError
from diarisk.explain.stability import mixture_instability
from diarisk.learners.base import Learner
from diarisk.learners.ensembles.base import Ensemble
from diarisk.learners.ensembles.blend import BlendClassifier
from diarisk.learners.ensembles.hybrid import HybridClassifier
from diarisk.learners.registry import LEARNERS, check_type, learner_class, make_learner
from diarisk.learners.search import Range, Search
from diarisk.studies.plan import ModelSpec, Plan
from diarisk.studies.splits import LARGE

YARDSTICK = "logistic"
BLEND = "blend"
DEFAULT = "default"
"""The kind of the entrant that stands for the whole default recipe."""
# The default blend's network on a large table. There, the usual one takes four times as long to
# train and to run, and gives the blend the same inner loss.
LARGE_TABLE_NETWORK = {"hidden": (64, 32), "dropout": 0.2}


@dataclass(frozen=True)
class Entrant:
    label: str
    kind: str
    """Its learner's name in the registry."""
    learner: Learner
    members: tuple[str, ...] = ()
    search: Search | None = None


@dataclass(frozen=True)
class Lineup:
    entrants: dict[str, Entrant]
    """Members come before their ensembles."""
    final: str

    def only_final(self) -> "Lineup":
        needed = {self.final}
        for name, entrant in reversed(self.entrants.items()):
            if name in needed:
                needed.update(entrant.members)
        return replace(self, entrants={n: e for n, e in self.entrants.items() if n in needed})


def line_up(plan: Plan, n_rows: int = 0) -> Lineup:
    """The models named, their members and the yardstick.

    The final model is settled here, before any row is seen: picking the best held-out figure
    would make that figure too good.
    """
    named = _named(plan)
    singles = tuple(name for name in named if not _is_ensemble(name, plan))
    usual = BLEND if BLEND in named or len(singles) > 1 else named[-1]
    final = _spelt(plan.final, plan) if plan.final else usual
    entrants: dict[str, Entrant] = {}

    def enter(name: str, within: tuple[str, ...]) -> None:
        if name in within:
            raise InputError(f"The model {name!r} is among its own members. Correct `members`.")
        if name not in entrants:
            entrant = _entrant(name, plan, singles)
            for member in entrant.members:
                enter(member, (*within, name))
            entrants[name] = entrant

    for name in (YARDSTICK, *named, final):
        enter(name, ())
    if unused := [name for name in plan.model if name not in entrants]:
        raise InputError(
            f"The plan has a [model.{unused[0]}] table. Add {unused[0]!r} to `models`."
        )
    if n_rows >= LARGE and named == (final,) == (BLEND,) and not plan.model:
        entrants["dnn"].learner.set_params(**LARGE_TABLE_NETWORK)
    if plan.default_recipe:
        name = DEFAULT if BLEND in entrants else BLEND
        entrants[name] = Entrant("diarisk’s default recipe", DEFAULT, BlendClassifier())
    return Lineup(entrants, final)


def _spelt(name: str, plan: Plan) -> str:
    return name if name in plan.model else name.lower()


def _named(plan: Plan) -> tuple[str, ...]:
    names = [_spelt(name, plan) for name in plan.models]
    expanded = (part for name in names for part in (LEARNERS if name == "all" else [name]))
    return tuple(dict.fromkeys(expanded)) or (BLEND,)


def _kind(name: str, plan: Plan) -> str:
    return plan.model.get(name, ModelSpec()).learner or name


def _is_ensemble(name: str, plan: Plan) -> bool:
    return issubclass(learner_class(_kind(name, plan)), Ensemble)


def _entrant(name: str, plan: Plan, singles: tuple[str, ...]) -> Entrant:
    spec, kind = plan.model.get(name, ModelSpec()), _kind(name, plan)
    learner = make_learner(kind, **spec.settings)
    for setting, value in spec.settings.items():
        check_type(kind, setting, [value])
    label = spec.label or (LEARNERS[name].label if name == kind else name)
    if not isinstance(learner, Ensemble):
        if spec.members:
            raise InputError(f"{kind} is not an ensemble. Remove `members` from [model.{name}].")
        if spec.tune:  # a bad space is refused now, not after an hour
            for setting, values in spec.tune.space_for(learner).items():
                check_type(kind, setting, values.points() if isinstance(values, Range) else values)
        return Entrant(label, kind, learner, search=spec.tune)
    if spec.tune or "members" in spec.settings:
        raise InputError(
            f"{name} is an ensemble. List `members` directly under [model.{name}], and give "
            "`tune` in each member's own table."
        )
    members = spec.members or learner.usual_members
    if isinstance(learner, BlendClassifier):
        members = spec.members or singles or members
        learner.allow_rows = learner.allow_rows or plan.save_rows
    if isinstance(learner, HybridClassifier) and plan.pareto and plan.bagging:
        learner.instability = mixture_instability
    return Entrant(label, kind, learner, members)
