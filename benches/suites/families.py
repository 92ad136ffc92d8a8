"""The call that a user types, on four families of data, beside scikit-learn's `KMeans(k)`."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import mean, median

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

from measure import THREADS, settle
from ours import Array, Method, fit
from report import Table, at_least, duration, geometric_mean, number, percent
from workloads import DATA, LETTER, SHUTTLE, present, tails

SEEDS = range(10)
Case = tuple[str, Array, int]


def _tails() -> Iterator[Case]:
    for shape in (20_000, 16, 8), (1_000_000, 8, 16), (200_000, 32, 64), (100_000, 128, 10):
        yield "tails", tails(*shape).x, shape[2]


def _round() -> Iterator[Case]:
    for n, d, k in (200_000, 10, 8), (50_000, 30, 10), (20_000, 100, 8):
        yield "blobs", make_blobs(n, d, centers=k, random_state=0)[0], k


def _no_clusters() -> Iterator[Case]:
    yield "normal", np.random.default_rng(0).standard_normal((100_000, 10)), 8
    yield "uniform", np.random.default_rng(0).random((100_000, 10)), 8


def _real() -> Iterator[Case]:
    for workload in present(LETTER, SHUTTLE):
        yield workload.source, workload.x, workload.k
    for path in sorted((DATA / "more" / "tables").glob("*.csv*")):
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        yield path.name.split(".")[0], table[:, :-1].copy(), len(set(table[:, -1]))


@dataclass(frozen=True)
class Family:
    name: str
    cases: Callable[[], Iterator[Case]]
    kmeans_target: float
    expectile_target: float


FAMILIES = (
    Family("Tails", _tails, 4, 3),
    Family("Round", _round, 4, 1),
    Family("No clusters", _no_clusters, 4, 1),
    Family("Real", _real, 4, 1),
)


@dataclass(frozen=True)
class Figures:
    peer_seconds: float
    kmeans_ratio: float
    kmeans_excess: float
    expectile_ratio: float
    expectile_excess: float


def _ours(method: Method, x: Array, k: int, threads: int, seed: int) -> float:
    model = fit(method, x, k, random_state=seed, n_threads=threads)
    _ = model.labels_  # the peer hands back its labels, so this copy is timed too
    return model.objective_


def _above_the_end(x: Array, k: int) -> float:
    """How far the default expectile fit stops above the optimum that it is heading for."""
    model = fit("expectile", x, k)
    start = {"init_centers": model.cluster_centers_, "init_indices": model.indices_}
    end = fit("expectile", x, k, 0, rtol=1e-10, max_iter=5000, **start)
    return model.objective_ / end.objective_ - 1


def _measure(x: Array, k: int, threads: int, with_peers: bool) -> Figures:
    clock = time.process_time if threads == 1 else time.perf_counter
    calls: dict[str, Callable[[int], float]] = {
        "peer": lambda seed: KMeans(k, random_state=seed).fit(x).inertia_,
        "kmeans": partial(_ours, "kmeans", x, k, threads),
        "expectile": partial(_ours, "expectile", x, k, threads),
    }
    if not with_peers:
        calls["peer"] = lambda _: math.nan
    times: dict[str, list[float]] = {name: [] for name in calls}
    objectives: dict[str, list[float]] = {name: [] for name in calls}
    for seed in SEEDS:
        for name, call in calls.items():
            if threads > 1:
                settle()
            start = clock()
            objectives[name].append(call(seed))
            times[name].append(clock() - start)
    peer = median(times["peer"]) if with_peers else math.nan
    return Figures(
        peer,
        peer / median(times["kmeans"]),
        mean(objectives["kmeans"]) / min(objectives["peer"]) - 1,
        peer / median(times["expectile"]),
        _above_the_end(x, k),
    )


def _report(family: Family, threads: int, with_peers: bool) -> None:
    clock = "CPU times on one thread" if threads == 1 else f"wall times on {threads} threads"
    table = Table(
        f"The default call: {family.name.lower()}",
        f"Median {clock} over ten seeds, in turns; a ratio is scikit-learn's over ours. Our mean "
        "k-means objective is relative to the best of its ten, and our expectile objective to "
        "where the same fit ends with `rtol = 1e-10`.",
        ["Data", "scikit-learn", "k-means ratio", "Objective", "Expectile ratio", "Objective"],
    )
    rows = []
    for name, x, k in family.cases():
        own = _measure(x, k, threads, with_peers)
        rows.append(own)
        table.row(
            f"{name} {len(x):,} x {x.shape[1]}, k = {k}",
            duration(own.peer_seconds),
            number(own.kmeans_ratio),
            percent(own.kmeans_excess),
            number(own.expectile_ratio),
            percent(own.expectile_excess),
        )
    if rows:
        kmeans = geometric_mean([own.kmeans_ratio for own in rows])
        expectile = geometric_mean([own.expectile_ratio for own in rows])
        table.summary(
            "Means",
            " ".join(at_least(kmeans, family.kmeans_target)),
            percent(mean(own.kmeans_excess for own in rows)),
            " ".join(at_least(expectile, family.expectile_target)),
            percent(mean(own.expectile_excess for own in rows)),
        )


def on_one_thread(with_peers: bool) -> None:
    with threadpool_limits(1):
        for family in FAMILIES:
            _report(family, 1, with_peers)


def on_all_threads(with_peers: bool) -> None:
    for family in FAMILIES:
        _report(family, THREADS, with_peers)
