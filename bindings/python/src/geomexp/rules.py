"""Rules for ties and for empty clusters. A function of the same arguments will do for either."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, doubles
from ._callbacks import empty_cluster_callback, tie_callback
from ._parts import Random, Stream, is_stock


class TieBreakRule(ABC):
    """Chooses every row's cluster, at each assignment of a fit."""

    @abstractmethod
    def __call__(self, costs: Array, rng: Random) -> ArrayLike:
        """The n labels, given each row's loss in each cluster."""


class LowestIndexTieBreak(TieBreakRule):
    """The first of a row's cheapest clusters, as by default."""

    def __call__(self, costs: ArrayLike, rng: Random | None = None) -> NDArray[np.intp]:
        return doubles(costs, "costs").argmin(axis=1)


class EmptyClusterRule(ABC):
    """Moves the clusters that an assignment left empty. The rows are then assigned again."""

    @abstractmethod
    def __call__(
        self, X: Array, assignments: NDArray[Any], centers: Array, indices: Array, rng: Random
    ) -> tuple[ArrayLike, ArrayLike]:
        """All k centres and indices."""


class RandomReinitRule(EmptyClusterRule):
    """Each empty cluster starts afresh on a random row, as by default."""

    def __call__(
        self, X: Array, assignments: NDArray[Any], centers: Array, indices: Array, rng: Random
    ) -> tuple[Array, Array]:
        centers, indices = doubles(centers, "centers").copy(), doubles(indices, "indices").copy()
        empty = np.setdiff1d(np.arange(len(centers)), assignments)
        centers[empty] = doubles(X, "X")[rng.choice(len(X), len(empty), replace=False)]
        indices[empty] = 0
        return centers, indices


TieRule: TypeAlias = Literal["lowest", "random"] | Callable[[Array, Any], ArrayLike] | None
EmptyRule: TypeAlias = (
    Literal["random", "farthest"] | Callable[..., tuple[ArrayLike, ArrayLike]] | None
)


def rule_options(tie: TieRule, empty: EmptyRule, seed: int) -> dict[str, Any]:
    """Each rule draws from its own stream, and an index strategy from that of `seed` itself."""
    options: dict[str, Any] = {}
    if isinstance(tie, str):
        options["tie_break"] = tie
    elif chooser := _own("tie_break_rule", tie, LowestIndexTieBreak, seed + 1):
        options["tie_callback"] = [tie_callback(chooser)]
    if isinstance(empty, str):
        options["empty_cluster"] = empty
    elif mover := _own("empty_cluster_rule", empty, RandomReinitRule, seed + 2):
        options["empty_cluster_callback"] = [empty_cluster_callback(mover)]
    return options


def _own(name: str, rule: Any, default: type, seed: int) -> Callable[..., Any] | None:
    """A caller's rule with its `rng` supplied, or None for the default."""
    if rule is None or is_stock(rule, default, "__call__"):
        return None
    other = EmptyClusterRule if issubclass(default, TieBreakRule) else TieBreakRule
    if not callable(rule) or isinstance(rule, (type, other)):
        example = f"a rule such as {default.__name__}()"
        raise ValueError(f"{name} must be a name, a function or {example}, not {rule!r}")
    rng = Stream(seed)
    return lambda *seen: rule(*seen, rng)
