import numpy as np
import pandas as pd
import pytest
import sklearn.metrics as peer
from numpy.testing import assert_allclose

from geomexp import ExpectileMixture, GeometricExpectileClustering, KMeans, metrics
from geomexp._arrays import Array


def test_two_partitions() -> None:
    a, b = [1, 1, 1, -1, -1, -1], list("xxyyzz")
    assert metrics.adjusted_rand_index(a, b) == pytest.approx(peer.adjusted_rand_score(a, b))
    shared = peer.normalized_mutual_info_score(a, b)
    assert metrics.normalized_mutual_information(a, b) == pytest.approx(shared)
    assert metrics.variation_of_information(a, b) == pytest.approx(np.log(6) - 4 / 3 * np.log(2))
    assert metrics.misclassification(a, b) == pytest.approx(1 / 3)
    for bad in ([1, np.nan], [1, None], [1, 2, 3]):
        with pytest.raises(ValueError, match="label"):
            metrics.adjusted_rand_index([1, 2], np.array(bad))


def test_a_partition_of_rows(scatter: Array) -> None:
    fit = KMeans(3, geometry=[1, 4, 9], random_state=1).fit(scatter)
    labels, stretched = fit.labels_, scatter * [1, 2, 3]
    plain = metrics.silhouette_widths(scatter, labels)
    assert_allclose(plain, peer.silhouette_samples(scatter, labels))
    assert_allclose(metrics.silhouette(scatter, fit), peer.silhouette_score(stretched, labels))
    index = peer.davies_bouldin_score(stretched, labels)
    assert_allclose(metrics.davies_bouldin(scatter, fit), index)
    with pytest.raises(ValueError, match="row 0"):
        metrics.silhouette(scatter[::-1], fit)

    x = [[0], [1], [8], [100], [102]]
    assert_allclose(metrics.tail_ratios(x, KMeans(2, init_rows=[0, 3]).fit(x)), [5 / 3, 1])


def test_choosing_k(blobs: Array, truth: Array) -> None:
    weights = 1 + np.arange(150) % 2
    sweep = metrics.sweep_k(blobs, KMeans(random_state=1), range(1, 6), sample_weight=weights)
    repeated = peer.silhouette_score(np.repeat(blobs, weights, axis=0), np.repeat(truth, weights))
    assert sweep["silhouette"][2] == pytest.approx(repeated) and sweep["stability"][2] == 1
    for rule in ("silhouette", "stability", "elbow"):
        assert metrics.suggested_k(sweep) == (3, rule)
        sweep[rule] = np.full(5, np.nan)


def test_a_sweeps_stability_is_that_of_each_k(scatter):
    sweep = metrics.sweep_k(scatter, KMeans(random_state=1), [7], n_fits=4, fraction=0.5)
    alone = metrics.stability(scatter, KMeans(7, random_state=1), n_fits=4, fraction=0.5)
    assert 0.2 < sweep["stability"][0] == alone < 0.95


def test_a_sweep_compares_like_with_like(scatter: Array) -> None:
    estimator = GeometricExpectileClustering(index_radius="auto", random_state=1)
    radii = [estimator.set_params(n_clusters=k).fit(scatter).index_radius_ for k in (1, 3, 5)]
    sweep = metrics.sweep_k(scatter, estimator, (1, 3, 5), measures=())
    assert len(set(radii)) > 1 and set(sweep["index_radius"]) == {np.median(radii)}


def test_a_mixture_is_judged_whatever_the_units():
    rng = np.random.default_rng(1)
    x = np.c_[rng.normal(size=300) + 8 * (np.arange(300) % 2), rng.normal(5e4, 1e4, 300)]
    mixture = ExpectileMixture(range(1, 9), random_state=1)
    sweep = metrics.sweep_k(x, mixture, range(1, 5), measures=["silhouette"])
    assert metrics.suggested_k(sweep) == (2, "criterion")
    assert metrics.suggested_k(pd.DataFrame(sweep)[["k", "silhouette"]]) == (2, "silhouette")


def test_a_sweep_of_a_wide_table_ignores_units():
    x = np.random.default_rng(1).normal(size=(100, 40))
    x[:, 8:] += 3 * np.random.default_rng(2).normal(size=(3, 32))[np.arange(100) % 3]
    for factor in 1, 1000:
        x[:, :8] *= factor
        sweep = metrics.sweep_k(x, ExpectileMixture(random_state=1), range(2, 8), measures=())
        assert metrics.suggested_k(sweep)[0] == 3
