import errno
from concurrent.futures import CancelledError

import pytest

import diarisk
from diarisk.learners.spline_logistic import SplineLogisticClassifier
from diarisk.parallel.stoppage import StoppedError
from tests.synthetic import QUICK, clinic_table


def fit_with_a_member_raising(error, monkeypatch):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(SplineLogisticClassifier, "_learn", fail)
    return diarisk.fit(clinic_table(), **QUICK, models="logistic,spline_logistic")


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        CancelledError(),
        OSError(errno.ENOSPC, "No space left on device"),
        ValueError("std::bad_alloc"),
        RuntimeError("RESOURCE_EXHAUSTED: while allocating"),
    ],
)
def test_the_machine_s_trouble_never_changes_the_blend(error, monkeypatch):
    with pytest.raises(StoppedError, match=f"could not go on .{type(error).__name__}"):
        fit_with_a_member_raising(error, monkeypatch)


def test_a_learner_s_own_failure_is_a_finding(monkeypatch):
    model = fit_with_a_member_raising(ValueError("singular"), monkeypatch)
    assert "model_failed" in {finding.code for finding in model.findings}
