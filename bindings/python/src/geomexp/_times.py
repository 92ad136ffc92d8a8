"""Python's dates and durations as NumPy's."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import DATES, DURATIONS


def _naive(time: Any) -> Any:
    if getattr(time, "tzinfo", None) is None:
        return time
    return time.astimezone(datetime.timezone.utc).replace(tzinfo=None)


def as_numpy_times(values: NDArray[Any]) -> NDArray[Any]:
    """Objects that are all dates, which go to UTC, or all durations. Others stay as they are."""
    if values.dtype != object:
        return values
    present = [time for time in values if time is not None]
    if all(isinstance(time, DATES) for time in present):
        return np.array([_naive(time) for time in values], "datetime64[us]")
    if all(isinstance(time, DURATIONS) for time in present):
        return values.astype("timedelta64[us]")
    return values
