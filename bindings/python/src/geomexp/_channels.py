"""Series in every form that users hold them, with one channel or several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import Times, doubles
from ._frames import Names, frame_of, in_order
from ._library import Handle, text
from ._measurements import (
    LONG_COLUMNS,
    Columns,
    Long,
    Wide,
    columns_of,
    listed,
    read_long,
    read_wide,
)

# A table this narrow is more likely long, with other names, than curves of so few points.
_NARROW_TABLE = 4


@dataclass(frozen=True, eq=False)
class Channels:
    """Several channels of the same subjects, in the same order. A name may be empty."""

    names: Sequence[str]
    each: Sequence[Wide | Long]

    @property
    def ids(self) -> NDArray[Any]:
        return self.each[0].ids

    def subset(self, curves: NDArray[np.intp]) -> "Channels":
        return Channels(self.names, [channel.subset(curves) for channel in self.each])


Raw: TypeAlias = Wide | Long | Channels


def channels_of(raw: Raw) -> Channels:
    return raw if isinstance(raw, Channels) else Channels([""], [raw])


def series_view(raw: Raw) -> Handle:
    """The library's view, which keeps alive what it points at."""
    view, channels = Handle.made_by("series", "series_new"), channels_of(raw)
    view.kept.append(raw)
    for name, channel in zip(channels.names, channels.each):
        channel.add_to(view, text(name, "a channel's name"))
    return view


def with_own_times(raw: Raw) -> Raw:
    """With these, a matrix can go to a smoother that was learned on another grid."""

    def timed(own: Wide | Long) -> Wide | Long:
        if isinstance(own, Wide) and own.grid is None:
            return replace(own, grid=np.arange(1.0, own.x.shape[1] + 1))
        return own

    if isinstance(raw, Channels):
        return Channels(raw.names, [timed(own) for own in raw.each])
    return timed(raw)


def _depth(values: Any) -> int:
    """The number of dimensions, by the first entry of each list: the others may be ragged."""
    if isinstance(values, list | tuple):
        return 1 + (_depth(values[0]) if values else 0)
    return 2 if isinstance(values, Mapping) else len(getattr(values, "shape", ()))


def _padded(X: Any) -> Any:
    """A list of series of unequal lengths as a matrix, with holes where they have ended."""
    if not isinstance(X, list | tuple) or not X or any(_depth(series) != 1 for series in X):
        return X
    padded = np.full((len(X), max(map(len, X))), np.nan)
    for row, series in zip(padded, X):
        row[: len(series)] = doubles(series, "X")
    return padded


def _slices(X: Any, grid: Times | None, n_channels: int | None) -> list[Any]:
    """Libraries differ on whether time or the channel comes last, so the sizes decide."""
    array = np.asanyarray(X)
    _, middle, last = array.shape
    if grid is not None:
        time_is_last = np.size(np.asarray(grid)) == last != middle
    else:
        time_is_last = last > middle if n_channels is None else middle == n_channels != last
    return list(np.moveaxis(array, 1 if time_is_last else 2, 0))


def _matched(names: Sequence[str], each: Sequence[Wide | Long]) -> Raw:
    """With every channel's subjects in the order of the first's."""
    if not each:
        raise ValueError("X has no channel")
    titles = [repr(name or number) for number, name in enumerate(names)]
    first = listed(each[0].ids)

    def in_first_order(title: str, channel: Wide | Long) -> Wide | Long:
        own = listed(channel.ids)
        if channel.ids is each[0].ids or own == first:
            return channel
        places, wanted = {id: place for place, id in enumerate(own)}, set(first)
        for id in (*first, *own):
            if id not in places or id not in wanted:
                has, lacks = (titles[0], title) if id in wanted else (title, titles[0])
                raise ValueError(f"subject {id!r} is in channel {has}, but not in channel {lacks}")
        if not len(first) == len(places) == len(own):
            raise ValueError(f"ids repeat, so channels {titles[0]} and {title} cannot be matched")
        return channel.subset(np.array([places[id] for id in first], np.intp))

    return Channels(names, list(map(in_first_order, titles, each))) if len(each) > 1 else each[0]


@dataclass(frozen=True)
class Reader:
    """What is known of series before they are read: their columns, and a smoother's channels."""

    columns: Columns = LONG_COLUMNS
    wide_columns: Names = None
    channels: Sequence[str] | None = None

    def read(self, X: Any, grid: Times | None) -> Raw:
        if isinstance(X, Mapping) and X and all(_depth(own) == 2 for own in X.values()):
            names, parts = [str(name) for name in X], list(X.values())
        elif not isinstance(X, Mapping) and _depth(X) == 3:
            count = None if self.channels is None else len(self.channels)
            parts = list(X) if isinstance(X, list | tuple) else _slices(X, grid, count)
            names = [""] * len(parts)
        elif grid is None and (values := self._value_columns(X)) is not None:
            return _matched([str(name) for name in values], read_long(X, self.columns, values))
        else:
            return self._one(X, grid)
        return _matched(names, [self._one(part, grid) for part in parts])

    def _value_columns(self, X: Any) -> list[Any] | None:
        """Those of a long table with several channels."""
        id, t, value = self.columns
        if isinstance(value, list):
            is_table = isinstance(X, Mapping) or frame_of(X) is not None
            return value if is_table or self.channels is None else None
        if self.channels is None or not self.channels[0]:
            return None
        # A loaded model knows its channels, but not what else the table's columns were called.
        found = columns_of(X)
        by_text = {str(name): name for name in found}
        is_long = id in found and t in found
        return [by_text.get(name, name) for name in self.channels] if is_long else None

    def _one(self, X: Any, grid: Times | None) -> Wide | Long:
        frame = frame_of(X)
        if grid is not None:
            return read_wide(_padded(X), grid)
        is_long = isinstance(X, Mapping)
        if frame is not None:
            is_narrow = self.wide_columns is None and len(frame.columns) <= _NARROW_TABLE
            is_long = is_narrow or all(name in frame.columns for name in self.columns)
        if is_long or (self.channels is None and self.columns != LONG_COLUMNS):
            return read_long(X, self.columns, [self.columns[2]])[0]
        return read_wide(in_order(_padded(X), self.wide_columns, "X"), None)
