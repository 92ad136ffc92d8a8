"""What comes after a fit: predict and the silhouette, against scikit-learn."""

import math
import time
from functools import partial

import numpy as np

import peers
from geomexp import metrics
from measure import best_of, settle
from report import ABSENT, Table, at_least, at_most, duration, within
from workloads import LETTER, SHAPES, fit, present, tails


def predict(with_peers: bool) -> None:
    table = Table(
        "Predict",
        "k-means models after two iterations from the same start, asked for all their rows.",
        ["Data", "Ours", "scikit-learn", "Labels that differ", "Ratio", "Target"],
    )
    for workload in SHAPES:
        x = workload.x
        model = fit("kmeans", workload.k, workload.start, x, max_iter=2)
        seconds, labels = best_of(partial(model.predict, x))
        peer_seconds, differ = math.nan, ABSENT
        if with_peers:
            estimator = peers.sklearn_estimator(workload, max_iter=2).fit(x)
            peer_seconds, expected = best_of(partial(estimator.predict, x))
            differ = str(np.count_nonzero(labels != expected))
        cells = duration(seconds), duration(peer_seconds), differ
        table.row(str(workload), *cells, *at_least(peer_seconds / seconds, 2))
    _one_row(with_peers)


def _one_row(with_peers: bool) -> None:
    table = Table(
        "Predict one row",
        "Times include the call from Python. A thread started for each call would show as "
        "processor time outside the calling thread.",
        ["Model", "Ours", "scikit-learn", "Percent on other threads", "Target"],
    )
    workload = tails(20_000, 16, 8)
    row = workload.x[:1]
    model = fit("kmeans", workload.k, workload.start, workload.x)
    settle()
    process, thread = time.process_time(), time.thread_time()
    seconds, _ = best_of(partial(model.predict, row))
    elsewhere = max(0, 1 - (time.thread_time() - thread) / (time.process_time() - process))
    peer_seconds = math.nan
    if with_peers:
        estimator = peers.sklearn_estimator(workload).fit(workload.x)
        peer_seconds, _ = best_of(partial(estimator.predict, row))
    cells = duration(seconds), duration(peer_seconds)
    table.row(str(workload), *cells, *at_most(round(100 * elsewhere, 2), 1))


def silhouette(with_peers: bool) -> None:
    workloads = present(LETTER, tails(10_000, 128, 10))
    table = Table(
        "Silhouette",
        "The mean over all rows, for the labels of a k-means fit. The two must agree to 1e-9.",
        ["Data", "Ours", "scikit-learn", "Difference", "Ratio", "Target"],
    )
    for workload in workloads:
        x = workload.x
        labels = fit("kmeans", workload.k, workload.start, x).labels_
        seconds, score = best_of(partial(metrics.silhouette, x, labels))
        peer_seconds = expected = math.nan
        if with_peers:
            from sklearn.metrics import silhouette_score

            peer_seconds, expected = best_of(partial(silhouette_score, x, labels))
        cells = duration(seconds), duration(peer_seconds), within(score - expected, 1e-9)
        table.row(str(workload), *cells, *at_least(peer_seconds / seconds, 2))
