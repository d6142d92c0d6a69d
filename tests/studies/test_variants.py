import pytest

from diarisk.errors import InputError
from diarisk.studies.plan_file import make_plan
from diarisk.studies.variants import variant_of

BASE = {
    "models": ["vote", "svm"],
    "preparation": {"impute": "mean", "scale": "minmax"},
    "model": {
        "vote": {"learner": "voting", "members": ["knn", "logistic"]},
        "knn": {"settings": {"p": 1}, "tune": {"trials": 3}},
        "svm": {"settings": {"C": 2}},
    },
}


def variant(name, **variants):
    return variant_of(make_plan(**BASE, variants=variants), name)


def test_tables_merge_down_a_chain_of_variants():
    first = {"seed": 3, "preparation": {"scale": "robust"}}
    plan = variant("second", first=first, second={"extends": "first", "bagging": False})
    assert (plan.seed, plan.bagging, plan.variants) == (3, False, {})
    assert (plan.preparation.impute, plan.preparation.scale) == ("mean", "robust")


def test_a_models_table_is_replaced_whole():
    plan = variant("a", a={"model": {"knn": {"settings": {"n_neighbors": 5}}}})
    assert (plan.model["knn"].settings, plan.model["knn"].tune) == ({"n_neighbors": 5}, None)
    assert plan.model["svm"].settings == {"C": 2}


def test_fewer_models_keep_only_their_own_and_their_members_tables():
    assert set(variant("a", a={"models": ["vote"]}).model) == {"vote", "knn"}


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ({"b": {}}, r"no \[variants.a\] table. Its variants are: b"),
        ({"a": {"extends": "b"}, "b": {"extends": "a"}}, "extends itself"),
        ({"a": {"data": "other.csv"}}, "cannot set `data`"),
        ({"a": {"baging": False}}, r"(?s)In \[variants.a\].*Did you mean bagging"),
    ],
)
def test_a_bad_variant_is_named(variants, message):
    with pytest.raises(InputError, match=message):
        variant("a", **variants)
