"""Readings from an Observation."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime

from diarisk.clinical.care import GLYCAEMIC, Reading
from diarisk.clinical.variables import CATALOGUE, Variable
from diarisk.data.fhir import codes
from diarisk.data.fhir.resources import Component, Observation, Quantity, moment

_USED = ("final", "amended", "corrected")
_VOID = ("registered", "cancelled", "entered-in-error")
_COMPARATORS = (None, "<", "<=", ">=", ">")


def measures(observation: Observation) -> list[tuple[Variable, Component]]:
    """The parts of an Observation that are catalogue variables of the patient, not of a foetus."""
    if observation.status in _VOID or observation.focus:
        return []
    found = []
    for part in (observation, *observation.component):
        keys = [codes.MEASURES[c] for c in part.code.codes(codes.LOINC) if c in codes.MEASURES]
        if keys and part.data_absent_reason is None:
            # A result coded both as glucose and as fasting glucose is the more specific one.
            found.append((CATALOGUE[min(keys, key=lambda key: key == "glucose")], part))
    return found


def taken(observation: Observation, where: str) -> datetime | None:
    period = observation.effective_period
    effective = observation.effective_date_time or observation.effective_instant
    text = effective or period.start or period.end
    return moment(text, f"{where}.effective") or moment(observation.issued, f"{where}.issued")


def read(
    status: str, variable: Variable, part: Component, when: date | None, today: date
) -> Iterator[Reading | str]:
    """Yield the readings of one measure, or a note on why it is left out."""
    left_out = f"{variable.label}: a result was left out, since"
    if status not in _USED:
        yield f"{left_out} it is not final."
    elif when and (when - today).days > 1:  # a day's grace for time zones
        yield f"{left_out} it is dated in the future."
    elif variable.kind != "numeric":
        yield from _answers(variable.key, part, when)
    elif isinstance(found := _measurement(variable, part), str):
        yield f"{left_out} {found}."
    else:
        yield replace(found, when=when)


def _measurement(variable: Variable, part: Component) -> Reading | str:
    quantity = part.value_quantity or Quantity(value=part.value_integer)
    if quantity.value is None:
        return "it holds no number"
    if quantity.comparator not in _COMPARATORS:
        return "its comparator is not known"
    unit = _unit(variable, quantity)
    if variable.units and unit is None:
        return f"its unit is missing or is not {' or '.join(variable.symbols)}"
    low, high = variable.plausible_in(unit)
    # A glucose beyond the plausible range may be a crisis, which must not be passed over.
    crisis = variable.key in GLYCAEMIC and variable.key != "hba1c" and unit == variable.unit
    if not low <= quantity.value <= high * (3 if crisis else 1):
        return "its value is impossible in its unit"
    return Reading(variable.key, quantity.value, unit, comparator=quantity.comparator)


def _unit(variable: Variable, quantity: Quantity) -> str | None:
    """The UCUM code decides. The text for people serves only where there is no such code."""
    coded = quantity.code if quantity.system in (None, codes.UCUM) else None
    text = coded or quantity.unit
    return variable.find_unit(text) if text else None


def _answers(key: str, part: Component, when: date | None) -> Iterator[Reading]:
    concept, known = part.value_codeable_concept, codes.ANSWERS.get(key, {})
    given = concept.codes(codes.SNOMED) + concept.codes(codes.LOINC) if concept else []
    answer = next((known[code] for code in given if code in known), None)
    if answer is None:
        return
    yield Reading(key, answer, when=when)
    if key == "smoking_status":
        yield Reading("smoker", "yes" if answer == "current" else "no", when=when)
