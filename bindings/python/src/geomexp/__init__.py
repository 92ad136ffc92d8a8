"""Fast clustering for skewed data, as scikit-learn estimators.

`help(geomexp.Clusterer)` lists the arguments and methods that they all share.
`geomexp.clustering` and `geomexp.kernels` have the original package's interface.
"""

from . import clustering, kernels, metrics, plots
from ._base import Clusterer
from ._library import VERSION, instruction_set
from .auto import AutoClustering
from .cluster import (
    GeometricExpectileClustering,
    KernelGeometricExpectileClustering,
    KernelKMeans,
    KMeans,
)
from .curves import Curves, Features, series_features, smooth_curves
from .explain import Description, Evidence, describe_clusters, evidence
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
    "AutoClustering",
    "BestResponseIndexStrategy",
    "ClusterSpecificIndexStrategy",
    "Clusterer",
    "Curves",
    "Features",
    "CustomIndexStrategy",
    "Description",
    "EuclideanGeometry",
    "Evidence",
    "ExpectileMixture",
    "GeometricExpectileClustering",
    "GlobalIndexStrategy",
    "GramGeometry",
    "KMeans",
    "KernelGeometricExpectileClustering",
    "KernelKMeans",
    "WeightedEuclideanGeometry",
    "clustering",
    "describe_clusters",
    "evidence",
    "expectile_loss",
    "instruction_set",
    "kernels",
    "load_model",
    "median_distance",
    "metrics",
    "model_from_centers",
    "plots",
    "quadrature_weights",
    "save_model",
    "series_features",
    "smooth_curves",
]
