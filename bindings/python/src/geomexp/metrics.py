"""Judging a partition, a method, and its number of clusters."""

from collections.abc import Collection, Iterable
from ctypes import c_double
from statistics import median_low
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._arrays import Array, Labels, distinct, doubles, real, rows, seed_of, whole
from ._base import Clusterer, Data, own, weights_of
from ._callbacks import Progress, guarded, progress_callback
from ._library import Handle, call
from ._threads import threads

__all__ = [
    "adjusted_rand_index",
    "davies_bouldin",
    "misclassification",
    "normalized_mutual_information",
    "silhouette",
    "silhouette_widths",
    "stability",
    "suggested_k",
    "sweep_k",
    "tail_ratios",
    "variation_of_information",
]

# A pipeline must end in one of the estimators here, and is judged after its earlier steps.
Estimator: TypeAlias = Clusterer | Pipeline
# Labels of any type, or a fitted estimator standing for its own.
Partition: TypeAlias = ArrayLike | Estimator

OUTLIER = -1
MEASURES = ("silhouette", "stability")


def _last_step(
    estimator: Estimator, X: Data | None = None, *, refit: bool = False
) -> tuple[Clusterer, Any]:
    """The clusterer, and `X` as it reaches it. With `refit`, from a clone that learns from `X`."""
    estimator = clone(estimator) if refit else estimator
    while isinstance(estimator, Pipeline):
        if X is not None and len(estimator) > 1:
            X = estimator[:-1].fit_transform(X) if refit else estimator[:-1].transform(X)
        estimator = estimator[-1]
    return own(estimator), X


def _codes(partition: Partition, name: str) -> Labels:
    if isinstance(partition, Clusterer | Pipeline):
        return _last_step(partition)[0].labels_
    each, _, codes = distinct(partition, name, "label")
    return np.where((each == OUTLIER)[codes], OUTLIER, codes)


def _compare(metric: str, a: Partition, b: Partition) -> float:
    first, second, value = _codes(a, "a"), _codes(b, "b"), c_double()
    if len(first) != len(second):
        raise ValueError(f"a has {len(first)} labels, but b has {len(second)}")
    call(metric, first, second, len(first), value)
    return value.value


def adjusted_rand_index(a: Partition, b: Partition) -> float:
    """1 for equal partitions, and near 0 by chance. Each is a fitted estimator, or labels."""
    return _compare("adjusted_rand_index", a, b)


def normalized_mutual_information(a: Partition, b: Partition) -> float:
    """The mutual information over the mean of the two entropies, from 0 to 1."""
    return _compare("normalized_mutual_information", a, b)


def variation_of_information(a: Partition, b: Partition) -> float:
    """A distance between two partitions, in nats."""
    return _compare("variation_of_information", a, b)


def misclassification(a: Partition, b: Partition) -> float:
    """The share of rows that differ under the best matching of the clusters."""
    return _compare("misclassification", a, b)


def _judged(
    X: Data, labels: Partition, space: Estimator | None
) -> tuple[Handle | None, Array, int, int, Labels]:
    if space is None and isinstance(labels, Clusterer | Pipeline):
        space = labels
    fit, X = (None, X) if space is None else _last_step(space, X)
    x = doubles(rows(X) if fit is None else fit._new_rows(X), "X")
    codes = _codes(labels, "labels")
    if len(codes) != len(x):
        raise ValueError(f"there are {len(codes)} labels, but X has {len(x)} rows")
    if fit is not None and space is labels:
        fit._serving().call("model_check_rows", x, *x.shape)
    return None if fit is None else fit._serving().handle, x, len(x), x.shape[1], codes


def _silhouette(
    X: Data,
    labels: Partition,
    *,
    space: Estimator | None = None,
    sample_weight: ArrayLike | None = None,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Array, float]:
    judged = _judged(X, labels, space)
    weights, widths, mean = weights_of(sample_weight, judged[1]), np.empty(judged[2]), c_double()
    team = threads(n_threads), progress_callback(progress), None
    guarded("silhouette_weighted", *judged, weights, *team, widths, widths.size, mean)
    return widths, mean.value


def silhouette_widths(X: Data, labels: Partition, **options: Any) -> Array:
    """Each row's silhouette, from -1 to 1, without an n x n matrix.

    Given a fitted estimator as `labels`, `X` must be the rows of its fit in their order. Distances
    are then those of its scaling, geometry or kernel, and its outliers have width NaN. The options
    are `space`, an estimator whose distances to use; `sample_weight`, `n_threads` and `progress`.
    """
    return _silhouette(X, labels, **options)[0]


def silhouette(X: Data, labels: Partition, **options: Any) -> float:
    """The weighted mean of `silhouette_widths`."""
    return _silhouette(X, labels, **options)[1]


def davies_bouldin(X: Data, labels: Partition, *, space: Estimator | None = None) -> float:
    """The Davies-Bouldin index; lower is better. The arguments are as for `silhouette_widths`."""
    index = c_double()
    guarded("davies_bouldin", *_judged(X, labels, space), index)
    return index.value


def tail_ratios(X: Data, estimator: Estimator) -> Array:
    """For each cluster, the largest distance from its centre over the median one."""
    fit, X = _last_step(estimator, X)
    x, ratios = doubles(fit._new_rows(X), "X"), np.empty(fit.n_clusters_)
    fit._serving().call("model_tail_ratios", x, *x.shape, ratios, ratios.size)
    return ratios


def stability(
    X: Data,
    estimator: Estimator,
    *,
    n_fits: int = 10,
    fraction: float = 0.8,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean adjusted Rand index between `n_fits` fits, each to a random `fraction` of `X`."""
    (fresh, X), agreement = _last_step(estimator, X, refit=True), c_double()
    x = doubles(fresh._training_rows(X), "X")
    clusterer, _ = fresh._clusterer(x.shape[1])
    plan = whole(n_fits, "n_fits"), real(fraction, "fraction")
    guarded("stability", clusterer, x, *x.shape, weights_of(sample_weight, x), *plan, agreement)
    return agreement.value


def _common_choices(fits: list[Clusterer]) -> dict[str, Any]:
    """The arguments that make these fits choose alike, where they did not."""
    common: dict[str, Any] = {}
    if fits and fits[0].n_radii_:
        radius = median_low(fit.index_radius_ for fit in fits)
        common |= {"index_radius": radius, "index_radius_rule": None}
    counts = [
        len(fit.components_) if hasattr(fit, "components_") else fit.n_columns_ for fit in fits
    ]
    if len(set(counts)) > 1:
        common["n_components"] = median_low(counts)
    return common


def sweep_k(
    X: Data,
    estimator: Estimator,
    ks: Iterable[int] = range(2, 9),
    *,
    measures: Collection[str] = MEASURES,
    n_fits: int = 10,
    fraction: float = 0.8,
    sample_weight: ArrayLike | None = None,
) -> dict[str, NDArray[Any]]:
    """Fits each number of clusters from one seed, and returns the columns of a table.

    They are `k`, `objective`, `silhouette`, `stability` and `index_radius`; a measure is NaN for
    one cluster, or if `measures` leaves it out. Objectives at different radii cannot be compared,
    so under a rule for the radius, every k is fitted again at the median of the chosen ones.
    So is a mixture of curves, at the median of the numbers of components that it chose.
    """
    if not set(measures) <= set(MEASURES):
        raise ValueError(f"measures must list some of {MEASURES}, not {measures!r}")
    sizes = list(ks)
    estimator, X = _last_step(estimator, X, refit=True)
    settings: dict[str, Any] = {"random_state": seed_of(estimator.random_state)}

    def fit(k: int) -> Any:
        return clone(estimator).set_params(n_clusters=k, **settings).fit(X, None, sample_weight)

    fits = [fit(k) for k in sizes]
    if shared := _common_choices(fits):
        settings |= shared
        fits = [fit(k) for k in sizes]

    table = {name: np.full(len(sizes), np.nan) for name in ("objective", *MEASURES, "index_radius")}
    for i, (k, fitted) in enumerate(zip(sizes, fits)):
        table["objective"][i], table["index_radius"][i] = fitted.objective_, fitted.index_radius_
        if k > 1 and "silhouette" in measures:
            team = {"n_threads": fitted._threads(), "sample_weight": sample_weight}
            table["silhouette"][i] = silhouette(X, fitted.labels_, space=fitted, **team)
        if k > 1 and "stability" in measures:
            table["stability"][i] = stability(
                X, fitted, n_fits=n_fits, fraction=fraction, sample_weight=sample_weight
            )
    return {"k": np.array(sizes, np.int64), **table}


def suggested_k(sweep: dict[str, NDArray[Any]]) -> tuple[int, str]:
    """The k that a sweep favours, and by which rule.

    That is the highest "silhouette"; without it, the highest "stability"; or else the "elbow",
    where the objective lies furthest below the line between its ends.
    """
    order = np.argsort(sweep["k"])
    k, objective = np.asarray(sweep["k"])[order], np.asarray(sweep["objective"])[order]
    # Merging true clusters is stable too, so of equally stable fits the finest wins.
    for rule, step in (("silhouette", 1), ("stability", -1)):
        scores = np.asarray(sweep[rule])[order]
        if not np.isnan(scores).all():
            return int(k[::step][np.nanargmax(scores[::step])]), rule
    if len(set(k)) < 3:
        raise ValueError("an elbow needs three values of k: try more, or measure silhouettes")
    slope = (objective[-1] - objective[0]) / (k[-1] - k[0])
    return int(k[np.argmin(objective - slope * k)]), "elbow"
