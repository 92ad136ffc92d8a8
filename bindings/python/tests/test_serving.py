"""Saved, slim and updated models."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geomexp
from geomexp import GeometricExpectileClustering, KernelKMeans, KMeans
from geomexp._arrays import Array


def dot(x: Array, y: Array) -> Array:
    return x @ y.T


def test_files_keep_the_class_and_the_columns(blobs: Array, tmp_path: Path) -> None:
    frame, path = pd.DataFrame(blobs, columns=["höhe", "b"]), tmp_path / "modèle.geomexp"
    fit = GeometricExpectileClustering(3, 0.7).fit(frame)
    geomexp.save_model(fit, path)
    loaded = geomexp.load_model(str(path))
    assert repr(loaded) == repr(fit) and list(loaded.feature_names_in_) == ["höhe", "b"]
    assert_array_equal(loaded.transform(frame), fit.transform(frame))
    for damaged in (b"", path.read_bytes()[:-1]):
        with pytest.raises(ValueError):
            geomexp.load_model(io.BytesIO(damaged))


def test_a_kernel_function_is_pickled_but_not_saved(blobs: Array) -> None:
    fit, file = KernelKMeans(3, dot).fit(blobs), io.BytesIO()
    geomexp.save_model(fit, file)
    whole = geomexp.load_model(io.BytesIO(file.getvalue()), kernel=dot)
    for copy in (whole, pickle.loads(pickle.dumps(fit))):
        assert_array_equal(copy.predict(blobs), fit.labels_)
    with pytest.raises(ValueError, match="kernel"):
        geomexp.load_model(io.BytesIO(file.getvalue())).predict(blobs)
    with pytest.raises(ValueError, match="kernel"):
        geomexp.load_model(io.BytesIO(file.getvalue()), kernel=lambda x, y: dot(x, y) ** 2)


class Owner:
    def __init__(self, x):
        self.factor = 2
        self.fit = KernelKMeans(3, self.kernel).fit(x)

    def kernel(self, x, y):
        return self.factor * dot(x, y)


def test_a_kernel_may_be_a_method_of_what_holds_the_fit(blobs):
    owner = Owner(blobs)
    assert_array_equal(pickle.loads(pickle.dumps(owner)).fit.predict(blobs), owner.fit.labels_)


def test_models_of_the_first_release_open(repository: Path) -> None:
    paths = list((repository / "tests" / "saved").glob("*.bin"))
    assert paths
    for path in paths:
        answers = json.loads(path.with_suffix(".json").read_text())
        assert geomexp.load_model(path).labels_.tolist() == answers["labels"]


def test_the_cheapest_clusters(scatter: Array) -> None:
    fit = GeometricExpectileClustering(5, n_threads=1).fit(scatter)
    losses, (labels, top) = fit.predict_losses(scatter), fit.predict_top(scatter, 2)
    assert_array_equal(labels, losses.argsort()[:, :2])
    assert_allclose(top, np.sort(losses)[:, :2])


def test_a_slim_model(scatter: Array) -> None:
    x = np.tile(scatter, (10, 1))
    fit = KMeans(3).fit(x)
    slim = pickle.dumps(fit.slim())
    assert len(slim) < len(pickle.dumps(fit)) / 4
    assert_array_equal(pickle.loads(slim).predict(x), fit.labels_)
    with pytest.raises(AttributeError, match="slim"):
        _ = fit.slim().labels_


def test_given_centres_and_indices(blobs: Array) -> None:
    assert_allclose(geomexp.model_from_centers([[0, 0], [3, 4]]).transform([[0, 0]]), [[0, 5]])
    fit = GeometricExpectileClustering(3).fit(blobs)
    served = geomexp.model_from_centers(fit.centers, fit.indices_)
    assert_allclose(served.transform(blobs), fit.transform(blobs))
    resumed = GeometricExpectileClustering(3, init=fit.centers, init_indices=fit.indices_)
    assert resumed.fit(blobs).n_iter_ <= 2


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_partial_fit(dtype: type) -> None:
    seen: list[float] = []
    fit = KMeans(2, init_rows=[0, 2]).partial_fit([[0], [2], [100], [102]])
    fit.set_params(progress=seen.append)
    fit.partial_fit(np.array([[4], [104]], dtype), sample_weight=[1, 2])
    assert seen[-1] == 1
    with pytest.raises(ValueError, match="row 1"):
        fit.partial_fit([[4], [np.inf]])
    assert_allclose(fit.centers[:, 0], [2.0, 102.5])
    assert_allclose(fit.set_params(forgetting=1 / 3).partial_fit([[4]]).centers[:, 0], [3.0, 102.5])


def test_kernels_update_through_fixed_features(blobs: Array, truth: Array) -> None:
    assert not hasattr(KernelKMeans(3), "partial_fit")
    fit = KernelKMeans(3, n_landmarks=10).partial_fit(blobs[:60]).partial_fit(blobs[60:])
    assert geomexp.metrics.adjusted_rand_index(fit.predict(blobs), truth) == 1
