"""Ours against itself and against the machine: threads, rows, memory, and the limits of a pass."""

from functools import partial

import numpy as np

from measure import THREADS, best_of, in_turns, peak_bytes
from ours import Method, Rows
from report import Table, at_least, at_most, duration, mebibytes, number
from suites.kmeans import MAX_ITER
from workloads import CURVES, LETTER, SHAPES, Workload, fit, present, tails, time_ours

COORDINATE_METHODS: tuple[Method, ...] = ("kmeans", "expectile")


def threads(_with_peers: bool) -> None:
    table = Table(
        "Two threads against one",
        f"At most {MAX_ITER} iterations. Small inputs must be no slower, to within 5% for noise.",
        ["Method", "Data", "Start", "One thread", "Two", "Ratio", "Target"],
    )

    def compare(method: Method, workload: Workload, target: float, seeded: bool = False) -> None:
        start = None if seeded else workload.start
        call = partial(fit, method, workload.k, start, workload.x, max_iter=MAX_ITER)
        one, two = in_turns(partial(call, n_threads=1), partial(call, n_threads=2))
        cells = "default" if seeded else "given", duration(one), duration(two)
        table.row(method, str(workload), *cells, *at_least(one / two, target))

    for workload in SHAPES:
        compare("kmeans", workload, 1.8)
    compare("expectile", tails(1_000_000, 8, 16), 1.8)
    compare("expectile", tails(200_000, 32, 10), 1.8)
    compare("kernel_expectile", tails(8000, 16, 5), 1.8)
    for workload in tails(100, 4, 3), CURVES, tails(5000, 8, 8):
        for method in COORDINATE_METHODS:
            compare(method, workload, 0.95)
            compare(method, workload, 0.95, seeded=True)
    compare("kernel_expectile", tails(200, 4, 3), 0.95)


def rows(_with_peers: bool) -> None:
    table = Table(
        "Ten times the rows",
        "tails, 8 columns, k = 16, ten iterations from the first rows. Memory is the peak beyond "
        "the data.",
        ["Method", "Figure", "1,000,000 rows", "10,000,000 rows", "Ratio", "Target"],
    )
    seconds: dict[Method, list[float]] = {method: [] for method in COORDINATE_METHODS}
    peaks: dict[Method, list[int]] = {method: [] for method in COORDINATE_METHODS}
    for workload in tails(1_000_000, 8, 16), tails(10_000_000, 8, 16):
        for method in COORDINATE_METHODS:
            run = time_ours(method, workload, rtol=0, max_iter=10)
            seconds[method].append(run.seconds / run.n_iter)
            call = partial(fit, method, workload.k, workload.start, rtol=0, max_iter=10)
            peaks[method].append(peak_bytes(call, workload.x))
    for method in COORDINATE_METHODS:
        few, many = seconds[method]
        table.row(method, "time a pass", duration(few), duration(many), *at_most(many / few, 11))
        few, many = peaks[method]
        table.row(method, "memory", mebibytes(few), mebibytes(many), *at_most(many / few, 11))


def memory(_with_peers: bool) -> None:
    exact = present(LETTER)
    table = Table(
        "Working memory",
        "Peak resident memory beyond the data, in a new process, over five iterations. The "
        "allowance is 64 bytes a row for each restart in flight (one a thread, at most), plus half "
        "the data's size. For an exact kernel it is 1.2 Gram matrices.",
        ["Method", "Data", "Peak", "Bytes a row", "Allowance", "Share of it", "Target"],
    )

    def measure(method: Method, workload: Workload, x: Rows, seeded: bool = False) -> None:
        start = None if seeded else workload.start
        peak = peak_bytes(partial(fit, method, workload.k, start, max_iter=5), x)
        allowance = 64 * len(x) * (min(THREADS, 10) if seeded else 1) + x.nbytes / 2
        if method.startswith("kernel"):
            allowance = 1.2 * 8 * len(x) ** 2
        name = f"{workload}, {x.dtype}" + (", default starts" if seeded else "")
        cells = mebibytes(peak), number(peak / len(x)), mebibytes(allowance)
        table.row(method, name, *cells, *at_most(peak / allowance, 1))

    for workload in SHAPES:
        for method in COORDINATE_METHODS:
            measure(method, workload, workload.x)
    workload = tails(1_000_000, 8, 16)
    measure("kmeans", workload, workload.x, seeded=True)
    measure("expectile", workload, workload.x, seeded=True)
    workload = tails(200_000, 128, 10)
    measure("kmeans", workload, workload.x.astype(np.float32))
    for workload in exact:
        measure("kernel_kmeans", workload, workload.x)
        measure("kernel_expectile", workload, workload.x)


def _matrix_product_rate(dtype: type[np.floating]) -> float:
    a = np.ones((2048, 2048), dtype=dtype)
    return 2 * len(a) ** 3 / best_of(partial(np.matmul, a, a, out=np.empty_like(a)))[0]


def _read_seconds(x: Rows) -> float:
    return best_of(partial(np.dot, x.ravel(), x.ravel()))[0]


def limits(_with_peers: bool) -> None:
    large = np.ones(2**26)
    bandwidth = large.nbytes / _read_seconds(large)
    double, single = _matrix_product_rate(np.float64), _matrix_product_rate(np.float32)
    table = Table(
        "A k-means pass against the machine's limits",
        f"BLAS on all threads reads memory at {number(bandwidth / 1e9)} GB/s (a dot product), and "
        f"multiplies matrices at {number(double / 1e9)} GFLOP/s in f64 and {number(single / 1e9)} "
        "in f32. A full pass (predict) must read the rows and do 2 n d k operations, so its limit "
        "is the longer of that read and those operations in f32. A fit's mean pass can beat the "
        "limit, since bounds let it skip rows.",
        ["Data", "Read", "Arithmetic", "Full pass", "Over the limit"]
        + ["Mean pass of a fit", "Over the limit"],
    )
    for workload in SHAPES:
        x = workload.x
        read, arithmetic = _read_seconds(x), 2 * x.size * workload.k / single
        limit = max(read, arithmetic)
        model = fit("kmeans", workload.k, workload.start, x, max_iter=2)
        full, _ = best_of(partial(model.predict, x))
        run = time_ours("kmeans", workload, rtol=0, max_iter=MAX_ITER)
        mean = run.seconds / run.n_iter
        cells = duration(full), number(full / limit), duration(mean), number(mean / limit)
        table.row(str(workload), duration(read), duration(arithmetic), *cells)
