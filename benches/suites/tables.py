"""Tables as they come: what scaling, holes and trimming cost, and what fitting holes gains."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from measure import in_turns
from ours import Array, Method, fit
from report import Table, at_most, duration
from workloads import DATA, scenarios, tails

METHODS: tuple[Method, ...] = ("kmeans", "expectile")
MISSING_SHARE = 0.1
TRIM = 0.02
SEEDS = range(5)


def _with_holes(x: Array, share: float, seed: int = 0) -> Array:
    """Each cell is removed by this chance, but no row loses all that it has."""
    holed = np.where(default_rng(seed).random(x.shape) < share, np.nan, x)
    return np.where(np.isnan(holed).all(axis=1, keepdims=True), x, holed)


def _with_outliers(x: Array) -> Array:
    count, wild = int(TRIM * len(x)), x.copy()
    wild[:count] = default_rng(0).normal(x.mean(axis=0), 50 * x.std(axis=0), (count, x.shape[1]))
    return wild


def _cases(x: Array) -> Iterator[tuple[str, Array, dict[str, Any], float]]:
    yield "standard", x, {"scale": "standard"}, 1.2
    yield "holes", _with_holes(x, MISSING_SHARE), {"missing": "allow"}, 2
    yield "trim, clean rows", x, {"trim": TRIM}, 2
    yield "trim, far rows", _with_outliers(x), {"trim": TRIM}, 2


def overhead(with_peers: bool) -> None:
    table = Table(
        "What the options for tables cost",
        "Each fit alternates with the default fit of the clean rows. Those are standardised "
        "beforehand, so that `standard` poses the same problem. Holes are "
        f"{MISSING_SHARE:.0%} of the cells; `trim` is {TRIM}, as is the share of far rows.",
        ["Data", "Method", "Option", "Default", "With it", "Ratio", "Target"],
    )
    for workload in tails(1_000_000, 2, 10), tails(1_000_000, 8, 16):
        x, k = (workload.x - workload.x.mean(axis=0)) / workload.x.std(axis=0), workload.k
        for name, rows, options, target in _cases(x):
            for method in METHODS:
                plain, own = in_turns(
                    partial(fit, method, x, k), partial(fit, method, rows, k, **options)
                )
                cells = duration(plain), duration(own), *at_most(own / plain, target)
                table.row(str(workload), method, name, *cells)


def _incomplete_sets() -> Iterator[tuple[str, Array, NDArray[Any]]]:
    x, classes = scenarios.tails(2000, 8, 4, seed=0)
    for share in 0, MISSING_SHARE, 0.3:
        yield "tails", _with_holes(x, share), classes
    for name in "mice_protein", "pima2":
        file = DATA / "incomplete" / f"{name}.csv"
        if not file.exists():
            print(f"\nSkipped {name}: there is no {file}.")
            continue
        cells = np.genfromtxt(file, delimiter=",", skip_header=1)
        for share in 0, 0.3:
            yield name, _with_holes(cells[:, :-1], share), cells[:, -1]


def holes(with_peers: bool) -> None:
    from sklearn.metrics import adjusted_rand_score

    table = Table(
        "Holes, beside filling in the means",
        f"The mean ARI over {len(SEEDS)} seeds with `scale` at `standard`. Each real table comes "
        "as it is, and with more cells removed at random.",
        ["Data", "Cells missing", "k-means", "On filled rows", "Expectiles", "On filled rows"],
    )
    for name, x, classes in _incomplete_sets():
        filled, k = np.where(np.isnan(x), np.nanmean(x, axis=0), x), len(set(classes))
        cells = []
        for method in METHODS:
            for rows in x, filled:
                seeded = partial(fit, method, rows, k, scale="standard", missing="allow")
                scores = [
                    adjusted_rand_score(classes, seeded(random_state=seed).labels_)
                    for seed in SEEDS
                ]
                cells.append(f"{np.mean(scores):.3f}")
        table.row(name, f"{np.isnan(x).mean():.0%}", *cells)
