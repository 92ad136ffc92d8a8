"""Calls from the library back into Python.

An exception cannot pass through Rust. It is caught at the border, the call is cancelled, and
`guarded` raises it once Rust has returned. Callbacks get copies, since Rust's buffers are on loan.
"""

import ctypes
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, doubles
from ._library import check, function
from ._prototypes import EMPTY_CLUSTER_FN, INDEX_FN, KERNEL_FN, PROGRESS_FN, SUM_FN, TIE_FN

Progress = Callable[[float], object]
KernelFunction = Callable[[Array, Array], ArrayLike]
IndexFunction = Callable[[Array, NDArray[np.int32], Array, Array, float], ArrayLike]

# Those whose handlers are wont to raise: Ctrl-C, time limits, and requests to shut down.
_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGALRM", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
    if hasattr(signal, name)
]


@dataclass
class _Call:
    failures: list[BaseException] = field(default_factory=list)
    can_catch: bool = False

    def holding(self, handler: Callable[..., object]) -> Callable[..., None]:
        def on_signal(*arguments: object) -> None:
            try:
                handler(*arguments)
            except BaseException as failure:
                self.failures.append(failure)
                if self.can_catch:
                    self.can_catch = False
                    raise

        return on_signal


# For each thread, since threads may share a model and so its kernel's callback.
_running = threading.local()


# Python cannot see a handler that was set from C, such as polars' or faulthandler's.
_sigaction = ctypes.CDLL(None).sigaction if os.name == "posix" else lambda *_: 0
# Room for any system's `struct sigaction`, which is only carried.
_Action = ctypes.c_uint64 * 64


def _swap_handler(number: int, old: object, new: Any) -> None:
    """Changes what Python calls on a signal, and leaves what the system calls as it is."""
    if signal.getsignal(number) is old:
        action = _Action()
        _sigaction(number, None, action)
        try:
            signal.signal(number, new)
        finally:
            _sigaction(number, action, None)


@contextmanager
def _holding_signals(running: _Call) -> Iterator[None]:
    """A handler runs on entering a callback, before any `try`, and ctypes would drop its error."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if callable(handler := signal.getsignal(number)):
                    holding = running.holding(handler)
                    restore.callback(_swap_handler, number, holding, handler)
                    _swap_handler(number, handler, holding)
        yield


def guarded(name: str, *arguments: object) -> None:
    """Calls a function that may call back."""
    outer, running = getattr(_running, "call", None), _Call()
    try:
        _running.call = running
        with _holding_signals(running):
            status = function(name)(*arguments)
    finally:
        _running.call = outer
    if running.failures:
        raise running.failures[0]
    check(status)


def _at_border(body: Callable[..., object], _user: object, *arguments: object) -> int:
    running: _Call = _running.call
    try:
        running.can_catch = True
        if not running.failures:
            body(*arguments)
        running.can_catch = False
    except BaseException as failure:
        running.can_catch = False
        running.failures.append(failure)
    return int(bool(running.failures))


def _borrow(pointer: Any, *shape: int) -> NDArray[Any]:
    return np.ctypeslib.as_array(pointer, shape)


def _deliver(result: ArrayLike, out: Array, source: str) -> None:
    values = doubles(result, f"the result of {source}")
    if values.shape != out.shape:
        raise ValueError(f"{source} must return shape {out.shape}, not {values.shape}")
    out[...] = values


def progress_callback(progress: Progress | None) -> Any:
    """Even a silent call reports, since that is when Ctrl-C gets through."""
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of the fraction done, not {progress!r}")
    return PROGRESS_FN(partial(_at_border, float if progress is None else progress))


def sum_callback(add: Callable[[Array], Array]) -> Any:
    """Unlike the others it runs after a failure too, since that is how other ranks hear of it."""

    def fill(_user: object, values: Any, count: int) -> int:
        try:
            out = _borrow(values, count)
            out[...] = add(out.copy())
        except BaseException as failure:
            _running.call.failures.append(failure)
            return 1
        return 0

    return SUM_FN(fill)


def kernel_callback(kernel: KernelFunction) -> Any:
    def fill(x: Any, n_x: int, y: Any, n_y: int, d: int, out: Any) -> None:
        values = kernel(_borrow(x, n_x, d).copy(), _borrow(y, n_y, d).copy())
        _deliver(values, _borrow(out, n_x, n_y), "the kernel function")

    return KERNEL_FN(partial(_at_border, fill))


def index_callback(strategy: IndexFunction | None) -> Any:
    if strategy is None:
        return INDEX_FN()

    def fill(
        x: Any, n: int, d: int, labels: Any, centers: Any, k: int, radius: float, indices: Any
    ) -> None:
        out = _borrow(indices, k, d)
        seen = _borrow(x, n, d).copy(), _borrow(labels, n).copy(), _borrow(centers, k, d).copy()
        _deliver(strategy(*seen, out.copy(), radius), out, "the index function")

    return INDEX_FN(partial(_at_border, fill))


def tie_callback(rule: Callable[[Array], ArrayLike]) -> Any:
    def fill(losses: Any, n: int, k: int, labels: Any) -> None:
        chosen = np.empty(n)
        _deliver(rule(_borrow(losses, n, k).copy()), chosen, "the tie rule")
        if not np.isin(chosen, np.arange(k)).all():
            raise ValueError(f"the tie rule must return whole numbers from 0 to {k - 1}")
        _borrow(labels, n)[:] = chosen

    return TIE_FN(partial(_at_border, fill))


def empty_cluster_callback(rule: Callable[..., Any]) -> Any:
    def fill(x: Any, n: int, d: int, labels: Any, centers: Any, k: int, indices: Any) -> None:
        outputs = _borrow(centers, k, d), _borrow(indices, k, d)
        moved = rule(*(each.copy() for each in (_borrow(x, n, d), _borrow(labels, n), *outputs)))
        if not isinstance(moved, tuple | list) or len(moved) != len(outputs):
            raise ValueError("the empty-cluster rule must return a pair: centres and indices")
        for values, out in zip(moved, outputs):
            _deliver(values, out, "the empty-cluster rule")

    return EMPTY_CLUSTER_FN(partial(_at_border, fill))
