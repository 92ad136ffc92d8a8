"""How sure a fit's clusters are, and what sets them apart."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, whole
from ._callbacks import guarded
from ._description import Description, describe
from ._inputs import Data, weighted
from .metrics import Estimator, _last_step

__all__ = ["Description", "Evidence", "describe_clusters", "evidence"]

EVIDENCE_VALUES = 7


def describe_clusters(
    fit: Estimator,
    X: Data,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    column_names: Iterable[str] | None = None,
) -> Description:
    """Each column of `X` within each cluster, the most telling first. Print it, or see its class.

    `X` may have columns that the fit did not, such as an outcome; ids and free text are left out.
    As many rows as the fit had are taken for those, unless they plainly are not, and any others are
    predicted; or give their `labels`.

    Of the columns that most rows of a sparse matrix lack, it gives each cluster's 20 most telling.
    `column_names` names the columns of a matrix, such as a vectorizer's `get_feature_names_out()`.
    """
    last = _last_step(fit)[0]
    if labels is None and last is not fit:
        n = X.shape[0] if hasattr(X, "shape") else len(X)  # type: ignore[arg-type]
        labels = None if n == len(last.labels_) else fit.predict(X)
    return describe(last, X, labels, sample_weight, column_names)


@dataclass(frozen=True, repr=False, eq=False)
class Evidence:
    """What `evidence` found. Whatever needs two clusters is NaN for a fit of one.

    Attributes
    ----------
    has_structure : whether `p_value` is at most 0.05, or `mixture_k` above 1.
    p_value : the chance that one population, clustered in the same way, leaks as little.
    leak, reference_leak : the share of rows' near neighbours that lie in another cluster, over the
        share of all rows that do; and its mean over the references.
    mixture_k : the distinct clusters that a default mixture finds.
    stability, reference_stability : the mean adjusted Rand index between fits to halves.
    cluster_stability : each cluster's mean Jaccard index with the one most like it in those fits.
    """

    has_structure: bool
    p_value: float
    leak: float
    reference_leak: float
    mixture_k: int
    stability: float
    reference_stability: float
    cluster_stability: Array

    def __repr__(self) -> str:
        lines = [
            f"These data show {'' if self.has_structure else 'no '}more structure than one "
            "population would.",
            f"Distinct clusters that a default mixture finds: {self.mixture_k}",
        ]
        if len(self.cluster_stability) > 1:
            lines += [
                f"Leak between clusters: {self.leak:.3f}, against {self.reference_leak:.3f} for "
                f"one population (p = {self.p_value:.2g})",
                f"Stability: {self.stability:.2f}, against {self.reference_stability:.2f}",
                "Of each cluster: " + ", ".join(f"{own:.2f}" for own in self.cluster_stability),
            ]
        return "\n".join(lines)


def evidence(
    fit: Estimator, X: Data, *, n_references: int = 19, sample_weight: ArrayLike | None = None
) -> Evidence:
    """Whether the clusters of a fit to `X` are more than one population would give.

    A reference is one population with the data's correlations, skew, ties and holes. Each is
    clustered as the data were, on about 1,000 rows, and the stabilities take 25 more fits.
    """
    last, X = _last_step(fit, X)
    view = weighted(last._view(X), sample_weight)
    job = last._clusterer(view.shape[1])[0], last._fitted().handle, view
    values, clusters = np.empty(EVIDENCE_VALUES), np.empty(last.n_clusters_)
    count = whole(n_references, "n_references")
    guarded("evidence", *job, count, values, values.size, clusters, clusters.size)
    verdict, p_value, leak, usual_leak, k, stability, usual = values.tolist()
    return Evidence(bool(verdict), p_value, leak, usual_leak, int(k), stability, usual, clusters)
