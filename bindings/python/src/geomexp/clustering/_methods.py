"""The four clusterers with the original package's arguments. Each fit makes a new estimator."""

import copy
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from .. import cluster
from .._arrays import RandomState, doubles, rows
from .._base import Clusterer
from .._inputs import Data
from .._kernels import Kernel, as_kernel
from ..geometry import Geometry, as_geometry
from ..rules import EmptyRule, TieRule
from ..strategies import ClusterSpecificIndexStrategy, Strategy
from .clustering_base import ClusterResult


class _UnsetInt(int):
    """A default that reads as the original's, and leaves the choice to the library."""


class _UnsetFloat(float):
    """Likewise."""


_N_INIT, _MAX_ITER, _CENTER_STEPS = _UnsetInt(10), _UnsetInt(100), _UnsetInt(50)
_TOL, _KMEANS_TOL, _CENTER_LR = _UnsetFloat(1e-7), _UnsetFloat(1e-4), _UnsetFloat(0.1)


@dataclass(eq=False)
class _Method:
    _estimator: ClassVar[type[Clusterer]]
    # What `random_state=None` stands for.
    _unseeded: ClassVar[int | None] = 0
    # The key of the indices in a result's metadata.
    _indices_key: ClassVar[str | None] = None

    n_clusters: int

    def __post_init__(self) -> None:
        """The library checks each option as it is set. A geometry needs the data's width."""
        arguments = self._arguments()
        as_geometry(arguments.pop("geometry", None))
        given = arguments["random_state"]
        arguments["random_state"] = 0 if given is None else copy.deepcopy(given)
        self._estimator(**arguments)._clusterer(0)

    def _arguments(self) -> dict[str, Any]:
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        if given["random_state"] is None:
            given["random_state"] = self._unseeded
        unset = _UnsetInt | _UnsetFloat
        return {name: value for name, value in given.items() if not isinstance(value, unset)}

    def _fitted(self, X: Data) -> Clusterer:
        return self._estimator(**self._arguments()).fit(X)

    def fit(self, X: Data) -> ClusterResult:
        """Clusters the rows of `X`. The clusterer keeps nothing of it."""
        fit = self._fitted(X)
        metadata = {self._indices_key: fit.indices_.copy()} if self._indices_key else {}
        labels, centers = fit.labels_.astype(np.intp), fit.cluster_centers_.copy()
        return ClusterResult(labels, centers, fit.objective_, fit.n_iter_, fit.converged_, metadata)


@dataclass(eq=False)
class KMeans(_Method):
    """k-means. See `geomexp.KMeans` for the arguments."""

    _estimator = cluster.KMeans
    _unseeded = None

    max_iter: int = _MAX_ITER
    tol: float = _KMEANS_TOL
    random_state: RandomState = None


@dataclass(eq=False)
class GeometricExpectileClustering(_Method):
    """k-means with a loss that leans. See `geomexp.GeometricExpectileClustering`.

    Giving `center_lr` or `center_steps` selects the published solver. Without a seed, fits repeat.
    """

    _estimator = cluster.GeometricExpectileClustering
    _indices_key = "indices"

    index_radius: float = cluster.DEFAULT_RADIUS
    index_strategy: Strategy = None
    tie_break_rule: TieRule = None
    empty_cluster_rule: EmptyRule = None
    geometry: Geometry = None
    n_init: int = _N_INIT
    max_iter: int = _MAX_ITER
    tol: float = _TOL
    center_lr: float = _CENTER_LR
    center_steps: int = _CENTER_STEPS
    random_state: RandomState = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.index_strategy, ClusterSpecificIndexStrategy):
            count = len(np.atleast_2d(self.index_strategy.directions))
            if count not in (1, self.n_clusters):
                raise ValueError(f"there are {count} directions for {self.n_clusters} clusters")


@dataclass(eq=False)
class _KernelMethod(_Method):
    kernel: Kernel

    def _arguments(self) -> dict[str, Any]:
        if self.kernel is None:
            raise ValueError("kernel must be a kernel such as RBFKernel(), not None")
        is_own = as_kernel(self.kernel)._is_own()
        return super()._arguments() | ({"kernel": "precomputed"} if is_own else {})

    def _fitted(self, X: Data) -> Clusterer:
        """A caller's kernel sees all rows at once, so it may take its scale from them."""
        kernel = as_kernel(self.kernel)
        return super()._fitted(kernel.gram_matrix(doubles(rows(X), "X")) if kernel._is_own() else X)


@dataclass(eq=False)
class KernelKMeans(_KernelMethod):
    """k-means in a kernel's feature space. See `geomexp.KernelKMeans` for the arguments."""

    _estimator = cluster.KernelKMeans

    n_init: int = _N_INIT
    max_iter: int = _MAX_ITER
    tol: float = _TOL
    random_state: RandomState = None


@dataclass(eq=False)
class KernelGeometricExpectileClustering(_KernelMethod):
    """`GeometricExpectileClustering` in a kernel's feature space."""

    _estimator = cluster.KernelGeometricExpectileClustering
    _indices_key = "index_weights"

    index_radius: float = cluster.DEFAULT_RADIUS
    n_init: int = _N_INIT
    max_iter: int = _MAX_ITER
    tol: float = _TOL
    center_lr: float = _CENTER_LR
    center_steps: int = _CENTER_STEPS
    random_state: RandomState = None
