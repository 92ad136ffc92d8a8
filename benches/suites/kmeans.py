"""k-means against scikit-learn, scikit-learn-intelex and faiss."""

from collections.abc import Callable

import peers
from measure import Run
from report import Table, at_least, change, geometric_mean, percent, timing, within
from workloads import LETTER, SHAPES, SHUTTLE, Workload, present, tails, time_ours

MAX_ITER = 30


def _peers(workload: Workload) -> list[Run]:
    return [
        peers.sklearn_kmeans(workload, algorithm="lloyd", tol=0, max_iter=MAX_ITER),
        peers.sklearn_kmeans(workload, algorithm="elkan", tol=0, max_iter=MAX_ITER),
        peers.intelex_kmeans(workload, MAX_ITER),
        peers.faiss_kmeans(workload, MAX_ITER),
    ]


def from_a_start(with_peers: bool, ours: Callable[..., Run] = time_ours, title: str = "") -> None:
    workloads = present(*SHAPES, LETTER, SHUTTLE)
    table = Table(
        "k-means from a given start" + title,
        f"From the first k rows, zero tolerance, at most {MAX_ITER} iterations. faiss runs in f32. "
        "The ratio is the fastest peer's time over ours in f64. Our objective must be within 1e-6 "
        "of that of scikit-learn's Lloyd.",
        ["Data", "Iterations", "Ours", "Ours, f32", "Lloyd", "Elkan", "intelex", "faiss"]
        + ["Objective", "Ratio", "Target"],
    )
    ratios = []
    for workload in workloads:
        run = ours("kmeans", workload, rtol=0, max_iter=MAX_ITER)
        single = ours("kmeans", workload, f32=True, rtol=0, max_iter=MAX_ITER)
        others = _peers(workload) if with_peers else [Run()] * 4
        ratios.append(min(other.seconds for other in others) / run.seconds)
        times = map(timing, (run, single, *others))
        objective = within(change(run, others[0]), 1e-6)
        if abs(change(run, others[0])) > 1e-6:
            # Whole numbers tie exactly, and scikit-learn's rounding then chooses the cluster.
            oracle = within(change(run, peers.numpy_lloyd(workload, MAX_ITER)), 1e-6)
            objective += f"; against `plain.py` {oracle}"
        table.row(str(workload), str(run.n_iter), *times, objective, *at_least(ratios[-1], 1.5))
    table.summary("Geometric mean", *at_least(geometric_mean(ratios), 3))


def with_restarts(with_peers: bool) -> None:
    workloads = present(tails(20_000, 2, 50), tails(200_000, 8, 16), tails(20_000, 64, 32), LETTER)
    table = Table(
        "A whole k-means fit",
        "Ten k-means++ restarts, each program at its default tolerance. Our default fit adds a "
        "local search; `n_refine` = 0 leaves it out. The objective is relative to scikit-learn's.",
        ["Data", "Our fit", "Ours", "scikit-learn", "Objective", "Ratio", "Target"],
    )
    for workload in workloads:
        peer = peers.sklearn_restarts(workload) if with_peers else Run()
        plain = time_ours("kmeans", workload, seeded=True, n_refine=0)
        default = time_ours("kmeans", workload, seeded=True)
        for name, run in ("restarts alone", plain), ("default", default):
            cells = timing(run), timing(peer), percent(change(run, peer))
            table.row(str(workload), name, *cells, *at_least(peer.seconds / run.seconds, 3))
