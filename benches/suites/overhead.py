"""What the Python package adds to the library's own time."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from geomexp._library import Handle, call
from geomexp._view import View
from measure import settle
from ours import Array, Labels, Method, Rows, fit
from report import Table, at_most, duration
from workloads import tails

METHODS: tuple[Method, ...] = ("kmeans", "expectile")
SECONDS_A_ROW = 5.0


def _by_the_package(method: Method, x: Rows, k: int) -> Labels:
    return fit(method, x, k).labels_


def _by_the_library(method: Method, x: Rows, k: int) -> Labels:
    """The calls that a C program makes, with no validation and no callback."""
    clusterer, model = Handle.made_by("clusterer", method + "_new", k), Handle("model")
    call("fit_data", clusterer, View(x), model)
    labels = np.empty(len(x), np.int32)
    call("model_labels", model, labels, labels.size)
    return labels


def _in_pairs(first: Callable[[], object], second: Callable[[], object]) -> Array:
    """A row of two times for each pair. A fit's own time varies by more than the gap sought."""
    settle()
    calls, pairs, end = (first, second), [], time.perf_counter() + SECONDS_A_ROW
    order = [0, 1]
    while time.perf_counter() < end:
        pairs.append([0.0, 0.0])
        for side in order:
            start = time.perf_counter()
            calls[side]()
            pairs[-1][side] = time.perf_counter() - start
        order.reverse()
    return np.array(pairs)


def of_the_package(_with_peers: bool) -> None:
    table = Table(
        "What the Python package adds",
        "Default fits, from making the estimator to reading `labels_`, in turns with the bare C "
        "calls that give the same labels. Times and ratios are medians over the pairs of "
        f"{SECONDS_A_ROW:g} s.",
        ["Method", "Data", "C calls", "Estimator", "Percent added", "Target"],
    )
    for workload in tails(100_000, 2, 4), tails(100_000, 8, 16), tails(100_000, 128, 10):
        for x in workload.x, workload.x.astype(np.float32):
            for method in METHODS:
                bare = partial(_by_the_library, method, x, workload.k)
                typed = partial(_by_the_package, method, x, workload.k)
                np.testing.assert_array_equal(bare(), typed())
                pairs = _in_pairs(bare, typed)
                library, package = np.median(pairs, axis=0)
                added = at_most(100 * float(np.median(pairs[:, 1] / pairs[:, 0]) - 1), 5)
                name = f"{workload}, {x.dtype}"
                table.row(method, name, duration(library), duration(package), *added)
