"""What glucose and HbA1c results show. Source: ADA, Standards of Care 2024, section 2."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from diarisk.clinical.care.chart import Chart, Reading
from diarisk.clinical.criteria import STAGES, TESTS, stage
from diarisk.clinical.variables import CATALOGUE

RANDOM = "glucose"
GLYCAEMIC = (*TESTS, RANDOM)
RECENT_DAYS = 90
"""For so long a result describes the present, and results belong to one round of testing."""

_NORMAL, _, _DIABETES = STAGES
_RANDOM_HIGH = {"mg/dL": 200, "mmol/L": 11.1}
# The ADA turns to insulin at about these levels, and calls the last one level 2 hypoglycaemia.
_GLUCOSE_VERY_HIGH = {"mg/dL": 300, "mmol/L": 16.7}
_HBA1C_VERY_HIGH = {"%": 10, "mmol/mol": 86}
_GLUCOSE_VERY_LOW = {"mg/dL": 54, "mmol/L": 3.0}
_JUST_UNDER = 1e-3


@dataclass(frozen=True)
class Result:
    reading: Reading
    category: str | None
    """One of `STAGES`. None for glucose of unknown fasting state, or a limit that spans two."""

    @property
    def sentence(self) -> str:
        said = f"{self.reading.label} {self.reading.shown}"
        if self.category:
            return f"{said} is in the {self.category} range."
        if self.reading.key == RANDOM:
            return f"{said} is of unknown fasting state, so the fasting cut-offs do not apply."
        return f"{said} is only a limit, and does not settle the category."


@dataclass(frozen=True)
class Glycaemia:
    results: tuple[Result, ...]
    """The latest round of tests, and any high result that was never followed up."""
    category: str | None
    """The worst that they show."""
    confirmed: bool
    """Whether the ADA's criteria for diabetes are met without a further test."""
    met_before: bool
    """Whether two earlier results in a row were in the diabetes range."""
    random_high: bool
    """Whether a glucose of unknown fasting state, 200 mg/dL or more, has had no test after it."""
    urgent: str | None
    """Why the patient should be seen today."""
    tested: date | None
    """The day of the latest test that could be staged."""

    @property
    def needs_second_test(self) -> bool:
        return self.category == _DIABETES and not self.confirmed


def result_of(reading: Reading) -> Result:
    """Stage a result in the unit in which it was reported."""
    if reading.key == RANDOM:
        return Result(reading, None)
    category = STAGES[int(stage(reading.key, _value(reading), reading.symbol or ""))]
    settled = {None: category, ">": _DIABETES, ">=": _DIABETES}.get(reading.comparator, _NORMAL)
    return Result(reading, category if category == settled else None)


def glycaemia(chart: Chart) -> Glycaemia:
    latest = [result_of(chart.latest[key]) for key in GLYCAEMIC if key in chart.latest]
    tested = max((r.reading.when for r in latest if r.category and r.reading.when), default=None)
    results = tuple(result for result in latest if _stands(result, tested))
    diabetic = [result.reading.key for result in results if result.category == _DIABETES]
    twice = {key: _twice_in_a_row(chart.history(key)) for key in TESTS}
    unanswered = [
        result_of(reading)
        for reading in chart.history(RANDOM)
        if _reaches(reading, _RANDOM_HIGH) and (reading.when or date.max) >= (tested or date.min)
    ]
    unequivocal = chart.symptoms and any(
        r.reading.key != "hba1c"
        and _is_recent(chart, r.reading)
        and _reaches(r.reading, _RANDOM_HIGH)
        for r in results
    )
    categories = [r.category for r in results if r.category] + [_DIABETES] * unequivocal
    return Glycaemia(
        results=tuple(dict.fromkeys([*results, *unanswered[-1:]])),
        category=max(categories, key=STAGES.index, default=None),
        confirmed=unequivocal or len(diabetic) > 1 or any(any(twice[k][-1:]) for k in diabetic),
        met_before=any(any(pairs) for pairs in twice.values()),
        random_high=bool(unanswered),
        urgent=next(filter(None, (_alarm(chart, result) for result in latest)), None),
        tested=tested,
    )


def _stands(result: Result, tested: date | None) -> bool:
    """When two tests disagree, the ADA repeats the higher one: only that can overturn it."""
    if result.category == _DIABETES or tested is None:
        return True
    return result.reading.when is not None and (tested - result.reading.when).days <= RECENT_DAYS


def _twice_in_a_row(history: tuple[Reading, ...]) -> list[bool]:
    """One result a day counts, since one sample is often recorded twice, or in two units."""
    daily = {reading.when: reading for reading in history}
    high = [result_of(reading).category == _DIABETES for reading in daily.values()]
    return [first and second for first, second in pairwise(high)]


def _alarm(chart: Chart, result: Result) -> str | None:
    reading, is_glucose = result.reading, result.reading.key != "hba1c"
    if not _is_recent(chart, reading):
        return None
    said = f"{reading.label} {reading.shown}"
    if _reaches(reading, _GLUCOSE_VERY_HIGH if is_glucose else _HBA1C_VERY_HIGH):
        return f"{said} is very high"
    high = result.category == _DIABETES or (is_glucose and _reaches(reading, _RANDOM_HIGH))
    if high and chart.symptoms:
        return f"{said} is high, with symptoms"
    if is_glucose and _is_below(reading, _GLUCOSE_VERY_LOW):
        return f"{said} is very low"
    return None


def _is_recent(chart: Chart, reading: Reading) -> bool:
    return (chart.days_old(reading) or 0) <= RECENT_DAYS


def _reaches(reading: Reading, limits: Mapping[str, float]) -> bool:
    return reading.comparator not in ("<", "<=") and float(reading.value) >= _limit(reading, limits)


def _is_below(reading: Reading, limits: Mapping[str, float]) -> bool:
    return reading.comparator not in (">", ">=") and _value(reading) < _limit(reading, limits)


def _value(reading: Reading) -> float:
    return float(reading.value) - _JUST_UNDER * (reading.comparator == "<")


def _limit(reading: Reading, limits: Mapping[str, float]) -> float:
    if reading.symbol and reading.symbol in limits:
        return limits[reading.symbol]
    variable = CATALOGUE[reading.key]
    return float(variable.convert(limits[variable.units[0].symbol], variable.unit, reading.symbol))
