import tomllib

import pytest
import tomli_w
from pydantic import ValidationError

from diarisk.prepare import Preparation

PLAN = """
max_missing_categories = 0.05
outliers = "iqr"
impute = "mice"
scale = "minmax"
resample = "smote_nc"
select = [
    {method = "spearman", p_value = 1e-4, bonferroni = true},
    "boruta",
    {method = "rfe", model = "xgboost", keep = 5},
]
"""


@pytest.mark.parametrize("text", ["", PLAN, 'select = "aic"'])
def test_round_trips_through_toml(text):
    plan = Preparation.model_validate(tomllib.loads(text))
    written = tomli_w.dumps(plan.model_dump(mode="json", exclude_none=True))
    assert Preparation.model_validate(tomllib.loads(written)) == plan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('impute = "knn"', "'mean', 'median', 'mode' or 'mice'"),
        ('select = ["lasso"]', "'pearson', 'spearman'"),
        ('select = {method = "aic", keep = 3}', "aic has no setting 'keep'; it takes direction"),
        ('select = "aic"\nvotes = 2', "votes is 2, but select lists 1"),
        ("indicators = true", "set impute as well"),
        ("max_missing = 5", "less than or equal to 1"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ValidationError, match=message):
        Preparation.model_validate(tomllib.loads(text))


def test_the_description_states_each_step_and_no_other():
    assert Preparation().describe() == []
    assert Preparation.model_validate(tomllib.loads(PLAN)).describe() == [
        "Categorical variables more than 5 % missing were dropped.",
        "Training rows with a value more than 1.5 interquartile ranges beyond a quartile were "
        "removed; no held-out row was.",
        "Missing numbers were imputed by chained linear equations (MICE, one imputation by "
        "conditional means) and missing categories by the mode.",
        "Variables were kept if chosen by at least 2 of 3 methods: Spearman correlation with the "
        "outcome (p ≤ 0.0001 after Bonferroni correction); Boruta; recursive elimination with "
        "XGBoost (the best 5).",
        "Numbers were scaled to the range 0 to 1.",
        "Classes were balanced by SMOTE-NC with 5 neighbours.",
    ]


def test_the_imputation_that_smote_implies_is_described():
    assert "imputed by the median" in Preparation(resample="smote").describe()[0]
