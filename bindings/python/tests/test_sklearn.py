"""scikit-learn's own checks, and its habits."""

import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import geomexp
from geomexp import metrics
from geomexp._arrays import Array
from geomexp.kernels import RBFKernel
from geomexp.storage import METHODS

ESTIMATORS = [method() for method in METHODS.values()]


def excused(estimator: object) -> dict[str, str]:
    reason = "as for scikit-learn's KMeans, repeating rows changes the random starts"
    forms = "dense", "sparse"
    return {f"check_sample_weight_equivalence_on_{form}_data": reason for form in forms}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=excused)  # type: ignore[untyped-decorator]
def test_check_estimator(estimator: geomexp.Clusterer, check: Any) -> None:
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names(estimator, blobs):
    frame = pd.DataFrame(blobs, columns=["a", "b"])
    fit = clone(estimator).fit(frame)
    assert fit.feature_names_in_.dtype == object and fit.feature_names_in_.tolist() == ["a", "b"]
    for method in "predict", "transform", "score", "partial_fit":
        if hasattr(fit, method):
            with pytest.raises(ValueError, match='no column "b"'):
                getattr(fit, method)(frame.rename(columns={"b": "c"}))
    assert not hasattr(fit.fit(blobs), "feature_names_in_")


def test_the_same_script_gives_the_same_numbers(scatter: Array) -> None:
    def script(kmeans: Any) -> list[Any]:
        weights = 1 + np.arange(200) % 3
        fit = kmeans(n_clusters=4, init=scatter[:4], n_init=1, max_iter=300, tol=0, random_state=0)
        labels = fit.fit_predict(scatter, sample_weight=weights)
        new = scatter[:20] + 0.1
        return [
            *(labels, fit.labels_, fit.cluster_centers_, fit.inertia_, fit.n_features_in_),
            *(fit.predict(new), fit.transform(new), fit.score(new, sample_weight=weights[:20])),
        ]

    for ours, theirs in zip(script(geomexp.KMeans), script(sklearn.cluster.KMeans)):
        assert_allclose(ours, theirs, rtol=1e-9)
    ours, theirs = (
        kmeans(4, init=scatter[:4], n_init=1, tol=0).fit(scatter).n_iter_
        for kmeans in (geomexp.KMeans, sklearn.cluster.KMeans)
    )
    assert ours == theirs - 1


def test_a_search_with_several_jobs(blobs: Array, truth: Array) -> None:
    pipeline = make_pipeline(StandardScaler(), geomexp.KernelKMeans(kernel=RBFKernel()))
    grid = {"kernelkmeans__n_clusters": [2, 3], "kernelkmeans__kernel__gamma": [0.1, 1e6]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", n_jobs=2, cv=2)
    search.fit(blobs, truth)
    assert list(search.best_params_.values()) == [0.1, 3] and search.best_score_ == 1


def test_a_gram_matrix_is_split_both_ways(blobs: Array, truth: Array) -> None:
    estimator = geomexp.KernelKMeans(3, "precomputed", random_state=0)
    scores = cross_val_score(estimator, blobs @ blobs.T, truth, scoring="adjusted_rand_score")
    assert_array_equal(scores, 1)
    distances = estimator.set_params(init_rows=[0, 1, 2]).fit_transform(blobs @ blobs.T)
    assert_allclose(distances, geomexp.KMeans(3, init_rows=[0, 1, 2]).fit_transform(blobs))


def test_pickles_and_frames(blobs: Array) -> None:
    frame = pd.DataFrame(blobs, columns=["höhe", "weight"])
    fit = geomexp.GeometricExpectileClustering(3, random_state=0).set_output(transform="pandas")
    distances = fit.fit_transform(frame)
    copy = pickle.loads(pickle.dumps(fit))
    pd.testing.assert_frame_equal(copy.transform(frame), distances)
    assert_array_equal(distances.to_numpy().argmin(axis=1), copy.labels_)
    assert copy.score(frame) == fit.score(frame) < -fit.objective_
    assert_array_equal(copy.predict(frame[["weight", "höhe"]]), fit.labels_)
    with pytest.raises(NotFittedError):
        _ = clone(fit).labels_
    with pytest.raises(AttributeError, match="model_from_centers"):
        fit.cluster_centers_ = blobs[:3]


def test_weights_may_be_given_by_position():
    x, weights = [[0], [4], [10]], [1, 0, 100]
    assert_allclose(geomexp.KMeans(1).fit_transform(x, None, weights)[0], 1000 / 101)
    fit = geomexp.KMeans(2, init_rows=[0, 2])
    assert fit.fit_predict(x, None, weights).tolist() == [0, 0, 1] and fit.inertia_ == 0
    kernel = geomexp.KernelKMeans(1, "linear")
    assert_allclose(kernel.fit_transform(x, None, weights)[0], 1000 / 101)


def test_results_are_read_only(blobs):
    fit = geomexp.ExpectileMixture(3)
    fit.fit_predict(blobs)[:] = 7
    assert fit.labels_.max() == 2
    for name in "cluster_centers_", "indices_", "labels_", "shares_", "scatters_":
        with pytest.raises(ValueError, match="read-only"):
            getattr(fit, name)[:] = 0
        with pytest.raises(AttributeError, match="cannot be changed"):
            setattr(fit, name, 0)


def test_a_pipeline_is_judged_after_its_earlier_steps(blobs, truth):
    frame = pd.DataFrame(blobs * [1, 1000], columns=["a", "b"])
    scaled, last = StandardScaler().fit_transform(frame), geomexp.KMeans(3, random_state=1)
    pipeline = make_pipeline(StandardScaler(), make_pipeline(last))
    ours, expected = metrics.sweep_k(frame, pipeline, (2, 3)), metrics.sweep_k(scaled, last, (2, 3))
    assert_array_equal(list(ours.values()), list(expected.values()))
    assert metrics.stability(frame, pipeline) == 1 and not hasattr(pipeline[0], "mean_")

    pipeline.fit(frame)
    assert metrics.adjusted_rand_index(pipeline, truth) == 1
    for measure in metrics.silhouette, metrics.davies_bouldin, metrics.tail_ratios:
        assert_array_equal(measure(frame, pipeline), measure(scaled, last))
    with pytest.raises(ValueError, match="estimator of geomexp"):
        metrics.sweep_k(frame, sklearn.cluster.KMeans())


def test_a_search_cannot_score_a_gram_matrix_without_its_diagonal(blobs):
    gram, estimator = blobs @ blobs.T, geomexp.KernelKMeans(3, "precomputed", random_state=0)
    grid = {"n_clusters": [2, 3]}
    for attempt in GridSearchCV(estimator, grid).fit, clone(estimator).fit(gram).score:
        with pytest.raises(ValueError, match="diagonal=") as refusal:
            attempt(gram)
        assert "geomexp_" not in str(refusal.value)

    plain = GridSearchCV(geomexp.KMeans(random_state=0), grid).fit(blobs)
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(clone(estimator).set_score_request(diagonal=True), grid)
        assert search.fit(gram, diagonal=np.diag(gram)).best_score_ == pytest.approx(
            plain.best_score_
        )
    approximate = GridSearchCV(estimator.set_params(n_landmarks=2), grid).fit(gram)
    assert approximate.best_score_ == pytest.approx(plain.best_score_)


def test_a_search_over_radii_leans_only_for_skewed_clusters():
    rng, groups = np.random.default_rng(0), np.arange(900) % 3
    estimator = geomexp.GeometricExpectileClustering(3, random_state=0)
    search = GridSearchCV(estimator, {"index_radius": [0, 0.5, 0.99]}, cv=3)
    round_blobs = rng.normal(size=(900, 2)) + 6 * np.eye(3, 2)[groups]
    assert search.fit(round_blobs).best_params_["index_radius"] == 0
    skewed = rng.exponential(size=(900, 1)) + 20 * groups[:, None]
    assert search.fit(skewed).best_params_["index_radius"] > 0
