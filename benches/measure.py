"""Timing and peak memory."""

import math
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from ours import Rows

T = TypeVar("T")

REPEATS = 3
SHORT_SECONDS = 0.25  # a quick call is repeated for this long, to get under the noise
LONG_SECONDS = 20.0  # a slow baseline runs once
THREADS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Run:
    """A program's best time and its result. NaN stands for "not run" in every ratio and cell."""

    seconds: float = math.nan
    objective: float = math.nan
    n_iter: int = 0
    once: bool = False


def settle() -> None:
    """Waits, at most two seconds, for OpenMP and BLAS threads to stop spinning."""
    pause = 0.02
    for _ in range(100):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 20:
            return


def best_of(call: Callable[[], T]) -> tuple[float, T]:
    """The shortest time of `call`, and its result."""
    settle()
    times: list[float] = []
    total = 0.0
    while True:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        total += times[-1]
        if times[0] > LONG_SECONDS or (len(times) >= REPEATS and total > SHORT_SECONDS):
            return min(times), result
        del result  # two results at once could be gigabytes


def in_turns(first: Callable[[], object], second: Callable[[], object]) -> tuple[float, float]:
    """The shortest time of each of two calls, which alternate so that a busy spell hits both."""
    settle()
    times: tuple[list[float], list[float]] = [], []
    while len(times[0]) < 2 * REPEATS or sum(times[0]) < 2 * SHORT_SECONDS:
        for call, own in zip((first, second), times, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return min(times[0]), min(times[1])


def time_fit(call: Callable[[], tuple[float, int]]) -> Run:
    """Times a call that returns its objective and its number of iterations."""
    seconds, (objective, n_iter) = best_of(call)
    return Run(seconds, objective, n_iter, once=seconds > LONG_SECONDS)


def new_process(**environment: str) -> ProcessPoolExecutor:
    """One fresh interpreter, which sets these variables before it loads the library."""
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, context, _set_environment, (environment,))


def _set_environment(environment: dict[str, str]) -> None:
    os.environ.update(environment)


def _resident_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * int(dict(line.split(":", 1) for line in lines)[field].split()[0])


def _peak_here(call: Callable[[Rows], object], path: Path) -> int:
    x = np.load(path)
    before = _resident_bytes("VmRSS")
    call(x)
    return _resident_bytes("VmHWM") - before


def peak_bytes(call: Callable[[Rows], object], x: Rows) -> int:
    """Peak resident memory that `call(x)` adds to a new process that holds x."""
    # The rows go through a file: making or unpickling them there would raise the peak.
    with tempfile.TemporaryDirectory() as folder, new_process() as process:
        path = Path(folder) / "x.npy"
        np.save(path, x)
        return process.submit(_peak_here, call, path).result()
