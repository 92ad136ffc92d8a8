"""Kernels. Each is callable, and a search can reach its parameters, as in `kernel__gamma`."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ._arrays import Array, doubles, real, rows, whole
from ._callbacks import KernelFunction, guarded, kernel_callback
from ._frames import in_order, names_of
from ._library import Handle
from .geometry import Geometry, weights_and_gram

__all__ = [
    "FunctionKernel",
    "Kernel",
    "LinearKernel",
    "MaternKernel",
    "NeighborsKernel",
    "PolynomialKernel",
    "PrecomputedKernel",
    "RBFKernel",
]

_INT32_MAX = 2**31 - 1


def _new(name: str, *arguments: object) -> Handle:
    return Handle.made_by("kernel", "kernel_" + name, *arguments)


class Kernel(BaseEstimator):  # type: ignore[misc]
    """What the kernels here share. For one of your own, a function `f(X, Y)` will do."""

    def _native(self) -> Handle:
        if type(self).__call__ is Kernel.__call__:
            raise ValueError(f"{type(self).__name__} must define __call__(X, Y)")
        return FunctionKernel(self)._native()

    def _function(self) -> KernelFunction | None:
        """The Python code that the library calls, which a saved model cannot hold."""
        return self if type(self)._native is Kernel._native else None

    def __call__(
        self, X: ArrayLike, Y: ArrayLike | None = None, *, geometry: Geometry = None
    ) -> Array:
        """The values between the rows of `X` and of `Y`, which defaults to `X`."""
        x = doubles(rows(X), "X")
        columns = names_of(X)
        y = None if Y is None else doubles(rows(in_order(Y, columns, "Y"), "Y"), "Y")
        n, d = x.shape
        if y is not None and y.shape[1] != d:
            raise ValueError(f"X has {d} columns, but Y has {y.shape[1]}")
        out = np.empty((n, n if y is None else len(y)))
        sides = x, n, y, out.shape[1], d, *weights_and_gram(geometry, d, columns)
        guarded("kernel_matrix_geometry", self._native(), *sides, out, out.size)
        return out


@dataclass(repr=False, eq=False)
class LinearKernel(Kernel):
    """`<x, y>`."""

    def _native(self) -> Handle:
        return _new("linear")


@dataclass(repr=False, eq=False)
class RBFKernel(Kernel):
    """`exp(-gamma |x - y|^2)`. "median" is `1 / (2 m^2)`, for the fit's median distance m."""

    gamma: float | Literal["median"] = 1.0

    def _native(self) -> Handle:
        if self.gamma == "median":
            return _new("rbf_median")
        return _new("rbf", real(self.gamma, 'gamma, unless it is "median",'))


@dataclass(repr=False, eq=False)
class PolynomialKernel(Kernel):
    """`(<x, y> + coef0)^degree`."""

    degree: int = 3
    coef0: float = 1.0

    def _native(self) -> Handle:
        degree = whole(self.degree, "degree", 1, _INT32_MAX)
        return _new("polynomial", degree, real(self.coef0, "coef0"))


@dataclass(repr=False, eq=False)
class MaternKernel(Kernel):
    """Matérn's kernel for any `nu > 0`, infinity too. "median" is the fit's median distance."""

    nu: float = 1.5
    lengthscale: float | Literal["median"] = 1.0

    def _native(self) -> Handle:
        nu = real(self.nu, "nu")
        if self.lengthscale == "median":
            return _new("matern_median", nu)
        return _new("matern", nu, real(self.lengthscale, 'lengthscale, unless it is "median",'))


@dataclass(repr=False, eq=False)
class NeighborsKernel(Kernel):
    """Built from each row's nearest neighbours, to find rings, spirals and chains without tuning.

    It has values only within a fit, whose `eigenvalues_` can suggest the number of clusters.
    """

    n_neighbors: int | None = None

    def _native(self) -> Handle:
        given = self.n_neighbors
        return _new("neighbors", 0 if given is None else whole(given, "n_neighbors", 1))


@dataclass(repr=False, eq=False)
class PrecomputedKernel(Kernel):
    """`fit` takes the n x n Gram matrix, and `predict` the m x n values for m new rows."""

    def _native(self) -> Handle:
        return _new("precomputed")


@dataclass(repr=False, eq=False)
class FunctionKernel(Kernel):
    """`function(X, Y)` gives the values between the rows of two blocks, on the calling thread."""

    function: KernelFunction

    def _native(self) -> Handle:
        return _new("callback", kernel_callback(self.function), None)

    def _function(self) -> KernelFunction | None:
        return self.function


_NAMED: dict[str, Kernel] = {
    "linear": LinearKernel(),
    "rbf": RBFKernel("median"),
    "poly": PolynomialKernel(),
    "polynomial": PolynomialKernel(),
    "matern": MaternKernel(lengthscale="median"),
    "neighbors": NeighborsKernel(),
    "nearest_neighbors": NeighborsKernel(),
    "precomputed": PrecomputedKernel(),
}


def as_kernel(kernel: Any) -> Kernel:
    if isinstance(kernel, Kernel):
        return kernel
    if kernel is None:
        return _NAMED["rbf"]
    if isinstance(kernel, str) and kernel in _NAMED:
        return _NAMED[kernel]
    if callable(kernel) and not isinstance(kernel, type):
        return FunctionKernel(kernel)
    raise ValueError(
        f"kernel must be a kernel such as RBFKernel(), a function, or one of {list(_NAMED)}, "
        f"not {kernel!r}"
    )
