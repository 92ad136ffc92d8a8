"""The default mixture on a few draws of every kind of table whose answer anyone can see."""

import sys
from pathlib import Path

import numpy as np
import pytest

import geomexp

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "reference"))

import more_obvious  # noqa: E402
import obvious  # noqa: E402

KINDS = obvious.CLUSTERED | obvious.UNCLUSTERED | more_obvious.TRIED | more_obvious.HELD_OUT


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_the_clusters_are_found_with_k_known_and_with_k_chosen(kind, seed):
    x, truth = KINDS[kind](np.random.default_rng(seed))
    k = int(truth.max()) + 1
    for most, least in (k, k), (k + 3, 1):
        model = geomexp.ExpectileMixture(most, k_min=least, random_state=0).fit(x)
        assert obvious.is_right(truth, model.labels_), (least, model.n_clusters_)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", obvious.CLUSTERED)
def test_random_factors_change_nothing(kind, seed):
    rng = np.random.default_rng(seed)
    x, truth = obvious.CLUSTERED[kind](rng)
    factors = rng.integers(0, [2, 4, 9], (len(x), 3))
    types = dict.fromkeys(range(x.shape[1], x.shape[1] + 3), "unordered")
    model = geomexp.ExpectileMixture(int(truth.max()) + 1, column_types=types, random_state=0)
    assert obvious.is_right(truth, model.fit(np.c_[x, factors]).labels_)


def test_a_rare_group_survives_a_chance_gap_in_the_bulk():
    x, truth = obvious.CLUSTERED["rare group"](np.random.default_rng(1))
    assert obvious.is_right(truth, geomexp.ExpectileMixture(2, random_state=1).fit(x).labels_)
