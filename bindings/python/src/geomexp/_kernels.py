"""The kernels of `geomexp.kernels`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ._arrays import Array, doubles, real, rows, whole
from ._callbacks import KernelFunction, guarded, kernel_callback
from ._frames import in_order, names_of
from ._library import Handle
from ._parts import is_stock
from .geometry import Geometry, weights_and_gram

_INT32_MAX = 2**31 - 1


def _new(name: str, *arguments: object) -> Handle:
    return Handle.made_by("kernel", "kernel_" + name, *arguments)


class Kernel(BaseEstimator):  # type: ignore[misc]
    """The base for one of your own, which defines `__call__`. A function `f(X, Y)` will do too.

    For the clusterers of `geomexp.kernels`, which never predict, `gram_matrix` alone is enough.
    """

    def __call__(self, X: Array, Y: Array) -> ArrayLike:
        """The values between the rows of `X` and of `Y`."""
        raise ValueError(f"{type(self).__name__} must define __call__(X, Y)")

    def gram_matrix(self, X: ArrayLike) -> Array:
        """The n x n values between the rows of `X`."""
        x = doubles(rows(X), "X")
        return doubles(self(x, x), "the kernel's result")

    def _is_own(self) -> bool:
        """Whether the caller's class gives the values, and not the library."""
        return not is_stock(self, _BuiltIn, "__call__", "gram_matrix")

    def _native(self) -> Handle:
        if type(self).__call__ in (Kernel.__call__, _BuiltIn.__call__):
            raise ValueError(f"{type(self).__name__} must define __call__(X, Y)")
        return FunctionKernel(self)._native()

    def _function(self) -> KernelFunction | None:
        """The Python code that the library calls, which a saved model cannot hold."""
        return self if self._is_own() else None


class _BuiltIn(Kernel, ABC):
    @abstractmethod
    def _made(self) -> Handle: ...

    def __post_init__(self) -> None:
        self._made()

    def _native(self) -> Handle:
        return super()._native() if self._is_own() else self._made()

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
        guarded("kernel_matrix_geometry", self._made(), *sides, out, out.size)
        return out


@dataclass(repr=False, eq=False)
class LinearKernel(_BuiltIn):
    """`<x, y>`."""

    def _made(self) -> Handle:
        return _new("linear")


@dataclass(repr=False, eq=False)
class RBFKernel(_BuiltIn):
    """`exp(-gamma |x - y|^2)`. "median" is `1 / (2 m^2)`, for the fit's median distance m."""

    gamma: float | Literal["median"] = 1.0

    def _made(self) -> Handle:
        if self.gamma == "median":
            return _new("rbf_median")
        return _new("rbf", real(self.gamma, 'gamma, unless it is "median",'))


@dataclass(repr=False, eq=False)
class PolynomialKernel(_BuiltIn):
    """`(gamma <x, y> + coef0)^degree`. "auto", which the name "poly" takes, is 1 / d."""

    degree: int = 3
    coef0: float = 1.0
    gamma: float | Literal["auto"] = 1.0

    def _made(self) -> Handle:
        degree = whole(self.degree, "degree", 1, _INT32_MAX)
        if self.gamma != "auto" and not real(self.gamma, 'gamma, unless it is "auto",') > 0:
            raise ValueError(f"gamma must be positive, not {self.gamma!r}")
        gamma = 0.0 if self.gamma == "auto" else float(self.gamma)
        return _new("polynomial_scaled", degree, gamma, real(self.coef0, "coef0"))


@dataclass(repr=False, eq=False)
class MaternKernel(_BuiltIn):
    """Matérn's kernel for any `nu > 0`, infinity too. "median" is the fit's median distance."""

    nu: float = 1.5
    lengthscale: float | Literal["median"] = 1.0

    def _made(self) -> Handle:
        nu = real(self.nu, "nu")
        if self.lengthscale == "median":
            return _new("matern_median", nu)
        return _new("matern", nu, real(self.lengthscale, 'lengthscale, unless it is "median",'))


@dataclass(repr=False, eq=False)
class NeighborsKernel(_BuiltIn):
    """Built from each row's nearest neighbours, to find rings, spirals and chains without tuning.

    It has values only within a fit, whose `eigenvalues_` can suggest the number of clusters.
    """

    n_neighbors: int | None = None

    def _made(self) -> Handle:
        given = self.n_neighbors
        return _new("neighbors", 0 if given is None else whole(given, "n_neighbors", 1))


@dataclass(repr=False, eq=False)
class PrecomputedKernel(_BuiltIn):
    """`fit` takes the n x n Gram matrix, and `predict` the m x n values for m new rows."""

    def _made(self) -> Handle:
        return _new("precomputed")


@dataclass(repr=False, eq=False)
class FunctionKernel(_BuiltIn):
    """`function(X, Y)` gives the values between the rows of two blocks, on the calling thread."""

    function: KernelFunction

    def _made(self) -> Handle:
        if not callable(self.function):
            raise ValueError(f"function must take two blocks of rows, unlike {self.function!r}")
        return _new("callback", kernel_callback(self.function), None)

    def _function(self) -> KernelFunction | None:
        return self if self._is_own() else self.function


_NAMED: dict[str, Kernel] = {
    "linear": LinearKernel(),
    "rbf": RBFKernel("median"),
    "poly": PolynomialKernel(gamma="auto"),
    "polynomial": PolynomialKernel(gamma="auto"),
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
