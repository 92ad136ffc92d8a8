"""Kernels, and the kernel clusterers in the original package's form.

Each kernel is callable, and a search can reach its parameters, as in `kernel__gamma`. The
scikit-learn estimators of the same names are at the top of `geomexp`.
"""

from . import kernels as kernels
from .kernels import *  # noqa: F403
from .kernels import __all__ as __all__
