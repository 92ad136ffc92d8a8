"""Features of series: their speed beside MiniRocket and k-Shape, and the clusters in them."""

from functools import partial
from importlib.util import find_spec
from itertools import product

import numpy as np
from sklearn.metrics import adjusted_rand_score

import series_kinds
from geomexp import AutoClustering, KernelKMeans, KMeans, series_features
from measure import best_of, peak_bytes
from ours import Array
from quality import real_group
from report import Table, at_least, at_most, duration
from series_kinds import Classes, Kind

SEEDS = range(3)
LENGTH = 256
# MiniRocket's 9,996 features of all 100,000 series would take 4 GB.
PEERS_SERIES = 10_000


def peaks(n: int, noise: float = 0.1, seed: int = 0) -> tuple[Array, Classes]:
    """One peak or two, at random places."""
    classes = np.arange(n) % 2
    return series_kinds.draw(series_kinds.peaks, classes, LENGTH, noise, seed), classes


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
    methods = KMeans(k), KernelKMeans(k, kernel="neighbors"), AutoClustering(k), AutoClustering()
    fits = (method.set_params(random_state=seed).fit(features) for method in methods)
    return [adjusted_rand_score(classes, fit.labels_) for fit in fits]


def _shares_right(kinds: list[Kind], sizes: tuple[int, int]) -> list[str]:
    """With k given and chosen. One class of the two may be empty."""
    classes, right = np.repeat([0, 1], sizes), []
    for kind, noise, seed in product(kinds, (0.03, 0.1, 0.2), range(5)):
        x = series_kinds.draw(kind, classes, 200, noise, seed)
        features = series_features(x, random_state=seed)
        fits = (AutoClustering(k, random_state=seed) for k in (len(set(classes)), None))
        scores = (adjusted_rand_score(classes, fit.fit(features).labels_) for fit in fits)
        right.append([score > 0.9 for score in scores])
    return [f"{share:.0%}" for share in np.mean(right, axis=0)]


def quality(with_peers: bool) -> None:
    table = Table(
        "Clusters of series",
        f"ARI of default calls on features, the mean of {len(SEEDS)} seeds. k is true, or chosen.",
        ["Sets", "k-means", "Neighbour kernel", "Automatic", "k chosen", "Target"],
    )

    def row(title: str, scores: list[list[float]], target: float | None = None) -> None:
        means = np.mean(scores, axis=0)
        verdict = "" if target is None else at_least(means[2], target)[1]
        table.row(title, *(f"{mean:.2f}" for mean in means), verdict)

    for noise in 0.1, 0.2:
        samples = [_scores(*peaks(200, noise, seed), seed) for seed in SEEDS]
        row(f"One peak or two, noise {noise}", samples, 0.95)
    for group, target in ("curves", None), ("more/curves", 0.52):
        if sets := real_group(group):
            row(group, [_scores(x, own, seed) for _, x, own in sets for seed in SEEDS], target)

    table = Table(
        "Series with plain classes",
        "How often the ARI is above 0.9, over three levels of noise and five seeds.",
        ["Kinds", "Series in each class", "k given", "k chosen"],
    )
    for title, kinds in ("Tuned on", series_kinds.TUNED), ("Seen last", series_kinds.LATER):
        for sizes in (100, 100), (180, 20), (15, 15), (200, 0), (0, 200):
            table.row(title, f"{sizes[0]} and {sizes[1]}", *_shares_right(kinds, sizes))
