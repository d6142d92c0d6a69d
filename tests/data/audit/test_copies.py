import numpy as np
import pandas as pd
import pytest

from tests.data.cohorts import build, clinic, finding


def survey(n, seed=0):
    """Coarse answers that all follow one trait, so that many people answer alike."""
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=n)
    answers = {f"q{i}": (trait + rng.normal(size=n) > 1).astype(int) for i in range(12)}
    table = pd.DataFrame(answers).assign(Age=rng.integers(20, 70, n))
    return table.assign(Outcome=trait + rng.normal(size=n) > 1.5)


@pytest.mark.parametrize("changed", [None, "Age", "Weight", "Work"])
def test_copies_under_new_identifiers_stay_with_their_originals(changed):
    table = clinic(300)
    copies = table.head(60).assign(Outcome=0)
    if changed:
        copies[changed] = copies[changed][::-1].to_numpy()
    cohort = build(pd.concat([table, copies]).assign(ID=range(360)))
    assert cohort.groups.tolist() == [*range(300), *range(60)]
    assert "make up 60 of the 360 rows" in finding(cohort, "copied_rows").message


def test_a_single_copy_is_found():
    table = clinic(300)
    assert build(pd.concat([table, table.head(1)])).groups[-1] == 0


def test_chance_repeats_in_a_coarse_table_are_different_people():
    cohort = build(survey(20_000))
    assert len(set(cohort.groups)) == 20_000
    assert finding(cohort, "chance_repeats").severity == "note"


def test_copies_in_a_coarse_table_are_found():
    table = survey(300)
    groups = build(pd.concat([table, table])).groups
    assert np.mean(groups[:300] == groups[300:]) > 0.95
