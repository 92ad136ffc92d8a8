"""The speed tables again, with our library held to AVX2. The peers keep every instruction."""

from typing import Any

import geomexp
from measure import Run, new_process, settle
from suites import expectile, kernel, kmeans
from workloads import time_ours


def capped(with_peers: bool) -> None:
    if geomexp.instruction_set() != "avx512":
        print(f"\nSkipped avx2: the other suites already run on {geomexp.instruction_set()}.")
        return
    with new_process(GEOMEXP_SIMD="avx2") as process:

        def ours(*arguments: Any, **options: Any) -> Run:
            settle()  # the peers' threads are in this process
            return process.submit(time_ours, *arguments, **options).result()

        title = f", ours alone held to {process.submit(geomexp.instruction_set).result()}"
        kmeans.from_a_start(with_peers, ours, title)
        expectile.to_convergence(with_peers, ours, title)
        kernel.against_numpy(with_peers, ours, title)
