"""The caller's values in the forms that the library reads. It checks that they are finite."""

from collections.abc import Sequence
from datetime import date, timedelta
from numbers import Integral, Real
from typing import Any, TypeGuard

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array, check_random_state

from ._frames import plain_array, wrapped

Array = NDArray[np.float64]
Labels = NDArray[np.int32]
Rows = NDArray[np.floating[Any] | np.uint8 | np.int8]
# Numbers, dates or durations.
Times = ArrayLike | date | timedelta | Sequence[date] | Sequence[timedelta]
RandomState = int | np.random.RandomState | np.random.Generator | None

INT64_MAX = 2**63 - 1
# The types that the library reads in place, and its names for them. All others become the first.
ELEMENTS: dict[np.dtype[Any], bytes] = {
    np.dtype(np.float64): b"f64",
    np.dtype(np.float32): b"f32",
    np.dtype(np.float16): b"f16",
    np.dtype(np.uint8): b"u8",
    np.dtype(np.int8): b"i8",
}

# What NumPy or `float` would turn into a number that nobody meant.
DATES, DURATIONS = (date, np.datetime64), (timedelta, np.timedelta64)
_TEXT = str, bytes


def _not_numbers(name: str, held: str) -> ValueError:
    return ValueError(f"{name} holds {held}, not numbers: convert it, or leave it out")


def without_na(array: NDArray[Any]) -> NDArray[Any]:
    """With None for each of pandas' marks of a missing value."""
    pd = get_pandas()
    return (
        np.where(pd.isna(array), np.array(None), array) if pd and array.dtype == object else array
    )


def readable(values: Any, name: str) -> Any:
    """An array with NaN in every kind of hole. Refuses what is only stored as a number."""
    found = wrapped(values)
    if isinstance(found, nw.DataFrame):
        if (array := plain_array(found)) is not None:
            return array
        columns = [
            doubles(each, f"column {each.name!r} of {name}") for each in found.iter_columns()
        ]
        return np.array(columns).T
    if isinstance(found, nw.Series):
        if found.dtype in (nw.Categorical, nw.Enum):
            raise _not_numbers(name, "categories")
        return readable(found.to_numpy(), name)
    if issparse(values):
        return values
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        values = np.ma.array(values)
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, readable(values.data, name))
    array = without_na(np.asarray(values))
    for kind in set(map(type, array.flat)) if array.dtype == object else [array.dtype.type]:
        if issubclass(kind, _TEXT + DATES + DURATIONS):
            raise _not_numbers(name, "text" if issubclass(kind, _TEXT) else "times")
    return array


def is_rows(values: Any) -> TypeGuard[Rows]:
    """Whether the library can read `values` in place."""
    return (
        type(values) is np.ndarray
        and values.ndim == 2
        and values.dtype in ELEMENTS
        and (flags := values.flags).c_contiguous
        and flags.aligned
    )


def rows(values: Any, name: str = "X", fewest: int = 1) -> Rows:
    """A C-ordered array of one of the `ELEMENTS` is not copied."""
    # Validation would pass these on as they are, and can take longer than the work itself.
    if is_rows(values) and values.size and len(values) >= fewest:
        return values
    checks = {"ensure_all_finite": False, "ensure_min_samples": fewest, "input_name": name}
    x = check_array(readable(values, name), dtype=list(ELEMENTS), order="C", **checks)
    return np.require(x, requirements="A")


def doubles(values: Any, name: str) -> Array:
    array = readable(values, name)
    try:
        if array.dtype.kind == "c":
            raise TypeError(f"its type is {array.dtype}")
        return np.require(array, np.float64, ["C", "A"])
    except (TypeError, ValueError) as failure:
        raise ValueError(f"{name} must hold real numbers: {failure}") from failure


def shaped(values: ArrayLike | None, name: str, *shape: int) -> Array | None:
    """Doubles of just this shape, or None for None."""
    array = None if values is None else doubles(values, name)
    if array is not None and array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    return array


def distinct(values: Any, name: str, noun: str) -> tuple[NDArray[Any], NDArray[np.intp], Labels]:
    """Labels or ids of any one type: each once, where each first stands, and every entry's code."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a vector of {noun}s, not of shape {array.shape}")
    try:
        if array.dtype.kind in "SU" and not isinstance(values, np.ndarray):
            # NumPy has made text of every entry, but only those of one type compare.
            min(np.asarray(values, object))
        each, first, codes = np.unique(array, return_index=True, return_inverse=True)
        complete = bool(np.all(each == each)) and None not in each and not np.ma.is_masked(values)
    except TypeError:
        complete = False
    if not complete:
        raise ValueError(f"{name} has a missing {noun}, or {noun}s of mixed types")
    return each, first, codes.astype(np.int32)


def whole(value: Any, name: str, least: int = 0, most: int = INT64_MAX) -> int:
    """ctypes would wrap an integer that does not fit."""
    integral = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not integral or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def real(value: Any, name: str) -> float:
    if not isinstance(value, Real):
        raise ValueError(f"{name} must be a real number, not {value!r}")
    return float(value)


def seed_of(random_state: RandomState) -> int:
    """An integer is the seed itself, so it gives the bits that it gives in C, R and Julia."""
    if isinstance(random_state, Integral):
        bits = whole(random_state, "random_state", -(2**63), 2**64 - 1)
        return bits - 2**64 if bits > INT64_MAX else bits
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(INT64_MAX))
    return int(check_random_state(random_state).randint(INT64_MAX, dtype=np.int64))
