"""If only so many people can be tested, how many cases are found?"""

import math
from functools import partial

from diarisk.report.document import Cell, Figure, Paragraph, Row, Section, Table
from diarisk.report.figures.validation import gains
from diarisk.report.wording import cell, number, percent, percent_cell
from diarisk.studies.results import Evaluation

PERCENTS = (5, 10, 20, 30, 50, 100)


def section(evaluation: Evaluation) -> Section:
    capacity = evaluation.capacity
    people = int(capacity.population)
    asked = [min(tests, people) for tests in evaluation.plan.report.tests]
    usual = [math.ceil(people * share / 100) for share in PERCENTS]
    rows = [
        Row(
            [f"{tests:,} ({percent(tests / people, 0)})", *_cells(evaluation, tests)],
            "strong" if tests in asked else "plain",
        )
        for tests in sorted({*asked, *usual})
    ]
    tests = asked[0] if asked else usual[2]
    found, each = capacity.cases_found.at(tests), capacity.tests_per_case.at(tests)
    lead = (
        f"Testing the {tests:,} people at highest risk, of {people:,} like these, finds about "
        f"{number(found.value, 0)} of their {number(capacity.cases_found.value[-1], 0)} cases, at "
        f"{number(each.value, 1)} tests for each. Testing at random takes "
        f"{number(capacity.tests_per_case.value[-1], 1)}."
    )
    table = Table(
        f"Cases found among {people:,} people, with 95% intervals",
        ["People tested", "Cases found", "Share of cases", "Tests per case"],
        rows,
        "People are tested in order of the final model’s risk, and the test is taken to be right.",
    )
    figure = Figure(
        "gains",
        "Cases found against people tested",
        "The higher the curve, the fewer tests each case takes. The shading is a 95% interval.",
        "The share of cases found against the share of people tested. The table gives values.",
        partial(gains, capacity),
    )
    return Section("capacity", "Testing capacity", [Paragraph(lead), table, figure])


def _cells(evaluation: Evaluation, tests: int) -> list[Cell]:
    capacity = evaluation.capacity
    return [
        cell(capacity.cases_found.at(tests), 0),
        percent_cell(capacity.share_found.at(tests)),
        cell(capacity.tests_per_case.at(tests), 1),
    ]
