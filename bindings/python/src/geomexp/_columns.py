"""A frame's columns as the library's cells: a level is its code, and a time is seconds."""

import datetime
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pyarrow
from numpy.typing import NDArray

from ._arrays import Array, Rows, doubles, rows
from ._frames import frame_of, names_of, plain_array, wrapped
from ._sparse import Compressed, compressed
from ._times import as_numpy_times

ColumnTypes = Mapping[Hashable, Literal["continuous", "count", "binary", "ordered", "unordered"]]

_SECOND = np.timedelta64(1, "s")
# A datetime is a date too, so it comes first.
_TIMES = {
    "datetime": (datetime.datetime, np.datetime64),
    "date": (datetime.date,),
    "duration": (datetime.timedelta, np.timedelta64),
    "time": (datetime.time,),
}
_TIME_TYPES = {nw.Datetime: "datetime", nw.Date: "date", nw.Duration: "duration", nw.Time: "time"}


@dataclass(frozen=True)
class Declared:
    """`levels` are the caller's own values, in the order of their codes."""

    kind: str
    levels: list[Any] | None = None
    is_text: bool = False


Types = dict[int, Declared]


def _coded(column: nw.Series[Any], levels: list[Any] | None) -> tuple[Array, list[Any]]:
    present = column.drop_nulls().to_list()
    levels = sorted(set(present), key=str) if levels is None else levels
    code = {level: position for position, level in enumerate(levels)}
    codes = np.full(len(column), np.nan)
    codes[~holes_of(column)] = np.fromiter(map(code.__getitem__, present), float, len(present))
    return codes, levels


def holes_of(column: nw.Series[Any]) -> NDArray[np.bool_]:
    return column.is_null().to_numpy().astype(bool)


def _seconds(column: nw.Series[Any], kind: str) -> Array:
    """The same bits whatever unit the column has."""
    present, seconds = column.drop_nulls(), np.full(len(column), np.nan)
    if kind == "time":
        day = datetime.date(1970, 1, 1)
        times = np.array([datetime.datetime.combine(day, time) for time in present.to_list()])
    else:
        times = present.to_numpy()
    if len(times):
        times = as_numpy_times(times)
        whole, rest = divmod(
            times if kind == "duration" else times - np.datetime64(0, "s"), _SECOND
        )
        seconds[~holes_of(column)] = whole + rest / _SECOND
    return seconds


def _kind_of_objects(column: nw.Series[Any]) -> str | None:
    """pandas keeps anything as objects, and narwhals looks only at the first few."""
    held = set(map(type, column.drop_nulls().to_list()))
    kinds = {"unordered": (str,), "binary": (bool, np.bool_)} | _TIMES
    matching = (kind for kind, types in kinds.items() if all(issubclass(h, types) for h in held))
    return next(matching, None) if held else None


def _read(column: nw.Series[Any], name: str) -> tuple[Array, Declared | None]:
    dtype = column.dtype.base_type()
    if dtype in (nw.Categorical, nw.Enum):
        own, native = column, column.to_native()
        # pandas has no word for the levels of a column that Arrow holds.
        if hasattr(getattr(native, "dtype", None), "pyarrow_dtype"):
            own = wrapped(get_pyarrow().array(native))
        codes, levels = _coded(column, own.cat.get_categories().to_list())
        is_ordered = dtype is nw.Enum or nw.is_ordered_categorical(own)
        return codes, Declared("ordered" if is_ordered else "unordered", levels)
    if getattr(column.to_native(), "dtype", None) == np.dtype(object):
        kind = _kind_of_objects(column)
    else:
        kind = (_TIME_TYPES | {nw.String: "unordered", nw.Boolean: "binary"}).get(dtype)
    if kind == "unordered":
        codes, levels = _coded(column, None)
        return codes, Declared(kind, levels, is_text=True)
    cells = _seconds(column, kind) if kind in _TIMES else doubles(column, name)
    return cells, None if kind is None else Declared(kind)


def typed_rows(X: Any, fewest: int) -> tuple[Rows | Compressed, Types]:
    """The cells, and what the columns hold that are not plain numbers."""
    if (matrix := compressed(X, fewest)) is not None:
        return matrix, {}
    frame = frame_of(X)
    if frame is None:
        return rows(X, fewest=fewest), {}
    if (array := plain_array(frame)) is not None:
        kinds = frame.to_native().dtypes if frame.implementation.is_pandas() else []
        flags = {j: Declared("binary") for j, kind in enumerate(kinds) if kind == np.dtype(bool)}
        return rows(array, fewest=fewest), flags
    cells = np.empty(frame.shape)
    types: Types = {}
    for j, name in enumerate(frame.columns):
        cells[:, j], declared = _read(frame.get_column(name), f"column {name!r} of X")
        types |= {} if declared is None else {j: declared}
    return rows(cells, fewest=fewest), types


def overruled(types: Types, wanted: ColumnTypes | None, X: Any, d: int) -> Types:
    """A frame's columns go by their names, and an array's by their positions."""
    if wanted is not None and not isinstance(wanted, Mapping):
        raise ValueError(f"column_types must map columns to their types, not {wanted!r}")
    names, types = list(names_of(X) or map(str, range(d))) if wanted else [], dict(types)
    for column, kind in (wanted or {}).items():
        if str(column) not in names:
            raise ValueError(f"column_types names {column!r}, but X has no such column")
        j = names.index(str(column))
        found = types.get(j, Declared("continuous"))
        if found.kind in _TIMES and kind != found.kind:
            raise ValueError(f"column {column!r} holds times: convert it to make it {kind}")
        if found.is_text and kind == "ordered":
            raise ValueError(f"column {column!r} is text, which has no order: make it categorical")
        types[j] = Declared(kind, found.levels)
    return types
