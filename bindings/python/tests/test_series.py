import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geomexp
from geomexp import KMeans, series_features, smooth_curves
from geomexp.metrics import adjusted_rand_index

KIND, STEPS, DELAYS = np.arange(24) % 2, np.arange(1, 61), np.linspace(-10, 10, 24)
RIPPLES = np.sin(0.4 * (1 + KIND[:, None]) * STEPS + np.arange(24)[:, None])
BUMPS = (1 - 2 * KIND[:, None]) * np.exp(-(((STEPS - 30 - DELAYS[:, None]) / 4) ** 2))
IDS = [f"s{i}" for i in range(24)]
RECORDS = pd.DataFrame(
    {"id": np.repeat(IDS, 60), "t": np.tile(STEPS, 24), "a": RIPPLES.ravel(), "b": BUMPS.ravel()}
)


def reloaded(fit):
    file = io.BytesIO()
    geomexp.save_model(fit, file)
    return geomexp.load_model(io.BytesIO(file.getvalue()))


def test_a_fit_to_features_predicts_from_raw_series() -> None:
    features = series_features(RIPPLES, n_filters=16)
    assert repr(features[:5]) == "Features(5 series, 64 features)"
    fit = KMeans(2, random_state=1).fit(features)
    assert adjusted_rand_index(fit, KIND) == 1
    for each in fit, reloaded(fit), pickle.loads(pickle.dumps(fit)):
        assert_array_equal(series_features(RIPPLES, like=each), features.values)
        assert_array_equal(each.predict(RIPPLES), fit.labels_)
        ragged = [RIPPLES[0, :45], [*RIPPLES[1], np.nan, 0]]
        assert_array_equal(each.predict(ragged), fit.labels_[:2])
    with pytest.raises(ValueError, match=r"too short .* id is 'brief'"):
        fit.predict({"id": ["brief"] * 5, "t": range(5), "value": range(5)})
    with pytest.raises(ValueError, match="not curves"):
        features.evaluate([1])
    with pytest.raises(ValueError, match="comes from series_features"):
        smooth_curves(RIPPLES, like=fit)


@pytest.mark.parametrize("learn", [smooth_curves, series_features])
def test_channels_come_in_any_form_and_are_matched_by_name(learn) -> None:
    long = learn(RECORDS, value=["a", "b"])
    frames = [pd.DataFrame(RIPPLES, IDS), pd.DataFrame(BUMPS, IDS)[::-1]]
    for form in np.stack([RIPPLES, BUMPS], 2), np.stack([RIPPLES, BUMPS], 1), frames:
        assert_allclose(learn(form).coefficients, long.coefficients, atol=1e-9)
    fit = KMeans(2, random_state=1).fit(long)
    for each in fit, reloaded(fit), pickle.loads(pickle.dumps(fit)):
        assert each.labels_by_id(RECORDS.iloc[::-1, ::-1]) == fit.labels_by_id()
        swapped = learn({"b": BUMPS, "a": RIPPLES}, STEPS, like=each)
        assert_allclose(swapped.coefficients, long.coefficients, atol=1e-9)
    assert_array_equal(fit.predict(long[[3, 0]]), fit.labels_[[3, 0]])
    with pytest.raises(ValueError, match="subject 's23' is in channel 0, but not in channel 1"):
        learn([frames[0], frames[1][1:]])
    with pytest.raises(ValueError, match="needs the columns"):
        fit.predict(RECORDS.drop(columns="b"))


def test_each_channel_has_its_own_curves() -> None:
    values = smooth_curves([RIPPLES, BUMPS]).evaluate([2, 30])
    assert_array_equal(values[:, :, 1], smooth_curves(BUMPS).evaluate([2, 30]))


def test_levels_and_scales_are_removed_and_shifts_are_results() -> None:
    cities = np.exp(np.arange(24) / 3)[:, None] * (2 + BUMPS)
    aligned = smooth_curves(cities, remove="level_and_scale", align=True)
    assert adjusted_rand_index(KMeans(2, random_state=1).fit(aligned), KIND) == 1
    assert_allclose(aligned[::2].shifts, DELAYS[::2] - DELAYS[::2].mean(), atol=0.1)
    assert np.abs(smooth_curves(BUMPS, align=True, max_shift=2).shifts).max() == pytest.approx(2)
    assert smooth_curves(BUMPS).shifts is None
    with pytest.raises(ValueError, match="align is False"):
        smooth_curves(BUMPS, max_shift=2)


def test_the_typical_series_are_found_and_drawn() -> None:
    lines = pd.DataFrame(np.add.outer([0, 1, 1.5, 50], np.arange(10)), list("abcd"))
    fit = KMeans(2, init_rows=[0, 3]).fit(smooth_curves(lines))
    assert fit.typical_series(lines, 2) == {0: ["b", "c"], 1: ["d"]}

    plt = pytest.importorskip("matplotlib.pyplot")
    plt.switch_backend("Agg")
    figure = geomexp.plots.plot_series(fit, lines, 2)
    drawn = [[line.get_ydata()[0] for line in panel.lines] for panel in figure.axes]
    assert drawn == [[1, 1.5], [50]]
    both = smooth_curves([lines, -lines])
    axes = geomexp.plots.plot_curves(KMeans(2, init_rows=[0, 3]).fit(both), both, channel=1)
    assert axes.lines[-1].get_ydata()[0] == pytest.approx(-50)
    plt.close("all")
