"""A model's cells as what they stand for: levels, flags and times."""

import datetime
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow
from numpy.typing import NDArray

from ._arrays import Array, doubles
from ._columns import Declared, holes_of

NUMBERS = "continuous", "count"


@dataclass(frozen=True, eq=False)
class Field:
    """A column of a fit. `codes` stand for its levels, which have `names` unless numbers."""

    kind: str
    codes: Array
    names: list[str]

    @property
    def is_flag(self) -> bool:
        return self.kind == "binary" and not self.names and self.codes.tolist() == [0, 1]

    @property
    def levels(self) -> list[Any]:
        return self.names or self.codes.astype(bool if self.is_flag else float).tolist()

    def values(self, cells: Array) -> NDArray[Any]:
        if self.names:
            return np.array(self.names, object)[np.searchsorted(self.codes, cells)]
        if self.is_flag:
            return cells > 0.5
        if self.kind not in ("date", "datetime", "time", "duration"):
            return cells
        if self.kind == "date":
            return np.round(cells / 86400).astype("M8[D]")
        times = np.round(cells * 1e6).astype("m8[us]" if self.kind == "duration" else "M8[us]")
        return np.array([time.time() for time in times.tolist()]) if self.kind == "time" else times

    def series(self, name: str, cells: Array, backend: Any) -> nw.Series[Any]:
        values = self.values(cells)
        made = nw.new_series(
            name, values.tolist() if values.dtype == object else values, backend=backend
        )
        # pyarrow cannot be given the order of its levels.
        if self.kind == "ordered" and self.names and not made.implementation.is_pyarrow():
            return made.cast(nw.Enum(self.names))
        return made

    def filling(
        self, column: nw.Series[Any], given: Declared | None, cells: Array
    ) -> nw.Series[Any]:
        """A caller's column with its holes taken from `cells`. It keeps any type that it has."""
        holes, backend = np.flatnonzero(holes_of(column)), column.implementation
        if given is None and len(holes) == len(column):
            return self.series(column.name, cells, backend)
        if given is None:
            numbers = doubles(column, column.name).copy()
            numbers[np.isnan(numbers)] = self.values(cells[np.isnan(numbers)])
            return nw.new_series(column.name, numbers, backend=backend)
        if given.levels is not None:
            fills = dict(zip(holes.tolist(), self.values(cells[holes]).tolist()))
            return _with_levels(column, given.levels, fills)
        if given.kind == "binary":
            values: list[Any] = [
                str(fill).lower() in ("true", "1") for fill in self.values(cells[holes])
            ]
            values = values if self.names else (cells[holes] > 0.5).tolist()
        else:
            values = replace(self, kind=given.kind).values(cells[holes]).tolist()
        if getattr(column.dtype, "time_zone", None):
            values = [time.replace(tzinfo=datetime.timezone.utc) for time in values]
        return column.scatter(holes.tolist(), _like(column, values))


def _like(column: nw.Series[Any], values: Any, dtype: Any = None) -> nw.Series[Any]:
    if column.implementation.is_pandas():
        native = get_pandas().Series(
            values, dtype=dtype or column.to_native().dtype, name=column.name
        )
        return nw.from_native(native, series_only=True)
    if column.implementation.is_pyarrow():
        native = get_pyarrow().chunked_array([values], column.to_native().type)
        return nw.from_native(native, series_only=True).alias(column.name)
    return nw.new_series(column.name, values, dtype or column.dtype, backend=column.implementation)


def _with_levels(
    column: nw.Series[Any], levels: list[Any], fills: dict[int, Any]
) -> nw.Series[Any]:
    """A level that the column lacks is added after its own."""
    own, values = {str(level): level for level in levels}, column.to_list()
    for row, fill in fills.items():
        values[row] = own.setdefault(f"{fill:g}" if isinstance(fill, float) else str(fill), fill)
    native = column.to_native()
    if column.dtype not in (nw.Categorical, nw.Enum):
        return _like(column, values)
    if column.implementation.is_polars():
        return _like(column, values, nw.Enum(own) if column.dtype == nw.Enum else None)
    pd, pa = get_pandas(), get_pyarrow()
    if pd and isinstance(getattr(native, "dtype", None), pd.CategoricalDtype):
        return _like(column, values, pd.CategoricalDtype(list(own.values()), native.dtype.ordered))
    # narwhals knows neither the order of a dictionary of Arrow's nor the type of its values.
    kind = native.type if column.implementation.is_pyarrow() else native.dtype.pyarrow_dtype
    codes = {level: code for code, level in enumerate(own.values())}
    indices = pa.array([codes[value] for value in values], kind.index_type)
    made = pa.DictionaryArray.from_arrays(
        indices, pa.array(list(codes), kind.value_type), ordered=kind.ordered
    )
    return _like(column, made)
