"""Smooth curves, and the features of series, from raw measurements."""

from collections.abc import Hashable, Sequence
from ctypes import c_size_t
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, Times, doubles, real, shaped, whole
from ._callbacks import Progress, guarded, progress_callback
from ._channels import Raw, Reader, series_view, with_own_times
from ._frames import as_names, names_of
from ._library import Handle, call, sized_bytes, text
from ._measurements import LONG_COLUMNS, Columns, Wide, as_times, naming_curves
from ._model import Model
from ._threads import threads

if TYPE_CHECKING:
    from typing import Self

    from ._base import Clusterer

_OWN_DERIVATIVE, _HIGHEST_DERIVATIVE = -1, 2
_FROM_THE_DATA = -1.0


class Smoother:
    """The splines or the filters that were learned from some series. Immutable."""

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

    @cached_property
    def channels(self) -> list[str]:
        """Their names, which may be empty."""
        numbers = range(int(self["n_channels"][0]))
        return [sized_bytes("smoother_channel_name", self.handle, i).decode() for i in numbers]

    def apply(
        self, raw: Raw, n_threads: int, progress: Progress | None
    ) -> tuple[Array, Array | None]:
        """The rows, and the shifts if it aligns."""
        n, team = len(raw.ids), (n_threads, progress_callback(progress), None)
        out = np.empty((n, int(self["n_columns"][0])))
        shifts = np.empty(n) if self["max_shift"][0] > 0 else None
        with naming_curves(raw.ids):
            view = series_view(raw)
            guarded("smoother_apply", self.handle, view, *team, out, out.size, shifts, n)
        return out, shifts

    def evaluate(self, coefficients: ArrayLike, times: Times, derivative: int | None) -> Array:
        x, t = np.atleast_2d(doubles(coefficients, "coefficients")), as_times(times, "times")
        if x.ndim != 2:
            raise ValueError(f"coefficients must be a matrix, not of shape {x.shape}")
        order = _OWN_DERIVATIVE if derivative is None else _derivative(derivative)
        out = np.empty((len(x), len(self.channels), len(t)))
        call("smoother_evaluate", self.handle, x, *x.shape, t, len(t), order, out, out.size)
        return out.transpose(0, 2, 1) if len(self.channels) > 1 else out[:, 0]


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
        else:
            reader = Reader(self.columns, as_names(self.wide_columns), self.smoother.channels)
            raw = reader.read(X, grid)
        return self.applied(raw, n_threads, progress)

    @property
    def kind(self) -> "type[Curves]":
        return Features if self.smoother["n_filters"][0] > 0 else Curves

    def applied(self, raw: Raw, n_threads: int, progress: Progress | None) -> "Curves":
        return self.kind(self, raw, *self.smoother.apply(raw, n_threads, progress))


class Curves:
    """What `smooth_curves` returns. Every estimator takes it in place of a matrix.

    `coefficients` has a row for each of `ids`, and `gram` is the basis's matrix of inner products.
    Several channels' coefficients lie side by side. After alignment, `shifts` says how much later
    each curve came than its aligned one.
    Indexing picks curves by position, so cross-validation can split them.
    """

    shifts: Array | None = None

    def __init__(self, source: Source, raw: Raw, rows: Array, shifts: Array | None) -> None:
        self._source, self._raw, self.coefficients, self.shifts = source, raw, rows, shifts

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
        """Each curve at `times`. `derivative` defaults to the one that distances measure.

        Several channels make a third axis.
        """
        return self._source.smoother.evaluate(self.coefficients, times, derivative)

    def __len__(self) -> int:
        return len(self.coefficients)

    def __getitem__(self, key: Any) -> "Self":
        chosen = np.atleast_1d(np.arange(len(self))[key])
        shifts = None if self.shifts is None else self.shifts[chosen]
        return type(self)(self._source, self._raw.subset(chosen), self.coefficients[chosen], shifts)

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        raise ValueError(
            "curves have their own distance: give a fitted estimator, or take .coefficients"
        )

    def __repr__(self) -> str:
        order = int(self.result("derivative")[0])
        size = f"{len(self)} curves, {self._channels()}{self.shape[1]} B-splines"
        return f"Curves({size}, derivative={order})"

    def _channels(self) -> str:
        count = len(self._source.smoother.channels)
        return f"{count} channels, " if count > 1 else ""


class Features(Curves):
    """What `series_features` returns. Every estimator takes it in place of a matrix.

    `values` has a row for each of `ids`. Indexing picks series by position.
    """

    @property
    def values(self) -> Array:
        return self.coefficients

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return self.values.astype(dtype or self.values.dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return f"Features({len(self)} series, {self._channels()}{self.shape[1]} features)"


def smooth_curves(
    X: Any,
    grid: Times | None = None,
    *,
    id: Hashable = "id",
    t: Hashable = "t",
    value: Hashable | list[Hashable] = "value",
    derivative: int | None = None,
    n_basis: int | None = None,
    smoothing: float | None = None,
    time_range: Times | None = None,
    remove: Literal["none", "level", "level_and_scale"] | None = None,
    align: bool = False,
    max_shift: float | None = None,
    like: "Curves | Clusterer | None" = None,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> Curves:
    """Fits penalised B-splines to noisy curves with gaps.

    Parameters
    ----------
    X : a matrix with a curve in each row, measured at `grid`; or a long table (a frame or a dict)
        with the columns that `id`, `t` and `value` name. NaN is a gap, and times may be dates.
        Several channels are a list or dict of matrices, a list of columns in `value`, or an array
        of subjects by times by channels. Its last two axes may be swapped: time is the one that
        `grid` fits, or else the longer. A channel's unit has no bearing on its weight.
    derivative : 0, 1 or 2: what distances between the curves measure.
    n_basis, smoothing : the size of the basis and the penalty, which are otherwise chosen.
    time_range : the first and last time, if later curves may reach beyond these.
    remove : takes each curve's own level, or its level and scale, out of each channel.
    align : shifts each curve in time to match the others of its shape; see the result's `shifts`.
    max_shift : the longest shift, by default and at most half the range. Days, for dates.
    like : earlier curves or a fit to them, whose basis and smoothing are then used.
    """
    columns, n_threads = (id, t, value), threads(n_threads)
    if like is not None:
        given = derivative, n_basis, smoothing, time_range, remove, align or None, max_shift
        if any(own is not None for own in given):
            raise ValueError(
                "like already sets derivative, n_basis, smoothing, time_range, remove and align"
            )
        return _like(like, Curves, columns).curves(X, grid, n_threads=n_threads, progress=progress)

    if smoothing is not None and not real(smoothing, "smoothing") >= 0:
        raise ValueError(f"smoothing must be at least 0, not {smoothing!r}")
    if not isinstance(align, bool | np.bool_):
        raise ValueError(f"align must be True or False, not {align!r}")
    if max_shift is not None and not align:
        raise ValueError("max_shift would be ignored: align is False")
    reach = np.inf if max_shift is None else as_times(max_shift, "max_shift").item()
    ends = None if time_range is None else as_times(time_range, "time_range")
    settings = (
        _derivative(derivative or 0),
        0 if n_basis is None else whole(n_basis, "n_basis", 1),
        _FROM_THE_DATA if smoothing is None else float(smoothing),
        shaped(ends, "time_range", 2),
        None if remove is None else text(remove, "remove"),
        reach if align else 0.0,
    )
    return _learned("smoother_from_series", settings, X, grid, columns, n_threads, progress)


def series_features(
    X: Any,
    grid: Times | None = None,
    *,
    id: Hashable = "id",
    t: Hashable = "t",
    value: Hashable | list[Hashable] = "value",
    n_filters: int | None = None,
    remove: Literal["level", "level_and_scale"] | None = None,
    random_state: int | None = None,
    like: "Features | Clusterer | None" = None,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> Features:
    """Features of series that tell which patterns they hold, wherever those fall.

    Each is the share of a series on which a random filter passes a threshold. An estimator that is
    fitted to them predicts from raw series; see its `typical_series`, and `plots.plot_series`.

    Parameters
    ----------
    X : as for `smooth_curves`, or a list of series. They may have any lengths from 9, and gaps.
    n_filters : for each channel, with four features each. By default the channels share 192.
    remove : features never see a series' level, and "level_and_scale" hides its scale too.
    random_state : the seed of the filters, by default 0.
    like : earlier features or a fit to them, whose filters are then used.
    """
    columns, n_threads = (id, t, value), threads(n_threads)
    if like is not None:
        if any(own is not None for own in (n_filters, remove, random_state)):
            raise ValueError("like already sets n_filters, remove and random_state")
        source = _like(like, Features, columns)
        return cast(Features, source.curves(X, grid, n_threads=n_threads, progress=progress))
    settings = (
        0 if n_filters is None else whole(n_filters, "n_filters", 1),
        None if remove is None else text(remove, "remove"),
        0 if random_state is None else whole(random_state, "random_state", 0),
    )
    learned = _learned("series_features", settings, X, grid, columns, n_threads, progress)
    return cast(Features, learned)


def _like(like: "Curves | Clusterer", kind: type[Curves], columns: Columns) -> Source:
    known = like._source if isinstance(like, Curves) else like._curve_source()
    if known.kind is not kind:
        other = "smooth_curves" if kind is Features else "series_features"
        raise ValueError(f"like comes from {other}, so give it to that")
    return known if columns == LONG_COLUMNS else Source(known.smoother, columns)


def _learned(
    function: str,
    settings: tuple[object, ...],
    X: Any,
    grid: Times | None,
    columns: Columns,
    n_threads: int,
    progress: Progress | None,
) -> Curves:
    if columns != LONG_COLUMNS and grid is not None:
        raise ValueError("grid is for a matrix, and id, t and value are for a long table")
    raw = X._raw if isinstance(X, Curves) else with_own_times(Reader(columns).read(X, grid))

    def half(done: float) -> Progress | None:
        return None if progress is None else lambda fraction: progress(done + fraction / 2)

    smoother, team = Smoother(), (n_threads, progress_callback(half(0)), None)
    with naming_curves(raw.ids):
        guarded(function, series_view(raw), *settings, *team, smoother.handle)
    wide_columns = names_of(X) if isinstance(raw, Wide) else None
    return Source(smoother, columns, wide_columns).applied(raw, n_threads, half(0.5))
