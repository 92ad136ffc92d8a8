"""The original package's interface: `fit` returns a new `ClusterResult`.

The scikit-learn estimators of the same names are at the top of `geomexp`.
"""

from . import geometry, index_strategies, policies
from ._methods import GeometricExpectileClustering, KMeans
from .clustering_base import ClusterResult, expectile_loss
from .geometry import *  # noqa: F403
from .index_strategies import *  # noqa: F403
from .policies import *  # noqa: F403

__all__ = ["ClusterResult", "GeometricExpectileClustering", "KMeans", "expectile_loss"]
__all__ += geometry.__all__ + index_strategies.__all__ + policies.__all__
