"""Tables with categories: the default mixture beside StepMix and k-prototypes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import geomexp
from measure import best_of
from report import Table, at_least, duration
from workloads import DATA

ROWS, COLUMNS, LEVELS, K = 100_000, 8, 5, 6
SEEDS = range(3)
# These were not looked at while the defaults were set.
HELD_OUT = "byar_prostate", "credit_scoring", "flags", "scat"


def _simulated() -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(0)
    labels, columns = rng.integers(0, K, ROWS), {}
    for j in range(COLUMNS):
        columns[f"x{j}"] = rng.normal(0, 1.5, K)[labels] + rng.normal(size=ROWS)
    for j in range(COLUMNS):
        limits = rng.dirichlet([0.5] * LEVELS, K).cumsum(axis=1)[labels]
        columns[f"c{j}"] = pd.Categorical((rng.random((ROWS, 1)) > limits).sum(axis=1))
    return pd.DataFrame(columns), labels


def _stepmix(x: Any) -> Any:
    from stepmix.stepmix import StepMix

    parts = {
        "numbers": {"model": "continuous", "n_columns": COLUMNS},
        "levels": {"model": "categorical", "n_columns": COLUMNS},
    }
    return StepMix(K, measurement=parts, random_state=0, progress_bar=0).fit(x).predict(x)


def _prototypes(x: Any) -> Any:
    from kmodes.kprototypes import KPrototypes

    # Its default of ten starts takes ten times as long.
    model = KPrototypes(K, n_init=1, random_state=0)
    return model.fit(x, categorical=list(range(COLUMNS, 2 * COLUMNS))).labels_


def speed(with_peers: bool) -> None:
    table = Table(
        f"A frame of {ROWS:,} rows, {COLUMNS} numbers and {COLUMNS} categories, k = {K}",
        "Ours reads the frame within its time; the peers get an array of codes.",
        ["Program", "Time", "ARI", "Ratio", "Target"],
    )
    frame, labels = _simulated()
    ours, found = best_of(partial(geomexp.ExpectileMixture(K, random_state=0).fit_predict, frame))
    table.row("Ours", duration(ours), f"{adjusted_rand_score(labels, found):.3f}", "", "")
    for name, peer in (
        {"StepMix": _stepmix, "KPrototypes": _prototypes}.items() if with_peers else ()
    ):
        seconds, found = best_of(partial(peer, frame.to_numpy(float)))
        score = f"{adjusted_rand_score(labels, found):.3f}"
        table.row(name, duration(seconds), score, *at_least(seconds / ours, 10))


def quality(_: bool) -> None:
    methods = geomexp.ExpectileMixture, geomexp.GeometricExpectileClustering, geomexp.KMeans
    table = Table(
        "Real frames",
        f"Mean ARI over {len(SEEDS)} seeds, with k known.",
        ["Frame", "Mixture", "Expectile", "k-means"],
    )
    scores = {}
    for path in sorted((DATA / "mixed").glob("*.csv.gz")):
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        labels, name = frame.pop("label"), path.name.partition(".")[0]
        fits = [
            [method(labels.nunique(), missing="allow", random_state=seed) for seed in SEEDS]
            for method in methods
        ]
        found = [[adjusted_rand_score(labels, f.fit_predict(frame)) for f in own] for own in fits]
        scores[name] = np.mean(found, axis=1)
        table.row(name, *(f"{score:.2f}" for score in scores[name]))
    for title, names in {"All": list(scores), "Held out": HELD_OUT}.items() if scores else ():
        table.row(title, *(f"{mean:.3f}" for mean in np.mean([scores[n] for n in names], axis=0)))
