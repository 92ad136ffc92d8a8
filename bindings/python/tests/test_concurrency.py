"""Threads, signals, forks and exceptions."""

import multiprocessing
import os
import signal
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
