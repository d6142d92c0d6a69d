"""What explanations add to a study: `python benchmarks/study_explanations.py DATA [OUTCOME]`."""

import sys
import time

import diarisk
from diarisk.report.document import Page
from diarisk.report.figures.canvas import picture
from diarisk.report.page import report_page

WARM_CALLS = 20


def drawing_time(page: Page) -> float:
    start = time.process_time()
    for figure in page.figures:
        picture(figure.draw)
    return time.process_time() - start


def main(data: str, outcome: str | None = None) -> None:
    marks, start = dict[tuple[str, float], float](), time.process_time()

    def note(stage: str, done: int, total: int) -> None:
        marks[stage, done / total] = time.process_time()

    study = diarisk.study(data, progress=note, **({"outcome": outcome} if outcome else {}))
    own = marks["Explanations", 1] - marks["Explanations", 0]
    rest = time.process_time() - start - own
    sections = report_page(study).sections
    rest += drawing_time(Page("", "", [s for s in sections if s.name != "explanations"]))
    own += drawing_time(Page("", "", [s for s in sections if s.name == "explanations"]))
    print(f"CPU seconds: {rest:.1f} without, {own:.1f} more with ({own / rest:.0%} added)")
    print(study.explanations.budget)

    patient = diarisk.read(data).iloc[0].to_dict()
    study.model.explanation(patient)
    start = time.process_time()
    for _ in range(WARM_CALLS):
        study.model.explanation(patient).sentence()
    print(f"One patient, warm: {1000 * (time.process_time() - start) / WARM_CALLS:.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
