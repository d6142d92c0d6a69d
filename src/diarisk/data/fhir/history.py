"""Readings from a Patient, a Condition and a FamilyMemberHistory. No record means unknown."""

from collections.abc import Iterator
from datetime import date

from diarisk.clinical.care import Reading
from diarisk.clinical.care.chart import LONGEST_PREGNANCY
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.fhir import codes
from diarisk.data.fhir.resources import (
    Condition,
    FamilyMemberHistory,
    Patient,
    Period,
    last_day,
    moment,
)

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
        if "differential" in verification:
            yield f"{label}: a differential diagnosis was left out."
            continue
        if verification & {"unconfirmed", "provisional"}:
            yield f"{label}: the diagnosis is counted, though it is not confirmed."
        began = condition.onset_date_time or condition.onset_period.start or condition.recorded_date
        if key != "pregnant":
            onset = moment(began, f"{where}.onset")
            yield Reading(key, "yes", when=onset.date() if onset else None)
        elif _has_ended(condition):
            yield from _end_of_pregnancy(condition, where, today)
        else:
            # An open pregnancy with no date must not give way to an old "not pregnant".
            since = min(last_day(began, f"{where}.onset") or today, today)
            if (today - since).days > LONGEST_PREGNANCY:
                yield f"A pregnancy still open after {LONGEST_PREGNANCY} days was taken as ended."
            yield Reading(key, "yes", when=since)


def _end_of_pregnancy(condition: Condition, where: str, today: date) -> Iterator[Reading]:
    """It outranks an earlier positive status. An ICD code may end with its week or trimester."""
    ended = condition.abatement_date_time or (condition.abatement_period or Period()).start
    end = moment(ended, f"{where}.abatement")
    if end and end.date() <= today and condition.code.codes(codes.SNOMED):
        yield Reading("pregnant", "no", when=end.date())


def _has_ended(condition: Condition) -> bool:
    closed = {"inactive", "remission", "resolved"} & set(condition.clinical_status.codes())
    ends = condition.abatement_date_time, condition.abatement_period, condition.abatement_string
    return bool(closed) or any(ends)


def read_relative(relative: FamilyMemberHistory, local: codes.LocalCodes) -> Iterator[Reading]:
    if relative.status in ("entered-in-error", "health-unknown"):
        return
    keys = {key for each in relative.condition for key in codes.conditions_in(each.code, local)}
    if keys & {"known_diabetes", "family_history"}:  # records give a relative either code
        named = relative.relationship.codes(codes.ROLE) + relative.relationship.codes(codes.SNOMED)
        degree = next((codes.RELATIVES[code] for code in named if code in codes.RELATIVES), "")
        yield from (Reading(key, "yes") for key in _ANSWERED_BY.get(degree, ()))
