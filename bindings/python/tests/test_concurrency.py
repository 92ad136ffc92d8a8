"""Threads, signals, forks and exceptions."""

import faulthandler
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from geomexp import GeometricExpectileClustering, KernelKMeans, KMeans, metrics
from geomexp._arrays import Array

# Long enough for the main thread to be inside the library.
SIGNAL_DELAY = 0.3


def endless_fit() -> None:
    KMeans(20, n_init=10**6).fit(np.random.default_rng(1).random((20_000, 10)))


def test_ctrl_c_from_another_thread_stops_a_fit(scatter: Array) -> None:
    """That thread could not run if the fit held the interpreter's lock."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for _ in range(3):
            threading.Timer(SIGNAL_DELAY, os.kill, (os.getpid(), signal.SIGINT)).start()
            with pytest.raises(KeyboardInterrupt):
                endless_fit()
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert KMeans(2).fit(scatter).converged_


def test_a_time_limit_stops_a_fit() -> None:
    def expire(*_: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, SIGNAL_DELAY)
    with pytest.raises(TimeoutError):
        endless_fit()
    signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("failure", [KeyError("mine"), KeyboardInterrupt(), StopIteration()])
def test_an_exception_comes_back_as_itself(failure: BaseException, blobs: Array) -> None:
    def fail(*_: object) -> Any:
        raise failure

    for estimator in (
        KMeans(3, progress=fail),
        KernelKMeans(3, fail),
        GeometricExpectileClustering(3, index_strategy=fail),
    ):
        with pytest.raises(BaseException) as raised:
            estimator.fit(blobs)
        assert raised.value is failure
    with pytest.raises(type(failure)):
        metrics.silhouette(blobs, blobs[:, 0] > 10, progress=fail)


def test_progress_rises_and_may_fit(blobs: Array) -> None:
    seen: list[float] = []

    def report(done: float) -> None:
        seen.append(done)
        KMeans(1, n_init=1).fit(blobs[:3])

    KMeans(3, progress=report).fit(blobs)
    assert seen == sorted(seen) and seen[-1] == 1


def test_threads_share_a_fit_with_a_kernel_function(blobs: Array) -> None:
    fit = KernelKMeans(3, lambda x, y: x @ y.T).fit(blobs)
    with ThreadPoolExecutor(4) as pool:
        for labels in pool.map(fit.predict, [blobs] * 8):
            assert_array_equal(labels, fit.labels_)


def threaded_fit(seed: int) -> KMeans:
    x = np.random.default_rng(1).random((50_000, 4))
    return KMeans(4, n_init=2, n_refine=0, max_iter=5, n_threads=2, random_state=seed).fit(x)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_fit() -> None:
    here = threaded_fit(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(threaded_fit, [1]).get(60).centers, here.centers)


def test_a_fit_leaves_handlers_that_were_set_from_c(tmp_path):
    """Such as polars' for Ctrl-C. This one writes a traceback, and then calls Python's."""
    heard = []
    before = signal.signal(signal.SIGUSR1, lambda *_: heard.append(1))
    with open(tmp_path / "dump", "w") as dump:
        faulthandler.register(signal.SIGUSR1, dump, all_threads=False, chain=True)
        try:
            KMeans(1, progress=lambda _: signal.raise_signal(signal.SIGUSR1)).fit([[0], [1]])
            signal.raise_signal(signal.SIGUSR1)
        finally:
            faulthandler.unregister(signal.SIGUSR1)
            signal.signal(signal.SIGUSR1, before)
    assert (tmp_path / "dump").read_text().count("most recent call first") == len(heard) > 1


def test_a_handler_that_is_set_during_a_fit_stays():
    before = signal.signal(signal.SIGUSR1, print)
    KMeans(1, progress=lambda _: signal.signal(signal.SIGUSR1, signal.SIG_IGN)).fit([[0], [1]])
    assert signal.signal(signal.SIGUSR1, before) == signal.SIG_IGN


THREADS_STARTED = """
import os, sys, numpy as np, threadpoolctl, geomexp
x, counts = np.random.default_rng(1).random((3000, 60)), []
def count(_=None): counts.append(len(os.listdir("/proc/self/task")))
def started():
    counts.clear(), count()
    geomexp.KMeans(50, n_init=2, n_refine=0, max_iter=5, progress=count).fit(x)
    geomexp.metrics.silhouette(x, x[:, 0] > 0.5, progress=count)
    geomexp.smooth_curves(np.where(x < 0.1, np.nan, x)[:500], progress=count)
    return max(counts) - counts[0]
with threadpoolctl.threadpool_limits(1):
    print(started())
print(started())
"""


@pytest.mark.skipif(sys.platform != "linux" or os.cpu_count() == 1, reason="counts /proc's threads")
@pytest.mark.parametrize(("variable", "is_free"), [("", True), ("1,1", False)])
def test_limits_on_threads_hold(variable, is_free):
    environment = os.environ | {"OMP_NUM_THREADS": variable}
    printed = subprocess.check_output([sys.executable, "-c", THREADS_STARTED], env=environment)
    limited, afterwards = map(int, printed.split())
    assert limited == 0 and (afterwards > 0) == is_free
