"""Data as users hold it, and bad input."""

import tracemalloc
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import geomexp
from geomexp import KernelKMeans, KMeans
from geomexp._arrays import Array


def test_any_form_gives_the_same_fit(scatter: Array) -> None:
    x = np.round(10 * scatter)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)
    forms = [x.tolist(), x.astype(np.int16), x.astype(np.float32), x.astype(">f8"), unaligned]
    forms += [np.asfortranarray(x), np.repeat(x, 2, axis=1)[:, ::2], np.ma.array(x)]
    forms += [pd.DataFrame(x).astype("Int64"), pd.DataFrame(x).astype(object)]
    plain = KMeans(4, random_state=1).fit(x)
    for form in forms:
        assert_array_equal(KMeans(4, random_state=1).fit(form).centers, plain.centers)
        assert_array_equal(plain.predict(form), plain.labels_)
    assert KMeans(2).fit(x > 5).inertia_ > 0 and plain.predict(x[:0]).shape == (0,)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, np.uint8, np.int8])
def test_rows_are_not_copied(dtype: type) -> None:
    x: Any = (100 * np.random.default_rng(1).random((5000, 100))).astype(dtype)
    x.flags.writeable = False
    tracemalloc.start()
    KMeans(2, n_init=1, n_refine=0, max_iter=2).fit(x).partial_fit(x).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4


@pytest.mark.parametrize("dtype", [np.float16, np.uint8, np.int8])
def test_narrow_rows_give_the_fit_of_their_values(dtype: type, scatter: Array) -> None:
    x: Any = np.round(10 * scatter).astype(np.int8).astype(dtype)
    plain = KMeans(4, effort="quick", random_state=1).fit(x.astype(np.float64))
    for form in x, np.asfortranarray(x):
        fit = KMeans(4, effort="quick", random_state=1).fit(form)
        assert_array_equal(fit.centers, plain.centers)
        assert_array_equal(fit.predict_top(form, 2)[0][:, 0], plain.labels_)
        assert fit.predict(form[:1]) == plain.labels_[0] and fit.score(form) == plain.score(x)


def test_a_plain_array_is_still_checked(scatter: Array) -> None:
    fit = KMeans(2).fit(scatter)
    with pytest.raises(ValueError, match="expecting 3 features"):
        fit.predict(np.ones((4, 2)))
    with pytest.raises(ValueError, match="row 1, column 2"):
        fit.predict(np.array([[0, 0, 0], [0, 0, np.inf]]))
    with pytest.raises(ValueError, match="0 feature"):
        fit.fit(np.ones((4, 0)))
    with pytest.warns(UserWarning, match="feature names"):
        fit.fit(pd.DataFrame(scatter, columns=list("abc"))).predict(scatter)


def test_a_frame_of_centres_is_matched_by_name(blobs: Array) -> None:
    frame = pd.DataFrame(blobs, columns=["a", "b"])
    fit = KMeans(3, init=frame.loc[:2, ["b", "a"]]).fit(frame)
    assert fit.labels_[:3].tolist() == [0, 1, 2]


def test_a_geometry_is_matched_by_name(scatter: Array) -> None:
    frame, gram = pd.DataFrame(scatter, columns=list("abc")), np.cov(scatter.T) + np.diag([1, 4, 9])
    shuffled = pd.DataFrame(gram, columns=frame.columns).iloc[[1, 2, 0], [1, 2, 0]]
    for named, plain in (pd.Series({"c": 1, "a": 9, "b": 4}), [9, 4, 1]), (shuffled, gram):
        ours, expected = (KMeans(3, geometry=g, random_state=1).fit(frame) for g in (named, plain))
        assert ours.inertia_ == expected.inertia_
        assert len({geomexp.median_distance(frame, geometry=g) for g in (named, plain)}) == 1


def test_scores_refuse_what_fits_refuse(scatter: Array) -> None:
    mixture = geomexp.ExpectileMixture(1).fit(scatter)
    for score in KMeans(2).fit(scatter).score, mixture.score, mixture.bic, mixture.aic:
        with pytest.raises(ValueError, match="not negative"):
            score(scatter, sample_weight=np.linspace(-1, 2, len(scatter)))
        with pytest.raises(ValueError, match="0 rows"):
            score(scatter[:0])


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([[0, 1], [np.nan, 2], [3, 4]], "row 1, column 0"),
        (np.ma.masked_equal([[0], [99], [1]], 99), "row 1"),
        (pd.DataFrame({"a": pd.array([1, None, 2])}), "row 1"),
        (pd.DataFrame({"size": [1.5, "?", 2.5]}), "'size' of X holds text"),
        ([[4], [4], [4]], "1 distinct"),
        ([1, 2, 3], "2D array"),
    ],
)
def test_bad_data_names_the_cause_and_loses_nothing(x: Any, message: str, scatter: Array) -> None:
    fit = KMeans(2).fit(scatter)
    with pytest.raises(ValueError, match=message):
        fit.fit(x)
    assert_array_equal(fit.predict(scatter), fit.labels_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": -1}, "n_clusters"),
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"n_init": 2**64 + 1}, "n_init"),
        ({"n_init": 0}, "n_init"),
        ({"tol": "small"}, "tol"),
        ({"init": "%s{}"}, "%s{}"),
        ({"init": "random\0"}, "init"),
        ({"init": [[0, 0, 0]] * 2, "init_centers": [[0, 0, 0]] * 2}, "only one"),
        ({"init_rows": [0, -1]}, "init_rows"),
        ({"geometry": [1, 2]}, "shape"),
        ({"progress": True}, "progress"),
        ({"random_state": 2**64}, "random_state"),
    ],
)
def test_bad_arguments(options: dict[str, Any], message: str, scatter: Array) -> None:
    with pytest.raises(ValueError, match=message):
        KMeans(**options).fit(scatter)


def test_refusals_of_the_other_methods(scatter: Array) -> None:
    with pytest.raises(ValueError, match="index_radius"):
        geomexp.GeometricExpectileClustering(2, 1.0).fit(scatter)
    with pytest.raises(ValueError, match="RBFKernel"):
        KernelKMeans(2, "gauss").fit(scatter)
    with pytest.raises(ValueError, match="must return shape"):
        KernelKMeans(2, lambda x, y: 1.0).fit(scatter)
    with pytest.raises(MemoryError, match="n_landmarks"):
        KernelKMeans(2, max_memory=10**5).fit(scatter)
