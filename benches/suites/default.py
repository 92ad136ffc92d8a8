"""The call that a user types, with only the data and k, beside the same call in a peer."""

import time
from collections.abc import Callable, Iterable
from statistics import mean, median

import numpy as np

from geomexp.kernels import RBFKernel
from measure import Run, best_of, peak_bytes, settle
from ours import Method, Rows, fit
from report import Table, at_least, at_most, change, duration, geometric_mean, percent, timing
from workloads import GAMMA, LETTER, SHUTTLE, present, tails

SEEDS = range(10)
# A search on all rows of the largest shapes takes a minute, so slow ones get fewer seeds.
PATIENCE_SECONDS = 5.0


def _ours(method: Method, x: Rows, k: int, seed: int = 0, **options: object) -> float:
    model = fit(method, x, k, random_state=seed, **options)
    _ = model.labels_  # the peers hand back their labels, so this copy is timed too
    return model.objective_


def _over_seeds(
    call: Callable[[int], float],
    summary: Callable[[Iterable[float]], float],
    patience: float = np.inf,
) -> Run:
    """The median time, and a summary of the objectives."""
    settle()
    times, objectives = [], []
    for seed in SEEDS:
        start = time.perf_counter()
        objectives.append(call(seed))
        times.append(time.perf_counter() - start)
        if sum(times) > patience:
            break
    return Run(median(times), summary(objectives))


def _sklearn(x: Rows, k: int) -> Run:
    from sklearn.cluster import KMeans

    return _over_seeds(lambda seed: KMeans(k, random_state=seed).fit(x).inertia_, min)


def _three_fits(x: Rows, k: int, with_peers: bool) -> tuple[Run, Run, Run]:
    """Our k-means, our expectile fit, and that fit's search on all rows."""
    kmeans = _over_seeds(lambda seed: _ours("kmeans", x, k, seed), mean)
    leaning = _over_seeds(lambda seed: _ours("expectile", x, k, seed), mean)
    if not with_peers:
        return kmeans, leaning, Run()
    whole = _over_seeds(
        lambda seed: _ours("expectile", x, k, seed, sampling="none"), mean, PATIENCE_SECONDS
    )
    return kmeans, leaning, whole


def default_call(with_peers: bool) -> None:
    shapes = (20_000, 16, 8), (1_000_000, 8, 16), (200_000, 32, 64), (100_000, 128, 10)
    table = Table(
        "The default call",
        "Median times over ten seeds, and ratios of the time of scikit-learn's `KMeans(k)` to "
        "ours. Our mean k-means objective is relative to the best of its ten; our mean expectile "
        'objective to that of `sampling = "none"`.',
        ["Data", "scikit-learn", "k-means", "Ratio", "Objective"]
        + ["Expectile", "Ratio", "Objective"],
    )
    figures = []
    for workload in present(*(tails(*shape) for shape in shapes), LETTER, SHUTTLE):
        peer = _sklearn(workload.x, workload.k) if with_peers else Run()
        kmeans, leaning, whole = _three_fits(workload.x, workload.k, with_peers)
        cells = [str(workload), timing(peer)]
        for run, reference in (kmeans, peer), (leaning, whole):
            figures.append((peer.seconds / run.seconds, change(run, reference)))
            cells += [timing(run), f"{figures[-1][0]:.2f}", percent(figures[-1][1])]
        table.row(*cells)
    cells = []
    for method, speed, excess in (0, 4, 0.1), (1, 1, 0.3):
        ratios, changes = zip(*figures[method::2])
        verdicts = at_least(geometric_mean(ratios), speed), at_most(100 * mean(changes), excess)
        cells += ["", " ".join(verdicts[0]), "% ".join(verdicts[1])]
    table.summary("Means", *cells)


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
    fits: dict[str, Callable[[], float]] = {
        "100 x 10,000": lambda: _ours("expectile", wide, 3),
        "8,000 x 16, exact RBF kernel": lambda: _ours("kernel_expectile", long, 5, kernel=rbf),
        "The same with 4,000 landmarks": lambda: _ours(
            "kernel_expectile", long, 5, kernel=rbf, n_landmarks=4000
        ),
    }
    for name, call in fits.items():
        table.row(name, duration(best_of(call)[0]))
