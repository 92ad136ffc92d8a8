"""How often the default mixture is right where anyone can see the answer."""

from collections.abc import Mapping

import numpy as np

from ours import fit
from report import ABSENT, Table, at_least
from workloads import more_obvious, obvious

SEEDS = range(20)
MOST_CLUSTERS = 10


def score(title: str, kinds: Mapping[str, more_obvious.Kind]) -> None:
    table = Table(
        title,
        f"The share of {len(SEEDS)} draws on which each cluster is found, at 95% or better.",
        ["Kind", "k known", f"k chosen from 1 to {MOST_CLUSTERS}"],
    )
    shares: dict[str, list[float]] = {"k known": [], "k chosen": [], "No clusters": []}
    for name, kind in kinds.items():
        known, chosen = [], []
        for seed in SEEDS:
            x, truth = kind(np.random.default_rng(seed))
            if truth.any():
                known.append(
                    obvious.is_right(truth, fit("mixture", x, int(truth.max()) + 1).labels_)
                )
            labels = fit("mixture", x, MOST_CLUSTERS, k_min=1).labels_
            chosen.append(obvious.is_right(truth, labels))
        shares["k known"] += known
        shares["k chosen" if known else "No clusters"] += chosen
        table.row(name, f"{np.mean(known):.2f}" if known else ABSENT, f"{np.mean(chosen):.2f}")
    for (name, own), target in zip(shares.items(), (0.98, 0.95, 0.90), strict=True):
        table.summary(name, *at_least(float(np.mean(own)), target))


def obvious_tables() -> None:
    score("Obvious tables", obvious.CLUSTERED | obvious.UNCLUSTERED)
    score("More obvious tables", more_obvious.TRIED)
    score("Obvious tables that were held out", more_obvious.HELD_OUT)
