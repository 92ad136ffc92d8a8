"""Fits across the ranks of an mpi4py communicator. Nothing here imports mpi4py."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ._arrays import Array, RandomState, seed_of
from ._callbacks import sum_callback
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
    if not isinstance(ranks, Communicator):
        raise ValueError(f"ranks must be a communicator of mpi4py, not {ranks!r}")
    try:
        yield
    except BaseException as failure:
        ranks.allgather(repr(failure))
        raise
    for rank, reason in enumerate(ranks.allgather(None)):
        if reason is not None:
            raise ValueError(f"rank {rank} could not start its fit: {reason}")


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
