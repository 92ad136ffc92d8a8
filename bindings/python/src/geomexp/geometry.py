"""Inner products, and the distances and losses that need no fit."""

from ctypes import c_double
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, doubles, rows, shaped
from ._frames import Names, as_names, in_order, index_of, names_of, positions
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


def weights_and_gram(
    geometry: Geometry, d: int, columns: Names = None
) -> tuple[Array | None, Array | None]:
    """A series of weights, or a frame for the Gram matrix, is matched to `columns` by name."""
    if geometry is None or isinstance(geometry, EuclideanGeometry):
        return None, None
    if isinstance(geometry, WeightedEuclideanGeometry):
        name = "the geometry's weights"
        return shaped(in_order(geometry.weights, columns, name), name, d), None
    if isinstance(geometry, GramGeometry):
        name, given = "the geometry's Gram matrix", geometry.gram_matrix
        gram = doubles(in_order(given, columns, name), name)
        down, across = as_names(index_of(given)), names_of(given)
        is_indexed = down and across and set(down) == set(across)
        order = positions(columns or across, down if is_indexed else across, name)
        return None, shaped(gram if order is None else gram[order], name, d, d)
    kind = GramGeometry if doubles(geometry, "geometry").ndim == 2 else WeightedEuclideanGeometry
    return weights_and_gram(kind(geometry), d, columns)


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
    inner = weights_and_gram(geometry, x.shape[1], names_of(X))
    call("median_distance", x, *x.shape, *inner, median)
    return median.value


def expectile_loss(
    X: ArrayLike, center: ArrayLike, index: ArrayLike, *, geometry: Geometry = None
) -> Array:
    """Each row's loss `|t| (|t| + <index, t>) / 2`, where `t = x - center` and `|index| < 1`."""
    x = doubles(rows(X), "X")
    n, d = x.shape
    names, losses = names_of(X), np.empty(n)
    about = [
        shaped(in_order(v, names, name), name, d)
        for name, v in (("center", center), ("index", index))
    ]
    call("expectile_loss", x, n, d, *about, *weights_and_gram(geometry, d, names), losses, n)
    return losses
