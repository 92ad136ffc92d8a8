"""Frames and columns of every library, and values that NumPy alone would misread."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geomexp
from geomexp import GeometricExpectileClustering, KMeans, metrics, smooth_curves
from geomexp.kernels import LinearKernel

DAYS = [datetime.date(2024, 1, 1 + 2 * day) for day in range(6)]
MOMENTS = [datetime.datetime(day.year, day.month, day.day) for day in DAYS]
SPANS = [day - DAYS[0] for day in DAYS]
SIX = [0.0, 1, 2, 10, 11, 12]


def arrow_backed(columns):
    return pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)


@pytest.fixture(params=[pd.DataFrame, arrow_backed, pl.DataFrame, pa.table, pa.record_batch])
def frame(request):
    return request.param


def test_numbers_of_any_type(frame):
    columns = {"a": SIX, "b": [1, 0, 1, 7, 8, 9], "c": [True, False] * 3}
    columns["d"] = [Decimal(n) / 2 for n in (1, 3, 5, 7, 9, 11)]
    plain = KMeans(2, random_state=1).fit(np.array(list(columns.values()), float).T)
    fit = KMeans(2, random_state=1).fit(frame(columns))
    assert_array_equal(fit.cluster_centers_, plain.cluster_centers_)
    assert list(fit.feature_names_in_) == list("abcd")


@pytest.mark.parametrize(
    ("values", "held"),
    [(DAYS, "dates"), (MOMENTS, "dates"), (SPANS, "durations"), (list("123456"), "categories")],
)
def test_a_column_that_should_be_numbers_is_named(frame, values, held):
    fit, other = KMeans(2).fit(frame({"a": SIX, "b": SIX})), frame({"a": SIX, "b": values})
    for use in fit.predict, fit.partial_fit:
        with pytest.raises(ValueError, match=rf'column 1 \("b"\) of x holds {held}'):
            use(other)
    with pytest.raises(ValueError, match="column 'b' of X holds (times|text)"):
        geomexp.median_distance(other)


def test_lists_and_object_arrays_of_times_or_text_are_refused():
    for cell in np.datetime64("2024-01-01", "ns"), np.timedelta64(3, "ns"), DAYS[0], "02139":
        for x in np.array([[1.5, cell], [2.5, cell]], object), [[cell], [cell]]:
            with pytest.raises(ValueError, match="X holds (times|text)"):
                KMeans(1).fit(x)


CODES = [2139, 2139, 10001, 10001, 94110, 94110]
ENCODED = pa.array(CODES).dictionary_encode()


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"a": SIX, "zip": pd.Categorical(CODES)}),
        arrow_backed({"a": SIX, "zip": ENCODED}),
        pa.table({"a": SIX, "zip": ENCODED}),
        pl.DataFrame({"a": SIX, "zip": pl.Series(map(str, CODES), dtype=pl.Categorical)}),
    ],
)
def test_a_column_of_categories_is_never_a_number(table):
    shares = KMeans(2).fit(table).level_shares_
    assert list(shares) == ["zip"] and list(shares["zip"]) == ["2139", "10001", "94110"]


@pytest.mark.parametrize("codes", [pd.Categorical(CODES), pd.CategoricalIndex(CODES), ENCODED])
def test_categories_are_labels_and_ids_but_not_weights_or_times(codes):
    with pytest.raises(ValueError, match="sample_weight holds categories"):
        KMeans(2).fit(np.c_[SIX], sample_weight=codes)
    with pytest.raises(ValueError, match="'t' holds categories"):
        smooth_curves({"id": [1, 2] * 3, "t": codes, "value": SIX})
    assert metrics.adjusted_rand_index(codes, CODES) == 1
    assert smooth_curves({"id": codes, "t": SIX, "value": SIX}).ids.tolist() == CODES[::2]


def test_holes_of_any_kind(frame):
    columns = {"a": [0, 0, None, 6, 6, 6], "b": [False, False, False, True, True, None]}
    fit = KMeans(2, missing="allow", init_rows=[0, 3]).fit(frame(columns))
    assert_allclose(fit.cluster_centers_, [[0, 0], [6, 1]])


def test_a_hole_that_is_refused_is_named(frame):
    fit, holed = KMeans(2).fit(frame({"a": SIX, "b": SIX})), frame({"b": [None, 1.0], "a": [0, 1]})
    for use in KMeans(1).fit, fit.predict, fit.transform, fit.partial_fit, fit.score:
        with pytest.raises(ValueError, match=r'row 0, column . \("b"\)'):
            use(holed)
    with pytest.raises(ValueError, match=r'row 0, column . \("b"\)'):
        metrics.silhouette(holed, [0, 1])


def test_pandas_na_among_objects_is_a_hole():
    cells = np.array([[0, 0], [0, pd.NA], [6, 1], [None, 1]], object)
    masked = np.ma.masked_equal([[0, 0], [0, 99], [6, 1], [99, 1]], 99)
    for x in cells, cells.tolist(), pd.DataFrame(cells), masked, list(masked):
        fit = KMeans(2, missing="allow", init_rows=[0, 2]).fit(x)
        assert_allclose(fit.cluster_centers_, [[0, 0], [6, 1]])


def test_fill_missing_returns_the_frame(frame):
    fit = KMeans(2, missing="allow", init_rows=[0, 3]).fit(frame({"a": SIX, "b": SIX}))
    new = frame({"town": ["x", "y"], "b": [None, 12.0], "a": [1, 11]})
    filled = fit.fill_missing(new)
    assert type(filled) is (pa.Table if frame is pa.record_batch else type(new))
    assert list(pa.table(filled).to_pydict().items()) == [
        ("town", ["x", "y"]),
        ("b", [1, 12]),
        ("a", [1, 11]),
    ]


def test_fill_missing_keeps_pandas_labels_and_leaves_its_input():
    x = pd.DataFrame({2001: SIX, 2002: [0, 2, None, 10, 11, 12]}, index=list("fedcbb"))
    filled = KMeans(2, missing="allow", init_rows=[0, 3]).fit(x).fill_missing(x)
    pd.testing.assert_frame_equal(filled, x.fillna(1))
    assert x.isna().sum().sum() == 1


def test_new_rows_are_matched_by_name(frame, blobs):
    a, b = blobs.T
    fit = geomexp.ExpectileMixture(3, random_state=1).fit(frame({"a": a, "b": b}))
    same, other = frame({"a": a, "b": b}), frame({"town": ["x"] * len(a), "b": b, "a": a})
    for use in fit.predict, fit.transform, fit.predict_proba, fit.score, fit.project:
        assert_array_equal(use(other), use(same))
    assert metrics.silhouette(other, fit) == metrics.silhouette(same, fit)
    with pytest.raises(ValueError, match='X has no column "b"'):
        fit.predict(frame({"a": a, "c": b}))


@pytest.mark.parametrize("labels", [[2001, 2002], [0, 1], [1, 0], [0.5, "b"], DAYS[:2]])
def test_columns_need_not_be_named_by_strings(labels, blobs):
    x = pd.DataFrame(blobs, columns=labels)
    fit = KMeans(3, init=x.iloc[:3, ::-1]).fit(x)
    assert fit.labels_[:3].tolist() == [0, 1, 2] and not hasattr(fit, "feature_names_in_")
    for new in x.iloc[:, ::-1], blobs:
        assert_array_equal(fit.predict(new), fit.labels_)


def test_the_numbers_that_pandas_gives_are_no_names(blobs):
    named, numbered = pd.DataFrame(blobs, columns=["a", "b"]), pd.DataFrame(blobs)
    for old, new in (named, numbered), (numbered, named):
        fit, file = KMeans(3).fit(old), io.BytesIO()
        with pytest.warns(UserWarning, match="feature names"):
            assert_array_equal(fit.predict(new), fit.labels_)
    geomexp.save_model(fit, file)
    assert not hasattr(geomexp.load_model(io.BytesIO(file.getvalue())), "feature_names_in_")


def test_arguments_are_matched_by_name(frame):
    x, swapped = frame({"a": SIX, "b": [0.0] * 6}), frame({"b": [0.0, 0], "a": [12.0, 0]})
    assert KMeans(2, init=swapped).fit(x).labels_.tolist() == [1, 1, 1, 0, 0, 0]
    assert geomexp.model_from_centers(swapped).predict(x).tolist() == [1, 1, 1, 0, 0, 0]
    assert_allclose(LinearKernel()(x, swapped), np.outer(SIX, [12, 0]))
    fit = GeometricExpectileClustering(1, index_strategy=frame({"b": [0], "a": [1]})).fit(x)
    assert_allclose(fit.indices_, [[0.5, 0]])
    gram = frame({"b": [1, 0], "a": [0, 4]})
    assert KMeans(2, geometry=gram).fit(x).inertia_ == pytest.approx(16)


def test_a_gram_matrix_is_matched_along_both_sides():
    gram = pd.DataFrame([[4, 1], [1, 2]], index=["a", "b"], columns=["a", "b"])
    x = pd.DataFrame({"a": [0, 1], "b": [0, 0]})
    for given in gram[["b", "a"]], gram[::-1]:
        assert geomexp.median_distance(x, geometry=given) == pytest.approx(2)


def test_a_lazy_frame_must_be_collected():
    with pytest.raises(ValueError, match="collect"):
        KMeans(2).fit(pl.LazyFrame({"a": SIX}))


@pytest.mark.parametrize("times", [DAYS, MOMENTS])
def test_a_long_table_of_any_library(frame, times):
    lines = {"id": np.repeat(list("abc"), 6).tolist(), "value": SIX + SIX[::-1] + SIX}
    plain = smooth_curves(lines | {"t": [19723 + 2 * day for day in range(6)] * 3})
    curves = smooth_curves(frame(lines | {"t": times * 3}))
    assert curves.ids.tolist() == list("abc")
    assert_array_equal(curves.coefficients, plain.coefficients)
    fit = KMeans(2, init_rows=[0, 1]).fit(curves)
    assert fit.labels_by_id(frame(lines | {"t": DAYS * 3})) == {"a": 0, "b": 1, "c": 0}


def test_wide_curves_are_matched_by_name():
    x = pd.DataFrame([SIX, SIX[::-1]] * 2, columns=range(2001, 2007))
    fit = KMeans(2, init_rows=[0, 1]).fit(smooth_curves(x))
    as_text = pa.table({str(year): x[year] for year in x.columns[::-1]})
    for new in x.iloc[:, ::-1], x.assign(town="x"), as_text, x.to_numpy():
        assert fit.predict(new).tolist() == [0, 1, 0, 1]


def test_ids_stay_dates_and_are_not_merged():
    x = pd.DataFrame([SIX, SIX[::-1]], index=pd.to_datetime(MOMENTS[:2]).as_unit("ns"))
    fit = KMeans(2, init_rows=[0, 1]).fit(smooth_curves(x))
    assert fit.labels_by_id() == fit.labels_by_id(x) == {MOMENTS[0]: 0, MOMENTS[1]: 1}
    with pytest.raises(ValueError, match="same id"):
        fit.labels_by_id(x.set_axis(["a", "a"]))


def test_a_masked_entry_is_not_read():
    masked, x = np.ma.masked_equal([1, 2, 3, 4, 5, 9999], 9999), np.c_[SIX]
    dates = np.ma.array(np.array(DAYS, "M8[D]"), mask=masked.mask)
    fit, long = KMeans(2).fit(x), {"id": [1, 2] * 3, "t": SIX, "value": SIX}
    for use in fit.fit, fit.partial_fit, fit.score:
        with pytest.raises(ValueError, match="weight"):
            use(x, sample_weight=masked)
    with pytest.raises(ValueError, match="weight"):
        metrics.silhouette(x, fit, sample_weight=masked)
    with pytest.raises(ValueError, match="'id' has a missing id"):
        smooth_curves(long | {"id": masked})
    for times in masked, dates:
        with pytest.raises(ValueError, match="time NaN"):
            smooth_curves(long | {"t": times})
        with pytest.raises(ValueError, match="NaN"):
            smooth_curves([SIX, SIX], times)
        with pytest.raises(ValueError, match="NaN"):
            smooth_curves([SIX, SIX]).evaluate(times[-1:])
        assert len(smooth_curves(long | {"t": times, "value": masked})) == 2


@pytest.mark.parametrize(
    "labels",
    [["a", "a", np.nan, "b"], [1, "1", 2, "2"], ("a", b"a", "b", "b"), [None] * 4]
    + [["a", "a", pd.NA, "b"], pl.Series(["a", "a", None, "b"]), pa.array([1, 1, None, 2])],
)
def test_missing_or_mixed_labels_and_ids_are_refused(labels):
    with pytest.raises(ValueError, match="missing label, or labels of mixed types"):
        metrics.adjusted_rand_index(labels, [0, 0, 1, 2])
    with pytest.raises(ValueError, match="missing id, or ids of mixed types"):
        smooth_curves({"id": labels, "t": SIX[:4], "value": SIX[:4]})


def test_an_outliers_label_may_be_a_float(blobs):
    x = np.vstack([blobs, [[300, 500]]])
    fit = KMeans(3, trim=1 / 151 + 1e-9, random_state=1).fit(x)
    assert metrics.silhouette(x, fit.labels_ * 1.0, space=fit) == metrics.silhouette(x, fit)
