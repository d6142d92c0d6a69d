"""The elements of R4 that are read, with their types. All others are passed over."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError
from pydantic.alias_generators import to_camel

from diarisk.errors import InputError

_PARTIAL_DATE = re.compile(r"\d{4}(-\d\d)?")
_YEARS = range(1850, 9000)


class FhirError(InputError):
    """A resource that cannot be read. The message quotes nothing from it."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where}: {problem}")
        self.where, self.problem = where, problem


class Element(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Coding(Element):
    system: str = ""
    code: str = ""


class Concept(Element):
    coding: tuple[Coding, ...] = ()

    def codes(self, system: str | None = None) -> list[str]:
        return [each.code for each in self.coding if system in (None, each.system)]


class Quantity(Element):
    value: float | None = None
    comparator: str | None = None
    unit: str | None = None
    system: str | None = None
    code: str | None = None


class Period(Element):
    start: str | None = None
    end: str | None = None


class Identifier(Element):
    system: str = ""
    value: str = ""

    @property
    def token(self) -> str:
        """As a search writes it."""
        return f"{self.system}|{self.value}"


class Reference(Element):
    reference: str | None = None
    identifier: Identifier | None = None


class Extension(Element):
    url: str = ""
    value_code: str | None = None
    value_coding: Coding | None = None
    extension: tuple["Extension", ...] = ()


class Resource(Element):
    id: str | None = None


class Patient(Resource):
    identifier: tuple[Identifier, ...] = ()
    gender: str | None = None
    birth_date: str | None = None
    deceased_boolean: StrictBool = False
    deceased_date_time: str | None = None
    extension: tuple[Extension, ...] = ()


class Component(Element):
    code: Concept
    value_quantity: Quantity | None = None
    value_integer: int | None = Field(None, ge=-(2**31), lt=2**31)
    value_codeable_concept: Concept | None = None
    data_absent_reason: Concept | None = None


class Observation(Resource, Component):
    status: str
    subject: Reference = Reference()
    focus: tuple[Reference, ...] = ()
    effective_date_time: str | None = None
    effective_instant: str | None = None
    effective_period: Period = Period()
    issued: str | None = None
    component: tuple[Component, ...] = ()


class Condition(Resource):
    code: Concept = Concept()
    subject: Reference = Reference()
    clinical_status: Concept = Concept()
    verification_status: Concept = Concept()
    onset_date_time: str | None = None
    onset_period: Period = Period()
    recorded_date: str | None = None
    abatement_date_time: str | None = None
    abatement_period: Period | None = None
    abatement_string: str | None = None


class RelativesCondition(Element):
    code: Concept


class FamilyMemberHistory(Resource):
    status: str
    subject: Reference = Field(Reference(), alias="patient")
    relationship: Concept
    condition: tuple[RelativesCondition, ...] = ()


class Issue(Element):
    severity: str


class OperationOutcome(Element):
    issue: tuple[Issue, ...] = ()


class Entry(Element):
    full_url: str | None = None
    resource: dict[str, Any] | None = None


class Link(Element):
    relation: str
    url: str


class Bundle(Element):
    entry: tuple[Entry, ...] = ()
    link: tuple[Link, ...] = ()

    @property
    def next_page(self) -> str | None:
        return next((link.url for link in self.link if link.relation == "next"), None)


AnyElement = TypeVar("AnyElement", bound=Element)


def parse(kind: type[AnyElement], data: object, where: str) -> AnyElement:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        path = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        shapes = {"model_type": "Input should be an object", "tuple_type": "Input should be a list"}
        raise FhirError(where + path, f"{shapes.get(first['type'], first['msg'])}.") from None


def moment(text: str | None, where: str) -> datetime | None:
    """A FHIR dateTime. A year or a month alone stands for its first day."""
    if text is None:
        return None
    whole = f"{text}-01-01"[:10] if _PARTIAL_DATE.fullmatch(text) else text
    try:
        found = datetime.fromisoformat(whole)
    except ValueError:
        found = datetime.min
    if found.year not in _YEARS:
        raise FhirError(where, "This is not a date. Write it as 2024-03-31.")
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def last_day(text: str | None, where: str) -> date | None:
    """The last day that a FHIR dateTime allows, which may be a year or a month alone."""
    first = moment(text, where)
    if first is None or text is None:
        return None
    if not _PARTIAL_DATE.fullmatch(text):
        return first.date()
    month = first.month if "-" in text else 12
    return date(first.year, month, monthrange(first.year, month)[1])
