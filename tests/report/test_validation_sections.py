import pytest

import diarisk
from diarisk.report.document import Paragraph, Table
from diarisk.report.figures.canvas import picture
from diarisk.report.page import report_page
from diarisk.report.sections.checklist import checklist
from tests.studies.cohorts import FAST, onset_table, screening_table


def words(evaluation, name):
    """A section's paragraphs, and the first line of each cell of its tables."""
    section = next(s for s in report_page(evaluation).sections if s.name == name)
    text = " ".join(b.text for b in section.blocks if isinstance(b, Paragraph))
    rows = (row for b in section.blocks if isinstance(b, Table) for row in b.rows)
    return text, [[getattr(cell, "text", cell) for cell in row.cells] for row in rows]


@pytest.fixture(scope="module")
def study():
    table = screening_table().assign(Ethnicity=["asian"] * 14 + ["black"] * 486 + ["white"] * 1000)
    report = FAST["report"] | {"tests": [500], "population": 20_000}
    return diarisk.study(table, **FAST | {"report": report})


@pytest.fixture(scope="module")
def onset():
    return diarisk.study(onset_table()[0], **FAST, time="years", horizon=4, site="Clinic")


def test_neither_table_gives_a_small_cell_away(study):
    subgroups = {row[0]: row[1:] for row in words(study, "subgroups")[1]}
    assert subgroups["asian"][:2] == subgroups["black"][:2] == ["–", "–"]
    assert subgroups["asian"][2].startswith("Suppressed") and subgroups["white"][0] == "1,000"
    baseline = {row[0]: row[1:] for row in words(study, "predictors")[1]}
    assert baseline["asian"][1:3] == baseline["black"][1:3] == ["–", "–"]
    assert "–" not in baseline["Sex: male"]


def test_capacity_answers_the_question_asked(study):
    found = study.capacity.cases_found.at(500).value
    text, _ = words(study, "capacity")
    assert f"the 500 people at highest risk, of 20,000 like these, finds about {found:.0f}" in text


def test_scores_say_how_unknown_items_are_treated(study):
    text, rows = words(study, "scores")
    assert [row[0] for row in rows[1:3]] == ["Lowest possible", "Highest possible"]
    assert "ADA risk test (Past gestational diabetes)" in text and "FINDRISC (needs Waist)" in text


def test_the_horizon_is_named_and_leavers_are_not_counted_as_non_cases(onset):
    assert "within 4 years" in words(onset, "verdict")[0]
    flow = {row[0].split(" (")[0]: row[-1] for row in words(onset, "participants")[1]}
    assert flow["Left before 4 years without it"] == f"{onset.heldout.outcome.isna().sum():,}"
    assert flow["Diabetes = 0"] == f"{(onset.heldout.outcome == '0').sum():,}"
    assert f"{onset.onset.overall.kaplan_meier.value:.2%}" in words(onset, "onset")[0]


def test_the_checklist_leaves_the_authors_items_open(study, onset):
    answers = checklist(onset)
    assert len(answers) == 52
    assert {answers[item].status for item in ("3a", "8c", "17", "18a", "25")} == {"Open"}
    assert "within 4 years" in answers["8a"].text and "sites" in answers["12a"].text
    assert (answers["23b"].status, checklist(study)["23b"].status) == ("Filled", "Open")


def test_a_validation_has_its_own_sections_and_items(study):
    new = screening_table(600, seed=1).assign(Ethnicity="white")
    result = diarisk.validate(study.model, new, recalibrate=True, validation={"resamples": 100})
    answers, page = checklist(result), report_page(result)
    assert (answers["12c"].status, answers["24"].status) == ("Not applicable", "Filled")
    assert f"multiplied by {result.recalibration.slope:.3f}" in words(result, "recalibration")[0]
    assert ["Age, years", f"{new.Age.mean():.1f} ({new.Age.std():.1f})"] in [
        row[0:3:2] for row in words(result, "shift")[1]
    ]
    drawn = {
        f.name: picture(f.draw, png=False).svg
        for f in page.figures
        if f.name in {"shift", "subgroups"}
    }
    assert b"Ethnicity" in drawn["shift"] and b"Sex: female" in drawn["subgroups"]
