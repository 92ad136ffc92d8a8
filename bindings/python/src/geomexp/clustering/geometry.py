"""Inner products, where the original package has them."""

from ..geometry import EuclideanGeometry, GramGeometry, HilbertGeometry, WeightedEuclideanGeometry

__all__ = ["EuclideanGeometry", "GramGeometry", "HilbertGeometry", "WeightedEuclideanGeometry"]
