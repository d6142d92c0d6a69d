"""The next step. Results come first, then the guidelines; a model's risk only sets priority."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

import numpy as np

from diarisk.clinical.care.chart import Chart
from diarisk.clinical.care.results import RECENT_DAYS, Glycaemia, glycaemia
from diarisk.clinical.guidelines import GUIDELINES, whom_to_test
from diarisk.clinical.scores import ScoreRange, published_scores

Stage = Literal["screening", "confirmation", "follow_up", "excluded"]
Priority = Literal["urgent", "high", "routine"]
_Indications = tuple[bool | None, tuple["Step", ...]]
"""Whether the guidelines ask for testing, and why."""

ADULT = 18
DIAGNOSIS = GUIDELINES["ada"].source
PREVENTION = "American Diabetes Association, Standards of Care 2024, section 3"
URGENCY = "diarisk's own rule, with levels from the ADA's Standards of Care"
_SYMPTOM_DAYS = 14  # type 1 diabetes can set in within weeks of a normal result
_TEST = "HbA1c or fasting glucose"


@dataclass(frozen=True)
class Step:
    text: str
    guideline: str


@dataclass(frozen=True)
class CarePlan:
    chart: Chart
    glycaemia: Glycaemia
    stage: Stage
    headline: str
    steps: tuple[Step, ...]
    due: bool | None
    """Whether a blood test is due now. None: that depends on something unknown."""
    reasons: tuple[Step, ...] = ()
    """Why the guidelines ask for this patient to be tested."""
    priority: Priority | None = None
    """None if there is nothing to do now."""
    retest_on: date | None = None
    no_risk: str | None = None
    """Why no screening risk may be shown: an exclusion, or a result that it could contradict."""

    @property
    def caveat(self) -> str | None:
        """What to say beside a risk, when a test has been done."""
        if self.glycaemia.category is None:
            return None
        return "A blood test outranks an estimate: use the risk only to plan the next test."

    def scores(self) -> dict[str, ScoreRange]:
        """The published scores for which enough is known; none where no risk may be shown."""
        known = self.chart.values
        if self.no_risk or not {"age", "bmi"} <= set(known):
            return {}
        labs = {"fasting_glucose"} - set(known)
        scores = published_scores(known)
        return {name: each for name, each in scores.items() if not labs & set(each.score.needs)}

    def with_risk(self, risk: float | None, threshold: float | None) -> "CarePlan":
        """A test that is due comes sooner at a high risk. Nothing else changes."""
        high = risk is not None and threshold is not None and risk >= threshold
        return replace(self, priority="high") if high and self.priority == "routine" else self


def care_plan(chart: Chart) -> CarePlan:
    """Decide from the chart alone. `CarePlan.with_risk` then lets a model set the priority."""
    return care_plans([chart])[0]


def care_plans(charts: Sequence[Chart]) -> list[CarePlan]:
    """Each chart's `care_plan`. It is quicker, since the guidelines are applied to all at once."""
    return list(map(_plan, charts, _indications(charts)))


def _plan(chart: Chart, indications: _Indications) -> CarePlan:
    labs = glycaemia(chart)
    plan = (
        _excluded(chart, labs) or _abnormal(chart, labs) or _by_guideline(chart, labs, indications)
    )
    if labs.urgent is None or chart.deceased:
        return plan
    advice = "Assess the patient today, and treat it as an emergency if they are unwell."
    return replace(
        plan,
        headline=f"Urgent: {labs.urgent}",
        steps=(Step(advice, URGENCY), *plan.steps),
        priority="urgent",
        no_risk=plan.no_risk or "a result needs urgent attention",
    )


def _excluded(chart: Chart, labs: Glycaemia) -> CarePlan | None:
    known = chart.values
    if chart.deceased:
        why, advice = "the patient has died", None
    elif known.get("known_diabetes") == "yes":
        why, advice = "the patient has diabetes", "Continue diabetes care."
    elif known.get("pregnant") == "yes":
        why = "the patient is pregnant"
        advice = "Test by the criteria for pregnancy, which have their own cut-offs."
    elif float(known.get("age", ADULT)) < ADULT:
        why, advice = "the patient is under 18", "Follow the guidance for children and adolescents."
    else:
        return None
    if known.get("pregnant") == "yes":
        labs = _in_pregnancy(labs)
    steps = (Step(advice, DIAGNOSIS),) if advice else ()
    headline = f"Screening does not apply: {why}"
    plan = CarePlan(chart, labs, "excluded", headline, steps, due=False, no_risk=why)
    high = labs.category == "diabetes" or labs.random_high
    if chart.deceased or known.get("known_diabetes") == "yes" or not (high or chart.symptoms):
        return plan
    sign = "a result is high" if high else "there are symptoms of high glucose"
    review = Step("Assess the patient for diabetes without delay.", DIAGNOSIS)
    headline = f"Review now: {sign}, and {why}"
    return replace(plan, headline=headline, steps=(review, *steps), priority="high")


def _in_pregnancy(labs: Glycaemia) -> Glycaemia:
    """The cut-offs in pregnancy are lower, so of the usual categories only the highest holds."""
    results = tuple(r for r in labs.results if r.category in (None, "diabetes"))
    category = labs.category if labs.category == "diabetes" else None
    return replace(labs, results=results, category=category)


def _abnormal(chart: Chart, labs: Glycaemia) -> CarePlan | None:
    high = [result.reading for result in labs.results if result.category == "diabetes"]
    why, due = "a result is in the diabetes range", True
    if labs.confirmed:
        headline, due = "The results meet the ADA's criteria for diabetes", False
        advice = "No second test is needed. A clinician should review the diagnosis and start care."
    elif labs.needs_second_test:
        headline = "Diabetes range: a second test is needed"
        advice = f"{high[0].label}: repeat it promptly, or confirm it with another test."
    elif labs.random_high:
        headline = "High glucose of unknown fasting state: a diagnostic test is needed"
        advice = f"Test {_TEST} promptly. Without symptoms, this result cannot diagnose."
        why = "a glucose result is high"
    else:
        return None
    steps = (Step(advice, DIAGNOSIS),)
    return CarePlan(chart, labs, "confirmation", headline, steps, due, priority="high", no_risk=why)


def _by_guideline(chart: Chart, labs: Glycaemia, indications: _Indications) -> CarePlan:
    due, reasons = indications
    yearly = labs.category == "prediabetes" or chart.values.get("high_glucose_history") == "yes"
    if labs.category == "prediabetes":
        due, reasons = True, (Step("prediabetes", DIAGNOSIS), *reasons)
    if labs.met_before:
        due, reasons = True, (Step("earlier results in the diabetes range", DIAGNOSIS), *reasons)
    retest_on = None
    if labs.tested and due is not False:
        retest_on = _years_after(labs.tested, 1 if yearly or labs.met_before else 3)
        due = due if retest_on <= chart.today else False
    if chart.symptoms and (labs.tested is None or not _within(_SYMPTOM_DAYS, chart, labs.tested)):
        due, reasons = True, (Step("symptoms of high glucose", DIAGNOSIS), *reasons)
    headline, steps = _advice(labs, due, retest_on)
    if chart.symptoms and not due:
        steps = (
            Step("Review the symptoms, which these results do not explain.", DIAGNOSIS),
            *steps,
        )
    priority: Priority | None = "high" if chart.symptoms else "routine" if due else None
    stage = _stage(chart, labs)
    return CarePlan(chart, labs, stage, headline, steps, due, reasons, priority, retest_on)


def _indications(charts: Sequence[Chart]) -> list[_Indications]:
    keys = {"age"}.union(*(chart.values for chart in charts))  # never none, for the arrays' length
    columns = {key: np.array([c.values.get(key, np.nan) for c in charts], object) for key in keys}
    advice = whom_to_test(columns).values()
    criteria = {
        Step(reason, each.guideline.source): met.tolist()
        for each in advice
        for reason, met in each.reasons.items()
    }
    found: list[_Indications] = []
    for row, not_due in enumerate(np.all([each.not_due for each in advice], axis=0)):
        reasons = tuple(step for step, met in criteria.items() if met[row])
        found.append((True if reasons else False if not_due else None, reasons))
    return found


def _advice(
    labs: Glycaemia, due: bool | None, retest_on: date | None
) -> tuple[str, tuple[Step, ...]]:
    if due:
        headline = "A repeat blood test is due" if labs.category else "A blood test is due"
        text = f"Test {_TEST}."
    elif due is None:
        headline = "A blood test may be due"
        text = (
            "Test from age 35, after gestational diabetes or high glucose, or if overweight with "
            "another risk factor. Some of these answers are not known."
        )
    elif retest_on:
        headline, text = "No blood test is due now", f"Test again by {retest_on}."
    else:
        headline, text = "No blood test is due", "Test from age 35, or if risk factors appear."
    steps = [Step(text, DIAGNOSIS)]
    if labs.category == "prediabetes":
        steps.append(Step("Offer a lifestyle programme for diabetes prevention.", PREVENTION))
    if labs.met_before:
        review = "Two earlier results were in the diabetes range. Review the patient's diagnosis."
        steps.insert(0, Step(review, DIAGNOSIS))
    if labs.category:
        headline = f"{labs.category.capitalize()} range: {headline[0].lower()}{headline[1:]}"
    return headline, tuple(steps)


def _stage(chart: Chart, labs: Glycaemia) -> Stage:
    if any(_within(RECENT_DAYS, chart, r.reading.when or chart.today) for r in labs.results):
        return "confirmation"
    return "follow_up" if labs.category else "screening"


def _within(days: int, chart: Chart, day: date) -> bool:
    return (chart.today - day).days <= days


def _years_after(day: date, years: int) -> date:
    """29 February has its anniversary on 1 March."""
    return date(day.year + years, day.month, 1) + timedelta(day.day - 1)
