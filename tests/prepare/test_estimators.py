import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from diarisk import prepare
from tests.synthetic import mixed_sample

PARTS = [name for name in prepare.__all__ if name not in ("Preparation", "Selector")]
NOT_COUNTS = {"check_sample_weight_equivalence_on_dense_data": "sampling weights are not counts"}


@pytest.mark.parametrize("name", PARTS)
def test_passes_scikit_learns_checks(name):
    expected = NOT_COUNTS if name.endswith("Selector") else None
    check_estimator(getattr(prepare, name)(), expected_failed_checks=expected, on_skip=None)


def test_the_parts_work_in_a_searched_pipeline():
    sample = mixed_sample()
    pipeline = make_pipeline(
        prepare.OutlierRemover(),
        prepare.Imputer("mice"),
        prepare.NumberScaler("minmax"),
        prepare.RFESelector(),
        prepare.Oversampler(),
        LogisticRegression(),
    )
    search = GridSearchCV(pipeline, {"rfeselector__keep": [1, 3]}, cv=3, scoring="roc_auc")
    search.fit(sample.X, np.array(["no", "yes"])[sample.y])
    assert search.best_params_ == {"rfeselector__keep": 3}
    assert search.best_score_ > 0.7


def test_output_columns_are_named():
    sample = mixed_sample()
    table, levels = pd.DataFrame(sample.X, columns=list("abcde")), sample.layout.levels

    def names(part):
        fitted = part.set_output(transform="pandas").fit(table, sample.y, levels=levels)
        return " ".join(fitted.transform(table).columns)

    assert names(prepare.Imputer(indicators=True)) == "a b c d e b_missing"
    assert names(prepare.CategoryCoder()) == "a b c d e_0 e_1 e_2 e_3"
    assert names(prepare.SparseColumnDropper(0.01)) == "a c d e"
    assert names(prepare.CorrelationSelector(keep=1)) == "a"


def test_smote_alone_asks_for_an_imputer():
    sample = mixed_sample()
    with pytest.raises(ValueError, match="Put an Imputer before it"):
        prepare.Oversampler().fit_resample(sample.X, sample.y)


def test_reading_a_plan_imports_no_heavy_library():
    code = "import sys, diarisk.prepare.pipeline; print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
