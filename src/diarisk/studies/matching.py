"""Matching a new cohort's outcome to the one that a model predicts."""

from dataclasses import replace

import numpy as np

from diarisk.data import cells
from diarisk.data.cells import NOT_KNOWN
from diarisk.data.findings import listing
from diarisk.data.headers import headers_called
from diarisk.data.outcome import Outcome, named_stage
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError
from diarisk.model.card import ModelCard, usual_outputs
from diarisk.model.risk_model import RiskModel
from diarisk.predictors.compose import chain
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import ToMargins, ToProbabilities
from diarisk.studies.plan import Plan


def with_model_classes(plan: Plan, card: ModelCard, sheet: Sheet) -> Plan:
    """Where the table's labels are those of training, they mean what they meant there."""
    if plan.event is not None or plan.classes or plan.bands or plan.outcome is None:
        return plan
    if len(headers := headers_called(plan.outcome, sheet.headers)) != 1:
        return plan
    found = set(sheet.labels(headers[0]).categories) - NOT_KNOWN
    own = [cells.label(name) for name in card.classes]
    same_column = bool(headers_called(card.outcome, headers))
    if found == set(own) and (same_column or not all(map(_is_code, card.classes))):
        return plan.model_copy(update={"classes": card.classes})
    if same_column and card.classes[0] == f"not {card.classes[-1]}" and own[-1] in found:
        return plan.model_copy(update={"event": card.classes[-1]})
    if found == set(own) and cells.yes_no(own[-1]) is False:
        raise InputError(
            f"The model's event is {card.outcome} = {card.classes[-1]}, and it is not obvious "
            f"which value of {headers[0]!r} means the same. Name it with --event VALUE."
        )
    return plan


def _is_code(name: str) -> bool:
    """A label whose meaning depends on the column that holds it."""
    return name.isdecimal() or cells.yes_no(cells.label(name)) is not None


def matched(model: RiskModel, outcome: Outcome, plan: Plan) -> RiskModel:
    """The model with the outcome's number of classes, unless they mean different things."""
    card, ours, theirs = model.card, model.card.classes, outcome.classes
    if len(theirs) > len(ours):
        raise InputError(
            f"The model predicts one event ({card.outcome} = {ours[-1]}), and {outcome.name} has "
            f"the classes {listing(theirs)}. Name the one that is its event with --event VALUE."
        )
    pairs = zip(ours, theirs, strict=True) if len(ours) == len(theirs) else [(ours[-1], theirs[-1])]
    for own, new in pairs:
        stages = named_stage(own), named_stage(new)
        misplaced = new != own and new in ours and not _is_code(new)
        if misplaced or (None not in stages and stages[0] != stages[1]):
            raise InputError(
                f"The model predicts {listing(ours)} ({card.outcome}), and the new outcome is "
                f"{listing(theirs)} ({outcome.name}), so {new} would be taken for {own}. Choose "
                "the outcome, or the --event, that means what the model's does."
            )
    if len(theirs) == len(ours):
        return model
    if "risk" not in card.outputs and plan.event is None and named_stage(theirs[-1]) != 2:
        raise InputError(
            f"The model has the classes {listing(ours)}, and {outcome.name} has two. If "
            f"{theirs[-1]} means the model's {ours[-1]}, and nothing milder, say so with "
            f"--event {theirs[-1]}."
        )
    return _event_against_the_rest(model)


def _event_against_the_rest(model: RiskModel) -> RiskModel:
    card = model.card
    event = np.isin(range(len(card.classes)), card.outputs.get("risk", len(card.classes) - 1))
    summed = Linear(np.column_stack([~event, event]) * 1.0, np.zeros(2))
    classes = f"not {card.classes[-1]}", card.classes[-1]
    changes = {"classes": classes, "outputs": usual_outputs(classes)}
    return replace(
        model,
        predictor=chain(model.predictor, ToProbabilities(), summed, ToMargins()),
        card=card.model_copy(update=changes),
    )
