"""Default calls on shapes that are hard in some way: many clusters, many columns, a kernel."""

from collections.abc import Callable

import numpy as np

from geomexp.kernels import RBFKernel
from measure import Run, best_of, peak_bytes
from ours import Method, Rows, fit
from report import Table, at_least, change, duration, geometric_mean, percent, timing
from workloads import GAMMA, tails


def _ours(method: Method, x: Rows, k: int, seed: int = 0, **options: object) -> float:
    model = fit(method, x, k, random_state=seed, **options)
    _ = model.labels_  # the peers hand back their labels, so this copy is timed too
    return model.objective_


def _embeddings() -> Rows:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    file = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    return load_file(file)["embeddings.word_embeddings.weight"]


def _time_centers(train: Callable[[], Rows], x: Rows) -> Run:
    """A peer's time to find its centres, and what all rows then cost."""
    from sklearn.metrics import pairwise_distances_argmin

    seconds, centers = best_of(train)
    residuals = x - centers[pairwise_distances_argmin(x, centers)]
    return Run(seconds, float(np.square(residuals).sum(dtype=np.float64)))


def _large_k_peers(x: Rows, k: int) -> tuple[Run, Run]:
    import faiss
    from superkmeans import SuperKMeans

    def by_faiss() -> Rows:
        model = faiss.Kmeans(x.shape[1], k)
        model.train(x)
        return model.centroids

    return _time_centers(by_faiss, x), _time_centers(lambda: SuperKMeans(k, x.shape[1]).train(x), x)


class _DefaultFit:
    """A call that another process can be given."""

    def __init__(self, k: int) -> None:
        self.k = k

    def __call__(self, x: Rows) -> float:
        return _ours("kmeans", x, self.k)


def _large_k_row(table: Table, name: str, x: Rows, k: int, with_peers: bool) -> float:
    ours = Run(*best_of(lambda: _ours("kmeans", x, k)))
    short = Run(*best_of(lambda: _ours("kmeans", x, k, max_iter=1)))
    faiss, hasty = _large_k_peers(x, k) if with_peers else (Run(), Run())
    others = [f"{timing(run)} ({percent(change(run, faiss))})" for run in (ours, short, hasty)]
    memory = peak_bytes(_DefaultFit(k), x) / x.nbytes
    ratio = faiss.seconds / ours.seconds
    table.row(name, timing(faiss), *others, f"{memory:.2f}", f"{ratio:.2f}")
    return ratio


def large_k(with_peers: bool) -> None:
    table = Table(
        "Large k",
        "Single precision, each program's default. In brackets is the sum of squares of all rows, "
        "relative to that of faiss's centres. The peers only find centres; our times include every "
        "row's label. Memory is our peak beyond the data, as a share of it.",
        ["Data", "faiss", "Ours", "Ours, `max_iter` = 1", "SuperKMeans", "Memory", "Ratio"],
    )
    synthetic = tails(200_000, 128, 1024)
    ratios = [
        _large_k_row(table, "MiniLM words 30,522 x 384, k = 512", _embeddings(), 512, with_peers),
        _large_k_row(table, str(synthetic), synthetic.x.astype(np.float32), 1024, with_peers),
    ]
    table.summary("Geometric mean", " ".join(at_least(geometric_mean(ratios), 1.5)))


def awkward_shapes(with_peers: bool) -> None:
    table = Table(
        "Awkward shapes", "Default expectile fits, but for what is named.", ["Fit", "Time"]
    )
    wide, long, rbf = tails(100, 10_000, 3).x, tails(8000, 16, 5).x, RBFKernel(GAMMA)
    curves = tails(1440, 1024, 20).x
    fits: dict[str, Callable[[], float]] = {
        "100 x 10,000": lambda: _ours("expectile", wide, 3),
        "1,440 x 1,024, k = 20": lambda: _ours("expectile", curves, 20),
        "The same, choosing the radius": lambda: _ours(
            "expectile", curves, 20, index_radius_rule="auto"
        ),
        "8,000 x 16, exact RBF kernel": lambda: _ours("kernel_expectile", long, 5, kernel=rbf),
        "The same with 4,000 landmarks": lambda: _ours(
            "kernel_expectile", long, 5, kernel=rbf, n_landmarks=4000
        ),
    }
    for name, call in fits.items():
        table.row(name, duration(best_of(call)[0]))
