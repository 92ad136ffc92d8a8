"""An estimator's data: what it remembers of the fit's, and how it reads new rows by that."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import _check_sample_weight

from ._arrays import Rows, doubles, is_rows
from ._columns import ColumnTypes, Declared, overruled, typed_rows
from ._frames import Names, as_names, frame_of, in_order, names_of, positions
from ._results import Results
from ._threads import threads
from ._view import View
from .curves import Curves, Source

Data: TypeAlias = ArrayLike | Curves | Mapping[str, Any]

_KNOWN_OF_DATA = "_curves", "_columns", "_backend", "ids_", "n_features_in_", "feature_names_in_"


def weighted(view: View, sample_weight: ArrayLike | None) -> View:
    """One number stands for every row."""
    if sample_weight is None:
        return view
    weights = doubles(sample_weight, "sample_weight")
    checked = _check_sample_weight(
        weights if weights.ndim else weights.item(), view.x, dtype=np.float64
    )
    return view.having("weights", checked)


class Inputs(Results):
    _fewest_rows: ClassVar[int] = 1
    n_threads: int | None
    column_types: ColumnTypes | None

    def _threads(self) -> int:
        return threads(self.n_threads)

    def _names(self) -> Names:
        """Those of the fit's columns. scikit-learn's attribute is only for strings."""
        return vars(self).get("_columns") or as_names(vars(self).get("feature_names_in_"))

    def _training_view(self, X: Data, *, may_be_empty: bool = False) -> View:
        """Also forgets what was known about the data of an earlier fit."""
        for name in _KNOWN_OF_DATA:
            self.__dict__.pop(name, None)
        if isinstance(X, Curves):
            self._curves, self.ids_ = X._source, X.ids
            return View(X.coefficients)
        x, types = typed_rows(X, 0 if may_be_empty else self._fewest_rows)
        self.n_features_in_ = d = x.shape[1]
        if (frame := frame_of(X)) is not None:
            self._columns, self._backend = names_of(frame), frame.implementation.value
            if self._columns == frame.columns:
                self.feature_names_in_ = np.array(self._columns, object)
        return View(x, self._names()).declaring(overruled(types, self.column_types, X, d))

    def _new_view(self, X: Data) -> View:
        model = self._fitted()
        if "_curves" in vars(self) or isinstance(X, Curves):
            return View(self._new_curves(X).coefficients)
        frame, kind = None if type(X) is np.ndarray else frame_of(X), type(self).__name__
        if frame is not None and positions(self._names(), names_of(frame), "X") is not None:
            X = in_order(frame, self._names(), "X")
        elif "feature_names_in_" in vars(self):
            message = f"X does not have valid feature names, but {kind} was fitted with them"
            warnings.warn(message, stacklevel=3)
        elif frame is not None and names_of(frame) == frame.columns:
            message = f"X has feature names, but {kind} was fitted without feature names"
            warnings.warn(message, stacklevel=3)
        (x, types), d = typed_rows(X, 0), self.n_features_in_
        if x.shape[1] != d:
            raise ValueError(
                f"X has {x.shape[1]} features, but {kind} is expecting {d} features as input"
            )
        # A frame's numbers are what they say, where an array's are the fit's codes and seconds.
        numbers = dict.fromkeys(() if frame is None else model.fields, Declared("continuous"))
        view = View(x, self._names()).declaring(numbers | types)
        view.types = types
        return view

    def _view(self, X: Data, diagonal: ArrayLike | None = None) -> View:
        return self._new_view(X).having("diagonal", diagonal)

    def _queries(self, X: Data, diagonal: ArrayLike | None) -> View | Rows:
        """Rows with nothing to convert or to match skip the checks, which outlast a prediction."""
        if diagonal is None and is_rows(X) and "feature_names_in_" not in vars(self):
            if X.shape[1] == vars(self).get("n_features_in_"):
                return X if X.itemsize >= 4 else View(X)
        return self._view(X, diagonal)

    def _new_curves(self, X: Data) -> Curves:
        return self._curve_source().curves(X, n_threads=self._threads())

    def _curve_source(self) -> Source:
        self._fitted()
        if "_curves" not in vars(self):
            raise ValueError(
                "this estimator was not fitted to what smooth_curves or series_features gives"
            )
        return self._curves
