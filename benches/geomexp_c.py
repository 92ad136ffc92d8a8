"""A ctypes client of libgeomexp, for the benchmarks.

    model = fit("kernel_expectile", x, 3, kernel=Kernel.rbf(0.1), index_radius=0.7, seed=1)
    model.labels, model.objective, model.predict(x)

The library is the file named by GEOMEXP_LIBRARY, or else the one in target/release.
"""

import ctypes
import os
import sys
from collections.abc import Iterable
from ctypes import byref, c_double, c_int32, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int32]
Rows = NDArray[np.floating[Any]]
Method = Literal["kmeans", "expectile", "kernel_kmeans", "kernel_expectile", "mixture"]

_OPTION_INT, _OPTION_DOUBLE, _OPTION_STRING = 1, 2, 3


class GeomexpError(Exception):
    """A call failed; the message is the library's."""


@cache
def _library() -> ctypes.CDLL:
    name = "libgeomexp.dylib" if sys.platform == "darwin" else "libgeomexp.so"
    built = Path(__file__).resolve().parents[1] / "target" / "release" / name
    return ctypes.CDLL(os.environ.get("GEOMEXP_LIBRARY", str(built)))


def _text(name: str) -> str:
    function = getattr(_library(), "geomexp_" + name)
    function.restype = ctypes.c_char_p
    return str(function().decode())


def _call(name: str, *arguments: object) -> None:
    """Arguments go as they are, so each must already have its C type."""
    if getattr(_library(), "geomexp_" + name)(*arguments) != 0:
        raise GeomexpError(_text("last_error"))


def _pointer(values: NDArray[Any] | None) -> c_void_p:
    return c_void_p(None if values is None else values.ctypes.data)


def _buffer(values: NDArray[Any]) -> tuple[c_void_p, c_size_t]:
    return _pointer(values), c_size_t(values.size)


def _matrix(x: NDArray[Any]) -> tuple[c_void_p, c_size_t, c_size_t]:
    n, d = x.shape
    return _pointer(x), c_size_t(n), c_size_t(d)


def _doubles(values: ArrayLike) -> Array:
    return np.ascontiguousarray(values, dtype=np.float64)


def _rows(x: Rows) -> tuple[Rows, str]:
    """Contiguous rows, and the suffix of the functions that take their type."""
    return (np.ascontiguousarray(x), "_f32") if x.dtype == np.float32 else (_doubles(x), "")


def version() -> str:
    return _text("version")


def instruction_set() -> str:
    return _text("instruction_set")


class _Handle:
    """Owns what `constructor` makes. ctypes passes the object as that pointer."""

    def __init__(self, kind: str, constructor: str, *arguments: object) -> None:
        self._free = getattr(_library(), f"geomexp_{kind}_free")
        self._as_parameter_ = c_void_p()
        _call(constructor, *arguments, byref(self._as_parameter_))

    def __del__(self) -> None:
        if hasattr(self, "_as_parameter_"):
            self._free(self)


class Kernel(_Handle):
    @classmethod
    def linear(cls) -> "Kernel":
        return cls("kernel", "kernel_linear")

    @classmethod
    def rbf(cls, gamma: float) -> "Kernel":
        return cls("kernel", "kernel_rbf", c_double(gamma))

    @classmethod
    def rbf_median(cls) -> "Kernel":
        return cls("kernel", "kernel_rbf_median")

    @classmethod
    def polynomial(cls, degree: int, coef0: float) -> "Kernel":
        return cls("kernel", "kernel_polynomial", c_int32(degree), c_double(coef0))

    @classmethod
    def matern(cls, nu: float, lengthscale: float) -> "Kernel":
        return cls("kernel", "kernel_matern", c_double(nu), c_double(lengthscale))

    @classmethod
    def neighbors(cls, n_neighbors: int = 0) -> "Kernel":
        return cls("kernel", "kernel_neighbors", c_size_t(n_neighbors))

    @classmethod
    def precomputed(cls) -> "Kernel":
        return cls("kernel", "kernel_precomputed")

    def matrix(self, x: Rows, y: Rows | None = None) -> Array:
        """The kernel between the rows of x and y, or the Gram matrix of x."""
        x = _doubles(x)
        y = None if y is None else _doubles(y)
        if y is not None and y.shape[1] != x.shape[1]:
            raise ValueError(f"x has {x.shape[1]} columns and y has {y.shape[1]}")
        out = np.empty((len(x), len(x if y is None else y)))
        data, n, d = _matrix(x)
        _call("kernel_matrix", self, data, n, _pointer(y), c_size_t(out.shape[1]), d, *_buffer(out))
        return out


class Model(_Handle):
    def _count(self, name: str) -> int:
        out = c_size_t()
        _call("model_" + name, self, byref(out))
        return out.value

    def _number(self, name: str) -> float:
        out = c_double()
        _call("model_" + name, self, byref(out))
        return out.value

    def _table(self, name: str, rows: int, columns: int) -> Array:
        out = np.empty((rows, columns))
        _call("model_" + name, self, *_buffer(out))
        return out

    @property
    def labels(self) -> Labels:
        out = np.empty(self._count("n_rows"), dtype=np.int32)
        _call("model_labels", self, *_buffer(out))
        return out

    @property
    def centers(self) -> Array:
        return self._table("centers", self._count("n_clusters"), self._count("center_width"))

    @property
    def indices(self) -> Array:
        return self._table("indices", self._count("n_clusters"), self._count("center_width"))

    @property
    def radius_profile(self) -> Array:
        """A row for each radius tried: radius, objective, criterion."""
        return self._table("radius_profile", self._count("n_radii"), 3)

    @property
    def objective(self) -> float:
        return self._number("objective")

    @property
    def index_radius(self) -> float:
        return self._number("index_radius")

    @property
    def n_iter(self) -> int:
        return self._count("n_iter")

    @property
    def converged(self) -> bool:
        out = c_int32()
        _call("model_converged", self, byref(out))
        return bool(out.value)

    def predict(self, x: Rows) -> Labels:
        x, suffix = _rows(x)
        out = np.empty(len(x), dtype=np.int32)
        _call("predict" + suffix, self, *_matrix(x), *_buffer(out))
        return out

    def predict_top(self, x: Rows, m: int) -> tuple[Labels, Array]:
        x, suffix = _rows(x)
        labels, losses = np.empty((len(x), m), dtype=np.int32), np.empty((len(x), m))
        outputs = _pointer(labels), *_buffer(losses)
        _call("predict_top" + suffix, self, *_matrix(x), c_size_t(m), *outputs)
        return labels, losses

    def update(self, x: Rows) -> "Model":
        x, suffix = _rows(x)
        return Model("model", "model_update" + suffix, self, *_matrix(x), None)


class Smoother(_Handle):
    """Learned from curves in rows, with NaN for holes; `curves` has their coefficients."""

    def __init__(self, x: Rows, grid: Array | None = None, derivative: int = 0) -> None:
        x, size = _doubles(x), c_double()
        data, team = (*_matrix(x), _pointer(grid)), (c_size_t(0), None, None)
        choices = c_int32(derivative), c_size_t(0), c_double(-1), None
        super().__init__("smoother", "smoother_from_grid", *data, *choices, *team)
        _call("smoother_result", self, b"n_basis", byref(size), c_size_t(1), byref(c_size_t()))
        self.curves = np.empty((len(x), int(size.value)))
        _call("smooth_grid", self, *data, *team, *_buffer(self.curves))


def _set_option(clusterer: _Handle, name: str, value: Any) -> None:
    key, kind = name.encode(), c_int32()
    _call("option_type", key, byref(kind))
    if kind.value == _OPTION_INT:
        _call("clusterer_set_int", clusterer, key, c_int64(value))
    elif kind.value == _OPTION_DOUBLE:
        _call("clusterer_set_double", clusterer, key, c_double(value))
    elif kind.value == _OPTION_STRING:
        _call("clusterer_set_string", clusterer, key, value.encode())
    else:
        values = np.atleast_2d(_doubles(value))
        _call("clusterer_set_matrix", clusterer, key, *_matrix(values))


def fit(
    method: Method,
    x: Rows,
    k: int,
    *,
    kernel: Kernel | None = None,
    smoother: Smoother | None = None,
    weights: ArrayLike | None = None,
    init_rows: Iterable[int] | None = None,
    **options: object,
) -> Model:
    """Clusters the rows of x (n x d); float32 rows go to geomexp_fit_f32 unconverted."""
    if method.startswith("kernel") != (kernel is not None):
        raise ValueError("give a kernel to the kernel methods, and to those only")
    arguments = () if kernel is None else (kernel,)
    clusterer = _Handle("clusterer", method + "_new", c_size_t(k), *arguments)
    if smoother is not None:
        _call("clusterer_set_smoother", clusterer, smoother)
    for name, value in options.items():
        _set_option(clusterer, name, value)
    if init_rows is not None:
        start = np.fromiter(init_rows, dtype=np.uintp)
        _call("clusterer_set_init_rows", clusterer, *_buffer(start))
    x, suffix = _rows(x)
    row_weights = None if weights is None else _doubles(weights).reshape(len(x))
    return Model("model", "fit" + suffix, clusterer, *_matrix(x), _pointer(row_weights))


def silhouette(x: Rows, labels: ArrayLike, space: Model | None = None) -> float:
    """The mean silhouette, in the space of a model or else the Euclidean one."""
    x, mean = _doubles(x), c_double()
    groups = np.ascontiguousarray(labels, dtype=np.int32).reshape(len(x))
    all_threads, no_progress, no_rows = c_size_t(0), (None, None), (None, c_size_t(0))
    data = *_matrix(x), _pointer(groups)
    _call("silhouette", space, *data, all_threads, *no_progress, *no_rows, byref(mean))
    return mean.value
