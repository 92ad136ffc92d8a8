"""A model after its fit: predictions against faiss, and updates against MiniBatchKMeans."""

import math
from collections.abc import Callable, Iterable, Iterator
from ctypes import c_size_t, c_void_p
from functools import partial

import numpy as np
from numpy.random import default_rng

from geomexp import Clusterer
from geomexp._library import _LIBRARY, check
from measure import best_of, peak_bytes
from ours import ESTIMATORS, Array, Method, Rows, fit
from report import Table, at_least, at_most, duration, mebibytes, number
from workloads import LETTER, SHUTTLE, present, tails

BATCHES = 40
STREAMS = (
    tails(1_000_000, 2, 10),
    tails(1_000_000, 8, 16),
    tails(200_000, 32, 64),
    tails(100_000, 128, 10),
    LETTER,
    SHUTTLE,
)


def _c_call(model: Clusterer, x: Rows, m: int) -> Callable[[], None]:
    """What a C program does, into buffers that it keeps."""
    labels, losses = np.empty((len(x), m), np.int32), np.empty((len(x), m))
    rows, top, costs = (values.ctypes.data_as(c_void_p) for values in (x, labels, losses))
    function = _LIBRARY["geomexp_predict_f32" if m == 1 else "geomexp_predict_top_f32"]
    outputs = [top] if m == 1 else [c_size_t(m), top, costs]
    arguments = (
        model._fitted().handle,
        rows,
        *map(c_size_t, x.shape),
        *outputs,
        c_size_t(labels.size),
    )
    return lambda: check(function(*arguments))


def predict(with_peers: bool) -> None:
    table = Table(
        "Predict at any batch size",
        "Rows of `f32` against the same centres in faiss's `IndexFlatL2`. All are called from "
        "Python, and the ratio is that of our estimator.",
        [
            "Model",
            "Rows",
            "Clusters asked for",
            "Our estimator",
            "Our C function",
            "faiss",
            "Ratio",
            "Target",
        ],
    )
    for workload in tails(100_000, 128, 1024), tails(100_000, 8, 16):
        x = workload.x.astype(np.float32)
        model = fit("kmeans", x[:20_000], workload.k, init_rows=workload.start, max_iter=2)
        if with_peers:
            import faiss

            index = faiss.IndexFlatL2(workload.d)
            index.add(model.cluster_centers_.astype(np.float32))
        for n, m in (1, 1), (100, 1), (100_000, 1), (1, 5), (100_000, 5):
            ours = partial(model.predict, x[:n]) if m == 1 else partial(model.predict_top, x[:n], m)
            package, seconds = best_of(ours)[0], best_of(_c_call(model, x[:n], m))[0]
            peer = best_of(partial(index.search, x[:n], m))[0] if with_peers else math.nan
            target = 1.5 if n == 1 and workload.k == 1024 else 1
            verdict = (
                at_least(peer / package, target) if m == 1 else (number(peer / package), "none")
            )
            name = f"k = {workload.k:,}, d = {workload.d}"
            table.row(name, f"{n:,}", str(m), *map(duration, (package, seconds, peer)), *verdict)


def _one_pass(method: Method, k: int, batches: Iterable[Rows]) -> Clusterer:
    estimator = ESTIMATORS[method](k, random_state=0)
    for batch in batches:
        estimator.partial_fit(batch)
    return estimator


def _mini_batches(k: int, batches: Iterable[Rows]) -> Array:
    from sklearn.cluster import MiniBatchKMeans

    estimator = MiniBatchKMeans(k, random_state=0)
    for batch in batches:
        estimator.partial_fit(batch)
    return np.asarray(estimator.cluster_centers_)


def _mean_loss(model: Clusterer, x: Rows) -> float:
    return float(model.predict_top(x, 1)[1].mean())


def one_pass(with_peers: bool) -> None:
    table = Table(
        "One pass in batches",
        f"Shuffled rows in {BATCHES} batches: a default fit of the first, which is timed too, and "
        "an update for each of the others. Objectives are on all rows, in percent above the "
        "default fit of all rows.",
        ["Data", "Expectiles", "Target", "k-means", "Target", "MiniBatchKMeans", "Target"]
        + ["Our k-means' time", "Of that, the first fit", "Its time", "Ratio", "Target"],
    )
    for workload in present(*STREAMS):
        x, k = default_rng(0).permutation(workload.x), workload.k
        batches = np.array_split(x, BATCHES)
        leaning = _mean_loss(_one_pass("expectile", k, batches), x)
        leaning_excess = 100 * (leaning / fit("expectile", x, k).objective_ - 1)
        best = fit("kmeans", x, k).objective_ / len(x)
        seconds, model = best_of(partial(_one_pass, "kmeans", k, batches))
        excess, peer_excess, peer = 100 * (_mean_loss(model, x) / best - 1), math.nan, math.nan
        if with_peers:
            from sklearn.metrics import pairwise_distances_argmin_min

            peer, centers = best_of(partial(_mini_batches, k, batches))
            distances = pairwise_distances_argmin_min(x, centers)[1]
            peer_excess = 100 * (float(np.mean(distances**2)) / best - 1)
        quality = *at_most(leaning_excess, 2), *at_most(excess, 2)
        first = best_of(partial(_one_pass, "kmeans", k, batches[:1]))[0]
        speed = duration(seconds), duration(first), duration(peer), *at_least(peer / seconds, 2)
        table.row(str(workload), *quality, *at_least(peer_excess, round(excess, 3)), *speed)


def _noisy_copies(count: int, batch: Rows) -> Iterator[Rows]:
    random = default_rng(0)
    return (batch + random.random(batch.shape, np.float32) for _ in range(count))


def _stream(method: Method, k: int, rows: int, batch: Rows) -> None:
    _one_pass(method, k, _noisy_copies(rows // len(batch), batch))


def memory(with_peers: bool) -> None:
    workload = tails(100_000, 8, 16)
    table = Table(
        "Memory in batches",
        f"What a process adds at its peak, for batches of {workload} with fresh noise in each.",
        ["Method", "1 million rows", "100 million rows", "Ratio", "Target"],
    )
    batch = workload.x.astype(np.float32)
    methods: tuple[Method, ...] = ("kmeans", "expectile")
    for method in methods:
        few, many = (
            peak_bytes(partial(_stream, method, workload.k, rows), batch) for rows in (10**6, 10**8)
        )
        table.row(method, mebibytes(few), mebibytes(many), *at_most(many / few, 1.1))
