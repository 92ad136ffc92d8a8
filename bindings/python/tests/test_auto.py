"""The clusterer that chooses its method, and what explains any fit."""

import io
import pickle
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import geomexp
from geomexp import AutoClustering, KMeans, describe_clusters, evidence, metrics, plots

SIDE = np.arange(200) % 2
TURNS = np.linspace(0, 2 * np.pi, 200)
RINGS = (1 + 3 * SIDE[:, None]) * np.column_stack([np.cos(TURNS), np.sin(TURNS)])


def frame() -> Any:
    rng = np.random.default_rng(0)
    size = np.where(np.arange(200) == 7, np.nan, 20 * SIDE + rng.normal(size=200))
    kind = np.array(["plain", "<fancy>"])[SIDE]
    return pd.DataFrame({"noise": 1e6 * rng.normal(size=200), "size": size, "kind": kind})


@pytest.fixture(scope="module")
def fit() -> AutoClustering:
    return AutoClustering(random_state=0).fit(frame())


def test_a_graph_wins_rings_and_is_an_ordinary_model() -> None:
    fit = AutoClustering(range(1, 6), random_state=0).fit(RINGS)
    assert metrics.adjusted_rand_index(fit, SIDE) == 1
    assert "Chose the neighbour graph" in str(fit)
    assert not hasattr(fit, "predict_proba")
    table = pd.DataFrame(fit.candidates_)
    assert table["candidate"][0] == "mixture" and table["k"][table["chosen"]].tolist() == [2]
    file = io.BytesIO()
    geomexp.save_model(fit, file)
    for other in fit.estimator_, geomexp.load_model(io.BytesIO(file.getvalue())):
        assert isinstance(other, geomexp.KernelKMeans)
        np.testing.assert_array_equal(other.transform(RINGS), fit.transform(RINGS))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(RINGS), fit.labels_)


def test_the_mixture_wins_a_frame(fit: AutoClustering) -> None:
    assert metrics.adjusted_rand_index(fit, SIDE) == 1
    assert fit.predict_proba(frame()).shape == (200, 2)
    assert isinstance(fit.estimator_, geomexp.ExpectileMixture)
    assert "<th>mean size</th>" in fit._repr_mimebundle_()["text/html"]


def test_a_description_has_pandas_own_figures(fit: AutoClustering) -> None:
    data = frame().assign(outcome=SIDE + np.sin(np.arange(200)), id=list(map(str, range(200))))
    described = describe_clusters(fit, data)
    table = pd.DataFrame(described)
    assert table["column"].unique().tolist()[2:] == ["outcome", "noise"]
    size = table[table["column"] == "size"]
    np.testing.assert_allclose(size["lower"], data["size"].groupby(fit.labels_).quantile(0.25))
    np.testing.assert_allclose(size["overall_median"], data["size"].median())
    assert pl.DataFrame(described)["level"].to_list() == list(described["level"])
    assert "kind = plain (100% against 50%)" in fit.summary(data)
    assert "&lt;fancy&gt;" in described._repr_html_() and "<fancy>" not in described._repr_html_()


def test_a_pipeline_is_described_in_the_callers_units() -> None:
    x = frame()[["noise", "size"]].dropna().to_numpy()
    pipeline = make_pipeline(StandardScaler(), KMeans(2, random_state=0)).fit(x)
    for rows in x, x[:50]:
        described = describe_clusters(pipeline, rows)
        assert described["column"][0] == 1
        np.testing.assert_allclose(sorted(described["median"][:2]), [0, 20], atol=1)
    with pytest.raises(ValueError, match="one for each row"):
        describe_clusters(pipeline, x, labels=[0, 1])


def test_typicality_finds_the_strange_row_and_its_column(fit: AutoClustering) -> None:
    new = pd.DataFrame({"noise": 0.0, "size": [0, np.nan, -15], "kind": "plain"})
    assert (fit.typicality(new) < 0.01).tolist() == [False, False, True]
    assert fit.blame(new)[2].argmax() == 1


def test_evidence_tells_clusters_from_pieces(fit: AutoClustering) -> None:
    one, kmeans = np.random.default_rng(0).lognormal(size=(200, 2)), KMeans(3, random_state=0)
    assert "show no more structure" in str(evidence(kmeans.fit(one), one))
    assert metrics.suggested_k(metrics.sweep_k(one, kmeans, range(1, 4))) == (1, "evidence")
    found = evidence(fit, frame())
    assert found.has_structure and found.cluster_stability.tolist() == [1, 1]


def test_the_plots_draw_the_fits_numbers(fit: AutoClustering) -> None:
    def new() -> Any:
        return Figure().subplots()

    rings = KMeans(2, random_state=0).fit(RINGS)
    drawn = plots.plot_clusters(rings, RINGS, ax=new()).collections[1].get_offsets()
    assert sorted(map(tuple, drawn)) == sorted(map(tuple, RINGS[rings.labels_ == 1]))
    low, high = (
        own.get_offsets()[:, 0] for own in plots.plot_clusters(fit, frame(), ax=new()).collections
    )
    assert low.max() < high.min() or high.max() < low.min()
    titles = plots.plot_profiles(fit, frame(), ax=new()).get_yticklabels()
    assert {title.get_text() for title in titles} == {"size", "kind = plain", "noise"}
    assert plots.plot_k(fit, ax=new()).lines[-1].get_xdata() == [2, 2]
    mean = plots.plot_silhouette(rings, RINGS, ax=new()).lines[0].get_xdata()[0]
    assert mean == pytest.approx(metrics.silhouette(RINGS, rings))
    curves = geomexp.smooth_curves(
        np.outer(SIDE[:20], np.arange(12.0)) + np.sin(np.arange(20))[:, None]
    )
    bold = plots.plot_curves(KMeans(2, init_rows=[0, 1]).fit(curves), curves, ax=new()).lines[-1]
    assert bold.get_ydata()[-1] == pytest.approx(11, abs=0.3)


@pytest.mark.parametrize("seed", range(8))
def test_a_chance_gap_along_a_line_is_no_shape(seed):
    rng = np.random.default_rng(seed)
    column = rng.exponential(size=(150, 1))
    assert AutoClustering(range(1, 4), random_state=0).fit(column).n_clusters_ == 1
    line = column * [1, -2] + rng.normal(0, 0.01, (150, 2))
    counts = {
        method(range(1, 4), random_state=0).fit(line).n_clusters_
        for method in (AutoClustering, geomexp.ExpectileMixture)
    }
    assert len(counts) == 1


def test_a_factor_that_is_noise_hides_no_rings():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(RINGS, 0.05)).assign(town=rng.choice(list("abc"), 200))
    assert metrics.adjusted_rand_index(AutoClustering(random_state=0).fit(x), SIDE) == 1
