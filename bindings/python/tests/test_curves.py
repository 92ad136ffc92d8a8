import datetime
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import BSpline
from sklearn.model_selection import cross_val_score

import geomexp
from geomexp import KMeans, smooth_curves

GRID, TRUTH = np.linspace(0, 1, 30), np.arange(20) % 2
SHAPES = np.array([np.sin(2 * np.pi * GRID), 2 * GRID**2])
X = SHAPES[TRUTH] + np.random.default_rng(1).normal(0, 0.05, (20, 30))


def test_from_a_grid() -> None:
    curves = smooth_curves(X, GRID)
    spline = BSpline(curves.result("knots"), curves.coefficients.T, int(curves.result("degree")[0]))
    assert_allclose(curves.evaluate(GRID, derivative=1), spline(GRID, 1).T, atol=1e-9)
    # B-splines sum to 1, so their inner products sum to the length of the range.
    assert curves.gram.sum() == pytest.approx(1)

    fit = geomexp.GeometricExpectileClustering(2, init_rows=[0, 1]).fit(curves)
    assert_allclose(fit.evaluate(GRID, "means"), SHAPES, atol=0.1)
    elsewhere = X[:, ::2], GRID[::2]
    for new in (X, curves, smooth_curves(*elsewhere), smooth_curves(*elsewhere, like=fit)):
        assert_array_equal(fit.predict(new), TRUTH)
    assert geomexp.metrics.silhouette(curves, fit) > 0.5
    scores = cross_val_score(KMeans(2), curves, TRUTH, scoring="adjusted_rand_score", cv=2)
    assert_array_equal(scores, 1)


def test_from_a_long_table_with_dates() -> None:
    days = pd.date_range("2024-01-01", periods=30, freq="10D", tz="Europe/Rome")
    index = pd.MultiIndex.from_product([[f"s{i}" for i in range(20)], days], names=["who", "day"])
    table = pd.Series(X.ravel(), index, name="level").reset_index().sample(300, random_state=1)
    curves = smooth_curves(table, id="who", t="day", value="level")
    fit = KMeans(2, random_state=1).fit(curves)
    labels = fit.labels_by_id()
    assert list(labels) == list(table["who"].unique())
    assert geomexp.metrics.adjusted_rand_index([labels[f"s{i}"] for i in range(20)], TRUTH) == 1
    assert pickle.loads(pickle.dumps(fit)).labels_by_id(table[::-1]) == labels
    assert_array_equal(fit.predict(pickle.loads(pickle.dumps(curves))[[3, 1]]), fit.labels_[[3, 1]])
    assert_array_equal(fit.evaluate([datetime.date(2024, 3, 1)]), fit.evaluate([19783]))

    file = io.BytesIO()
    geomexp.save_model(fit, file)
    renamed = table.set_axis(["id", "t", "value"], axis=1)
    assert geomexp.load_model(io.BytesIO(file.getvalue())).labels_by_id(renamed) == labels

    late = {"who": ["a", "b"], "day": np.array(["2024-02", "2030"], "M8[D]"), "level": [0, 0]}
    with pytest.raises(ValueError, match="its id is 'b'"):
        fit.predict(late)
    with pytest.raises(ValueError, match="needs the columns"):
        smooth_curves(table)
    with pytest.raises(ValueError, match="not fitted to"):
        KMeans(2).fit(X).predict(curves)
