"""The estimators that give each row one cluster."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array
from ._base import Clusterer
from ._callbacks import KernelFunction
from ._kernels import Kernel, NeighborsKernel, PrecomputedKernel, as_kernel
from ._options import rename
from .rules import EmptyRule, TieRule, rule_options
from .strategies import Strategy, strategy_options

DEFAULT_RADIUS = 0.5


@dataclass(repr=False, eq=False, kw_only=True)
class _Hard(Clusterer):
    init: Literal["k-means++", "kmeans++", "random"] | ArrayLike | None = None
    n_refine: int | None = None
    sampling: Literal["auto", "none"] | None = None
    trim: float | None = None
    tie_break_rule: TieRule = None
    empty_cluster_rule: EmptyRule = None
    solver: Literal["converged", "published"] | None = None

    def _options(self, d: int) -> dict[str, Any]:
        options = super()._options(d)
        rules = options.pop("tie_break_rule"), options.pop("empty_cluster_rule")
        options |= rule_options(*rules, options["seed"])
        if not isinstance(self.init, str):
            rename(options, "init", "init_centers")
        elif self.init == "k-means++":
            options["init"] = "kmeans++"
        return options


@dataclass(repr=False, eq=False)
class _Leaning(_Hard):
    index_radius: float | Literal["auto", "skewness"] = DEFAULT_RADIUS
    _: KW_ONLY
    index_radius_rule: Literal["fixed", "auto", "skewness"] | None = None
    center_lr: float | None = None
    center_steps: int | None = None

    def _options(self, d: int) -> dict[str, Any]:
        options = super()._options(d)
        if isinstance(self.index_radius, str):
            rename(options, "index_radius", "index_radius_rule")
        elif self.index_radius == DEFAULT_RADIUS:
            # Left unset, so that a rule or a start may choose it.
            del options["index_radius"]
        if self.solver is None and (self.center_lr, self.center_steps) != (None, None):
            options["solver"] = "published"
        return options

    def _distances(self, losses: Array) -> Array:
        return np.sqrt(2 * losses)


class _ScoreOfKernels:
    """`score`, refused before a search begins if it could only fail.

    A search turns an error in `score` into NaN and a winner, but first looks the method up.
    """

    def __get__(self, estimator: "_Kernelized | None", owner: type) -> Any:
        if (
            estimator is not None
            and not estimator.__sklearn_is_fitted__()
            and estimator._kernel_is(PrecomputedKernel)
            and not estimator.n_landmarks
            and not estimator.get_metadata_routing().consumes("score", ["diagonal"])
        ):
            raise ValueError(
                "with a precomputed kernel, score needs diagonal=, each new row's value with "
                "itself. In a search, route it with set_score_request(diagonal=True), or set "
                "n_landmarks"
            )
        return Clusterer.score.__get__(estimator, owner)


@dataclass(repr=False, eq=False)
class _Kernelized(_Hard):
    # The default kernel takes its width from a pair.
    _fewest_rows = 2

    kernel: Kernel | KernelFunction | str | None = "rbf"
    _: KW_ONLY
    n_landmarks: int | None = None

    def _options(self, d: int) -> dict[str, Any]:
        return super()._options(d) | {"kernel": as_kernel(self.kernel)}

    def _kernel_is(self, kind: type[Kernel]) -> bool:
        try:
            return isinstance(as_kernel(self.kernel), kind)
        except ValueError:
            return False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._kernel_is(PrecomputedKernel)
        return tags

    score = _ScoreOfKernels()

    def _can_update(self) -> bool:
        if self.__sklearn_is_fitted__():
            fixed = self.n_landmarks_ or "n_anchors" in self._model.results
        else:
            fixed = self.n_landmarks or self._kernel_is(NeighborsKernel)
        if not fixed:
            raise AttributeError("an exact kernel has no fixed features: set n_landmarks")
        return True


@dataclass(repr=False, eq=False, kw_only=True)
class KMeans(_Hard):
    """k-means. It takes the arguments of `geomexp.Clusterer`, and these.

    Parameters
    ----------
    init : "k-means++", "random", or k x d centres, which `init_centers` takes too.
    n_refine : moves of the local search after the starts.
    sampling : "none" makes the search use all rows, however many there are.
    trim : the share of the weight to leave out as outliers, which get the label -1.
    tie_break_rule : "lowest" or "random"; or, without a kernel, one of `geomexp.rules`.
    empty_cluster_rule : "random" or "farthest", the row to which an empty cluster moves; or a rule.
    solver : "converged", or "published" for the original algorithm with its defaults.

    Examples
    --------
    >>> fit = KMeans(2, init_rows=[0, 2]).fit([[0, 0], [0, 1], [6, 0], [6, 1]])
    >>> fit.labels_.tolist(), fit.inertia_
    ([0, 0, 1, 1], 1.0)
    """

    _method = "kmeans"

    init_centers: ArrayLike | None = None


@dataclass(repr=False, eq=False, kw_only=True)
class GeometricExpectileClustering(_Leaning):
    """k-means with a loss that leans, so that a cluster can own a long one-sided tail.

    It takes the arguments of `KMeans`, and these.

    Parameters
    ----------
    index_radius : the lean, in [0, 1); or "auto" or "skewness" to choose it from the data.
    index_strategy : fixed directions, a function, or one of `geomexp.strategies`.
    init_indices : k x d indices to go with the centres of a start.
    center_lr, center_steps : the gradient steps of the published solver, which they select.
    """

    _method = "expectile"

    index_strategy: Strategy = None
    init_centers: ArrayLike | None = None
    init_indices: ArrayLike | None = None

    def _options(self, d: int) -> dict[str, Any]:
        options = super()._options(d)
        strategy = strategy_options(options.pop("index_strategy"), self.geometry, options["seed"])
        return options | strategy


@dataclass(repr=False, eq=False)
class KernelKMeans(_Kernelized):
    """k-means in a kernel's feature space. It takes the arguments of `KMeans` but for centres.

    `cluster_centers_` are weights on the rows or the landmarks: see `cluster_means_` instead.

    Parameters
    ----------
    kernel : one of `geomexp.kernels`, a function of two blocks of rows, or a name: "rbf" or
        "matern" with the median rule, "linear", "polynomial", "neighbors" or "precomputed".
    n_landmarks : approximate the kernel from this many rows. An exact fit holds n x n values.
    """

    _method = "kernel_kmeans"


@dataclass(repr=False, eq=False)
class KernelGeometricExpectileClustering(_Leaning, _Kernelized):
    """Geometric expectile clustering in a kernel's feature space.

    It takes the arguments of `KernelKMeans`, and `index_radius`, `center_lr` and `center_steps`
    from `GeometricExpectileClustering`.
    """

    _method = "kernel_expectile"
