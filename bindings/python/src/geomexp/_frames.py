"""Frames and columns of any library, which narwhals reads, and the names along them."""

from collections.abc import Iterable, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow
from numpy.typing import NDArray

from ._library import call, texts

Names = Sequence[str] | None

# Asking narwhals about these would take longer than predicting a row.
_PLAIN = np.ndarray, list, tuple, str, int, float


def wrapped(values: Any) -> Any:
    """A frame or a column as narwhals' `DataFrame` or `Series`; anything else as it is."""
    if values is None or isinstance(values, _PLAIN):
        return values
    pd, pa = get_pandas(), get_pyarrow()
    if pd and isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        values = pd.Series(values)
    elif pa and isinstance(values, pa.Array):
        values = pa.chunked_array([values])
    elif pa and isinstance(values, pa.RecordBatch):
        values = pa.table(values)
    found = nw.from_native(values, allow_series=True, pass_through=True)
    if isinstance(found, nw.LazyFrame):
        raise ValueError("a lazy frame has no rows yet: collect it first")
    return found


def frame_of(values: Any) -> nw.DataFrame[Any] | None:
    found = wrapped(values)
    return found if isinstance(found, nw.DataFrame) else None


def plain_array(frame: nw.DataFrame[Any]) -> NDArray[Any] | None:
    """All columns at once, if all are plain numbers."""
    if not frame.implementation.is_pandas():
        is_plain = all(kind.is_integer() or kind.is_float() for kind in frame.schema.values())
        return frame.to_numpy() if is_plain else None
    # narwhals would make a series of each column, which is slow for thousands of them.
    kinds = set(frame.to_native().dtypes)
    is_plain = all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in kinds)
    return frame.to_native().to_numpy(np.result_type(np.float32, *kinds)) if is_plain else None


def index_of(values: Any) -> Any:
    """pandas' labels of the rows, or None."""
    found = wrapped(values)
    return nw.maybe_get_index(found) if isinstance(found, nw.DataFrame | nw.Series) else None


def as_names(labels: Iterable[object] | None) -> Names:
    return None if labels is None else [str(label) for label in labels]


def names_of(values: Any) -> Names:
    """A frame's columns or a series' index, as text: the year 2001 is a name too."""
    frame = frame_of(values)
    return as_names(index_of(values) if frame is None else frame.columns)


def is_numbering(names: Sequence[str]) -> bool:
    """Whether these are what pandas calls columns that nobody has named."""
    return all(name == str(position) for position, name in enumerate(names))


def positions(wanted: Names, given: Names, what: str) -> list[int] | None:
    """Where each wanted name stands among those given. None if the columns go by position."""
    if wanted is None or given is None:
        return None
    if wanted == given:
        return list(range(len(given)))
    if (is_numbering(wanted) or is_numbering(given)) and set(wanted).isdisjoint(given):
        return None
    found = np.empty(len(wanted), np.uintp)
    call("match_columns", *texts(wanted), *texts(given), what.encode(), found, found.size)
    return found.tolist()


def in_order(values: Any, wanted: Names, what: str) -> Any:
    """The wanted columns of a frame, or entries of a series; without names, `values` as it is."""
    given = None if wanted is None else names_of(values)
    if given == wanted or (order := positions(wanted, given, what)) is None:
        return values
    found = wrapped(values)
    return found[:, order] if isinstance(found, nw.DataFrame) else found[order]
