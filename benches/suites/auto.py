"""The clusterer that chooses its method, beside the mixture; and the evidence of a sweep."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

import geomexp
import shapes
from geomexp.metrics import suggested_k, sweep_k
from measure import in_turns
from ours import Array
from quality import Classes, Labelled, real_group
from report import ABSENT, Table, at_least, at_most, geometric_mean
from workloads import more_obvious, obvious, tails

# With their targets. Every third set was left out while the candidates were chosen.
GROUPS = {("tables", "more/tables"): 0.58, ("shapes",): 0.95, ("more/shapes",): 0.85}
SEEDS = range(5)
KINDS = {**obvious.CLUSTERED, **obvious.UNCLUSTERED, **more_obvious.TRIED, **more_obvious.HELD_OUT}
MANY = 1_000_000


def _auto(x: Array, k: int | None) -> Classes:
    return geomexp.AutoClustering(k, random_state=0).fit_predict(x).astype(np.intp)


def _mixture(x: Array, k: int) -> Classes:
    return geomexp.ExpectileMixture(k, random_state=0).fit_predict(x).astype(np.intp)


def _scores(method: Callable[[Array, int], Classes], sets: list[Labelled]) -> Array:
    return np.array([adjusted_rand_score(y, method(x, int(y.max()) + 1)) for _, x, y in sets])


def _cells(scores: Array) -> str:
    return f"{scores.mean():.3f} ({scores[2::3].mean():.3f})"


def real_sets(with_peers: bool) -> None:
    table = Table(
        "Choosing the method",
        "Mean ARI, and in brackets that of the sets which were held out.",
        ["Sets", "Mixture", "k chosen", "HDBSCAN", "k known", "Mean", "Target"],
    )
    for names, target in GROUPS.items():
        if not (sets := [own for name in names for own in real_group(name)]):
            continue
        chosen = peer = ABSENT
        if "tables" not in names:
            chosen = _cells(_scores(lambda x, _: _auto(x, None), sets))
            if with_peers:
                peer = _cells(_scores(lambda x, _: HDBSCAN(copy=True).fit_predict(x), sets))
        known = _scores(_auto, sets)
        cells = _cells(_scores(_mixture, sets)), chosen, peer, _cells(known)
        table.row(", ".join(names), *cells, *at_least(float(known.mean()), target))


def obvious_tables(_: bool) -> None:
    table = Table(
        "Choosing the method, on obvious tables",
        f"{len(SEEDS)} draws of each kind. Structure is what a sweep of k-means finds.",
        ["Question", "Share", "Target"],
    )
    known, chosen, none, found, imagined = [], [], [], [], []
    for kind in KINDS.values():
        for seed in SEEDS:
            x, truth = kind(np.random.default_rng(seed))
            sweep = sweep_k(x, geomexp.KMeans(random_state=0), range(1, 6), measures=())
            has_structure = suggested_k(sweep)[0] > 1
            if truth.any():
                known.append(obvious.is_right(truth, _auto(x, int(truth.max()) + 1)))
                chosen.append(obvious.is_right(truth, _auto(x, None)))
                found.append(has_structure)
            else:
                none.append(obvious.is_right(truth, _auto(x, None)))
                imagined.append(has_structure)
    table.row("Right with k known", *at_least(float(np.mean(known)), 0.98))
    table.row("Right with k chosen", *at_least(float(np.mean(chosen)), 0.95))
    table.row("Right with no clusters", *at_least(float(np.mean(none)), 0.90))
    table.row("Structure in clusters", *at_least(float(np.mean(found)), 0.98))
    table.row("Structure in one population", *at_most(float(np.mean(imagined)), 0.10))


def speed(_: bool) -> None:
    def ratio(x: Array, k: int) -> float:
        mixture, auto = in_turns(partial(_mixture, x, k), partial(_auto, x, k))
        return auto / mixture

    table = Table(
        "Choosing the method, time",
        "Over that of the default mixture.",
        ["Data", "Ratio", "Target"],
    )
    if sets := real_group("tables") + real_group("more/tables"):
        ratios = [ratio(x, int(y.max()) + 1) for _, x, y in sets]
        table.row("Real tables, geometric mean", *at_most(geometric_mean(ratios), 5))
    many = tails(MANY, 8, 8)
    table.row(str(many), *at_most(ratio(many.x, many.k), 2))
    rings = shapes.rings(MANY, np.random.default_rng(0))[0]
    table.row(f"Two rings of {MANY:,} rows", *at_most(ratio(rings, 2), 2))
