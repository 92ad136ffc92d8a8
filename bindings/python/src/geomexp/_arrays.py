"""The caller's values in the forms that the library reads. It checks that they are finite."""

from collections.abc import Sequence
from datetime import date, timedelta
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_random_state

Array = NDArray[np.float64]
Labels = NDArray[np.int32]
Rows = NDArray[np.floating[Any]]
# Numbers, dates or durations.
Times = ArrayLike | date | timedelta | Sequence[date] | Sequence[timedelta]
RandomState = int | np.random.RandomState | np.random.Generator | None

INT64_MAX = 2**63 - 1
_ROW_TYPES = np.dtype(np.float64), np.dtype(np.float32)
# For scikit-learn's validation. With these it copies no C-ordered array of either type.
AS_ROWS: dict[str, Any] = {
    "dtype": list(_ROW_TYPES),
    "order": "C",
    "ensure_all_finite": False,
}


def readable(values: Any, name: str) -> Any:
    """Deals with what NumPy would read by its raw storage: masks, and times."""
    frame = hasattr(values, "columns") and hasattr(values, "dtypes")
    types = zip(values.columns, values.dtypes) if frame else [("", getattr(values, "dtype", None))]
    for column, dtype in types:
        if getattr(dtype, "kind", None) in ("M", "m"):
            where = f"column {column!r} of {name}" if frame else name
            raise ValueError(f"{where} holds times: convert them to numbers first")
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(np.float64), np.nan)
    return values


def aligned(values: NDArray[Any]) -> NDArray[Any]:
    return values if values.flags.aligned else values.copy()


def is_rows(values: Any) -> TypeGuard[Rows]:
    """Whether the library can read `values` in place."""
    return (
        type(values) is np.ndarray
        and values.ndim == 2
        and values.dtype in _ROW_TYPES
        and values.flags.c_contiguous
        and values.flags.aligned
    )


def rows(values: Any, name: str = "X") -> Rows:
    return aligned(check_array(readable(values, name), input_name=name, **AS_ROWS))


def doubles(values: Any, name: str) -> Array:
    try:
        array = np.asarray(readable(values, name))
        if array.dtype.kind in "cSU":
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


def names_of(values: Any) -> list[str] | None:
    """A frame's columns or a series' index, if those are strings."""
    is_series = hasattr(values, "iloc") and values.ndim == 1
    names = list(getattr(values, "index" if is_series else "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def in_order(values: Any, columns: Any) -> Any:
    """A frame or a series in the order of `columns`; without names on both sides, as it is."""
    if columns is None or (given := names_of(values)) is None:
        return values
    if absent := [name for name in columns if name not in given]:
        raise ValueError(f"the columns {absent} are missing among {given}")
    return values[list(columns)]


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


def text(value: Any, name: str) -> bytes:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"{name} must be a string without a zero character, not {value!r}")
    return value.encode()


def seed_of(random_state: RandomState) -> int:
    """An integer is the seed itself, so it gives the bits that it gives in C, R and Julia."""
    if isinstance(random_state, Integral):
        bits = whole(random_state, "random_state", -(2**63), 2**64 - 1)
        return bits - 2**64 if bits > INT64_MAX else bits
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(INT64_MAX))
    return int(check_random_state(random_state).randint(INT64_MAX, dtype=np.int64))


def twin(name: str, x: Rows) -> str:
    """The form of a C function that reads `x` in place."""
    return name + "_f32" if x.dtype == np.float32 else name
