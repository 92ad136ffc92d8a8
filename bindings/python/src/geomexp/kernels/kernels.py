"""The names of `geomexp.kernels`, where the original package also has them."""

from .._kernels import (
    FunctionKernel,
    Kernel,
    LinearKernel,
    MaternKernel,
    NeighborsKernel,
    PolynomialKernel,
    PrecomputedKernel,
    RBFKernel,
)
from ..clustering._methods import KernelGeometricExpectileClustering, KernelKMeans

__all__ = [
    "FunctionKernel",
    "Kernel",
    "KernelGeometricExpectileClustering",
    "KernelKMeans",
    "LinearKernel",
    "MaternKernel",
    "NeighborsKernel",
    "PolynomialKernel",
    "PrecomputedKernel",
    "RBFKernel",
]
