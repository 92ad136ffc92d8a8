"""Ways to set the indices of `GeometricExpectileClustering`."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, doubles
from ._callbacks import IndexFunction, index_callback
from ._parts import Random, Stream, is_stock
from .geometry import Geometry, as_geometry

_METHODS = "initialize", "update"


class IndexStrategy(ABC):
    """The base for one of your own. Both methods return k x d indices, each of norm below 1."""

    def initialize(self, k: int, d: int, radius: float, rng: Random | None) -> ArrayLike:
        """The indices at the start of a run."""
        return np.zeros((k, d))

    @abstractmethod
    def update(
        self, X: Array, assignments: NDArray[Any], centers: Array, indices: Array, radius: float
    ) -> ArrayLike:
        """The indices after a move of the centres."""


@dataclass(eq=False)
class BestResponseIndexStrategy(IndexStrategy):
    """Each index is the best for its cluster, as with `index_strategy=None`.

    Without a geometry, a fit uses its own.
    """

    geometry: Geometry = None

    def __post_init__(self) -> None:
        as_geometry(self.geometry)

    def update(
        self, X: Array, assignments: NDArray[Any], centers: Array, indices: Array, radius: float
    ) -> Array:
        x, norm = doubles(X, "X"), as_geometry(self.geometry).norm
        updated = doubles(indices, "indices").copy()
        for cluster, center in enumerate(doubles(centers, "centers")):
            residuals = x[np.equal(assignments, cluster)] - center
            skew = norm(residuals) @ residuals
            if length := norm(skew[None])[0]:
                updated[cluster] = -radius * skew / length
        return updated


class _Fixed(IndexStrategy):
    """A fit scales the directions in its own geometry, and these methods in the Euclidean one."""

    @abstractmethod
    def _given(self) -> ArrayLike: ...

    def __post_init__(self) -> None:
        given = doubles(self._given(), "a direction")
        if given.ndim not in (1, 2) or not given.size or not np.isfinite(given).all():
            raise ValueError(f"a direction must be a vector of finite numbers, not {given}")

    def initialize(self, k: int, d: int, radius: float, rng: Random | None) -> Array:
        given = np.atleast_2d(doubles(self._given(), "a direction"))
        if given.shape not in ((1, d), (k, d)):
            raise ValueError(f"the directions must be 1 x {d} or {k} x {d}, not {given.shape}")
        lengths = np.linalg.norm(given, axis=1, keepdims=True)
        return np.divide(radius * given, lengths, out=np.zeros((k, d)), where=lengths > 0)

    def update(
        self, X: Array, assignments: NDArray[Any], centers: Array, indices: Array, radius: float
    ) -> Array:
        k, d = np.shape(centers)
        return _Fixed.initialize(self, k, d, radius, None)


@dataclass(eq=False)
class GlobalIndexStrategy(_Fixed):
    """One fixed direction for all clusters. A bare vector means the same."""

    direction: ArrayLike

    def __post_init__(self) -> None:
        super().__post_init__()
        if not doubles(self.direction, "direction").any():
            raise ValueError("direction is zero; a direction for all clusters must have a length")

    def _given(self) -> ArrayLike:
        return self.direction


@dataclass(eq=False)
class ClusterSpecificIndexStrategy(_Fixed):
    """A fixed direction for each cluster, or zeros for no lean. A bare matrix means the same."""

    directions: ArrayLike

    def _given(self) -> ArrayLike:
        return self.directions


# Not derived, since its `update` is a field.
@IndexStrategy.register
@dataclass(eq=False)
class CustomIndexStrategy:
    """A strategy from functions. A bare function stands for `update`.

    `initial` takes the arguments of `IndexStrategy.initialize`, or those of `update`.
    """

    update: IndexFunction
    initial: Callable[..., ArrayLike] | None = None

    def __post_init__(self) -> None:
        if not callable(self.update) or not (self.initial is None or callable(self.initial)):
            raise ValueError(f"update and initial must be functions, unlike in {self!r}")

    def _initial_sees_rows(self) -> bool:
        try:
            inspect.signature(self.initial).bind(*range(5))  # type: ignore[arg-type]
        except TypeError:
            return False
        return True

    def initialize(self, k: int, d: int, radius: float, rng: Random | None) -> ArrayLike:
        zeros = np.zeros((k, d))
        if self.initial is None:
            return zeros
        if self._initial_sees_rows():
            return self.initial(np.empty((0, d)), np.empty(0, int), zeros, zeros.copy(), radius)
        return self.initial(k, d, radius, rng)


Strategy: TypeAlias = IndexStrategy | CustomIndexStrategy | IndexFunction | ArrayLike | None


def _called(update: IndexFunction, initial: IndexFunction | None) -> dict[str, Any]:
    return {"index_callback": [index_callback(update), index_callback(initial)]}


def strategy_options(strategy: Any, geometry: Geometry, seed: int) -> dict[str, Any]:
    if strategy is None:
        return {}
    if is_stock(strategy, BestResponseIndexStrategy, *_METHODS) and (
        strategy.geometry is None or as_geometry(strategy.geometry) == as_geometry(geometry)
    ):
        return {}
    if is_stock(strategy, _Fixed, *_METHODS):
        return {"index_directions": strategy._given()}
    if is_stock(strategy, CustomIndexStrategy, "initialize") and (
        strategy.initial is None or strategy._initial_sees_rows()
    ):
        return _called(strategy.update, strategy.initial)
    if isinstance(strategy, IndexStrategy):
        rng = Stream(seed)

        def initial(_x: Array, _labels: Any, centers: Array, _zeros: Array, radius: float) -> Any:
            return strategy.initialize(len(centers), centers.shape[1], radius, rng)

        return _called(strategy.update, initial)
    if callable(strategy) and not isinstance(strategy, type):
        return _called(strategy, None)
    doubles(strategy, "index_strategy, unless it is a strategy or a function,")
    return {"index_directions": strategy}
