"""Fast clustering for skewed data, as scikit-learn estimators.

`help(geomexp.Clusterer)` lists the arguments and methods that all five share.
`geomexp.clustering` and `geomexp.kernels` have the original package's interface.
"""

from . import clustering, kernels, metrics
from ._base import Clusterer
from ._library import VERSION, instruction_set
from ._plot_series import plot_series
from .cluster import (
    GeometricExpectileClustering,
    KernelGeometricExpectileClustering,
    KernelKMeans,
    KMeans,
)
from .curves import Curves, Features, series_features, smooth_curves
from .geometry import (
    EuclideanGeometry,
    GramGeometry,
    WeightedEuclideanGeometry,
    expectile_loss,
    median_distance,
    quadrature_weights,
)
from .mixture import ExpectileMixture
from .storage import load_model, model_from_centers, save_model
from .strategies import (
    BestResponseIndexStrategy,
    ClusterSpecificIndexStrategy,
    CustomIndexStrategy,
    GlobalIndexStrategy,
)

__version__ = VERSION

__all__ = [
    "BestResponseIndexStrategy",
    "ClusterSpecificIndexStrategy",
    "Clusterer",
    "Curves",
    "Features",
    "CustomIndexStrategy",
    "EuclideanGeometry",
    "ExpectileMixture",
    "GeometricExpectileClustering",
    "GlobalIndexStrategy",
    "GramGeometry",
    "KMeans",
    "KernelGeometricExpectileClustering",
    "KernelKMeans",
    "WeightedEuclideanGeometry",
    "clustering",
    "expectile_loss",
    "instruction_set",
    "kernels",
    "load_model",
    "median_distance",
    "metrics",
    "model_from_centers",
    "quadrature_weights",
    "save_model",
    "plot_series",
    "series_features",
    "smooth_curves",
]
