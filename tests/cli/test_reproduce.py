import json
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w

from tests.studies.papers import tables


def test_an_edited_copy_of_a_plan_writes_both_arms_and_a_page_that_links_them(run):
    assert run("reproduce", "lifestyle", "--save-plan", "mine.toml").status == 0
    plan = tomllib.loads(Path("mine.toml").read_text(encoding="utf-8"))
    published = plan["variants"]["as_published"]
    del plan["model"], published["model"], plan["variants"]["backward"]
    plan |= {"models": ["logistic"], "final": "logistic", "default_recipe": False}
    plan |= {"predictors": ["age", "bmi", "sex"], "report": {"tsne": False, "explanations": False}}
    plan["validation"]["resamples"] = 100
    Path("mine.toml").write_text(tomli_w.dumps(plan), encoding="utf-8")
    tables.survey().to_csv("cohort.csv", index=False)

    done = run(
        "reproduce", "lifestyle", "--plan", "mine.toml", "--data", "cohort.csv", "--out", "o"
    )
    assert done.status == 0, done.err
    leaky, honest, variant = (
        json.loads(Path("o", folder, "results.json").read_bytes())
        for folder in ("as_published", "leak_free", "variants/split_first")
    )
    assert leaky["n"] == 2 * leaky["events"] and honest["n"] == variant["n"] == 420
    assert f"{honest['models']['logistic']['auroc']['value']:.3f}" in done.out
    assert "* Leaky by design" in done.out
    assert [path.parent.name for path in Path("o").rglob("*.diarisk")] == ["leak_free"]

    links = re.findall(r'href="([^"#]+)#(\w+)"', Path("o/report.html").read_text(encoding="utf-8"))
    pages = {page: Path("o", page).read_text(encoding="utf-8") for page in dict(links)}
    assert len(pages) == 2 and all(f'id="{anchor}"' in pages[page] for page, anchor in links)

    assert run("fit", "--plan", "o/leak_free/plan.toml", "--out", "again.diarisk").status == 0
    refused = run("fit", "--plan", "o/as_published/plan.toml", "--out", "leaky.diarisk")
    assert refused.status == 2 and "declares `leaks`" in refused.err


def test_study_runs_one_variant_and_options_win_over_it(run):
    Path("plan.toml").write_text(
        'data = "pima"\nmodels = "logistic"\nreport = { tsne = false, explanations = false }\n'
        '[variants.careless]\nleaks = ["split_copies"]\nseed = 5\n'
    )
    done = run("study", "--plan", "plan.toml", "--variant", "careless", "--seed", 7, "--out", "o")
    results = json.loads(Path("o/results.json").read_bytes())
    assert (results["leaks"], results["seed"]) == (["split_copies"], 7)
    assert "Leaky by design" in done.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["smith2020", "--out", "o"], "Choose from hybrid, stacking, amnn, hssae, lifestyle"),
        (["amnn"], "--out DIR"),
        (["hybrid", "--out", "o"], "Give --data PATH"),
        (["hssae", "--save-plan", "p.toml"], "Name one with --data"),
        (["amnn", "--save-plan", "taken.toml"], "may hold your edits"),
        (["amnn", "--save-plan", "p.toml", "--out", "o"], "runs nothing"),
    ],
)
def test_bad_input_is_refused_with_its_remedy(run, arguments, message):
    Path("taken.toml").write_text("seed = 1")
    done = run("reproduce", *arguments)
    assert done.status == 2 and message in done.err
    assert [path.name for path in Path().iterdir()] == ["taken.toml"]
