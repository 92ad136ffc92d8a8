"""Inner products, and the distances and losses that need no fit."""

from abc import ABC, abstractmethod
from ctypes import c_double
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, doubles, rows, shaped
from ._frames import Names, as_names, in_order, index_of, names_of, positions
from ._library import call
from ._parts import is_stock

# The library's form of an inner product: weights, a Gram matrix, or neither.
Inner: TypeAlias = tuple[Array | None, Array | None]

_METHODS = "inner", "squared_norm", "norm"
# A caller's geometry is tried on this many rows, and may work in single precision.
_PROBES, _PROBE_ERROR = 3, 1e-5


class HilbertGeometry(ABC):
    """The base for an inner product of your own. Each method gives a value for each row.

    A fit reads its Gram matrix off `inner`, and refuses norms that disagree with that.
    """

    @abstractmethod
    def inner(self, vector: Array, rows: Array) -> Array:
        """The inner product of one vector with each row."""

    def squared_norm(self, rows: Array) -> Array:
        return np.array([self.inner(row, row[None])[0] for row in doubles(rows, "rows")])

    def norm(self, rows: Array) -> Array:
        return np.sqrt(np.maximum(self.squared_norm(rows), 0))

    def _weights_and_gram(self, d: int, columns: Names) -> Inner:
        name = type(self).__name__
        units = np.eye(d)
        gram = doubles([self.inner(unit, units) for unit in units], f"the result of {name}.inner")
        if gram.shape != (d, d):
            raise ValueError(f"{name}.inner must return one value for each row")
        probes = np.random.default_rng(0).normal(size=(_PROBES, d))
        products = probes @ gram @ probes.T
        for method, found, expected in (
            ("inner", self.inner(probes[0].copy(), probes.copy()), products[0]),
            ("squared_norm", self.squared_norm(probes.copy()), products.diagonal()),
            ("norm", np.square(self.norm(probes.copy())), products.diagonal()),
        ):
            if not np.allclose(found, expected, rtol=0, atol=_PROBE_ERROR * abs(products).max()):
                raise ValueError(f"{name}.{method} does not agree with one inner product")
        weights = gram.diagonal().copy()
        is_diagonal = weights.min() > 0 and np.count_nonzero(gram) == d
        return (weights, None) if is_diagonal else (None, gram)


class _Known(HilbertGeometry):
    @abstractmethod
    def _times_gram(self, rows: Array) -> Array: ...

    @abstractmethod
    def _given(self, d: int, columns: Names) -> Inner: ...

    def inner(self, vector: ArrayLike, rows: ArrayLike) -> Array:
        return doubles(rows, "rows") @ self._times_gram(doubles(vector, "vector"))

    def squared_norm(self, rows: ArrayLike) -> Array:
        x = doubles(rows, "rows")
        return np.maximum((x * self._times_gram(x)).sum(axis=-1), 0)

    def _weights_and_gram(self, d: int, columns: Names) -> Inner:
        if is_stock(self, _Known, *_METHODS):
            return self._given(d, columns)
        return super()._weights_and_gram(d, columns)

    def _check(self, values: ArrayLike) -> None:
        """By the library, which takes a geometry only along with rows."""
        origin = np.zeros((1, len(np.atleast_1d(values))))
        d = origin.size
        call("expectile_loss", origin, 1, d, origin, origin, *self._given(d, None), np.empty(1), 1)


@dataclass(frozen=True)
class EuclideanGeometry(_Known):
    """The plain inner product, which `geometry=None` gives too."""

    def _times_gram(self, rows: Array) -> Array:
        return rows

    def _given(self, d: int, columns: Names) -> Inner:
        return None, None


@dataclass(eq=False)
class WeightedEuclideanGeometry(_Known):
    """`sum(weights * a * b)`, for curves on a grid. A bare vector means the same."""

    weights: ArrayLike

    def __post_init__(self) -> None:
        self._check(self.weights)

    def _times_gram(self, rows: Array) -> Array:
        return rows * doubles(self.weights, "weights")

    def _given(self, d: int, columns: Names) -> Inner:
        name = "the geometry's weights"
        return shaped(in_order(self.weights, columns, name), name, d), None


@dataclass(eq=False)
class GramGeometry(_Known):
    """`a @ gram_matrix @ b`, for coefficients in a basis. A bare matrix means the same."""

    gram_matrix: ArrayLike

    def __post_init__(self) -> None:
        self._check(self.gram_matrix)

    def _times_gram(self, rows: Array) -> Array:
        return rows @ self._given(rows.shape[-1], None)[1]  # type: ignore[operator]

    def _given(self, d: int, columns: Names) -> Inner:
        name, given = "the geometry's Gram matrix", self.gram_matrix
        gram = doubles(in_order(given, columns, name), name)
        down, across = as_names(index_of(given)), names_of(given)
        is_indexed = down and across and set(down) == set(across)
        order = positions(columns or across, down if is_indexed else across, name)
        return None, shaped(gram if order is None else gram[order], name, d, d)


Geometry: TypeAlias = HilbertGeometry | ArrayLike | None


def as_geometry(geometry: Geometry) -> HilbertGeometry:
    if geometry is None:
        return EuclideanGeometry()
    if isinstance(geometry, HilbertGeometry):
        return geometry
    is_matrix = doubles(geometry, "geometry").ndim == 2
    return GramGeometry(geometry) if is_matrix else WeightedEuclideanGeometry(geometry)


def weights_and_gram(geometry: Geometry, d: int, columns: Names) -> Inner:
    """A series of weights, or a frame for the Gram matrix, is matched to `columns` by name."""
    return as_geometry(geometry)._weights_and_gram(d, columns)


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
