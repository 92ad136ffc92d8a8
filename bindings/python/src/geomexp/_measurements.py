"""Raw curves, wide or long, in the form that the library reads."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import c_size_t
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import (
    Array,
    Labels,
    Rows,
    Times,
    distinct,
    doubles,
    rows,
    shaped,
    without_na,
)
from ._frames import frame_of, index_of
from ._library import Handle, call, function
from ._times import as_numpy_times
from ._view import View

# The columns of a long table that hold the id, the time, and the value or a list of channels.
Columns = tuple[Hashable, Hashable, Hashable | list[Hashable]]
LONG_COLUMNS: Columns = ("id", "t", "value")

_EPOCH, _DAY = np.datetime64(0, "D"), np.timedelta64(1, "D")


def as_times(times: Any, name: str) -> Array:
    """Dates become days since 1970 in UTC, and durations days, as in every language."""
    values = without_na(np.atleast_1d(np.asarray(times)))
    if values.ndim != 1:
        raise ValueError(f"{name} must be a vector, not of shape {values.shape}")
    values = as_numpy_times(values)
    if values.dtype.kind not in "Mm":
        return np.atleast_1d(doubles(times, name))
    days = (values - _EPOCH if values.dtype.kind == "M" else values) / _DAY
    return np.where(np.ma.getmask(times), np.nan, days)


def listed(ids: NDArray[Any]) -> list[Any]:
    """NumPy would list times in nanoseconds as integers."""
    is_fine = ids.dtype in ("M8[ns]", "m8[ns]")
    return (ids.astype(ids.dtype.kind + "8[us]") if is_fine else ids).tolist()


def _in_time(t: Array, value: Rows) -> tuple[Array, Array]:
    known = np.flatnonzero(~np.isnan(value))
    order = known[np.argsort(t[known], kind="stable")]
    return t[order], value[order].astype(np.float64)


@dataclass(frozen=True, eq=False)
class Wide:
    """A row of `x` for each curve. Without a grid, the times are the smoother's, or 1 to d."""

    ids: NDArray[Any]
    x: Rows
    grid: Array | None

    def add_to(self, series: Handle, name: bytes) -> None:
        call("series_add_grid", series, name, View(self.x), self.grid)

    def points(self, curve: int, usual_grid: Array) -> tuple[Array, Array]:
        """Its times and values, in the order of time."""
        value, t = self.x[curve], usual_grid if self.grid is None else self.grid
        return _in_time(t if len(t) == len(value) else np.arange(1.0, len(value) + 1), value)

    def subset(self, curves: NDArray[np.intp]) -> "Wide":
        return Wide(self.ids[curves], self.x[curves], self.grid)


@dataclass(frozen=True, eq=False)
class Long:
    """A line for each measurement. `curve` is a position in `ids`."""

    ids: NDArray[Any]
    curve: Labels
    t: Array
    value: Array

    def add_to(self, series: Handle, name: bytes) -> None:
        lines = self.curve, self.t, self.value, len(self.curve)
        call("series_add_long", series, name, *lines, len(self.ids))

    def points(self, curve: int, usual_grid: Array) -> tuple[Array, Array]:
        return _in_time(self.t[self.curve == curve], self.value[self.curve == curve])

    def subset(self, curves: NDArray[np.intp]) -> "Long":
        ends = np.cumsum(np.bincount(self.curve, minlength=len(self.ids)))
        lines_of = np.split(np.argsort(self.curve, kind="stable"), ends[:-1])
        chosen = [lines_of[curve] for curve in curves]
        lines = np.concatenate([np.empty(0, np.intp), *chosen])
        curve = np.repeat(np.arange(len(chosen), dtype=np.int32), [len(each) for each in chosen])
        return Long(self.ids[curves], curve, self.t[lines], self.value[lines])


def columns_of(table: Any) -> Mapping[Any, Any]:
    if (frame := frame_of(table)) is not None:
        return {column.name: column.to_native() for column in frame.iter_columns()}
    return table if isinstance(table, Mapping) else {}


def read_long(table: Any, columns: Columns, value_names: Sequence[Any]) -> list[Long]:
    """A channel for each of `value_names`. Curves come in the order of their ids' first lines."""
    found, (id_name, t_name, _) = columns_of(table), columns
    wanted = id_name, t_name, *value_names
    if not all(isinstance(name, Hashable) and name in found for name in wanted):
        raise ValueError(f"a long table needs the columns {wanted}, not {list(found)}")
    ids, first, curve = distinct(found[id_name], f"column {id_name!r}", "id")
    t = as_times(found[t_name], f"column {t_name!r}")
    values = [doubles(found[name], f"column {name!r}") for name in value_names]
    if not all(curve.shape == t.shape == value.shape for value in values):
        raise ValueError(f"the columns {wanted} must be vectors of one length")
    order = np.argsort(first)
    ids, curve = ids[order], np.argsort(order).astype(np.int32)[curve]
    return [Long(ids, curve, t, value) for value in values]


def read_wide(X: Any, grid: Times | None) -> Wide:
    """A frame's index gives the ids."""
    x, index = rows(X), index_of(X)
    times = None if grid is None else shaped(as_times(grid, "grid"), "grid", x.shape[1])
    return Wide(np.arange(len(x)) if index is None else np.asarray(index), x, times)


@contextmanager
def naming_curves(ids: NDArray[Any]) -> Iterator[None]:
    """Adds its id to the library's complaint about one curve."""
    try:
        yield
    except ValueError as failure:
        row, column = c_size_t(), c_size_t()
        about_one = function("last_error_cell")(row, column) and row.value < len(ids)
        if not about_one or f"curve {row.value}" not in str(failure):
            raise
        raise ValueError(f"{failure} (its id is {listed(ids)[row.value]!r})") from None
