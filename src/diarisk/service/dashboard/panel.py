"""A list of patients in the order in which to test them. The model orders; it excludes no one."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, Self

import numpy as np
import pandas as pd

from diarisk.clinical import roles
from diarisk.clinical.care import GLYCAEMIC, CarePlan, Chart, Reading, care_plans
from diarisk.clinical.spelling import words
from diarisk.data.headers import match_headers
from diarisk.data.origin import reading_notes, row_name
from diarisk.errors import InputError
from diarisk.explain import wording
from diarisk.model.risk_model import Intake, RiskModel, with_columns
from diarisk.service.dashboard.columns import FOR_CARE, SYMPTOMS
from diarisk.service.dashboard.patient import leading
from diarisk.service.dashboard.uploads import read_dates, read_rows, without_options
from diarisk.service.fields import input_columns

Group = Literal["review", "test", "waiting", "unsure", "not_due", "excluded"]
GROUPS: dict[Group, str] = {
    "review": "Review now",
    "test": "Test now",
    "waiting": "Due, over capacity",
    "unsure": "May be due",
    "not_due": "Not due",
    "excluded": "Not for screening",
}
PAGE = 20
_NAMED = 3
_OF_A_TEST = re.compile(r"test|result|lab|sample|a1c|glucose|fpg", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    position: int
    """The row in the table."""
    plan: CarePlan
    risk: float | None
    flags: tuple[str, ...]
    group: Group
    rank: int | None = None
    """The place in the queue of those who are due."""

    @property
    def grounds(self) -> str:
        """The results, or else the guidelines' reasons, behind the next step."""
        results = [f"{r.reading.label} {r.reading.shown}" for r in self.plan.glycaemia.results]
        reasons = [reason.text for reason in self.plan.reasons] if self.plan.due else []
        return "; ".join([*results, *reasons[:_NAMED]])


@dataclass(frozen=True, eq=False)
class Panel:
    model: RiskModel
    table: pd.DataFrame
    intake: Intake
    members: list[Member]
    """In the order of `GROUPS`, and within each by falling risk."""
    unused: list[str]
    """The headers that neither the model nor a guideline reads."""
    notes: list[str]

    @classmethod
    def of(cls, model: RiskModel, table: pd.DataFrame, capacity: int | None, today: date) -> Self:
        intake, rows = model.intake(table), read_rows(table, model, FOR_CARE)
        risks = np.where(intake.applies, model.risks(intake.X)[:, model.outputs.index()], np.nan)
        headers = list(map(str, table.columns))
        dated = _date_of_test(headers) if set(GLYCAEMIC) & set(rows.headers) else None
        days = read_dates(table[dated], today) if dated else [None] * len(table)
        charts = [_chart(row, day, today) for row, day in zip(rows.readings, days, strict=True)]
        members = []
        for position, plan in enumerate(care_plans(charts)):
            risk = None if plan.no_risk or math.isnan(risks[position]) else float(risks[position])
            said = f"{intake.flags[position]}; {rows.flags[position]}".split("; ")
            flags = tuple(dict.fromkeys(filter(None, said)))
            members.append(Member(position, plan, risk, flags, _group(plan)))
        read = {*match_headers(input_columns(model), headers).values(), *rows.headers.values()}
        unused = [header for header in headers if header not in {*read, dated}]
        notes = list(map(without_options, reading_notes(table)))
        if set(GLYCAEMIC) & set(rows.headers) and not dated:
            notes.append(
                "The blood results have no dates, so none of them postpones a test. "
                "Add a column “Test date” to count them."
            )
        return cls(model, table, intake, _ranked(members, capacity), unused, notes)

    @property
    def counts(self) -> Counter[Group]:
        return Counter(member.group for member in self.members)

    def page(self, group: Group | None, number: int) -> "Page":
        """With no group, everyone: so those who need review come first."""
        members = [member for member in self.members if group in (None, member.group)]
        last = max(math.ceil(len(members) / PAGE), 1)
        number = min(number, last)
        return Page(members[(number - 1) * PAGE : number * PAGE], number, last, len(members))

    @property
    def naming(self) -> list[str]:
        """The columns that say who a row is."""
        named = [h for h in self.unused if roles.is_identifier(h) or "name" in words(h)]
        return (named or self.unused[:1])[:3]

    def who(self, member: Member) -> tuple[str, str]:
        given = (self.table[header].iloc[member.position] for header in self.naming)
        name = " ".join(str(cell) for cell in given if not pd.isna(cell))
        return name, row_name(self.table, member.position).partition(" of ")[0]

    def reasons(self, members: Sequence[Member]) -> dict[int, str]:
        """By position, what raises each risk most."""
        positions = [member.position for member in members if member.risk is not None]
        if not positions or self.model.background is None:
            return {}
        X, flags, applies = self.intake
        some = Intake(X[positions], [flags[p] for p in positions], applies[positions])
        explanation = self.model.explanation(some)
        return {
            position: ", ".join(
                f"{wording.in_sentence(reason.column)} ({reason.shown})"
                for reason in leading(explanation, row, raising=True)[:_NAMED]
            )
            for row, position in enumerate(positions)
        }

    def result(self, most_explained: int) -> pd.DataFrame:
        """The table in ranked order. Only its leading rows are explained, since that is slow."""
        members = sorted(self.members, key=lambda member: member.position)
        scored = [member for member in self.members if member.risk is not None]
        reasons = self.reasons(scored[:most_explained])
        withheld = np.array([member.risk is None for member in members])
        risks = np.where(withheld[:, None], np.nan, self.model.risks(self.intake.X))
        added = {
            "test_rank": pd.array([member.rank for member in members], "Int64"),
            "test_group": [GROUPS[member.group] for member in members],
            "next_step": [member.plan.headline for member in members],
            "grounds": [member.grounds for member in members],
            **dict(zip(self.model.outputs.names, risks.T, strict=True)),
            "raised_by": [reasons.get(member.position, "") for member in members],
            "flags": ["; ".join(member.flags) for member in members],
            "about_risk": about_risk(self.model),
        }
        return with_columns(self.table, added).iloc[[member.position for member in self.members]]


@dataclass(frozen=True)
class Page:
    members: list[Member]
    number: int
    last: int
    total: int


def about_risk(model: RiskModel) -> str:
    return f"{model.card.calibration_statement} diarisk supports decisions and does not diagnose."


def _date_of_test(headers: Sequence[str]) -> str | None:
    found = [h for h in headers if roles.is_date(h) and _OF_A_TEST.search(h)]
    if len(found) > 1:
        raise InputError(
            f"Cannot tell whether {found[0]!r} or {found[1]!r} dates the blood results. "
            "Keep one of them."
        )
    return found[0] if found else None


def _chart(readings: Sequence[Reading], tested: date | None, today: date) -> Chart:
    dated = (replace(r, when=tested) if r.key in GLYCAEMIC else r for r in readings)
    return Chart(tuple(dated), today, symptoms=Reading(SYMPTOMS, "yes") in readings)


def _group(plan: CarePlan) -> Group:
    if plan.priority in ("urgent", "high"):
        return "review"
    if plan.stage == "excluded":
        return "excluded"
    return "unsure" if plan.due is None else "test" if plan.due else "not_due"


def _ranked(members: Sequence[Member], capacity: int | None) -> list[Member]:
    """Whoever is due but has no risk heads the queue: unknown is not low."""

    def order(member: Member) -> tuple[int, bool, float]:
        risk = math.inf if member.risk is None else member.risk
        return list(GROUPS).index(member.group), member.plan.priority != "urgent", -risk

    ranked, rank = [], 0
    for member in sorted(members, key=order):
        if member.group == "test":
            rank += 1
            over = capacity is not None and rank > capacity
            member = replace(member, rank=rank, group="waiting" if over else "test")
        ranked.append(member)
    return ranked
