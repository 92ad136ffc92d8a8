"""The clusterer that chooses its method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array
from ._base import Clusterer
from ._library import Handle
from .mixture import ExpectileMixture
from .storage import _estimator

_OF_A_MIXTURE = "predict_proba", "score_samples", "bic", "aic", "sample"


@dataclass(repr=False, eq=False)
class AutoClustering(ExpectileMixture):
    """Chooses between the mixture and graphs of neighbours; printed, it says why the winner won.

    `n_clusters` is a number, a range, or None for 1 to 10. The other arguments are those of
    `ExpectileMixture`, and so are the methods, of which those about densities need the mixture to
    have won. `candidates_` has the scores, and `estimator_` the winner as its own class.

    With `series_features`, it chooses the number of groups that gaps or valleys part.

    Sparse rows are met through two components for each cluster. From 128 columns that is by
    cosine, and for counts after TF-IDF, unless `scale`, `metric` or `geometry` is set.

    Examples
    --------
    >>> turns = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> ring = np.column_stack([np.cos(turns), np.sin(turns)])
    >>> fit = AutoClustering(2, random_state=0).fit(np.vstack([ring, 3 * ring]))
    >>> type(fit.estimator_).__name__, fit.sizes_.tolist()
    ('KernelKMeans', [200, 200])
    """

    _method = "auto"

    def _options(self, d: int) -> dict[str, Any]:
        return super()._options(d) if self.n_clusters is not None else Clusterer._options(self, d)

    def _new(self, k: object, *kernel: Handle) -> Handle:
        return Handle.made_by("clusterer", "auto_new", 0) if k is None else super()._new(k)

    def _chose_a_graph(self) -> bool:
        return "_model" in vars(self) and "shares" not in self._model.results

    def _distances(self, losses: Array) -> Array:
        return Clusterer._distances(self, losses) if self._chose_a_graph() else losses

    def __getattribute__(self, name: str) -> Any:
        if name in _OF_A_MIXTURE and self._chose_a_graph():
            raise AttributeError(name)
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        if name in _OF_A_MIXTURE:
            raise AttributeError(f"{name} needs a mixture, and this fit chose a neighbour graph")
        return super().__getattr__(name)

    @property
    def estimator_(self) -> Clusterer:
        """The same model, as an `ExpectileMixture` or a `KernelKMeans`."""
        winner = _estimator(self._fitted())
        winner.__dict__.update(
            {name: own for name, own in vars(self).items() if "_" in (name[0], name[-1])}
        )
        return winner

    @property
    def candidates_(self) -> dict[str, NDArray[Any]]:
        """The columns of a table, with NaN for what was not needed.

        They are each `candidate`, its `k`, its mean `agreement` with the others, the `leak` of
        neighbours across its borders, and whether it was `chosen`.
        """
        model = self._fitted()
        _, k, agreement, leak, chosen = model["candidates"].T
        names = np.array(model.listed("model_candidate_names"), object)
        return dict(candidate=names, k=k, agreement=agreement, leak=leak, chosen=chosen == 1)
