"""The default mixture against scikit-learn's default GaussianMixture."""

import math
import time
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

from measure import Run, best_of, in_turns, peak_bytes
from ours import Array, fit
from report import ABSENT, MISSED, Table, at_least, at_most, duration, geometric_mean, mebibytes
from workloads import DATA, tails

WORKLOADS = tails(100_000, 2, 4), tails(200_000, 8, 10), tails(100_000, 32, 10)
# scikit-learn's single start makes its time and its likelihood vary from seed to seed.
SEEDS = range(3)


def _peer(x: Array, k: int) -> Run:
    """The median time over the seeds, and the best mean log density."""
    runs = []
    for seed in SEEDS:
        start = time.perf_counter()
        model = GaussianMixture(k, random_state=seed).fit(x)
        runs.append((time.perf_counter() - start, model.score(x)))
    seconds, scores = zip(*runs, strict=True)
    return Run(float(np.median(seconds)), max(scores))


def default_fit(with_peers: bool) -> None:
    table = Table(
        "Mixture, the default call",
        f"Whole fits, starts included. scikit-learn's time is the median over {len(SEEDS)} seeds, "
        "and its mean log density the best.",
        ["Data", "Ours", "scikit-learn", "Ratio", "Target", "Gain in mean log density"],
    )
    for workload in WORKLOADS:
        x, k = workload.x, workload.k
        seconds, model = best_of(partial(fit, "mixture", x, k))
        peer = _peer(x, k) if with_peers else Run()
        gain = -model.objective_ - peer.objective
        verdict = ABSENT if math.isnan(gain) else f"{gain:+.3f}: {'met' if gain >= 0 else MISSED}"
        cells = duration(seconds), duration(peer.seconds), *at_least(peer.seconds / seconds, 5)
        table.row(str(workload), *cells, verdict)

    many = tails(1_000_000, 2, 32)
    peak = peak_bytes(partial(fit, "mixture", k=many.k), many.x)
    print(
        f"\nA fit of {many} adds {mebibytes(peak)} of memory; "
        f"its n x k probabilities would take {mebibytes(8 * many.n * many.k)}."
    )

    _real_tables(with_peers)
    _growth()


def _real_tables(with_peers: bool) -> None:
    ratios = []
    for path in sorted((DATA / "more" / "tables").glob("*.csv*")) if with_peers else []:
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        x, k = table[:, :-1].copy(), len(set(table[:, -1]))
        ratios.append(_peer(x, k).seconds / best_of(partial(fit, "mixture", x, k))[0])
    if ratios:
        print(f"\nOn {len(ratios)} real tables:", *at_least(geometric_mean(ratios), 1))


def _growth() -> None:
    table = Table(
        "Mixture, holes and many clusters",
        "The time of a fit over that of the plain one.",
        ["Data", "Change", "Ratio", "Target"],
    )
    for workload in WORKLOADS:
        x, k = workload.x, workload.k
        holed = np.where(np.random.default_rng(0).random(x.shape) < 0.1, np.nan, x)
        holed = holed[~np.isnan(holed).all(axis=1)]
        plain, other = in_turns(
            partial(fit, "mixture", x, k), partial(fit, "mixture", holed, k, missing="allow")
        )
        table.row(str(workload), "A tenth of the cells missing", *at_most(other / plain, 3))
    few, many = tails(50_000, 8, 5), tails(50_000, 8, 50)
    plain, other = in_turns(*(partial(fit, "mixture", own.x, own.k) for own in (few, many)))
    table.row(str(few), "Ten times k", *at_most(other / plain, 12))
