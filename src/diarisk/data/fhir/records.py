"""Resources, in any order, gathered into one record for each patient."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from urllib.parse import unquote

from diarisk.clinical.care import Chart, Reading
from diarisk.clinical.care.chart import years_between
from diarisk.clinical.care.plan import ADULT
from diarisk.data.fhir import history, observations
from diarisk.data.fhir.codes import LocalCodes
from diarisk.data.fhir.resources import (
    Bundle,
    Condition,
    FamilyMemberHistory,
    FhirError,
    Observation,
    Patient,
    Resource,
    last_day,
    parse,
)

_TYPE = re.compile(r"[A-Z][a-z][A-Za-z]+")
_ID = re.compile(r"[A-Za-z0-9.-]{1,64}")
_PATIENT_ID = re.compile(r"(?:^urn:uuid:|(?:^|/)Patient/)([^/]+)(?:/_history/[^/]+)?$")
_BY_IDENTIFIER = "Patient?identifier="
_URI = re.compile(r"(urn:|https?://)[!-~]{1,500}")
_GROWN = 16  # the age from which a height or a weight still says something of the adult
_BODY = ("height", "weight", "bmi", "waist", "hip")


@dataclass(frozen=True)
class PatientRecord:
    id: str | None
    reference: str | None
    """How another resource refers to the patient."""
    chart: Chart
    notes: tuple[str, ...]
    """What was left out, and why."""


@dataclass
class _Found:
    readings: list[tuple[float, Reading]] = field(default_factory=list)
    """Each with its time, which orders those of one day."""
    notes: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class _Person:
    id: str | None
    reference: str | None
    born: date | None
    deceased: bool
    readings: tuple[Reading, ...]
    names: frozenset[str]
    """The keys under which other resources may name them."""


class Records:
    """Keeps the readings and lets each resource go, so a large export need not fit in memory."""

    def __init__(self, today: date, local_codes: LocalCodes | None = None) -> None:
        self._today, self._local = today, local_codes or {}
        self._people: dict[object, _Person] = {}
        self._found: defaultdict[str | None, _Found] = defaultdict(_Found)

    def add(self, data: object, where: str, full_url: str | None = None) -> None:
        """Take a resource or a Bundle. `where` names its place in error messages."""
        if not isinstance(data, dict) or not _TYPE.fullmatch(str(data.get("resourceType", ""))):
            raise FhirError(where, "It has no resourceType, spelt as in Patient or Condition.")
        match data["resourceType"]:
            case "Bundle":
                self._add_bundle(parse(Bundle, data, where), where)
            case "Patient":
                self._add_patient(parse(Patient, data, where), where, full_url)
            case "Observation":
                self._add_observation(parse(Observation, data, where), where, full_url)
            case "Condition":
                condition = parse(Condition, data, where)
                found = history.read_condition(condition, where, self._local, self._today)
                self._keep(found, condition, full_url)
            case "FamilyMemberHistory":
                relative = parse(FamilyMemberHistory, data, where)
                self._keep(history.read_relative(relative, self._local), relative, full_url)

    def patients(self) -> Iterator[PatientRecord]:
        for person in self._people.values():
            yield self._record(person, sorted(person.names))

    def only_patient(self, where: str) -> PatientRecord:
        """The record of the one patient. A resource that names no subject is taken as theirs."""
        if len(self._people) != 1:
            raise FhirError(where, f"It must hold one Patient, and holds {len(self._people)}.")
        (person,) = self._people.values()
        strangers = set(self._found) - {None, *person.names}
        subjects = list(filter(None, self._found))
        nameless = not (person.id or person.reference)
        if nameless and len(subjects) == 1 and not subjects[0].startswith(_BY_IDENTIFIER):
            return self._record(person, list(self._found))
        record = self._record(person, [*sorted(person.names), None])
        note = "Resources whose subject is not this Patient were left out."
        return replace(record, notes=(*record.notes, note)) if strangers else record

    def _add_bundle(self, bundle: Bundle, where: str) -> None:
        for position, entry in enumerate(bundle.entry):
            if entry.resource is not None:
                self.add(entry.resource, f"{where}.entry[{position}].resource", entry.full_url)

    def _add_patient(self, patient: Patient, where: str, full_url: str | None) -> None:
        reference = _reference(patient, full_url)
        tokens = (_BY_IDENTIFIER + each.token for each in patient.identifier if each.value)
        names = frozenset(filter(None, [patient.id, _subject(full_url), *tokens]))
        born = last_day(patient.birth_date, f"{where}.birthDate")  # so no child passes for an adult
        if born and born.year > self._today.year:
            raise FhirError(f"{where}.birthDate", "It is in the future.")
        sources = (reference,) if reference else ()
        readings = tuple(replace(r, sources=sources) for r in history.read_patient(patient))
        deceased = patient.deceased_boolean or patient.deceased_date_time is not None
        born = born and min(born, self._today)
        person = _Person(patient.id, reference, born, deceased, readings, names)
        key = patient.id or full_url or where
        if self._people.get(key, person).born != born:
            raise FhirError(
                where, "A Patient born on another day has this id. Give each their own."
            )
        self._people[key] = person

    def _add_observation(self, observation: Observation, where: str, full_url: str | None) -> None:
        for variable, part in observations.measures(observation):
            taken = observations.taken(observation, where)
            day = taken.date() if taken else None
            found = observations.read(observation.status, variable, part, day, self._today)
            self._keep(found, observation, full_url, taken)

    def _keep(
        self,
        items: Iterable[Reading | str],
        resource: Observation | Condition | FamilyMemberHistory,
        full_url: str | None,
        taken: datetime | None = None,
    ) -> None:
        name, identifier = resource.subject.reference, resource.subject.identifier
        if not name and identifier:
            name = _BY_IDENTIFIER + identifier.token
        for item in items:
            found = self._found[_subject(name)]
            if isinstance(item, str):
                found.notes[item] = None
            else:
                reference = _reference(resource, full_url)
                reading = replace(item, sources=(reference,) if reference else ())
                found.readings.append((taken.timestamp() if taken else 0, reading))

    def _record(self, person: _Person, names: Iterable[str | None]) -> PatientRecord:
        found = [self._found[name] for name in names if name in self._found]
        timed = sorted((pair for each in found for pair in each.readings), key=lambda p: p[0])
        readings = [reading for _, reading in timed if not self._outgrown(person, reading)]
        chart = Chart((*person.readings, *readings), self._today, person.born, person.deceased)
        notes = [note for each in found for note in each.notes]
        if len(readings) < len(timed) and "bmi" not in chart.latest:
            notes.append("Body measurements from childhood were left out.")
        return PatientRecord(person.id, person.reference, chart, tuple(dict.fromkeys(notes)))

    def _outgrown(self, person: _Person, reading: Reading) -> bool:
        if reading.key not in _BODY or person.born is None or reading.when is None:
            return False
        now, then = (years_between(person.born, day) for day in (self._today, reading.when))
        return now >= ADULT and then < _GROWN


def read_bundle(
    bundle: object, today: date, local_codes: LocalCodes | None = None
) -> PatientRecord:
    """The record of the one patient in a Bundle."""
    if not isinstance(bundle, dict) or bundle.get("resourceType") != "Bundle":
        raise FhirError("Bundle.resourceType", "Send a FHIR R4 Bundle, as JSON.")
    records = Records(today, local_codes)
    records.add(bundle, "Bundle")
    record = records.only_patient("Bundle")
    if parse(Bundle, bundle, "Bundle").next_page:
        partial = "The Bundle is one page of several, so newer results or diagnoses may be missing."
        return replace(record, notes=(*record.notes, partial))
    return record


def _subject(reference: str | None) -> str | None:
    if reference and reference.startswith(_BY_IDENTIFIER):
        return unquote(reference)
    found = _PATIENT_ID.search(reference or "")
    return found[1] if found else reference


def _reference(resource: Resource, full_url: str | None) -> str | None:
    if resource.id and _ID.fullmatch(resource.id):
        return f"{type(resource).__name__}/{resource.id}"
    return full_url if full_url and _URI.fullmatch(full_url) else None
