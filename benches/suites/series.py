"""Features of series: their speed beside MiniRocket and k-Shape, and the clusters in them."""

from functools import partial
from importlib.util import find_spec

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score

from geomexp import AutoClustering, KernelKMeans, KMeans, series_features
from measure import best_of, peak_bytes
from ours import Array
from quality import real_group
from report import Table, at_least, at_most, duration

Classes = NDArray[np.intp]
SEEDS = range(3)
LENGTH = 256
# MiniRocket's 9,996 features of all 100,000 series would take 4 GB.
PEERS_SERIES = 10_000


def peaks(n: int, noise: float = 0.1, seed: int = 0) -> tuple[Array, Classes]:
    """One peak or two, at random places."""
    rng, t, classes = default_rng(seed), np.linspace(0, 1, LENGTH), np.arange(n) % 2
    first = rng.random((n, 1))
    second = (first + rng.uniform(0.15, 0.85, (n, 1))) % 1
    one, other = (np.exp(-0.5 * ((t - 0.1 - 0.8 * at) / 0.025) ** 2) for at in (first, second))
    return rng.normal(one + classes[:, None] * other, noise), classes


def _minirocket(x: Array) -> float:
    """Seconds for each feature of each series, once it is compiled."""
    from aeon.transformations.collection.convolution_based import MiniRocket

    transform = MiniRocket(n_jobs=-1, random_state=0).fit_transform
    transform(x[:10, None])
    seconds, features = best_of(partial(transform, x[:PEERS_SERIES, None]))
    return float(seconds / features.size)


def _kshape(x: Array) -> float:
    from tslearn.clustering import KShape

    standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
    KShape(2, max_iter=1, random_state=0).fit(standard[:10])
    return best_of(partial(KShape(2, random_state=0).fit, standard))[0]


def speed(with_peers: bool) -> None:
    table = Table(
        "Features of series",
        f"Series of {LENGTH} points. Both sides learn their transform and apply it.",
        ["Measure", "Ours", "Beside", "Ratio", "Target"],
    )
    x = peaks(100_000)[0]
    seconds, features = best_of(partial(series_features, x))
    ours, size = seconds / features.values.size, features.values.nbytes
    del features
    # aeon needs an older pandas than requirements.txt has, so it is installed by hand.
    peer = _minirocket(x) if with_peers and find_spec("aeon") else np.nan
    times = f"{1e9 * ours:.1f} ns", f"MiniRocket, {1e9 * peer:.1f} ns"
    table.row("A feature of 100,000 series", *times, *at_least(peer / ours, 2))
    peak = peak_bytes(series_features, x)
    sizes = f"{peak / 1e6:.0f} MB", f"The features, {size / 1e6:.0f} MB"
    table.row("Memory beyond the data", *sizes, *at_most(round(peak / size, 1), 1))
    x = peaks(600)[0]
    ours = best_of(lambda: AutoClustering(2, random_state=0).fit(series_features(x)))[0]
    peer = _kshape(x) if with_peers else np.nan
    times = duration(ours), f"KShape, {duration(peer)}"
    table.row("The whole fit of 600 series", *times, *at_least(peer / ours, 10))


def _scores(x: Array, classes: Classes, seed: int) -> list[float]:
    features, k = series_features(x, random_state=seed), int(classes.max()) + 1
    methods = KMeans(k), KernelKMeans(k, kernel="neighbors"), AutoClustering(k)
    fits = (method.set_params(random_state=seed).fit(features) for method in methods)
    return [adjusted_rand_score(classes, fit.labels_) for fit in fits]


def quality(with_peers: bool) -> None:
    table = Table(
        "Clusters of series",
        f"ARI of default calls on features with the true k, the mean of {len(SEEDS)} seeds.",
        ["Sets", "k-means", "Neighbour kernel", "Automatic", "Target"],
    )

    def row(title: str, scores: list[list[float]], target: float | None = None) -> None:
        means = np.mean(scores, axis=0)
        verdict = "" if target is None else at_least(means[-1], target)[1]
        table.row(title, *(f"{mean:.2f}" for mean in means), verdict)

    for noise in 0.1, 0.2:
        samples = [_scores(*peaks(200, noise, seed), seed) for seed in SEEDS]
        row(f"One peak or two, noise {noise}", samples, 0.95)
    first, more = (
        [np.mean([_scores(x, classes, seed) for seed in SEEDS], 0) for _, x, classes in sets]
        for sets in (real_group("curves"), real_group("more/curves"))
    )
    if first:
        row("curves, tuned on", first)
        row("more/curves, the half tuned on", more[::2])
        row("more/curves, the half left out", more[1::2])
        row("more/curves, all", more, 0.52)
