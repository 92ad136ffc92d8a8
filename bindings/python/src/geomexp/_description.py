"""What sets clusters apart, as a long table."""

from collections.abc import Iterable
from ctypes import c_size_t
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import overruled, typed_rows
from ._display import MOST_SHOWN, Cells, as_html, as_text, number
from ._fields import Field
from ._frames import frame_of, names_of
from ._inputs import Data, Inputs, weighted
from ._library import Handle, call, sized_bytes
from ._view import View
from .curves import Curves

QUARTILES = "lower", "median", "upper"
# The library's, in its order.
COLUMNS = (
    *("position", "cluster", "importance", "contrast", "weight", "share", "overall_share"),
    *QUARTILES,
    *(f"overall_{name}" for name in QUARTILES),
    *(f"{name}_rank" for name in QUARTILES),
)
MOST_LEVELS_SHOWN = 4


class Description(dict[str, NDArray[Any]]):
    """The columns of a table, which `pandas.DataFrame` and `polars.DataFrame` take as they are.

    There is a row for each `column` and `cluster`, and for a category each `level` too. Columns
    come by their `importance`, the share of the clusters' entropy that each explains. Numbers have
    quartiles (`lower`, `median`, `upper`; times in seconds) and levels a `share`, each beside the
    `overall_` one. The `_rank` columns place the quartiles among all rows. `contrast` is how far
    the cluster differs from the others, or 0 if chance could give as much.

    `highlights` has a line on what is special about each cluster.
    """

    highlights: list[str]

    def _groups(self, most: int) -> list[tuple[str, NDArray[np.intp]]]:
        """A title and a row for each cluster: for the first columns, or their telling levels."""
        groups, k = [], len(self.highlights)
        for position in list(dict.fromkeys(self["position"]))[:most]:
            rows = np.flatnonzero(self["position"] == position).reshape(k, -1).T
            name = self["column"][rows[0, 0]]
            title = name if isinstance(name, str) else f"column {name}"
            if self["level"][rows[0, 0]] is None:
                groups.append((title, rows[0]))
                continue
            telling = np.argsort(-self["contrast"][rows].max(1), kind="stable")
            kept = rows[1:] if len(rows) == 2 else rows[np.sort(telling[:MOST_LEVELS_SHOWN])]
            groups += [(f"{title} = {self['level'][own[0]]}", own) for own in kept]
        return groups

    def _cell(self, row: int, prefix: str = "") -> str:
        if self["level"][row] is not None:
            share = self[prefix + "share"][row]
            return "" if np.isnan(share) else f"{share:.0%}"
        values, kind = np.array([self[prefix + name][row] for name in QUARTILES]), self["type"][row]
        if np.isnan(values[1]):
            return ""
        if kind not in ("continuous", "count"):
            time = Field(kind, np.empty(0), []).values(values[1:2].round()).tolist()[0]
            return str(time)
        lower, median, upper = map(number, values)
        return f"{median} ({lower} to {upper})"

    def _cells(self) -> Cells:
        heading = ["", "importance", *map(str, range(len(self.highlights))), "all"]
        return [heading] + [
            [title, f"{self['importance'][rows[0]]:.2f}", *map(self._cell, rows)]
            + [self._cell(rows[0], "overall_")]
            for title, rows in self._groups(MOST_SHOWN)
        ]

    def _lines(self) -> list[str]:
        count = len(set(self["position"]))
        some = f", for {MOST_SHOWN} of {count} columns" if count > MOST_SHOWN else ""
        return [*self.highlights, "", f"Medians (quartiles) and shares by cluster{some}:"]

    def __repr__(self) -> str:
        return "\n".join([*self._lines(), as_text(self._cells())])

    def _repr_html_(self) -> str:
        return as_html(self._lines(), self._cells())

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))


def _any_columns(fit: Inputs, X: Data, column_names: Iterable[str] | None) -> View:
    if isinstance(X, Curves):
        raise ValueError("describe a table with a row for each curve, or plot them: see plots")
    (x, types), frame = typed_rows(X, 1), frame_of(X)
    names = None if frame is None else names_of(frame)
    if column_names is not None:
        names = list(map(str, column_names))
        if len(names) != x.shape[1]:
            raise ValueError(f"there are {len(names)} column_names, but X has {x.shape[1]} columns")
    titles = names or [str(j) for j in range(x.shape[1])]
    applies = names is not None or x.shape[1] == vars(fit).get("n_features_in_")
    given = (fit.column_types or {}).items()
    wanted = {name: kind for name, kind in given if applies and str(name) in titles}
    return View(x, names).declaring(overruled(types, wanted, X, x.shape[1]))


def describe(
    fit: Inputs,
    X: Data,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    column_names: Iterable[str] | None = None,
) -> Description:
    view = weighted(_any_columns(fit, X, column_names), sample_weight)
    codes = None if labels is None else np.ascontiguousarray(labels, np.int32)
    if codes is not None and (codes.shape != view.shape[:1] or not np.array_equal(codes, labels)):  # type: ignore[arg-type]
        raise ValueError(f"labels must be {view.shape[0]} whole numbers, one for each row of X")
    handle, count = Handle("description"), c_size_t()
    fit._fitted().with_threads(fit._threads()).call("describe", view, codes, handle)
    call("description_table", handle, None, 0, count)
    table = np.empty((count.value, len(COLUMNS)))
    call("description_table", handle, table, table.size, count)

    def texts(name: bytes) -> list[str]:
        return sized_bytes("description_texts", handle, name, b"python").decode().split("\0")[:-1]

    numbers: dict[str, NDArray[Any]] = dict(zip(COLUMNS, table.T.copy()))
    numbers |= {name: numbers[name].astype(np.int64) for name in COLUMNS[:2]}
    names, kinds = texts(b"column"), np.array(texts(b"type"), object)
    has_levels = np.isin(kinds, ("binary", "ordered", "unordered"))
    described = Description(
        column=np.array(names, str) if any(names) else numbers["position"],
        cluster=numbers.pop("cluster"),
        level=np.array(
            [own if has else None for own, has in zip(texts(b"level"), has_levels)], object
        ),
        type=kinds,
        **numbers,
    )
    described.highlights = texts(b"highlights")
    return described
