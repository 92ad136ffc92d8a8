"""Smooth curves from raw measurements."""

from collections.abc import Hashable, Sequence
from ctypes import c_size_t
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, Times, doubles, real, shaped, whole
from ._callbacks import Progress, guarded, progress_callback
from ._frames import as_names, frame_of, in_order, names_of
from ._library import Handle, call, sized_bytes, text
from ._measurements import (
    LONG_COLUMNS,
    Columns,
    Long,
    Wide,
    as_times,
    is_long,
    naming_curves,
    read_long,
    read_wide,
)
from ._model import Model
from ._threads import threads

if TYPE_CHECKING:
    from ._base import Clusterer

_OWN_DERIVATIVE, _HIGHEST_DERIVATIVE = -1, 2
_FROM_THE_DATA = -1.0
# A table this narrow is more likely long, with other names, than curves of so few points.
_NARROW_TABLE = 4


class Smoother:
    """The basis and the smoothing that were learned from some curves. Immutable."""

    def __init__(self) -> None:
        self.handle = Handle("smoother")

    @classmethod
    def load(cls, saved: bytes) -> "Smoother":
        smoother = cls()
        call("smoother_load", np.frombuffer(saved, np.uint8), len(saved), smoother.handle)
        return smoother

    @classmethod
    def of(cls, model: Model) -> "Smoother | None":
        smoother = cls()
        call("model_smoother", model.handle, smoother.handle)
        return smoother if smoother.handle.value else None

    @cached_property
    def saved(self) -> bytes:
        return sized_bytes("smoother_save", self.handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Smoother.load, (self.saved,)

    def __getitem__(self, name: str) -> Array:
        key, count = text(name, "name"), c_size_t()
        call("smoother_result", self.handle, key, None, 0, count)
        values = np.empty(count.value)
        call("smoother_result", self.handle, key, values, values.size, count)
        return values

    def smooth(self, raw: Wide | Long, n_threads: int, progress: Progress | None) -> Array:
        out = np.empty((len(raw.ids), int(self["n_basis"][0])))
        team = n_threads, progress_callback(progress), None
        with naming_curves(raw):
            guarded(raw.function("smooth"), self.handle, *raw.arguments(), *team, out, out.size)
        return out

    def evaluate(self, coefficients: ArrayLike, times: Times, derivative: int | None) -> Array:
        x, t = np.atleast_2d(doubles(coefficients, "coefficients")), as_times(times, "times")
        if x.ndim != 2:
            raise ValueError(f"coefficients must be a matrix, not of shape {x.shape}")
        order = _OWN_DERIVATIVE if derivative is None else _derivative(derivative)
        out = np.empty((len(x), len(t)))
        call("smoother_evaluate", self.handle, x, *x.shape, t, len(t), order, out, out.size)
        return out


def _derivative(derivative: int) -> int:
    return whole(derivative, "derivative", 0, _HIGHEST_DERIVATIVE)


@dataclass(frozen=True, eq=False)
class Source:
    """A smoother, and the names under which its measurements came."""

    smoother: Smoother
    columns: Columns = LONG_COLUMNS
    wide_columns: Sequence[Hashable] | None = None

    def curves(
        self,
        X: Any,
        grid: Times | None = None,
        *,
        n_threads: int = 0,
        progress: Progress | None = None,
    ) -> "Curves":
        """Any form of curves, on this smoother's basis."""
        if isinstance(X, Curves):
            if X._source.smoother.saved == self.smoother.saved:
                return X
            raw = X._raw
        elif grid is not None:
            raw = read_wide(X, grid)
        elif self.wide_columns is None or is_long(X, self.columns):
            raw = _read(X, self.columns)
        else:
            raw = read_wide(in_order(X, as_names(self.wide_columns), "X"), None)
        return Curves(self, raw, self.smoother.smooth(raw, n_threads, progress))


def _read(X: Any, columns: Columns) -> Wide | Long:
    narrow = (frame := frame_of(X)) is not None and len(frame.columns) <= _NARROW_TABLE
    return read_long(X, columns) if narrow or is_long(X, columns) else read_wide(X, None)


class Curves:
    """What `smooth_curves` returns. Every estimator takes it in place of a matrix.

    `coefficients` has a row for each of `ids`, and `gram` is the basis's matrix of inner products.
    Indexing picks curves by position, so cross-validation can split them.
    """

    def __init__(self, source: Source, raw: Wide | Long, coefficients: Array) -> None:
        self._source, self._raw, self.coefficients = source, raw, coefficients

    @property
    def ids(self) -> NDArray[Any]:
        return self._raw.ids

    @property
    def shape(self) -> tuple[int, ...]:
        return self.coefficients.shape

    @property
    def gram(self) -> Array:
        return self.result("gram").reshape(self.shape[1], self.shape[1])

    def result(self, name: str) -> Array:
        """The smoother's "lambda", "noise_sd", "knots", "range" and the like, as a vector."""
        return self._source.smoother[name]

    def evaluate(self, times: Times, *, derivative: int | None = None) -> Array:
        """Each curve at `times`. `derivative` defaults to the one that distances measure."""
        return self._source.smoother.evaluate(self.coefficients, times, derivative)

    def __len__(self) -> int:
        return len(self.coefficients)

    def __getitem__(self, key: Any) -> "Curves":
        chosen = np.atleast_1d(np.arange(len(self))[key])
        return Curves(self._source, self._raw.subset(chosen), self.coefficients[chosen])

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        raise ValueError(
            "curves have their own distance: give a fitted estimator, or take .coefficients"
        )

    def __repr__(self) -> str:
        order = int(self.result("derivative")[0])
        return f"Curves({len(self)} curves, {self.shape[1]} B-splines, derivative={order})"


def smooth_curves(
    X: Any,
    grid: Times | None = None,
    *,
    id: Hashable = "id",
    t: Hashable = "t",
    value: Hashable = "value",
    derivative: int | None = None,
    n_basis: int | None = None,
    smoothing: float | None = None,
    time_range: Times | None = None,
    like: "Curves | Clusterer | None" = None,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> Curves:
    """Fits penalised B-splines to noisy curves with gaps.

    Parameters
    ----------
    X : a matrix with a curve in each row, measured at `grid`; or a long table (a frame or a dict)
        with the columns that `id`, `t` and `value` name. NaN is a gap, and times may be dates.
    derivative : 0, 1 or 2: what distances between the curves measure.
    n_basis, smoothing : the size of the basis and the penalty, which are otherwise chosen.
    time_range : the first and last time, if later curves may reach beyond these.
    like : earlier curves or a fit to them, whose basis and smoothing are then used.
    """
    columns, n_threads = (id, t, value), threads(n_threads)
    if like is not None:
        if any(given is not None for given in (derivative, n_basis, smoothing, time_range)):
            raise ValueError("like already sets derivative, n_basis, smoothing and time_range")
        known = like._source if isinstance(like, Curves) else like._curve_source()
        source = known if columns == LONG_COLUMNS else Source(known.smoother, columns)
        return source.curves(X, grid, n_threads=n_threads, progress=progress)

    if columns != LONG_COLUMNS and grid is not None:
        raise ValueError("grid is for a matrix, and id, t and value are for a long table")
    if grid is not None:
        raw: Wide | Long = read_wide(X, grid)
    else:
        raw = _read(X, columns) if columns == LONG_COLUMNS else read_long(X, columns)
    if smoothing is not None and not real(smoothing, "smoothing") >= 0:
        raise ValueError(f"smoothing must be at least 0, not {smoothing!r}")
    ends = None if time_range is None else as_times(time_range, "time_range")
    settings = (
        _derivative(derivative or 0),
        0 if n_basis is None else whole(n_basis, "n_basis", 1),
        _FROM_THE_DATA if smoothing is None else float(smoothing),
        shaped(ends, "time_range", 2),
    )
    smoother, team = Smoother(), (n_threads, progress_callback(progress), None)
    with naming_curves(raw):
        guarded(raw.function("smoother_from"), *raw.arguments(), *settings, *team, smoother.handle)

    wide_columns = None
    if isinstance(raw, Wide):
        # With its own times, it can go to a smoother that was learned on another grid.
        raw = Wide(raw.ids, raw.x, np.arange(1.0, raw.x.shape[1] + 1)) if grid is None else raw
        wide_columns = names_of(X)
    return Curves(
        Source(smoother, columns, wide_columns), raw, smoother.smooth(raw, n_threads, None)
    )
