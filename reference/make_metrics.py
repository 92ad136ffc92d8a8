"""Writes metrics.json: what scikit-learn and SciPy give for the cases of tests/metrics.rs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, stats
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.gaussian_process.kernels import Matern

from scenarios import tails

Array = NDArray[np.float64]
Case = dict[str, Any]


def matched_rows(table: Any) -> int:
    if max(table.shape) <= 1000:
        dense = table.toarray()
        return int(dense[linear_sum_assignment(dense, maximize=True)].sum())
    # The sparse solver must match every row: give each a spare column, and add 1 to every edge.
    edges = sparse.hstack([table + (table > 0), sparse.identity(table.shape[0])]).tocsr()
    matching = min_weight_full_bipartite_matching(edges, maximize=True)
    return int(edges[matching].sum()) - table.shape[0]


def agreement(a: ArrayLike, b: ArrayLike) -> Case:
    table = metrics.cluster.contingency_matrix(a, b, sparse=True)
    entropies = sum(stats.entropy(np.ravel(table.sum(axis=axis))) for axis in (0, 1))
    return {
        "adjusted_rand_index": metrics.adjusted_rand_score(a, b),
        "normalized_mutual_information": metrics.normalized_mutual_info_score(a, b),
        "variation_of_information": entropies - 2 * metrics.mutual_info_score(a, b),
        "misclassification": 1 - matched_rows(table) / table.sum(),
    }


def label_cases() -> list[Case]:
    low, high = -(2**31), 2**31 - 1
    pairs = {
        "one row": ([5], [7]),
        "one cluster each": ([1, 1, 1], [4, 4, 4]),
        "singletons each": ([0, 1, 2, 3], [9, 7, 8, 6]),
        "one cluster against singletons": ([0, 0, 0, 0], [0, 1, 2, 3]),
        "one cluster against two": ([0, 0, 0, 0, 0], [0, 0, 1, 1, 1]),
        "renamed": ([0, 0, 1, 2, 2], [2, 2, 0, 1, 1]),
        "independent": ([0, 0, 1, 1], [0, 1, 0, 1]),
        "extreme labels": ([low, high, -1, 0, low, high, -1], [high, high, low, -1, 0, high, low]),
        "the largest cell is a trap": ([0] * 9 + [1] * 4, [0] * 5 + [1] * 4 + [0] * 4),
    }
    rng = np.random.default_rng(0)
    for k_a, k_b, kept in (3, 3, 0.8), (4, 9, 0.5), (12, 5, 0), (25, 25, 0):
        a = rng.integers(k_a, size=120)
        b = np.where(rng.random(120) < kept, a, rng.integers(k_b, size=120))
        pairs[f"{k_a} against {k_b}"] = a.tolist(), b.tolist()
    return [{"name": name, "a": a, "b": b, **agreement(a, b)} for name, (a, b) in pairs.items()]


def scrambled(n: int, k: int, salt: int) -> list[int]:
    """Arbitrary labels that the test can make again."""
    return [pow(i + salt, 3, 1_000_003) % k for i in range(n)]


def many_label_cases() -> list[Case]:
    shapes = (20_000, 300, 200), (60_000, 20_000, 20_000), (60_000, 3000, 40_000)
    return [
        {"n": n, "k_a": k_a, "k_b": k_b, **agreement(scrambled(n, k_a, 1), scrambled(n, k_b, n))}
        for n, k_a, k_b in shapes
    ]


def separation(points: Array, labels: list[int]) -> Case:
    distances = cdist(points, points)
    return {
        "silhouette": metrics.silhouette_samples(distances, labels, metric="precomputed").tolist(),
        "davies_bouldin": metrics.davies_bouldin_score(points, labels),
    }


def embedding(gram: Array) -> Array:
    """Points whose inner products are `gram`."""
    values, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(np.maximum(values, 0))


def space_cases() -> Case:
    x, classes = tails(45, 3, 4, seed=1)
    x = x.round(2)
    labels = np.array([-7, 0, 3, 1000])[classes].tolist()
    labels[20] = 5  # a cluster of one row
    weights = np.array([0.5, 2.0, 0.125])
    gram = np.array([[2.0, 1, 0], [1, 2, -1], [0, -1, 3]])
    points = {
        "euclidean": x,
        "weights": x * np.sqrt(weights),
        "gram": x @ np.linalg.cholesky(gram),
        "rbf": embedding(metrics.pairwise.rbf_kernel(x, gamma=0.05)),
        "weighted rbf": embedding(metrics.pairwise.rbf_kernel(x * np.sqrt(weights), gamma=0.05)),
        "polynomial": embedding((x @ x.T + 1) ** 2),
        "matern": embedding(Matern(length_scale=4, nu=0.8)(x)),
    }
    given = {"x": x.tolist(), "labels": labels, "weights": weights.tolist(), "gram": gram.tolist()}
    return given | {"expected": {name: separation(p, labels) for name, p in points.items()}}


def degenerate_cases() -> list[Case]:
    cases: dict[str, tuple[list[float], list[int]]] = {
        "all rows equal": ([4, 4, 4, 4], [0, 0, 1, 1]),
        "no spread": ([1, 1, 6, 6, 6], [0, 0, 1, 1, 1]),
        "equal means": ([-1, 1, -3, 3, 8, 9], [0, 0, 1, 1, 2, 2]),
        "one pair among singletons": ([0, 1, 5, 9, 20], [3, 3, 2, 1, 0]),
        "equal rows in two clusters": ([0, 0, 0, 2, 7], [0, 1, 0, 1, 1]),
    }
    return [
        {"name": name, "x": x, "labels": labels, **separation(np.c_[x].astype(float), labels)}
        for name, (x, labels) in cases.items()
    ]


if __name__ == "__main__":
    expected = {
        "labels": label_cases(),
        "many_labels": many_label_cases(),
        "spaces": space_cases(),
        "degenerate": degenerate_cases(),
    }
    Path(__file__).with_name("metrics.json").write_text(json.dumps(expected) + "\n")
