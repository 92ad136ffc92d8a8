"""Fitted estimators from outside a fit: saved by any language, or made from given centres."""

import os
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import doubles, rows, shaped
from ._base import Clusterer, own
from ._callbacks import KernelFunction
from ._frames import in_order, names_of
from ._library import call
from ._model import Model
from .cluster import (
    GeometricExpectileClustering,
    KernelGeometricExpectileClustering,
    KernelKMeans,
    KMeans,
)
from .mixture import ExpectileMixture

File = str | os.PathLike[str] | BinaryIO

# By the library's method codes.
METHODS: dict[int, type[Clusterer]] = {
    1: KMeans,
    2: GeometricExpectileClustering,
    3: KernelKMeans,
    4: KernelGeometricExpectileClustering,
    5: ExpectileMixture,
}


def _estimator(model: Model) -> Clusterer:
    estimator = METHODS[model["method"]](model["n_clusters"])
    if hasattr(estimator, "index_radius"):
        estimator.set_params(index_radius=model["index_radius"])
    if model.kernel is not None:
        estimator.set_params(kernel=model.kernel)
    if "allows_missing" in model.results:
        estimator.set_params(missing="allow")
    elif isinstance(estimator, ExpectileMixture):
        estimator.set_params(missing="error")
    return estimator._adopt(model)


def save_model(estimator: Clusterer, file: File) -> None:
    """Writes a fit in the format that C, R, Julia and later releases read.

    Unlike a pickle, it leaves out the estimator's arguments, a kernel function and curves' ids.
    """
    saved = own(estimator)._fitted().save()
    if isinstance(file, str | os.PathLike):
        Path(file).write_bytes(saved)
    else:
        file.write(saved)


def load_model(file: File, *, kernel: KernelFunction | None = None) -> Clusterer:
    """Reads what any language saved. A fit with a kernel function predicts only if given it."""
    saved = Path(file).read_bytes() if isinstance(file, str | os.PathLike) else file.read()
    return _estimator(Model.load(saved, kernel))


def model_from_centers(
    centers: ArrayLike, indices: ArrayLike | None = None, *, weights: ArrayLike | None = None
) -> Clusterer:
    """A fitted `KMeans` with these k x d centres; with `indices`, a `GeometricExpectileClustering`.

    `weights` says how much each centre stands for in `partial_fit`. A frame gives its names.
    """
    x, model = doubles(rows(centers, "centers"), "centers"), Model()
    columns = names_of(centers)
    leans = shaped(in_order(indices, columns, "indices"), "indices", *np.shape(x))
    call("model_from_centers", x, leans, *x.shape, shaped(weights, "weights", len(x)), model.handle)
    return _estimator(model.with_column_names(columns))
