"""The expectile mixture."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Labels, RandomState, seed_of, whole
from ._base import Clusterer
from ._inputs import Data, weighted
from ._options import rename


@dataclass(repr=False, eq=False, kw_only=True)
class ExpectileMixture(Clusterer):
    """A mixture of skewed densities, each with its own share, centre, scatter and lean.

    It does not depend on the columns' units, straightens the skewed `bent_columns_`, and fits a
    wide table along `n_dimensions_` directions; `summary()` says what it chose. It takes the
    arguments of `geomexp.Clusterer`, where `n_components` counts principal components and not
    clusters, and these.

    Parameters
    ----------
    n_clusters : a number, or a range to choose from. See `n_clusters_` and `k_profile_`.
    k_min : choose from this number up to `n_clusters`.
    criterion : "balanced", "bic" or "icl": what chooses.
    scatter : "full", "diagonal", "shared", "spherical" or "shared_diagonal", which
        `scatter_form_` numbers from 0. By default the fit chooses.
    columns : "auto" finds the `category_columns_`, and the `telling_columns_` that part the
        clusters. With "all", each is a number in every cluster's scatter.
    tails : "student" or "gaussian". `tail_degrees` fixes Student's degrees of freedom.
    lean : False gives symmetric clusters.
    shrinkage : how hard each scatter is pulled toward the pooled one; 0 is not at all.
    init_centers : k x d centres to start from.
    """

    _method = "mixture"

    n_clusters: int | range | None = field(default=None, kw_only=False)
    k_min: int | None = None
    criterion: Literal["balanced", "bic", "icl"] | None = None
    scatter: Literal["full", "diagonal", "shared", "spherical", "shared_diagonal"] | None = None
    columns: Literal["auto", "all"] | None = None
    tails: Literal["student", "gaussian"] | None = None
    tail_degrees: float | None = None
    lean: Literal["fitted", "none"] | bool | None = None
    shrinkage: float | None = None
    init_centers: ArrayLike | None = None

    def _options(self, d: int) -> dict[str, Any]:
        options, k = super()._options(d), self.n_clusters
        if k is None:
            if self.n_components is not None:
                raise ValueError(
                    "n_components counts principal components here, unlike in GaussianMixture: "
                    "give n_clusters as well, or in its place"
                )
            options["n_clusters"] = 2
        elif isinstance(k, range):
            if not k or k.step != 1:
                raise ValueError(f"n_clusters must be a range that rises by 1, not {k!r}")
            options["n_clusters's range"], options["n_clusters"] = k[0], k[-1]
            rename(options, "n_clusters's range", "k_min")
        return options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        needs_lengths = self.metric == "cosine" or self.scale == "tfidf"
        tags.input_tags.allow_nan = self.missing not in ("error", False) and not needs_lengths
        return tags

    def _distances(self, losses: Array) -> Array:
        return losses

    def _log_likelihood(self, X: Data, sample_weight: ArrayLike | None) -> tuple[float, float]:
        """With the total weight."""
        view = weighted(self._view(X), sample_weight)
        weight = float(view.arrays["weights"].sum()) if view.arrays else len(view.x)
        return weight * self._serving().score(view), weight

    def predict_proba(self, X: Data) -> Array:
        """Each row's probability of each cluster, n x k."""
        return self._serving().values(b"probabilities", self._view(X))

    def score_samples(self, X: Data) -> Array:
        """Each row's log density, in the data's units. A low one marks an outlier."""
        return self._serving().values(b"log_density", self._view(X))[:, 0]

    def bic(self, X: Data, sample_weight: ArrayLike | None = None) -> float:
        """The Bayesian information criterion on `X`; lower is better. `bic_` is the fit's own."""
        log_likelihood, n = self._log_likelihood(X, sample_weight)
        return float(self.n_parameters_ * np.log(n)) - 2 * log_likelihood

    def aic(self, X: Data, sample_weight: ArrayLike | None = None) -> float:
        """Akaike's information criterion on `X`; lower is better."""
        return 2 * int(self.n_parameters_) - 2 * self._log_likelihood(X, sample_weight)[0]

    def sample(self, n_samples: int = 1, *, random_state: RandomState = None) -> tuple[Any, Labels]:
        """Random rows, and the cluster of each. `random_state` defaults to the estimator's.

        After a fit to categories or times, the rows are a frame.
        """
        n, model = whole(n_samples, "n_samples"), self._serving()
        seed = seed_of(self.random_state if random_state is None else random_state)
        x, labels = np.empty((n, model["n_columns"])), np.empty(n, np.int32)
        model.call("model_draw", n, seed, x, x.size, labels, n)
        return self._frame(x) if self._is_mixed() else x, labels
