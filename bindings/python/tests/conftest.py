from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray


@pytest.fixture
def truth() -> NDArray[np.int64]:
    return np.arange(150) % 3


@pytest.fixture
def blobs(truth: NDArray[np.int64]) -> NDArray[np.float64]:
    """Three round groups in the plane, far apart."""
    centers = np.array([[0.0, 0], [20, 0], [0, 20]])
    return centers[truth] + np.random.default_rng(1).normal(size=(len(truth), 2))


@pytest.fixture
def scatter() -> NDArray[np.float64]:
    """Rows without clusters, on which the result depends on the seed."""
    return np.random.default_rng(2).exponential(size=(200, 3))


@pytest.fixture
def repository() -> Path:
    return Path(__file__).resolve().parents[3]
