"""Times the Python package beside its peers and prints Markdown tables. Needs Linux."""

import os

# It would hold the peers' BLAS to an older processor, and is read when NumPy loads.
os.environ.pop("OPENBLAS_CORETYPE", None)

import argparse
import re
import time
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path

import geomexp
from measure import LONG_SECONDS, REPEATS, THREADS
from suites import (
    auto,
    avx2,
    counts,
    curves,
    default,
    expectile,
    families,
    frames,
    kernel,
    kmeans,
    large_k,
    mixture,
    neighbors,
    overhead,
    queries,
    scaling,
    series,
    serving,
    tables,
)

SUITES: dict[str, Callable[[bool], None]] = {
    "default": families.on_one_thread,
    "default-threads": families.on_all_threads,
    "large-k": large_k.embeddings,
    "million": large_k.a_million_rows,
    "awkward": default.awkward_shapes,
    "kmeans": kmeans.from_a_start,
    "restarts": kmeans.with_restarts,
    "expectile": expectile.to_convergence,
    "mixture": mixture.default_fit,
    "auto": auto.real_sets,
    "auto-obvious": auto.obvious_tables,
    "auto-time": auto.speed,
    "frames": frames.speed,
    "real-frames": frames.quality,
    "tables": tables.overhead,
    "holes": tables.holes,
    "counts": counts.real_sets,
    "corpus": counts.large,
    "kernel": kernel.exact,
    "gram": kernel.gram,
    "landmarks": kernel.landmarks,
    "neighbors": neighbors.speed,
    "rings": neighbors.rings,
    "shapes": neighbors.quality,
    "smoothing": curves.speed,
    "curves": curves.quality,
    "sparse": curves.sparse,
    "features": series.speed,
    "series": series.quality,
    "avx2": avx2.capped,
    "predict": queries.predict,
    "serving": serving.predict,
    "batches": serving.one_pass,
    "batch-memory": serving.memory,
    "python": overhead.of_the_package,
    "silhouette": queries.silhouette,
    "threads": scaling.threads,
    "rows": scaling.rows,
    "memory": scaling.memory,
    "limits": scaling.limits,
}
PEERS = (
    "numpy aeon scikit-learn scikit-learn-intelex faiss-cpu superkmeans tslearn genieclust".split()
)


def describe(with_peers: bool) -> None:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(
        f"geomexp {geomexp.__version__} ({geomexp.instruction_set()}) on "
        f"{processor[1] if processor else os.uname().machine}, {THREADS} threads. Times are the "
        f"best of at least {REPEATS} runs; a program over {LONG_SECONDS:.0f} s runs once."
    )
    if with_peers:
        installed = (found for name in PEERS for found in distributions(name=name))
        print("Peers: " + ", ".join(f"{peer.name} {peer.version}" for peer in installed) + ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--ours", action="store_true", help="time ours alone, for tuning")
    arguments = parser.parse_args()
    for name in arguments.suites:
        if name not in SUITES:
            parser.error(f"no suite is named {name!r}; choose from {', '.join(SUITES)}")
    describe(not arguments.ours)
    start = time.perf_counter()
    for name in arguments.suites or SUITES:
        SUITES[name](not arguments.ours)
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
