"""Judging a partition, a method, and its number of clusters."""

from collections.abc import Collection, Iterable, Mapping
from ctypes import c_char_p, c_double, c_size_t
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._arrays import Array, Labels, distinct, doubles, real, rows, whole
from ._base import Clusterer, own
from ._callbacks import Progress, guarded, progress_callback
from ._frames import names_of
from ._inputs import Data, weighted
from ._library import Handle, call
from ._sparse import compressed
from ._threads import threads
from ._view import View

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
# With the library's codes.
MEASURES = {"silhouette": 1, "stability": 2}
SWEEP_COLUMNS = "k", "objective", *MEASURES, "index_radius", "criterion", "structure"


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
) -> tuple[Handle | None, View, Labels]:
    if space is None and isinstance(labels, Clusterer | Pipeline):
        space = labels
    fit, X = (None, X) if space is None else _last_step(space, X)
    view = View(compressed(X) or rows(X), names_of(X)) if fit is None else fit._view(X)
    codes = _codes(labels, "labels")
    if len(codes) != len(view.x):
        raise ValueError(f"there are {len(codes)} labels, but X has {len(view.x)} rows")
    if fit is not None and space is labels:
        fit._serving().call("model_check_rows_data", view)
    return None if fit is None else fit._serving().handle, view, codes


def _silhouette(
    X: Data,
    labels: Partition,
    *,
    space: Estimator | None = None,
    sample_weight: ArrayLike | None = None,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Array, float]:
    model, view, codes = _judged(X, labels, space)
    judged, widths, mean = (
        (model, weighted(view, sample_weight), codes),
        np.empty(len(codes)),
        c_double(),
    )
    team = threads(n_threads), progress_callback(progress), None
    guarded("silhouette_data", *judged, *team, widths, widths.size, mean)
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
    guarded("davies_bouldin_data", *_judged(X, labels, space), index)
    return index.value


def tail_ratios(X: Data, estimator: Estimator) -> Array:
    """For each cluster, the largest distance from its centre over the median one."""
    fit, X = _last_step(estimator, X)
    ratios = np.empty(fit.n_clusters_)
    fit._serving().call("model_tail_ratios_data", fit._view(X), ratios, ratios.size)
    return ratios


def _to_fit(fresh: Clusterer, X: Data, sample_weight: ArrayLike | None) -> tuple[Handle, View]:
    view = fresh._training_view(X)
    return fresh._clusterer(view.shape[1])[0], weighted(view, sample_weight)


def stability(
    X: Data,
    estimator: Estimator,
    *,
    n_fits: int = 10,
    fraction: float = 0.8,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean adjusted Rand index between `n_fits` fits, each to a random `fraction` of `X`."""
    job, agreement = _to_fit(*_last_step(estimator, X, refit=True), sample_weight), c_double()
    guarded("stability_data", *job, whole(n_fits, "n_fits"), real(fraction, "fraction"), agreement)
    return agreement.value


def sweep_k(
    X: Data,
    estimator: Estimator,
    ks: Iterable[int] = range(2, 9),
    *,
    measures: Collection[str] = tuple(MEASURES),
    n_fits: int = 10,
    fraction: float = 0.8,
    sample_weight: ArrayLike | None = None,
) -> dict[str, NDArray[Any]]:
    """Fits each number of clusters from one seed, and returns the columns of a table.

    They are `k`, `objective`, `silhouette`, `stability`, `index_radius`, and a mixture's own
    `criterion`, where lower is better. NaN stands for what was not measured. Where a fit would
    choose its radius, or its components of curves, every k gets the median of the choices.

    Where 1 is among `ks` and there is no criterion, `structure` is 1 or 0 in every row: whether
    `geomexp.evidence` finds more than one population at the best of the other k.
    """
    if not set(measures) <= set(MEASURES):
        raise ValueError(f"measures must list some of {tuple(MEASURES)}, not {measures!r}")
    sizes = np.array([whole(k, "each of ks", 1) for k in ks], np.uintp)
    fresh, X = _last_step(estimator, X, refit=True)
    job = _to_fit(fresh.set_params(n_clusters=2), X, sample_weight)
    codes = sum(MEASURES[name] for name in set(measures))
    plan = codes, whole(n_fits, "n_fits"), real(fraction, "fraction")
    table = np.empty((len(sizes), len(SWEEP_COLUMNS)))
    guarded("sweep_k", *job, sizes, sizes.size, *plan, table, table.size)
    return dict(zip(SWEEP_COLUMNS, table.T.copy())) | {"k": sizes.astype(np.int64)}


def suggested_k(sweep: Mapping[str, ArrayLike]) -> tuple[int, str]:
    """The k that a sweep favours, and by which rule.

    That is the first of these that it has: the lowest "criterion"; 1, if the "evidence" shows no
    structure; the highest "silhouette"; the highest "stability"; the "elbow", where the objective
    lies furthest below the line between its ends.
    """
    absent = np.full(np.shape(sweep["k"]), np.nan)
    columns = [doubles(sweep[name], name) if name in sweep else absent for name in SWEEP_COLUMNS]
    k, rule = c_size_t(), c_char_p()
    call("suggested_k", np.column_stack(columns), absent.size, k, rule)
    return k.value, (rule.value or b"").decode()
