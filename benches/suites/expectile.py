"""Expectile clustering against the NumPy baseline, and against the price of k-means."""

from collections.abc import Callable

import peers
from measure import Run
from report import ABSENT, Table, at_least, at_most, geometric_mean, no_higher, number, timing
from workloads import CURVES, LETTER, RADIUS, present, tails, time_ours


def to_convergence(with_peers: bool, ours: Callable[..., Run] = time_ours, title: str = "") -> None:
    workloads = present(CURVES, tails(20_000, 16, 8), tails(200_000, 32, 10), LETTER)
    runs = {workload: ours("expectile", workload) for workload in workloads}

    table = Table(
        "Expectile clustering against NumPy" + title,
        f"From the same rows at r = {RADIUS}. Ours runs the default solver to convergence, and its "
        "objective must be no higher than that of `reference/plain.py`.",
        ["Data", "Iterations", "Ours", "NumPy", "Objective", "Ratio", "Target"],
    )
    ratios = []
    for workload, run in runs.items():
        peer = peers.numpy_baseline("expectile", workload) if with_peers else Run()
        ratios.append(peer.seconds / run.seconds)
        cells = timing(run), timing(peer), no_higher(run, peer), number(ratios[-1])
        table.row(str(workload), str(run.n_iter), *cells, "")
    table.summary("Geometric mean", *at_least(geometric_mean(ratios), 100))

    table = Table(
        "Expectile clustering against k-means" + title,
        "The same fits and three more, over the time of scikit-learn's k-means from the same rows "
        "at its default tolerance.",
        ["Data", "Iterations", "Ours", "scikit-learn", "Its iterations", "Ratio", "Target"],
    )
    for workload in tails(200_000, 2, 10), tails(200_000, 8, 16), tails(100_000, 50, 30):
        runs[workload] = ours("expectile", workload)
    for workload, run in runs.items():
        if workload.n >= 20_000:
            peer = peers.sklearn_kmeans(workload) if with_peers else Run()
            times = str(run.n_iter), timing(run), timing(peer), str(peer.n_iter or ABSENT)
            table.row(str(workload), *times, *at_most(run.seconds / peer.seconds, 1.5))
