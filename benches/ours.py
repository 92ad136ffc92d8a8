"""Our side of every table: the Python package's estimators, by the name of their method."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import geomexp

Array = NDArray[np.float64]
Labels = NDArray[np.int32]
Rows = NDArray[np.floating[Any]]
Method = Literal["kmeans", "expectile", "kernel_kmeans", "kernel_expectile", "mixture"]

ESTIMATORS: dict[Method, type[geomexp.Clusterer]] = {
    "kmeans": geomexp.KMeans,
    "expectile": geomexp.GeometricExpectileClustering,
    "kernel_kmeans": geomexp.KernelKMeans,
    "kernel_expectile": geomexp.KernelGeometricExpectileClustering,
    "mixture": geomexp.ExpectileMixture,
}


def fit(
    method: Method, x: Rows | geomexp.Curves, k: int, random_state: int = 0, **options: Any
) -> geomexp.Clusterer:
    """The call that a user types, with a seed so that a table can be made again."""
    return ESTIMATORS[method](k, random_state=random_state, **options).fit(x)
