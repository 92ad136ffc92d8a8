"""What the method's pluggable parts share."""

from typing import Any

import numpy as np

Random = np.random.RandomState | np.random.Generator


def is_stock(part: object, kind: type, *methods: str) -> bool:
    """Whether `part` is of this kind and keeps its methods, so that the library can stand in."""
    return isinstance(part, kind) and all(
        getattr(type(part), name) is getattr(kind, name) for name in methods
    )


class Stream(np.random.RandomState):
    """The `rng` of a caller's part. It has a `Generator`'s methods too, so either idiom works."""

    def __init__(self, seed: int) -> None:
        bits = np.random.MT19937(seed % 2**64)
        super().__init__(bits)
        self._generator = np.random.Generator(bits)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)
