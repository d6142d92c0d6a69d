"""Readings from a Patient, a Condition and a FamilyMemberHistory. No record means unknown."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from diarisk.clinical.care import Reading
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.fhir import codes
from diarisk.data.fhir.resources import Condition, FamilyMemberHistory, Patient, moment

_US_CORE = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-"
_HISPANIC = "2135-2"
_MEXICAN = {"2148-5", "2149-3", "2150-1", "2151-9", "2152-7", "2153-5"}
_RACES = {"2106-3": "white", "2054-5": "black", "2028-9": "asian"}
_OTHER_RACES = {"1002-5", "2076-8", "2131-1"}
_ANSWERED_BY = {
    "parent": ("family_history", "parental_history"),
    "sibling": ("family_history", "sibling_history"),
    "child": ("family_history",),
    "distant": ("distant_family_history",),
}


def birth_date(patient: Patient, where: str) -> date | None:
    """Of a year or a month alone, the last day, so that no child is taken for an adult."""
    born = moment(patient.birth_date, f"{where}.birthDate")
    if born is None or patient.birth_date is None:
        return None
    if len(patient.birth_date) == len("1970"):
        return date(born.year, 12, 31)
    if len(patient.birth_date) == len("1970-01"):
        return date(born.year, born.month, monthrange(born.year, born.month)[1])
    return born.date()


def read_patient(patient: Patient) -> Iterator[Reading]:
    at_birth = (e.value_code for e in patient.extension if e.url == f"{_US_CORE}birthsex")
    sex = {"F": "female", "M": "male"}.get(next(at_birth, None) or "", patient.gender)
    if sex in ("female", "male"):
        yield Reading("sex", sex)
    if ethnicity := _ethnicity(patient):
        yield Reading("ethnicity", ethnicity)


def _ethnicity(patient: Patient) -> str | None:
    """As NHANES does it: Hispanic origin comes before race, and several races are "other"."""
    origin = _codes(patient, "ethnicity") | _codes(patient, "race")  # some record it as a race
    if origin & _MEXICAN:
        return "mexican_american"
    if _HISPANIC in origin:
        return "other_hispanic"
    races = origin & {*_RACES, *_OTHER_RACES}
    if len(races) == 1:
        return _RACES.get(races.pop(), "other")
    return "other" if races else None


def _codes(patient: Patient, name: str) -> set[str]:
    parts = (part for e in patient.extension if e.url == _US_CORE + name for part in e.extension)
    return {part.value_coding.code for part in parts if part.value_coding}


def read_condition(
    condition: Condition, where: str, local: codes.LocalCodes, today: date
) -> Iterator[Reading | str]:
    """A condition that has ended is still history. Only a pregnancy must be current."""
    verification = set(condition.verification_status.codes())
    if verification & {"refuted", "entered-in-error"}:
        return
    for key in codes.conditions_in(condition.code, local):
        label = CATALOGUE[key].label
        if key == "pregnant" and _has_ended(condition):
            continue
        if "differential" in verification:
            yield f"{label}: a differential diagnosis was left out."
            continue
        if verification & {"unconfirmed", "provisional"}:
            yield f"{label}: the diagnosis is counted, though it is not confirmed."
        began = condition.onset_date_time or condition.onset_period.start or condition.recorded_date
        onset = moment(began, f"{where}.onset")
        if key == "pregnant" and onset and (today - onset.date()).days > 365:
            yield f"{label}: the Condition is over a year old and still open. Close it if it ended."
        # An open pregnancy with no date must not give way to an old "not pregnant".
        undated = today if key == "pregnant" else None
        yield Reading(key, "yes", when=onset.date() if onset else undated)


def _has_ended(condition: Condition) -> bool:
    closed = {"inactive", "remission", "resolved"} & set(condition.clinical_status.codes())
    ends = condition.abatement_date_time, condition.abatement_period, condition.abatement_string
    return bool(closed) or any(ends)


def read_relative(relative: FamilyMemberHistory, local: codes.LocalCodes) -> Iterator[Reading]:
    if relative.status in ("entered-in-error", "health-unknown"):
        return
    if any("known_diabetes" in codes.conditions_in(c.code, local) for c in relative.condition):
        named = relative.relationship.codes(codes.ROLE) + relative.relationship.codes(codes.SNOMED)
        degree = next((codes.RELATIVES[code] for code in named if code in codes.RELATIVES), "")
        yield from (Reading(key, "yes") for key in _ANSWERED_BY.get(degree, ()))
