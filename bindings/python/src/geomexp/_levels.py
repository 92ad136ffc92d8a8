"""What an estimator shows of a table that had categories, flags or times."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ._arrays import Array
from ._fields import Field
from ._frames import frame_of, names_of, positions
from ._inputs import Data, Inputs
from ._view import View

_NUMBERS = Field("continuous", np.empty(0), [])


class Levels(Inputs):
    def _keys(self) -> list[Any]:
        return list(self._names() or range(self._fitted()["n_columns"]))

    def _is_mixed(self) -> bool:
        fields = self._fitted().fields.values()
        return any(field.names or not field.codes.size for field in fields)

    def _frame(self, cells: Array) -> Any:
        """Of the fit's library; for a model that was loaded, of pandas."""
        backend, fields = vars(self).get("_backend", "pandas"), self._fitted().fields
        names = [str(key) for key in self._keys()]
        columns = {
            name: fields.get(j, _NUMBERS).series(name, cells[:, j], backend)
            for j, name in enumerate(names)
        }
        return nw.from_dict(columns, backend=backend).to_native()

    def _filled_frame(self, X: Data, view: View, filled: Array) -> Any:
        frame, fields = frame_of(X), self._fitted().fields
        if frame is None:
            return filled
        places = positions(self._names(), names_of(frame), "X") or range(filled.shape[1])
        columns = [
            fields.get(j, _NUMBERS).filling(frame[:, places[j]], view.types.get(j), filled[:, j])
            for j in np.flatnonzero(np.isnan(np.asarray(view.x)).any(axis=0)).tolist()
        ]
        return frame.with_columns(*columns).to_native()

    @property
    def column_types_(self) -> dict[Any, str]:
        """What each column held in the fit."""
        return dict(zip(self._keys(), self._fitted().kinds))

    @property
    def level_shares_(self) -> dict[Any, dict[Any, Array]]:
        """Under each column and level, the share of every cluster's rows that have it."""
        model, keys = self._fitted(), self._keys()
        return {
            keys[j]: dict(zip(field.levels, model["level_shares"].T[model["level_columns"] == j]))
            for j, field in model.fields.items()
            if field.codes.size
        }

    @property
    def prototypes_(self) -> Any:
        """The centres as a frame, with times as times and each cluster's commonest levels."""
        model = self._fitted()
        if model["method"] in (3, 4):
            raise AttributeError("a kernel fit's centres have no columns")
        return self._frame(model["centers"])

    def unseen_levels(self, X: Data) -> dict[Any, int]:
        """For each column with levels, how many rows of `X` have one that the fit did not see."""
        model, keys = self._fitted(), self._keys()
        counts = np.empty(len(keys), np.uintp)
        model.call("count_unseen_levels", self._view(X), counts, counts.size)
        return {keys[j]: int(counts[j]) for j, field in model.fields.items() if field.codes.size}
