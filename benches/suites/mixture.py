"""The default mixture against scikit-learn's default GaussianMixture."""

import math
import time
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

from measure import Run, best_of, peak_bytes
from ours import Array, fit
from report import ABSENT, MISSED, Table, at_least, duration, mebibytes
from workloads import tails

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
        cells = duration(seconds), duration(peer.seconds), *at_least(peer.seconds / seconds, 3)
        table.row(str(workload), *cells, verdict)

    many = tails(1_000_000, 2, 32)
    peak = peak_bytes(partial(fit, "mixture", k=many.k), many.x)
    print(
        f"\nA fit of {many} adds {mebibytes(peak)} of memory; "
        f"its n x k probabilities would take {mebibytes(8 * many.n * many.k)}."
    )
