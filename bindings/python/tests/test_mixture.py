import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.mixture import GaussianMixture

from geomexp import ExpectileMixture
from geomexp._arrays import Array
from geomexp.metrics import adjusted_rand_index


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


def test_it_says_what_it_made_of_the_columns():
    rng, group = np.random.default_rng(1), np.arange(600) % 2
    table = pd.DataFrame(
        {
            "noise": rng.normal(size=600),
            "size": rng.normal(10 * group),
            "coin": rng.integers(2, size=600),
            "income": rng.lognormal(0, 2, 600),
        }
    )
    fit = ExpectileMixture(2, random_state=1).fit(table)
    assert table.columns[fit.telling_columns_].tolist() == ["size"] and fit.n_dimensions_ == 1
    assert table.columns[fit.category_columns_].tolist() == ["coin"]
    assert table.columns[fit.bent_columns_].tolist() == ["income"]
    assert (
        'parted by column "size"; categories in column "coin"; '
        'skew straightened in column "income".'
    ) in fit.summary()

    fit.set_params(scatter="shared_diagonal", columns="all", lean=False).fit(table)
    assert (fit.scatter_form_, fit.n_dimensions_, fit.category_columns_.any()) == (4, 4, False)
    assert "Model: one diagonal scatter for all clusters." in fit.summary()


def test_a_wide_table_of_mostly_zeros_keeps_its_columns():
    group = np.arange(100) % 2
    x = np.zeros((100, 150))
    x[:, :30] = np.random.default_rng(1).normal(3 * group[:, None], size=(100, 30))
    fit = ExpectileMixture(2, random_state=1).fit(x)
    assert adjusted_rand_index(fit, group) == 1 and not hasattr(fit, "components_")
