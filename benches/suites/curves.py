"""Curves: the speed of smoothing, and the clusters that it leads to."""

import sys
from functools import partial

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score

from geomexp import Curves, smooth_curves
from measure import in_turns
from ours import Array, Method, fit
from report import Table, at_least, at_most, duration
from workloads import DATA, scenarios

Classes = NDArray[np.intp]
SEEDS = range(3)


def speed(with_peers: bool) -> None:
    table = Table(
        "Smoothing",
        "Learning a smoother and applying it, beside the default expectile fit of the raw matrix.",
        ["Curves", "Smoothing", "Expectile fit", "Ratio", "Target"],
    )
    for kind in "cyclic", "symmetric":
        x = scenarios.curves(kind, seed=0, size=33_334)[0][:100_000]
        ours, plain = in_turns(partial(smooth_curves, x), partial(fit, "expectile", x, 3))
        table.row(
            f"{kind} 100,000 x 100", duration(ours), duration(plain), *at_most(ours / plain, 1)
        )


def _ari(method: Method, curves: Curves, classes: Classes) -> float:
    k = int(classes.max()) + 1
    fits = (fit(method, curves, k, random_state=seed) for seed in SEEDS)
    return float(np.mean([adjusted_rand_score(classes, model.labels_) for model in fits]))


def _cells(scores: Array) -> list[str]:
    return [f"{score:.2f}" for score in scores]


def quality(with_peers: bool) -> None:
    if not DATA.exists():
        print(f"\nSkipped the real curves, which need {DATA}.")
        return
    sys.path.insert(0, str(DATA.parent / "reference"))
    import real_sets

    table = Table(
        "Real curves",
        f"ARI of default calls with the true k, the mean of {len(SEEDS)} seeds.",
        ["Set", "k-means", "Expectile", "Expectile on slopes", "Mixture on slopes", "Mixture"],
    )
    rows = []
    for name, x, classes in real_sets.load("curves"):
        values, slopes = smooth_curves(x), smooth_curves(x, derivative=1)
        calls: list[tuple[Method, Curves]] = [
            *(("kmeans", values), ("expectile", values), ("expectile", slopes)),
            *(("mixture", slopes), ("mixture", values)),
        ]
        rows.append(np.array([_ari(*call, classes) for call in calls]))
        table.row(name, *_cells(rows[-1]))
    means = np.mean(rows, axis=0)
    table.summary("Mean", *_cells(means[:-1]), " ".join(at_least(means[-1], 0.47)))
    _irregular()


def _irregular() -> None:
    methods: list[Method] = ["kmeans", "expectile", "mixture"]
    table = Table(
        "Irregular curves",
        "ARI against the recorded classes, which need not be clusters.",
        ["Set", "Values", "Derivative", *methods],
    )
    for path in sorted((DATA / "irregular").glob("*.csv")):
        subject, time, value, label = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
        first = np.sort(np.unique(subject, return_index=True)[1])
        classes = np.unique(label[first], return_inverse=True)[1]
        for scale, values in ("raw", value), ("logarithms", np.log(value)):
            for derivative in 0, 1:
                curves = smooth_curves(
                    {"id": subject, "t": time, "value": values}, derivative=derivative
                )
                scores = np.array([_ari(method, curves, classes) for method in methods])
                table.row(path.stem, scale, str(derivative), *_cells(scores))


def _few_points(kept: int, seed: int) -> tuple[Array, Classes]:
    """A sine, a cosine and a line, each curve with a level, a wave and noise of its own."""
    rng, t, classes = default_rng(seed), np.linspace(0, 1, 50), np.arange(150) % 3
    means = 1.5 * np.stack([np.sin(2 * np.pi * t), np.cos(2 * np.pi * t), 2 * t - 1])
    own = rng.normal(0, [0.25, 0.2], (len(classes), 2)) @ [np.ones_like(t), np.sin(4 * np.pi * t)]
    x = rng.normal(means[classes] + own, 0.3)
    return np.where(rng.random(x.shape).argsort(axis=1) < kept, x, np.nan), classes


def sparse(with_peers: bool) -> None:
    table = Table(
        "Few points",
        "ARI of the default expectile fit on 20 samples of 150 curves in three groups.",
        ["Points kept of 50", "Mean", "Lowest", "Target"],
    )
    for kept in 3, 5, 8:
        samples = (_few_points(kept, seed) for seed in range(20))
        scores = [_ari("expectile", smooth_curves(x), classes) for x, classes in samples]
        lowest, verdict = at_least(min(scores), 0.9)
        table.row(str(kept), f"{np.mean(scores):.3f}", lowest, verdict if kept == 8 else "")
