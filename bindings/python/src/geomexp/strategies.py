"""Ways to set the indices of `GeometricExpectileClustering`."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ._callbacks import IndexFunction


@dataclass(frozen=True)
class BestResponseIndexStrategy:
    """Each index is the best for its cluster, as with `index_strategy=None`."""


@dataclass(frozen=True, eq=False)
class GlobalIndexStrategy:
    """One fixed direction for all clusters. A bare vector means the same."""

    direction: ArrayLike


@dataclass(frozen=True, eq=False)
class ClusterSpecificIndexStrategy:
    """A fixed direction for each cluster, or zeros for no lean. A bare matrix means the same."""

    directions: ArrayLike


@dataclass(frozen=True)
class CustomIndexStrategy:
    """`update(X, labels, centers, indices, radius)` returns k x d indices, each of norm below 1.

    `initial` has the same form and sets the first ones, which are otherwise 0. A bare function
    stands for `update`.
    """

    update: IndexFunction
    initial: IndexFunction | None = None


IndexStrategy: TypeAlias = (
    BestResponseIndexStrategy
    | GlobalIndexStrategy
    | ClusterSpecificIndexStrategy
    | CustomIndexStrategy
    | IndexFunction
    | ArrayLike
    | None
)


def strategy_options(strategy: IndexStrategy) -> dict[str, Any]:
    if strategy is None or isinstance(strategy, BestResponseIndexStrategy):
        return {}
    if isinstance(strategy, CustomIndexStrategy):
        return {"index_callback": (strategy.update, strategy.initial)}
    if isinstance(strategy, GlobalIndexStrategy):
        return {"index_directions": strategy.direction}
    if isinstance(strategy, ClusterSpecificIndexStrategy):
        return {"index_directions": strategy.directions}
    if callable(strategy):
        return {"index_callback": (strategy, None)}
    return {"index_directions": strategy}
