"""What the Python package adds to the library's own time."""

from functools import partial

import numpy as np

from geomexp._arrays import twin
from geomexp._library import Handle, call
from measure import in_turns
from ours import Labels, Method, Rows, fit
from report import Table, at_most, duration
from workloads import tails

METHODS: tuple[Method, ...] = ("kmeans", "expectile")


def _by_the_package(method: Method, x: Rows, k: int) -> Labels:
    return fit(method, x, k).labels_


def _by_the_library(method: Method, x: Rows, k: int) -> Labels:
    """The three calls that a C program makes, with no validation and no callback."""
    clusterer, model = Handle.made_by("clusterer", method + "_new", k), Handle("model")
    call(twin("fit", x), clusterer, x, *x.shape, None, model)
    labels = np.empty(len(x), np.int32)
    call("model_labels", model, labels, labels.size)
    return labels


def of_the_package(_with_peers: bool) -> None:
    table = Table(
        "What the Python package adds",
        "Default fits, from making the estimator to reading `labels_`, in turns with the bare C "
        "calls that give the same labels.",
        ["Method", "Data", "C calls", "Estimator", "Percent added", "Target"],
    )
    for workload in tails(100_000, 2, 4), tails(100_000, 8, 16), tails(100_000, 128, 10):
        for x in workload.x, workload.x.astype(np.float32):
            for method in METHODS:
                bare = partial(_by_the_library, method, x, workload.k)
                typed = partial(_by_the_package, method, x, workload.k)
                np.testing.assert_array_equal(bare(), typed())
                library, package = in_turns(bare, typed)
                added = at_most(100 * (package / library - 1), 5)
                name = f"{workload}, {x.dtype}"
                table.row(method, name, duration(library), duration(package), *added)
