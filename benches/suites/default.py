"""Default calls on shapes that are hard in some way: many columns, a kernel."""

from collections.abc import Callable

from geomexp.kernels import RBFKernel
from measure import best_of
from ours import Method, Rows, fit
from report import Table, duration
from workloads import GAMMA, tails


def _ours(method: Method, x: Rows, k: int, seed: int = 0, **options: object) -> float:
    model = fit(method, x, k, random_state=seed, **options)
    _ = model.labels_  # the peers hand back their labels, so this copy is timed too
    return model.objective_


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
