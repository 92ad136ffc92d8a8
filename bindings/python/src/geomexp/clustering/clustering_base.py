"""The result of a fit, and the loss of residuals."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Array, rows
from ..geometry import Geometry
from ..geometry import expectile_loss as loss_about_a_center

__all__ = ["ClusterResult", "expectile_loss"]


@dataclass(eq=False)
class ClusterResult:
    """One fit. Its arrays are its own.

    With a kernel, `centers` are k x n weights on the mapped rows. For expectiles `metadata` holds
    "indices", in the form of the centres, and with a kernel it calls them "index_weights".
    """

    assignments: NDArray[np.intp]
    centers: Array
    objective: float
    n_iterations: int
    converged: bool
    metadata: dict[str, Any] = field(default_factory=dict)


def expectile_loss(residuals: ArrayLike, index: ArrayLike, geometry: Geometry = None) -> Array:
    """`|t| (|t| + <index, t>) / 2` for each row t of `residuals`, where `|index| < 1`."""
    n, d = rows(residuals, "residuals", fewest=0).shape
    return (
        loss_about_a_center(residuals, np.zeros(d), index, geometry=geometry) if n else np.empty(0)
    )
