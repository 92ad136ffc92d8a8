"""Rules for ties and empty clusters, where the original package has them."""

from ..rules import EmptyClusterRule, LowestIndexTieBreak, RandomReinitRule, TieBreakRule

__all__ = ["EmptyClusterRule", "LowestIndexTieBreak", "RandomReinitRule", "TieBreakRule"]
