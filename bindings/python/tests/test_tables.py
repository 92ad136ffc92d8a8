"""Scaling, holes, trimming and components."""

from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from geomexp import KMeans, metrics
from geomexp._arrays import Array


def test_standard_scaling_is_scikit_learns(scatter: Array) -> None:
    x = scatter * [1, 1e3, 1e-3]
    scaler = StandardScaler().fit(x)
    fit = KMeans(3, scale=True, init_rows=[0, 1, 2]).fit(x)
    by_hand = KMeans(3, init_rows=[0, 1, 2]).fit(scaler.transform(x))
    assert_array_equal(fit.predict(x), by_hand.labels_)
    assert_allclose(fit.centers, scaler.inverse_transform(by_hand.centers))
    assert_allclose(fit.cluster_sds_, [x[fit.labels_ == c].std(axis=0) for c in range(3)])


def test_a_dominant_column_is_named(scatter: Array) -> None:
    frame = pd.DataFrame(scatter * [1, 1e3, 1], columns=["age", "income", "rooms"])
    assert 'Column "income" holds' in str(KMeans(2).fit(frame))
    assert "holds" not in str(KMeans(2, scale="robust").fit(frame))


def test_holes() -> None:
    x: Any = pd.DataFrame({"a": [0, 0, None, 6, 6, 6], "b": [0, 2, 1, 8, 10, None]}, dtype="Int64")
    fit = KMeans(2, missing="allow", init_rows=[0, 3]).fit(x)
    assert_allclose(fit.centers, [[0, 1], [6, 9]])
    assert_allclose(fit.fill_missing(x).astype(float).iloc[[2, 5]], [[0, 1], [6, 9]])
    with pytest.raises(ValueError, match="missing"):
        KMeans(2).fit(x)


def test_outliers_have_the_label_minus_one(blobs: Array, truth: Array) -> None:
    x = np.vstack([blobs, [[300, 500], [-400, 200]]])
    fit = KMeans(3, trim=2 / 152 + 1e-9, random_state=1).fit(x)
    assert np.flatnonzero(fit.labels_ == -1).tolist() == [150, 151] and "outliers: 2" in str(fit)
    assert_array_equal(fit.predict(x), fit.labels_)
    assert metrics.silhouette(x, fit) == pytest.approx(metrics.silhouette(blobs, truth))


def test_components_are_scikit_learns(scatter: Array) -> None:
    fit, peer = KMeans(3, n_components=2).fit(scatter), PCA(2).fit(scatter)
    assert_allclose(fit.variance_shares_, peer.explained_variance_ratio_)
    assert_allclose(abs(fit.project(scatter)), abs(peer.transform(scatter)), atol=1e-9)
