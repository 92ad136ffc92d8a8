"""The neighbour kernel: its speed, its growth with the rows, and the shapes that it finds."""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import default_rng
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

import shapes
from geomexp.kernels import NeighborsKernel
from measure import best_of, peak_bytes
from ours import Labels, Method, Rows, fit
from report import ABSENT, Table, at_least, at_most, duration, mebibytes
from workloads import DATA

METHODS: tuple[Method, ...] = ("kernel_kmeans", "kernel_expectile")
Clustering = Callable[[int, Rows], Labels]


def _ours(k: int, x: Rows) -> Labels:
    return fit("kernel_kmeans", x, k, kernel=NeighborsKernel()).labels_


def _rbf(k: int, x: Rows) -> Labels:
    return fit("kernel_kmeans", x, k, kernel="rbf").labels_


def _spectral(k: int, x: Rows) -> Labels:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        return SpectralClustering(k, affinity="nearest_neighbors", random_state=0).fit_predict(x)


def _genie(k: int, x: Rows) -> Labels:
    from genieclust import Genie

    return Genie(k).fit_predict(x)


def _timed(clustering: Clustering, sample: shapes.Sample) -> tuple[float, str]:
    """The time, and a cell that has it with the ARI."""
    x, classes = sample
    seconds, labels = best_of(partial(clustering, int(classes.max()) + 1, x))
    return seconds, f"{duration(seconds)} ({adjusted_rand_score(classes, labels):.2f})"


def speed(with_peers: bool) -> None:
    table = Table(
        "The neighbour kernel",
        "The default call on 20,000 rows of `benches/shapes.py`, beside `SpectralClustering(k, "
        'affinity="nearest_neighbors")`. The ARI is in brackets. On wide_blobs scikit-learn is not '
        "run: it had not finished after 45 s on one thread.",
        ["Shape", "Columns", "Ours", "scikit-learn", "Ratio", "Target"],
    )
    for shape in shapes.rings, shapes.moons, shapes.tiles, shapes.wide_rings, shapes.wide_blobs:
        sample = shape(20_000, default_rng(0))
        seconds, ours = _timed(_ours, sample)
        compare = with_peers and shape is not shapes.wide_blobs
        peer_seconds, peer = _timed(_spectral, sample) if compare else (math.nan, ABSENT)
        cells = shape.__name__, str(sample[0].shape[1]), ours, peer
        table.row(*cells, *at_least(peer_seconds / seconds, 3))

    table = Table(
        "The neighbour kernel on ten times the rows",
        "Two rings. Memory is the peak beyond the data, in a new process.",
        ["Rows", "Measure", "Before", "After", "Ratio", "Target"],
    )
    call = partial(_ours, 2)
    for n in 1000, 10_000, 100_000:
        both = [shapes.rings(rows, default_rng(0))[0] for rows in (n, 10 * n)]
        name = f"{n:,} to {10 * n:,}"
        few, many = (best_of(partial(call, x))[0] for x in both)
        table.row(name, "time", duration(few), duration(many), *at_most(many / few, 15))
        few, many = (peak_bytes(call, x) for x in both)
        table.row(name, "memory", mebibytes(few), mebibytes(many), *at_most(many / few, 10))


def rings(_with_peers: bool) -> None:
    seeds = range(20)
    table = Table(
        "Two noisy rings",
        f"Radii 1 and 2, noise 0.1. Of {len(seeds)} seeds, each with its own rows, those with an "
        "ARI above 0.999 both in the fit and on 10,000 new rows.",
        ["Rows", "Method", "Lowest ARI", "Right", "Target"],
    )
    new, new_classes = shapes.rings(10_000, default_rng(len(seeds)))

    def score(method: Method, n: int, seed: int) -> float:
        x, classes = shapes.rings(n, default_rng(seed))
        model = fit(method, x, 2, kernel=NeighborsKernel(), random_state=seed)
        pairs = (classes, model.labels_), (new_classes, model.predict(new))
        return min(adjusted_rand_score(*pair) for pair in pairs)

    for n in 500, 20_000, 1_000_000:
        for method in METHODS:
            scores = np.array([score(method, n, seed) for seed in seeds])
            right = int(np.sum(scores > 0.999))
            cells = f"{scores.min():.5f}", str(right), at_least(right, len(seeds))[1]
            table.row(f"{n:,}", method, *cells)


def _groups() -> Iterator[tuple[str, list[shapes.Sample]]]:
    paths = sorted(DATA.glob("shapes/*.csv"))
    if tables := [np.loadtxt(path, delimiter=",", skiprows=1) for path in paths]:
        sets = [(t[:, :-1], np.unique(t[:, -1], return_inverse=True)[1]) for t in tables]
        yield f"{len(sets)} published, tuned on", sets
    for use, group in ("tuned on", shapes.TUNED_ON), ("held out", shapes.HELD_OUT):
        sets = [shape(n, default_rng(n)) for shape in group for n in (500, 2000)]
        yield f"{len(group)} generated, {use}", sets


def quality(with_peers: bool) -> None:
    clusterings: dict[str, Clustering] = {"Neighbours": _ours, "RBF, median rule": _rbf}
    if with_peers:
        clusterings |= {"Spectral clustering": _spectral, "Genie": _genie}
    table = Table(
        "Shapes",
        "Mean ARI of default calls with the true k. Generated shapes have 500 and 2,000 rows.",
        ["Shapes", *clusterings],
    )

    def score(clustering: Clustering, x: Rows, classes: shapes.Classes) -> float:
        labels = clustering(int(classes.max()) + 1, x)
        return adjusted_rand_score(classes[classes >= 0], labels[classes >= 0])

    for name, sets in _groups():
        means = (
            np.mean([score(each, *sample) for sample in sets]) for each in clusterings.values()
        )
        table.row(name, *(f"{mean:.2f}" for mean in means))
