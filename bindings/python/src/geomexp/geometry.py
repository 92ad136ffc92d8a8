"""Inner products, and the distances and losses that need no fit."""

from ctypes import c_double
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, doubles, rows, shaped
from ._library import call


@dataclass(frozen=True)
class EuclideanGeometry:
    """The plain inner product, which `geometry=None` gives too."""


@dataclass(frozen=True, eq=False)
class WeightedEuclideanGeometry:
    """`sum(weights * a * b)`, for curves on a grid. A bare vector means the same."""

    weights: ArrayLike


@dataclass(frozen=True, eq=False)
class GramGeometry:
    """`a @ gram_matrix @ b`, for coefficients in a basis. A bare matrix means the same."""

    gram_matrix: ArrayLike


Geometry: TypeAlias = (
    EuclideanGeometry | WeightedEuclideanGeometry | GramGeometry | ArrayLike | None
)


def weights_and_gram(geometry: Geometry, d: int) -> tuple[Array | None, Array | None]:
    if geometry is None or isinstance(geometry, EuclideanGeometry):
        return None, None
    if isinstance(geometry, WeightedEuclideanGeometry):
        return shaped(geometry.weights, "the geometry's weights", d), None
    if isinstance(geometry, GramGeometry):
        return None, shaped(geometry.gram_matrix, "the geometry's Gram matrix", d, d)
    values = doubles(geometry, "geometry")
    kind = GramGeometry if values.ndim == 2 else WeightedEuclideanGeometry
    return weights_and_gram(kind(values), d)


def quadrature_weights(grid: ArrayLike) -> Array:
    """Trapezoid weights on a rising grid. As `geometry`, they give curves their L2 distance."""
    nodes = doubles(grid, "grid")
    if nodes.ndim != 1:
        raise ValueError(f"grid must be a vector, not of shape {nodes.shape}")
    weights = np.empty_like(nodes)
    call("quadrature_weights", nodes, nodes.size, weights, weights.size)
    return weights


def median_distance(X: ArrayLike, *, geometry: Geometry = None) -> float:
    """The median distance between rows that differ: the scale of a kernel's "median" rule."""
    x, median = doubles(rows(X), "X"), c_double()
    call("median_distance", x, *x.shape, *weights_and_gram(geometry, x.shape[1]), median)
    return median.value


def expectile_loss(
    X: ArrayLike, center: ArrayLike, index: ArrayLike, *, geometry: Geometry = None
) -> Array:
    """Each row's loss `|t| (|t| + <index, t>) / 2`, where `t = x - center` and `|index| < 1`."""
    x = doubles(rows(X), "X")
    n, d = x.shape
    about, losses = (shaped(center, "center", d), shaped(index, "index", d)), np.empty(n)
    call("expectile_loss", x, n, d, *about, *weights_and_gram(geometry, d), losses, n)
    return losses
