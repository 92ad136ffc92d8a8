"""SciPy's sparse matrices, as the arrays that the library reads. It checks what they hold."""

from typing import Any

import numpy as np
from narwhals.dependencies import get_pandas
from scipy.sparse import issparse

from ._arrays import ELEMENTS
from ._library import Handle, call
from ._prototypes import start

_VALUES = ELEMENTS | {np.dtype(np.int32): b"i32", np.dtype(np.int64): b"i64"}


class Compressed:
    """Compressed rows or columns. They are the matrix's own arrays where their types allow."""

    def __init__(self, matrix: Any, fewest: int) -> None:
        if matrix.ndim != 2:
            raise ValueError(f"Expected 2D array, got a sparse one of shape {matrix.shape}")
        if matrix.dtype.kind not in "fiub":
            raise ValueError(f"X must hold real numbers, not {matrix.dtype}")
        if matrix.shape[0] < fewest:
            raise ValueError(f"X has {matrix.shape[0]} sample(s), but at least {fewest} are needed")
        matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
        self.shape: tuple[int, int] = matrix.shape
        self.layout: str = matrix.format
        values = matrix.data.view(np.uint8) if matrix.dtype == bool else matrix.data
        kind = values.dtype if values.dtype in _VALUES else np.dtype(np.float64)
        self.values = np.require(values, kind, ["C", "A"])
        is_narrow = matrix.indices.dtype == matrix.indptr.dtype == np.int32
        self.indices, self.offsets = (
            np.require(array, np.int32 if is_narrow else np.int64, ["C", "A"])
            for array in (matrix.indices, matrix.indptr)
        )
        lines = self.shape[self.layout == "csc"]
        if self.offsets.shape != (lines + 1,) or self.indices.size != self.values.size:
            raise ValueError("the sizes of X.indptr, X.indices and X.data do not suit X.shape")

    def __len__(self) -> int:
        return self.shape[0]

    def point(self, view: Handle) -> None:
        """Makes the new `view` one of these arrays."""
        index_type = b"i32" if self.indices.itemsize == 4 else b"i64"
        pattern = start(self.indices), start(self.offsets), index_type, self.values.size
        values = start(self.values), _VALUES[self.values.dtype]
        call("data_new_sparse", *values, *pattern, *self.shape, self.layout.encode(), 0, view)


def compressed(X: Any, fewest: int = 1) -> Compressed | None:
    """Of a SciPy matrix, or a pandas frame whose columns all leave out their zeros; else None."""
    if (pd := get_pandas()) and isinstance(X, pd.DataFrame) and X.shape[1]:
        kinds = set(X.dtypes)
        if all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
            X = X.sparse.to_coo()
    return Compressed(X, fewest) if issparse(X) else None
