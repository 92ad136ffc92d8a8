"""Fits across ranks, which threads stand in for."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Barrier
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from geomexp import GeometricExpectileClustering, KMeans
from geomexp._arrays import Array

SIZE = 3


@dataclass
class Rank:
    number: int
    board: list[Any]
    barrier: Barrier

    def Get_rank(self) -> int:
        return self.number

    def Get_size(self) -> int:
        return SIZE

    def allgather(self, value: Any) -> list[Any]:
        self.board[self.number] = value
        self.barrier.wait()
        values = list(self.board)
        self.barrier.wait()
        return values

    def Reduce(self, values: Array, total: Array) -> None:
        parts = self.allgather(values)
        total[:] = sum(parts) if self.number == 0 else np.nan

    def Bcast(self, values: Array) -> None:
        values[:] = self.allgather(values.copy())[0]


def on_each_rank(work: Callable[[Rank], Any]) -> list[Future[Any]]:
    board, barrier = [None] * SIZE, Barrier(SIZE, timeout=60)
    with ThreadPoolExecutor(SIZE) as pool:
        return [pool.submit(work, Rank(number, board, barrier)) for number in range(SIZE)]


def test_ranks_agree_with_one_process(scatter: Array) -> None:
    weights, parts = np.arange(200) % 3, [slice(70), slice(0), slice(70, None)]

    def fit(part: slice, ranks: Rank | None = None) -> Any:
        estimator = GeometricExpectileClustering(3, init_rows=[1, 100, 199])
        return estimator.fit(scatter[part], sample_weight=weights[part], ranks=ranks)

    whole = fit(slice(None))
    fits = [each.result() for each in on_each_rank(lambda rank: fit(parts[rank.number], rank))]
    assert_array_equal(np.concatenate([each.labels_ for each in fits]), whole.labels_)
    for each in fits:
        assert_allclose(each.centers, whole.centers, rtol=1e-9)


def test_ranks_share_a_drawn_seed(scatter: Array) -> None:
    def fit(rank: Rank) -> Array:
        estimator = KMeans(5, n_init=1, n_refine=0, random_state=np.random.default_rng(rank.number))
        return estimator.fit(scatter[rank.number :: SIZE], ranks=rank).centers

    first, *others = (each.result() for each in on_each_rank(fit))
    assert_array_equal(others, [first] * len(others))


def give_up(_done: float) -> None:
    raise KeyError("mine")


@pytest.mark.parametrize(
    ("options", "own"), [({"tol": "small"}, ValueError), ({"progress": give_up}, KeyError)]
)
def test_one_failure_reaches_all(options: Any, own: type[Exception], blobs: Array) -> None:
    def fit(rank: Rank) -> None:
        KMeans(3, **(options if rank.number == 1 else {})).fit(blobs, ranks=rank)

    for number, outcome in enumerate(on_each_rank(fit)):
        with pytest.raises(own) if number == 1 else pytest.raises(ValueError, match="rank 1"):
            outcome.result()


def test_ranks_must_be_a_communicator(blobs: Array) -> None:
    with pytest.raises(ValueError, match="mpi4py"):
        KMeans(3).fit(blobs, ranks=2)  # type: ignore[arg-type]


def test_an_intercommunicator_is_refused_before_any_exchange(blobs):
    class Between(Rank):
        def Is_inter(self):
            return True

    with pytest.raises(ValueError, match="intercommunicator"):
        KMeans(3).fit(blobs, ranks=Between(0, [None] * SIZE, Barrier(SIZE, timeout=1)))


def test_the_ranks_columns_are_matched_by_name(blobs):
    frame = pd.DataFrame(blobs, columns=["a", "b"])
    parts = [frame[:50], frame[50:100][["b", "a"]], frame[100:]]

    def fit(rank):
        return KMeans(3, init_rows=[0, 1, 2]).fit(parts[rank.number], ranks=rank)

    whole = KMeans(3, init_rows=[0, 1, 2]).fit(frame)
    for each in on_each_rank(fit):
        assert_allclose(each.result().transform(frame), whole.transform(frame))
