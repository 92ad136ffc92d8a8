"""The kernel methods, their Gram matrices, and landmarks."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

import peers
from geomexp.kernels import MaternKernel, RBFKernel
from measure import Run, best_of, peak_bytes
from ours import Array, Method
from report import (
    Table,
    at_least,
    at_most,
    change,
    duration,
    mebibytes,
    no_higher,
    percent,
    timing,
    within,
)
from workloads import GAMMA, RADIUS, fit, plain, tails, time_ours

WORKLOAD = tails(3000, 16, 5)
METHODS: tuple[Method, ...] = ("kernel_kmeans", "kernel_expectile")
LANDMARKS = 256


def against_numpy(with_peers: bool, ours: Callable[..., Run] = time_ours, title: str = "") -> None:
    table = Table(
        "Kernel methods against NumPy" + title,
        f"{WORKLOAD}; RBF kernel, gamma = {GAMMA}; r = {RADIUS}; from the first rows to "
        "convergence, Gram matrix included. Our objective must be no higher.",
        ["Method", "Iterations", "Ours", "NumPy", "Objective", "Ratio", "Target"],
    )
    for method, target in zip(METHODS, (5, 150), strict=True):
        run = ours(method, WORKLOAD)
        peer = peers.numpy_baseline(method, WORKLOAD) if with_peers else Run()
        cells = str(run.n_iter), timing(run), timing(peer), no_higher(run, peer)
        table.row(method, *cells, *at_least(peer.seconds / run.seconds, target))


def exact(with_peers: bool) -> None:
    against_numpy(with_peers)
    if not with_peers:
        return
    table = Table(
        "Kernel k-means against other packages",
        "The same rows and kernel, one start. These peers choose their own start at random. Our "
        "objective is relative to that of the peer's partition. kernlab needs R.",
        ["Peer", "Ours", "Its time", "Objective", "Ratio", "Target"],
    )
    run = time_ours("kernel_kmeans", WORKLOAD)
    others = {"tslearn": peers.tslearn_kernel_kmeans, "kernlab": peers.kernlab_kernel_kmeans}
    for name, time_peer in others.items():
        peer = time_peer(WORKLOAD)
        cells = timing(run), timing(peer), percent(change(run, peer))
        table.row(name, *cells, *at_least(peer.seconds / run.seconds, 1))


def _sklearn_matern(x: Array) -> Array:
    from sklearn.gaussian_process.kernels import Matern

    return np.asarray(Matern(length_scale=5, nu=0.8)(x))


def gram(with_peers: bool) -> None:
    table = Table(
        "Gram matrices",
        f"{WORKLOAD.n:,} x {WORKLOAD.d} rows, into a newly allocated matrix. No entry may differ "
        "by more than 1e-10.",
        ["Kernel", "Ours", "scikit-learn", "Largest difference", "Ratio", "Target"],
    )
    for name, kernel, peer, target in (
        (f"RBF, gamma = {GAMMA}", RBFKernel(GAMMA), peers.rbf_gram, 2),
        ("Matérn, nu = 0.8, lengthscale = 5", MaternKernel(0.8, 5), _sklearn_matern, 10),
    ):
        seconds, matrix = best_of(partial(kernel, WORKLOAD.x))
        peer_seconds = difference = math.nan
        if with_peers:
            peer_seconds, expected = best_of(partial(peer, WORKLOAD.x))
            difference = np.abs(matrix - expected).max()
        cells = duration(seconds), duration(peer_seconds), within(difference, 1e-10)
        table.row(name, *cells, *at_least(peer_seconds / seconds, target))


def _exact_objective(method: Method, gram: Array, labels: plain.Labels) -> float:
    """A partition's objective in the full feature space, at its best centres and indices."""
    if method == "kernel_kmeans":
        return peers.feature_sum_of_squares(gram, labels)
    total = 0.0
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        cluster = plain.FeatureSpace(gram[np.ix_(members, members)])
        center, index = np.full(len(members), 1 / len(members)), np.zeros(len(members))
        previous, loss = math.inf, plain.losses(cluster, center[None], index[None]).sum()
        while previous - loss > 1e-9 * loss:
            index = plain.best_response(cluster, center, index, RADIUS)
            center += plain.descent(cluster, center, index)
            previous, loss = loss, plain.losses(cluster, center[None], index[None]).sum()
        total += loss
    return total / len(labels)


def landmarks(with_peers: bool) -> None:
    small, large = tails(100_000, 16, 5), tails(1_000_000, 16, 5)
    steps = 15
    table = Table(
        f"{LANDMARKS} landmarks",
        f"tails, {large.d} columns, k = {large.k}, from the first rows. Both sizes stop at {steps} "
        "iterations, so that they differ in rows alone. Linear growth is read as at most 11 times "
        "the time for 10 times the rows. Peak memory is that of the larger fit, with its data.",
        ["Method", "100,000 rows", "1,000,000 rows", "Iterations", "Ratio", "Target"]
        + ["Peak", "GiB", "Target"],
    )
    for method in METHODS:
        few, many = (
            time_ours(method, w, n_landmarks=LANDMARKS, max_iter=steps) for w in (small, large)
        )
        call = partial(fit, method, large.k, large.start, n_landmarks=LANDMARKS, max_iter=steps)
        peak = peak_bytes(call, large.x) + large.x.nbytes
        cells = timing(few), timing(many), f"{few.n_iter}, {many.n_iter}"
        growth = at_most(many.seconds / few.seconds, 11)
        table.row(method, *cells, *growth, mebibytes(peak), *at_most(peak / 2**30, 3))
    if with_peers:
        _landmark_error()


def _landmark_error() -> None:
    workload = tails(5000, 16, 5)
    table = Table(
        "What landmarks lose",
        f"{workload}, from the first rows. NumPy finds each partition's objective in the full "
        "feature space.",
        ["Method", "Exact fit", f"{LANDMARKS} landmarks", "Difference", "Rows that agree"],
    )
    matrix = peers.rbf_gram(workload.x)
    for method in METHODS:
        full, approximate = (
            fit(method, workload.k, workload.start, workload.x, n_landmarks=m).labels_.astype(
                np.intp
            )
            for m in (0, LANDMARKS)
        )
        best, found = (_exact_objective(method, matrix, labels) for labels in (full, approximate))
        agreement = f"{np.mean(full == approximate):.1%}"
        table.row(method, f"{best:.7g}", f"{found:.7g}", percent(found / best - 1), agreement)
