"""The other programs. Each is imported on first use, so that timing ours alone needs none of them.

Timings are kept, so the suites of one run share them.
"""

import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from measure import REPEATS, Run, best_of, time_fit
from ours import Array, Method
from workloads import GAMMA, RADIUS, Workload, plain


def _time_estimator(estimator: Any, x: Array) -> Run:
    return time_fit(lambda: (estimator.fit(x).inertia_, estimator.n_iter_))


def sklearn_estimator(workload: Workload, **options: object) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(workload.k, init=workload.x[workload.start], n_init=1, **options)


@cache
def sklearn_kmeans(workload: Workload, **options: object) -> Run:
    return _time_estimator(sklearn_estimator(workload, **options), workload.x)


def sklearn_restarts(workload: Workload) -> Run:
    from sklearn.cluster import KMeans

    return _time_estimator(KMeans(workload.k, n_init=10, random_state=0), workload.x)


@cache
def intelex_kmeans(workload: Workload, max_iter: int) -> Run:
    from sklearnex.cluster import KMeans

    x = workload.x
    estimator = KMeans(workload.k, init=x[workload.start], n_init=1, tol=0, max_iter=max_iter)
    return _time_estimator(estimator, x)


@cache
def faiss_kmeans(workload: Workload, max_iter: int) -> Run:
    import faiss

    x = workload.x.astype(np.float32)

    def call() -> tuple[float, int]:
        # faiss subsamples above this many rows a centre.
        model = faiss.Kmeans(workload.d, workload.k, niter=max_iter, max_points_per_centroid=len(x))
        return model.train(x, init_centroids=x[workload.start]), max_iter

    return time_fit(call)


@cache
def numpy_lloyd(workload: Workload, max_iter: int) -> Run:
    """The oracle's objective, untimed."""
    x = workload.x
    return Run(objective=plain.kmeans(plain.Coordinates(x), x[workload.start], max_iter).objective)


def rbf_gram(x: Array) -> Array:
    from sklearn.metrics.pairwise import rbf_kernel

    return np.asarray(rbf_kernel(x, gamma=GAMMA))


@cache
def numpy_baseline(method: Method, workload: Workload) -> Run:
    """reference/plain.py; a kernel method's time includes scikit-learn's Gram matrix."""
    x = workload.x

    def call() -> tuple[float, int]:
        kernel = method.startswith("kernel")
        space = plain.FeatureSpace(rbf_gram(x)) if kernel else plain.Coordinates(x)
        start = space.rows(np.array(workload.start))
        expectile = method.endswith("expectile")
        fit = plain.expectile(space, start, RADIUS) if expectile else plain.kmeans(space, start)
        return fit.objective, fit.n_iter

    return time_fit(call)


def feature_sum_of_squares(gram: Array, labels: NDArray[np.integer[Any]]) -> float:
    """The exact kernel k-means objective of a partition."""
    members = (labels[:, None] == np.unique(labels)).astype(float)
    within = (members * (gram @ members)).sum(axis=0) / members.sum(axis=0)
    return float(gram.trace() - within.sum())


def tslearn_kernel_kmeans(workload: Workload) -> Run:
    from tslearn.clustering import KernelKMeans

    x = workload.x
    estimator = KernelKMeans(workload.k, "rbf", kernel_params={"gamma": GAMMA}, random_state=0)
    seconds, labels = best_of(lambda: estimator.fit(x[:, :, None]).labels_)
    return Run(seconds, feature_sum_of_squares(rbf_gram(x), labels))


def kernlab_kernel_kmeans(workload: Workload) -> Run:
    """Timed inside R, which pip cannot install: without it the table shows dashes."""
    script = Path(__file__).with_name("kkmeans.R")
    with tempfile.NamedTemporaryFile() as rows:
        np.savetxt(rows.name, workload.x)
        command = ["Rscript", *map(str, (script, rows.name, workload.k, GAMMA, REPEATS))]
        try:
            output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        except (FileNotFoundError, subprocess.CalledProcessError):
            return Run()
    seconds, *labels = output.split()
    objective = feature_sum_of_squares(rbf_gram(workload.x), np.array(labels, dtype=int))
    return Run(float(seconds), objective)
