import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.mixture import GaussianMixture

from geomexp import ExpectileMixture
from geomexp._arrays import Array


def test_without_lean_or_tails_it_is_a_gaussian_mixture(blobs: Array) -> None:
    x = blobs * [1, 0.5] @ [[1, 0.3], [0, 1]]
    ours = ExpectileMixture(3, tails="gaussian", lean=False, shrinkage=0, init_rows=[0, 1, 2]).fit(
        x
    )
    theirs = GaussianMixture(3, means_init=x[:3], reg_covar=0, random_state=0, tol=1e-9).fit(x)
    assert_allclose(ours.scatters_, theirs.covariances_, atol=1e-4)
    for method in ("predict_proba", "score_samples", "score", "bic", "aic"):
        assert_allclose(getattr(ours, method)(x), getattr(theirs, method)(x), atol=1e-3)
    assert ours.bic(x) == pytest.approx(ours.bic_)


def test_k_from_a_range_and_draws(blobs: Array) -> None:
    fit = ExpectileMixture(range(1, 6), random_state=1).fit(blobs)
    assert fit.n_clusters_ == 3 and fit.predict_proba(blobs).shape == (150, 3)
    x, labels = fit.sample(900)
    assert np.mean(fit.predict(x) == labels) > 0.98
    assert_array_equal(fit.sample(900)[0], x)
    assert not np.array_equal(fit.sample(900, random_state=2)[0], x)


def test_n_components_is_not_taken_for_k(blobs: Array) -> None:
    with pytest.raises(ValueError, match="GaussianMixture"):
        ExpectileMixture(n_components=2).fit(blobs)
    with pytest.raises(ValueError, match="rises by 1"):
        ExpectileMixture(range(1, 9, 2)).fit(blobs)


def test_the_observations_are_the_total_weight(blobs):
    weights = np.full(len(blobs), 2)
    fit = ExpectileMixture(3, random_state=1).fit(blobs, sample_weight=weights)
    assert fit.n_observations_ == 2 * len(blobs)
    assert fit.bic(blobs, weights) == pytest.approx(fit.bic_)
    assert fit.bic(np.repeat(blobs, 2, axis=0)) == pytest.approx(fit.bic_)
