"""Index strategies, where the original package has them."""

from ..strategies import (
    BestResponseIndexStrategy,
    ClusterSpecificIndexStrategy,
    CustomIndexStrategy,
    GlobalIndexStrategy,
    IndexStrategy,
)

__all__ = [
    "BestResponseIndexStrategy",
    "ClusterSpecificIndexStrategy",
    "CustomIndexStrategy",
    "GlobalIndexStrategy",
    "IndexStrategy",
]
