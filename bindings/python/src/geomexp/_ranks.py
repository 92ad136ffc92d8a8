"""Fits across the ranks of an mpi4py communicator. Nothing here imports mpi4py."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ._arrays import Array, RandomState, seed_of
from ._callbacks import sum_callback
from ._frames import in_order, names_of
from ._library import Handle, call


@runtime_checkable
class Communicator(Protocol):
    """What a fit uses of `mpi4py.MPI.Intracomm`."""

    def Get_rank(self) -> int: ...

    def Get_size(self) -> int: ...

    def allgather(self, value: Any, /) -> list[Any]: ...

    def Reduce(self, values: Any, total: Any, /) -> None: ...

    def Bcast(self, values: Any, /) -> None: ...


@contextmanager
def failing_together(ranks: Communicator) -> Iterator[None]:
    """A rank that failed before it reached the library would leave the others waiting there."""
    # MPI.COMM_NULL is false.
    if not isinstance(ranks, Communicator) or not ranks:
        raise ValueError(f"ranks must be a communicator of mpi4py, not {ranks!r}")
    if hasattr(ranks, "Is_inter") and ranks.Is_inter():
        raise ValueError(
            "ranks is an intercommunicator, whose sums miss a rank's own group: Merge it"
        )
    try:
        yield
    except BaseException as failure:
        ranks.allgather(repr(failure))
        raise
    for rank, reason in enumerate(ranks.allgather(None)):
        if reason is not None:
            raise ValueError(f"rank {rank} could not start its fit: {reason}")


def in_common_order(X: Any, ranks: Communicator) -> Any:
    """With its columns in the order of the first rank that has named them."""
    with failing_together(ranks):
        own = names_of(X)
    first = next((names for names in ranks.allgather(own) if names), None)
    with failing_together(ranks):
        return in_order(X, first, "X")


def join(clusterer: Handle, ranks: Communicator, random_state: RandomState) -> None:
    """Makes the clusterer's fits collective. A seed that is drawn is rank 0's."""

    def add(values: Array) -> Array:
        # Allreduce may add in another order for each rank, so all take rank 0's bits.
        total = np.empty_like(values)
        ranks.Reduce(values, total)
        ranks.Bcast(total)
        return total

    first_seed = ranks.allgather(seed_of(random_state))[0]
    if not isinstance(random_state, Integral):
        call("clusterer_set_int", clusterer, b"seed", first_seed)
    callback = sum_callback(add)
    clusterer.kept.append(callback)
    call("clusterer_set_ranks", clusterer, ranks.Get_rank(), ranks.Get_size(), callback, None)
