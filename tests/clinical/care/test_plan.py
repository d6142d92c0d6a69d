from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.clinical.care import Chart, Reading, care_plan, care_plans, result_of

TODAY = date(2025, 6, 1)
YOUNG = {"age": 25, "sex": "male", "bmi": 22, "high_glucose_history": "no"}


def lab(key, value, days=0, unit=None, comparator=None):
    return Reading(key, value, unit, TODAY - timedelta(days), comparator)


def plan_for(*labs, symptoms=False, deceased=False, **values):
    known = Chart.of({"age": 50, "sex": "female", "bmi": 30} | values, today=TODAY).readings
    return care_plan(Chart((*known, *labs), TODAY, symptoms=symptoms, deceased=deceased))


@pytest.mark.parametrize(
    ("reading", "category"),
    [
        (lab("fasting_glucose", 126), "diabetes"),
        (lab("fasting_glucose", 6.99, unit="mmol/L"), "prediabetes"),
        (lab("fasting_glucose", 100), "prediabetes"),
        (lab("fasting_glucose", 5.58, unit="mmol/L"), "normal"),  # 100.5 mg/dL, if converted
        (lab("glucose_2h", 11.1, unit="mmol/L"), "diabetes"),  # 199.98 mg/dL
        (lab("hba1c", 47.6, unit="mmol/mol"), "prediabetes"),  # 6.51 %
        (lab("glucose", 140), None),
        (lab("hba1c", 14, comparator=">"), "diabetes"),
        (lab("hba1c", 6, comparator=">"), None),
        (lab("hba1c", 5.7, comparator="<"), "normal"),
        (lab("hba1c", 5.7, comparator="<="), None),
        (lab("hba1c", 7, comparator="<"), None),
    ],
)
def test_a_result_is_staged_in_its_own_unit(reading, category):
    assert result_of(reading).category == category


@pytest.mark.parametrize(
    ("labs", "confirmed"),
    [
        ([lab("hba1c", 6.8)], False),
        ([lab("hba1c", 6.8), lab("hba1c", 51, unit="mmol/mol")], False),  # one sample, twice
        ([lab("hba1c", 6.8), lab("glucose", 150)], False),
        ([lab("hba1c", 6.8, 400), lab("fasting_glucose", 95)], False),  # never repeated
        ([lab("hba1c", 6.8), lab("hba1c", 6.1, 30), lab("hba1c", 6.6, 60)], False),
        ([lab("hba1c", 6.8), lab("hba1c", 6.6, 30)], True),
        ([lab("hba1c", 6.8), lab("fasting_glucose", 130)], True),
    ],
)
def test_diagnosis_takes_two_abnormal_results(labs, confirmed):
    plan = plan_for(*labs)
    assert (plan.stage, plan.glycaemia.category) == ("confirmation", "diabetes")
    assert (plan.glycaemia.confirmed, plan.due) == (confirmed, not confirmed)
    assert plan.no_risk == "a result is in the diabetes range"
    assert plan.scores() == {}


def test_a_repeat_of_the_same_test_overturns_a_result():
    plan = plan_for(lab("hba1c", 6.6, 30), lab("hba1c", 6.2))
    assert (plan.glycaemia.category, plan.no_risk) == ("prediabetes", None)


def test_criteria_that_were_met_before_are_not_forgotten():
    plan = plan_for(lab("hba1c", 8, 900), lab("hba1c", 7.5, 800), lab("hba1c", 5.5, 400))
    assert "Two earlier results" in plan.steps[0].text
    assert plan.due


def test_glucose_of_unknown_state_neither_stages_nor_counts_as_a_test():
    plan = plan_for(lab("glucose", 130))
    assert (plan.glycaemia.category, plan.due, plan.no_risk) == (None, True, None)
    assert "fasting cut-offs do not apply" in plan.glycaemia.results[0].sentence


def test_a_high_random_glucose_diagnoses_only_with_symptoms():
    high = lab("glucose", 11.1, unit="mmol/L")
    alone, with_symptoms = plan_for(high, **YOUNG), plan_for(high, symptoms=True)
    assert (alone.glycaemia.category, alone.due, alone.priority) == (None, True, "high")
    assert (with_symptoms.glycaemia.confirmed, with_symptoms.priority) == (True, "urgent")
    assert not plan_for(lab("glucose", 210, 20), lab("hba1c", 5.2, 10)).due


@pytest.mark.parametrize(
    ("reading", "symptoms", "urgent"),
    [
        (lab("glucose", 300), False, True),
        (lab("glucose", 299), False, False),
        (lab("fasting_glucose", 16.7, unit="mmol/L"), False, True),
        (lab("glucose", 3.0, unit="g/L"), False, True),
        (lab("glucose", 400, comparator="<"), False, False),
        (lab("glucose", 400, 700), False, False),
        (lab("hba1c", 86, unit="mmol/mol"), False, True),
        (lab("fasting_glucose", 130), True, True),
        (lab("fasting_glucose", 110), True, False),
        (lab("fasting_glucose", 45), False, True),
        (lab("glucose", 54), False, False),
        (lab("glucose", 54, comparator="<="), False, False),
        (lab("glucose", 54, comparator="<"), False, True),
        (lab("glucose", 3.0, unit="mmol/L", comparator="<"), False, True),
    ],
)
def test_urgency(reading, symptoms, urgent):
    plan = plan_for(reading, symptoms=symptoms)
    assert (plan.priority == "urgent", plan.headline.startswith("Urgent")) == (urgent, urgent)


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ({"known_diabetes": "yes"}, "has diabetes"),
        ({"pregnant": "yes"}, "is pregnant"),
        ({"age": 17}, "is under 18"),
        ({"deceased": True}, "has died"),
    ],
)
def test_exclusions_give_no_risk_but_hide_no_emergency(values, why):
    plan = plan_for(**values)
    assert (plan.stage, plan.due, plan.no_risk) == ("excluded", False, f"the patient {why}")
    assert (plan_for(lab("glucose", 450), **values).priority == "urgent") == (why != "has died")


def test_the_usual_cut_offs_are_not_applied_in_pregnancy():
    assert plan_for(lab("fasting_glucose", 95), pregnant="yes").glycaemia.category is None


@pytest.mark.parametrize(
    ("values", "due"),
    [
        (YOUNG, False),
        (YOUNG | {"age": 35}, True),
        (YOUNG | {"bmi": 27}, None),
        (YOUNG | {"bmi": 27, "family_history": "yes"}, True),
        (YOUNG | {"sex": "female", "gestational_diabetes": "yes"}, True),
        (YOUNG | {"symptoms": True}, True),
    ],
)
def test_who_is_due(values, due):
    plan = plan_for(**values)
    assert plan.due is due
    assert bool(plan.reasons) == bool(due)
    assert all("American Diabetes Association" in step.guideline for step in plan.steps)


@pytest.mark.parametrize(
    ("value", "days", "history", "retest_on"),
    [
        (5.2, 200, None, date(2027, 11, 13)),
        (5.2, 1096, None, TODAY),
        (5.2, 400, "yes", date(2025, 4, 27)),
        (6.0, 364, None, date(2025, 6, 2)),
        (6.0, 458, None, date(2025, 3, 1)),  # from 29 February
    ],
)
def test_retest_is_yearly_after_prediabetes_and_otherwise_in_three(value, days, history, retest_on):
    plan = plan_for(lab("hba1c", value, days), high_glucose_history=history)
    assert (plan.stage, plan.retest_on, plan.due) == ("follow_up", retest_on, retest_on <= TODAY)


@given(st.integers(10, 90), st.floats(0, 1), st.none() | st.floats(4, 13), st.integers(0, 1500))
def test_a_risk_changes_nothing_but_priority(age, risk, result, days):
    plan = plan_for(*[lab("hba1c", result, days)] if result else [], age=age)
    ranked = plan.with_risk(risk, 0.1)
    assert vars(ranked) | {"priority": plan.priority} == vars(plan)
    raised = plan.priority == "routine" and risk >= 0.1
    assert ranked.priority == ("high" if raised else plan.priority)


def test_scores_that_need_a_fasting_glucose_wait_for_it():
    assert "framingham" not in plan_for().scores()
    scores = plan_for(lab("fasting_glucose", 5.8, unit="mmol/L")).scores()
    assert (scores["framingham"].low, scores["ada"].low) == (15, 4)


def test_a_high_random_glucose_waits_for_a_diagnostic_test_and_not_another_random_one():
    plan = plan_for(lab("glucose", 250, 20), lab("glucose", 110), **YOUNG)
    assert (plan.due, plan.priority) == (True, "high")
    assert [result.reading.value for result in plan.glycaemia.results] == [110, 250]


def test_earlier_results_in_the_diabetes_range_keep_anyone_under_yearly_testing():
    labs = lab("hba1c", 8, 900), lab("hba1c", 7.5, 800), lab("hba1c", 5.5, 400)
    assert plan_for(*labs, **YOUNG).due


@pytest.mark.parametrize(("days", "due"), [(0, False), (14, False), (15, True), (80, True)])
def test_a_normal_result_does_not_dismiss_symptoms(days, due):
    plan = plan_for(lab("hba1c", 5.2, days), symptoms=True)
    assert (plan.due, plan.priority) == (due, "high")
    assert ("Review the symptoms" in plan.steps[0].text) == (not due)


@pytest.mark.parametrize("labs", [[lab("hba1c", 7.5)], [lab("glucose", 220)], []])
@pytest.mark.parametrize(
    ("values", "priority"),
    [
        ({"age": 12}, "high"),
        ({"pregnant": "yes"}, "high"),
        ({"known_diabetes": "yes"}, None),
        ({"deceased": True}, None),
    ],
)
def test_signs_of_diabetes_in_a_child_or_in_pregnancy_call_for_review(labs, values, priority):
    plan = plan_for(*labs, symptoms=not labs, **values)
    assert (plan.stage, plan.priority) == ("excluded", priority)
    assert plan.headline.startswith("Review now") == bool(priority)
    assert [result.reading for result in plan.glycaemia.results] == labs


@pytest.mark.parametrize(("days", "stage"), [(300, "excluded"), (301, "screening")])
def test_a_pregnancy_lapses(days, stage):
    assert plan_for(lab("pregnant", "yes", days)).stage == stage


def test_a_stated_age_advances_with_the_years():
    chart = Chart((lab("age", 33, 1100), lab("bmi", 22, 1100)), TODAY)
    assert (chart.values["age"], care_plan(chart).due) == (36, True)
    assert chart.on(TODAY - timedelta(1100)).values["age"] == 33


def test_a_spreadsheets_fraction_is_shown_as_a_percentage():
    result = result_of(lab("hba1c", 0.065, unit="fraction"))
    assert result.sentence == "HbA1c 6.5 % is in the diabetes range."


def test_many_charts_get_the_plans_that_each_would_alone():
    people = [{}, YOUNG, YOUNG | {"bmi": 24, "ethnicity": "asian"}, {"sex": "female", "age": 60}]
    charts = [Chart.of(values, today=TODAY) for values in people]
    assert care_plans(charts) == list(map(care_plan, charts))
    assert [plan.due for plan in care_plans(charts)] == [None, False, True, True]
