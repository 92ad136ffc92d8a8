"""Thousands of centres for word embeddings, beside faiss and SuperKMeans, on one thread."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from geomexp import model_from_centers
from measure import LONG_SECONDS, REPEATS, peak_bytes
from ours import Rows, fit
from report import Table, at_least, at_most, duration, number

T = TypeVar("T")
Numbers = NDArray[np.integer]
Quantiser = Callable[[Rows, int], tuple[Rows, Numbers]]

SETS = (
    ("intfloat/e5-small-v2", 700),
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 2000),
)
EFFORTS = "quick", "normal", "thorough"
QUERIES, NEIGHBOURS, SCANNED_SHARE = 500, 10, 0.01


@dataclass(frozen=True)
class Result:
    seconds: float = math.nan
    cost: float = math.nan
    recall: float = math.nan


def words(model: str) -> Rows:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as weights:
        return np.asarray(weights.get_tensor("embeddings.word_embeddings.weight"), np.float32)


def by_us(effort: str, x: Rows, k: int) -> tuple[Rows, Numbers]:
    model = fit("kmeans", x, k, effort=effort, n_threads=1)
    return model.cluster_centers_, model.labels_


def by_faiss(x: Rows, k: int) -> tuple[Rows, Numbers]:
    import faiss

    model = faiss.Kmeans(x.shape[1], k)
    model.train(x)
    return model.centroids, model.index.search(x, 1)[1][:, 0]


def by_superkmeans(x: Rows, k: int) -> tuple[Rows, Numbers]:
    from superkmeans import SuperKMeans

    model = SuperKMeans(k, x.shape[1], n_threads=1)
    centers = model.train(x)
    return centers, model.assign(x, centers)


def processor_time(call: Callable[[], T]) -> tuple[float, T]:
    """The shortest of a few runs, or the time of one if that is long."""
    times: list[float] = []
    while True:
        with threadpool_limits(1):
            start = time.process_time()
            result = call()
            times.append(time.process_time() - start)
        if len(times) == REPEATS or times[0] > LONG_SECONDS / 4:
            return min(times), result


def _squares(queries: Rows, points: Rows) -> Rows:
    """Squared distances, but for each query's own term."""
    return np.asarray(np.einsum("ij,ij->i", points, points) - 2 * queries @ points.T)


class Judge:
    """Scores centres by their cost, and by the search that they serve."""

    def __init__(self, x: Rows) -> None:
        self.x = x
        self.queries = np.random.default_rng(0).choice(len(x), QUERIES, replace=False)
        self.neighbours = np.concatenate([self._nearest(few) for few in np.split(self.queries, 20)])

    def _nearest(self, queries: Numbers) -> Numbers:
        squares = _squares(self.x[queries], self.x)
        squares[np.arange(len(queries)), queries] = np.inf
        return np.argpartition(squares, NEIGHBOURS)[:, :NEIGHBOURS].copy()

    def cost(self, centers: Rows, labels: Numbers) -> float:
        blocks = zip(np.array_split(self.x, 100), np.array_split(labels, 100), strict=True)
        return float(sum(np.square(x - centers[own]).sum(dtype=np.float64) for x, own in blocks))

    def recall(self, centers: Rows, labels: Numbers) -> float:
        """Lists are read nearest first, and the one that passes the budget counts in part."""
        sizes = np.bincount(labels, minlength=len(centers))
        order = np.argsort(_squares(self.x[self.queries], centers))
        before = np.empty_like(order)
        np.put_along_axis(before, order, np.cumsum(sizes[order], axis=1) - sizes[order], axis=1)
        read = np.clip((SCANNED_SHARE * len(self.x) - before) / np.maximum(sizes, 1), 0, 1)
        return float(np.take_along_axis(read, labels[self.neighbours], axis=1).mean())

    def result(self, quantiser: Quantiser, k: int) -> Result:
        seconds, found = processor_time(partial(quantiser, self.x, k))
        return Result(seconds, self.cost(*found), self.recall(*found))


def _row(table: Table, name: str, own: Result, unit: float, *verdicts: str) -> None:
    table.row(name, duration(own.seconds), f"{own.cost / unit:.3f}", number(own.recall), *verdicts)


def _prediction_ratio(x: Rows, centers: Rows) -> float:
    import faiss

    index, model = faiss.IndexFlatL2(x.shape[1]), model_from_centers(centers)
    index.add(centers.astype(np.float32))
    peer = processor_time(partial(index.search, x, 1))[0]
    return peer / processor_time(partial(model.predict, x))[0]


def embeddings(with_peers: bool) -> None:
    for model, k in SETS:
        x = words(model)
        table = Table(
            f"Large k: {len(x):,} x {x.shape[1]}, k = {k:,}",
            f"The words of `{model}`. Processor time on one thread, with all rows' labels. Cost is "
            f"relative to faiss's. Recall is of the {NEIGHBOURS} nearest rows, in an inverted file "
            f"that scans {SCANNED_SHARE:.0%} of all rows.",
            ["Program", "Time", "Cost", "Recall", "Ratio", "Target", "Cost ratio", "Target"],
        )
        judge = Judge(x)
        faiss, hasty = (
            judge.result(peer, k) if with_peers else Result() for peer in (by_faiss, by_superkmeans)
        )
        quick, normal, thorough = (judge.result(partial(by_us, effort), k) for effort in EFFORTS)
        unit, none = faiss.cost if with_peers else normal.cost, [""] * 4
        _row(table, "faiss", faiss, unit, *none)
        _row(table, "SuperKMeans", hasty, unit, *none)
        for name, own, peer, speed, cost in [
            ("`quick`, beside SuperKMeans", quick, hasty, 1, 1),
            ("`normal`, beside faiss", normal, faiss, 5, 0.99),
        ]:
            verdicts = (
                *at_least(peer.seconds / own.seconds, speed),
                *at_most(own.cost / peer.cost, cost),
            )
            _row(table, name, own, unit, *verdicts)
        _row(table, "`thorough`", thorough, unit, *none)
        ratio = _prediction_ratio(x, by_us("quick", x, k)[0]) if with_peers else math.nan
        table.summary("`predict`, beside faiss's flat index", *at_least(ratio, 2.5), "", "")
        memory = peak_bytes(partial(by_us, "normal", k=k), x) / x.nbytes
        table.summary("Peak memory beyond the data, as a share of it", *at_most(memory, 1), "", "")


def _noisy_copies(x: Rows, count: int) -> Iterator[Rows]:
    random = np.random.default_rng(0)
    for _ in range(count):
        yield x + x.std(axis=0) / 2 * random.standard_normal(x.shape, np.float32)


def a_million_rows(with_peers: bool) -> None:
    x = np.concatenate(list(_noisy_copies(words(SETS[1][0])[:250_000, :128], 4)))
    table = Table(
        "A million rows",
        "Four noisy copies of 128 columns of the larger set of words, measured as for large k. "
        "Cost is relative to that of `quick`.",
        ["Program", "Time", "Cost", "Recall", "Ratio", "Target"],
    )
    judge, times = Judge(x), []
    for k in 4096, 16_384:
        quick = judge.result(partial(by_us, "quick"), k)
        hasty = judge.result(by_superkmeans, k) if with_peers else Result()
        _row(table, f"SuperKMeans, k = {k:,}", hasty, quick.cost, "", "")
        _row(
            table,
            f"`quick`, k = {k:,}",
            quick,
            quick.cost,
            *at_least(hasty.seconds / quick.seconds, 1),
        )
        times.append(quick.seconds)
    table.summary("Four times k", *at_most(times[1] / times[0], 3))
