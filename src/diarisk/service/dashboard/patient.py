"""What the screening and confirmation views show of one patient."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

from diarisk.clinical.scores import ScoreRange
from diarisk.explain.explanation import Explanation, Reason
from diarisk.model import RiskModel
from diarisk.service.assessment import Assessment, assess
from diarisk.service.dashboard import figures
from diarisk.service.dashboard.form import Answers, Field, Form
from diarisk.service.dashboard.sliders import Slider, in_units, sliders

_IN_SUMMARY = 3


@dataclass(frozen=True)
class ScoreRow:
    label: str
    predicts: str
    value: str
    verdict: str
    tone: str
    caution: str


@dataclass(frozen=True, eq=False)
class PatientView:
    answers: Answers
    assessment: Assessment
    lacking: tuple[Field, ...]
    """The empty fields without which the model gives no risk."""

    @classmethod
    def of(cls, model: RiskModel, form: Form, answers: Answers, today: date) -> Self:
        assessment = assess(model, answers.chart(today), answers.others)
        known = {*assessment.plan.chart.values, *(field.key for field in answers.given)}
        lacking = tuple(f for f in form.fields if f.needed and f.key not in known)
        return cls(answers, assessment, lacking)

    @property
    def risk(self) -> float | None:
        """None while a field has an error, since a risk without it would pass for the whole."""
        return None if self.answers.errors else self.assessment.risk

    @property
    def shows_plan(self) -> bool:
        """With an error, "not due" may be wrong, but what calls for action still stands."""
        plan = self.assessment.plan
        if self.answers.errors:
            return plan.priority in ("urgent", "high") and plan.no_risk is not None
        return bool(self.answers.given)

    @property
    def printable(self) -> bool:
        told = self.risk is not None or self.assessment.plan.glycaemia.results
        return bool(told) and not self.answers.errors

    @cached_property
    def explanation(self) -> Explanation | None:
        found = self.assessment.explanation
        if found is None:
            return None
        schema, X = in_units(found.schema, found.X, self.answers.units)
        return replace(found, schema=schema, X=X)

    @property
    def waterfall(self) -> list[figures.Step]:
        assert self.explanation is not None
        base = self.explanation.base[self.explanation.outputs.index()]
        return figures.waterfall(float(base), self.explanation.reasons())

    def main_reasons(self, raising: bool) -> list[Reason]:
        return leading(self.explanation, 0, raising)[:_IN_SUMMARY] if self.explanation else []

    @property
    def sliders(self) -> list[Slider]:
        return sliders(self.assessment, self.answers.units)

    @property
    def scores(self) -> list[ScoreRow]:
        plan = self.assessment.plan
        return [
            _score_row(each, float(plan.chart.values["age"])) for each in plan.scores().values()
        ]


def leading(explanation: Explanation, row: int, raising: bool) -> list[Reason]:
    """The known values that move a risk one way by a tenth of a point or more."""
    sign = 1 if raising else -1
    reasons = explanation.reasons(row)
    return [r for r in reasons if r.shown != "missing" and sign * r.contribution >= 0.001]


def _score_row(found: ScoreRange, age: float) -> ScoreRow:
    score, places = found.score, 0 if found.score.intercept is None else 2
    value = "–".join(dict.fromkeys(f"{float(end):.{places}f}" for end in (found.low, found.high)))
    if score.cutoff is None:
        verdict, tone = "No cut-off", "plain"
    elif found.positive:
        verdict, tone = f"{score.cutoff:g} or more", "caution"
    elif found.negative:
        verdict, tone = f"Under {score.cutoff:g}", "calm"
    else:
        verdict, tone = f"May reach {score.cutoff:g}", "plain"
    youngest, oldest = score.ages
    caution = "" if youngest <= age < oldest + 1 else f"made for ages {youngest:g} to {oldest:g}"
    return ScoreRow(score.label, score.predicts, value, verdict, tone, caution)
