"""The data of the benchmarks, and our side of every timed fit."""

import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

import ours
from geomexp import Clusterer
from geomexp.kernels import RBFKernel
from measure import Run, time_fit
from ours import Array, Method, Rows

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
sys.path.insert(0, str(ROOT / "reference"))

import more_obvious as more_obvious  # noqa: E402
import obvious as obvious  # noqa: E402
import plain as plain  # noqa: E402
import scenarios as scenarios  # noqa: E402

RADIUS = 0.7
GAMMA = 0.02


@dataclass(frozen=True)
class Workload:
    source: str  # "tails", "curves", or the name of a real data set
    n: int
    d: int
    k: int

    def __str__(self) -> str:
        return f"{self.source} {self.n:,} x {self.d}, k = {self.k}"

    @property
    def file(self) -> Path:
        return DATA / f"{self.source}.csv"

    @property
    def x(self) -> Array:
        return _rows(self)

    @property
    def start(self) -> list[int]:
        """The rows that every program starts from."""
        return [0, 200, 400] if self.source == "curves" else list(range(self.k))


@lru_cache(maxsize=1)
def _rows(workload: Workload) -> Array:
    if workload.source == "tails":
        return scenarios.tails(workload.n, workload.d, workload.k, seed=0)[0]
    if workload.source == "curves":
        return scenarios.curves("cyclic", seed=0)[0]
    return np.loadtxt(workload.file, delimiter=",", skiprows=1, usecols=range(workload.d))


def tails(n: int, d: int, k: int) -> Workload:
    return Workload("tails", n, d, k)


CURVES = Workload("curves", 450, 100, 3)
LETTER = Workload("letter", 20_000, 16, 26)
SHUTTLE = Workload("shuttle", 58_000, 9, 7)
SHAPES = (
    tails(1_000_000, 2, 10),
    tails(1_000_000, 8, 16),
    tails(200_000, 32, 64),
    tails(100_000, 128, 10),
    tails(50_000, 128, 256),
)


def present(*workloads: Workload) -> list[Workload]:
    """Leaves out, and names, the real data sets that are not at hand."""
    absent = [w for w in workloads if w.source not in ("tails", "curves") and not w.file.exists()]
    for workload in absent:
        print(f"\nSkipped {workload.source}: there is no {workload.file}.")
    return [w for w in workloads if w not in absent]


def fit(method: Method, k: int, start: list[int] | None, x: Rows, **options: Any) -> Clusterer:
    """Our fit with the benchmarks' radius and kernel."""
    if method.endswith("expectile"):
        options["index_radius"] = RADIUS
    if method.startswith("kernel"):
        options["kernel"] = RBFKernel(GAMMA)
    return ours.fit(method, x, k, init_rows=start, **options)


def time_ours(
    method: Method, workload: Workload, *, seeded: bool = False, f32: bool = False, **options: Any
) -> Run:
    """Times a fit from the workload's start or, if `seeded`, from the library's own starts."""
    x: Rows = workload.x.astype(np.float32) if f32 else workload.x
    start = None if seeded else workload.start

    def call() -> tuple[float, int]:
        model = fit(method, workload.k, start, x, **options)
        _ = model.labels_  # the peers hand back their labels, so this copy is timed too
        return model.objective_, model.n_iter_

    return time_fit(call)
