from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

from diarisk.studies.screening.full_model import fill_gaps, ridge_logistic
from diarisk.studies.screening.marginals import fit_marginals
from diarisk.studies.screening.population import INPUTS, withhold
from diarisk.studies.screening.terms import KNOTS, MONOTONE, TERMS, Ramp, uncentred_terms


def test_gaps_are_filled_by_regression_on_the_known_columns():
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(300, 4)) @ rng.normal(size=(4, 4)) * 10
    gappy = whole.copy()
    gappy[:20, 1:3] = np.nan
    regression = LinearRegression().fit(whole[20:, [0, 3]], whole[20:, 1:3])
    whole[:20, 1:3] = regression.predict(whole[:20, [0, 3]])
    np.testing.assert_allclose(fill_gaps(gappy), whole, atol=1e-3)


def test_soft_labels_count_as_part_of_a_case():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    labels = expit(X @ [1, -1, 0] + rng.normal(size=200))
    peer = LogisticRegression(C=1 / 4, tol=1e-8).fit(
        np.vstack([X, X]), np.repeat([1, 0], 200), np.append(labels, 1 - labels)
    )
    coef = ridge_logistic(np.column_stack([np.ones(200), X]), labels, np.diag([0.0, 4, 4, 4]))
    np.testing.assert_allclose(coef, np.append(peer.intercept_, peer.coef_), atol=1e-3)


def test_every_ramp_of_a_monotone_input_points_the_same_way():
    for ramp in {ramp for term in TERMS for ramp in term if ramp.key in MONOTONE}:
        first, *_, last = KNOTS.get(ramp.key, (0, 1))
        assert not ramp.peak and (ramp.end > ramp.start) == (last > first), ramp


def test_an_unknown_gives_the_mean_risk_of_like_people_not_the_risk_at_the_mean():
    rng, basis = np.random.default_rng(0), uncentred_terms()
    X = rng.integers(2, size=(4000, len(INPUTS))).astype(float)
    hypertension, family = INPUTS.index("hypertension"), INPUTS.index("family_history")
    X[:, family] = rng.random(len(X)) < 0.2 + 0.5 * X[:, hypertension]
    full = np.zeros((2, len(TERMS)))
    full[:, [0, TERMS.index((Ramp("family_history"),))]] = -3 + 2 * X[:, family].mean(), 2
    basis = replace(basis, centre=np.append(0, basis.products(X).mean(axis=0)[1:]))
    model = fit_marginals(basis.products(X) - basis.centre, full, rng)
    risk = expit(model(basis(withhold(X, ("family_history",))))[:, 0])
    for answer, share in ((0, 0.2), (1, 0.7)):
        expected = share * expit(-1) + (1 - share) * expit(-3)
        assert risk[X[:, hypertension] == answer].mean() == pytest.approx(expected, rel=0.07)
