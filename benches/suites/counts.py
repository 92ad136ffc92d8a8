"""Sparse counts: real sets by cosine, and a large corpus beside scikit-learn's default."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from ours import Labels, fit
from report import Table, at_least, at_most, duration, geometric_mean, number, percent
from workloads import DATA

SEEDS = range(5)


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """CPU time on one thread."""
    with threadpool_limits(1):
        start = time.process_time()
        result = call()
        return time.process_time() - start, result


def real_sets(with_peers: bool) -> None:
    table = Table(
        "Real counts, after TF-IDF",
        f"The mean ARI over {len(SEEDS)} seeds, by cosine. The ratio is the CPU time of "
        "scikit-learn's ten starts over that of our k-means, on one thread.",
        ["Data", "k-means", "Expectiles", "At r = 0.9", "scikit-learn", "Ratio", "Target"],
    )
    scores, ratios = [], []
    for file in sorted((DATA / "sparse").glob("*.npz")):
        x = TfidfTransformer().fit_transform(sparse.load_npz(file))
        classes = np.loadtxt(file.with_suffix(".labels.txt"), dtype=str)
        k = len(set(classes))
        common: dict[str, Any] = {"metric": "cosine", "n_threads": 1}
        calls: list[Callable[..., Any]] = [
            partial(fit, "kmeans", x, k, **common),
            partial(fit, "expectile", x, k, **common),
            partial(fit, "expectile", x, k, index_radius=0.9, **common),
            partial(_ten_starts, x, k),
        ]
        cells = np.full((len(calls), 2), math.nan)
        for call, own in zip(calls if with_peers else calls[:-1], cells):
            runs = [_timed(partial(call, random_state=seed)) for seed in SEEDS]
            own[:] = np.mean([(s, adjusted_rand_score(classes, m.labels_)) for s, m in runs], 0)
        scores.append(cells[:, 1])
        ratios.append(cells[-1, 0] / cells[0, 0])
        table.row(file.stem, *map(number, scores[-1]), *at_least(ratios[-1], 3))
    if scores:
        means = np.mean(scores, axis=0)
        first = ", ".join(at_least(means[0], 0.43))
        table.summary("Mean", first, *map(number, means[1:]), *at_least(geometric_mean(ratios), 3))
    else:
        print(f"\nSkipped: there is no {DATA / 'sparse'}.")


def _ten_starts(x: Any, k: int, random_state: int) -> Any:
    return KMeans(k, n_init=10, random_state=random_state).fit(x)


def corpus(n: int, d: int, k: int, words: int) -> tuple[Any, Labels]:
    """TF-IDF of documents whose words follow Zipf's law, three in ten in their topic's order."""
    random = np.random.default_rng(0)
    topics = random.integers(k, size=n, dtype=np.int32)
    ranks = (np.exp(random.random((n, words), np.float32) * np.log(d)) - 1).astype(np.int32)
    shifts = random.integers(1, d, size=k, dtype=np.int32)[topics, None]
    columns = (ranks + shifts * (random.random((n, words), np.float32) < 0.3)) % d
    offsets = np.arange(0, n * words + 1, words)
    counts = sparse.csr_matrix((np.ones(n * words), columns.ravel(), offsets), shape=(n, d))
    counts.sum_duplicates()
    return TfidfTransformer().fit_transform(counts), topics


def large(with_peers: bool) -> None:
    table = Table(
        "A large corpus",
        "Default k-means with k = 50 on 100,000 columns and about 80 values a row: one run each, "
        "in CPU time on one thread. The objective is relative to scikit-learn's.",
        ["Rows", "Ours", "scikit-learn", "Objective", "Ratio", "Target"],
    )
    times = []
    for n in 50_000, 500_000:
        x, peer, excess = corpus(n, 100_000, 50, 90)[0], math.nan, math.nan
        own, model = _timed(partial(fit, "kmeans", x, 50, n_threads=1))
        if with_peers and n > 50_000:
            peer, theirs = _timed(partial(KMeans(50, random_state=0).fit, x))
            excess = model.inertia_ / theirs.inertia_ - 1
        times.append(own)
        cells = duration(own), duration(peer), percent(excess)
        table.row(f"{n:,}", *cells, *at_least(peer / own, 3))
    table.summary("Ten times the values", *at_most(times[1] / times[0], 12))
