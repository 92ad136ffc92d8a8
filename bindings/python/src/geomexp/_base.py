"""What the five estimators share."""

import copy
import os
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import _check_sample_weight, validate_data

from ._arrays import (
    AS_ROWS,
    Array,
    Labels,
    RandomState,
    Rows,
    Times,
    aligned,
    doubles,
    is_rows,
    readable,
    real,
    seed_of,
    shaped,
    twin,
    whole,
)
from ._callbacks import KernelFunction, Progress, guarded, progress_callback
from ._library import Handle
from ._model import Model
from ._options import configure
from ._ranks import Communicator, failing_together, join
from ._results import Results
from .curves import Curves, Smoother, Source
from .geometry import Geometry, weights_and_gram

if TYPE_CHECKING:
    from typing import Self

Data: TypeAlias = ArrayLike | Curves | Mapping[str, Any]


@cache
def _default_threads() -> int:
    """joblib starts its workers with OMP_NUM_THREADS, so that they do not each take all cores."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(limit), os.cpu_count() or 1) if limit.isdecimal() else 0


def weights_of(
    sample_weight: ArrayLike | None, x: Rows, *, may_be_zero: bool = False
) -> Array | None:
    if sample_weight is None or may_be_zero:
        return shaped(sample_weight, "sample_weight", len(x))
    return doubles(_check_sample_weight(sample_weight, x, dtype=np.float64), "sample_weight")


@dataclass(repr=False, eq=False)
class Clusterer(
    Results,
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """The base of the estimators. An argument left at None takes the library's default.

    Parameters
    ----------
    geometry : d weights or a d x d Gram matrix for the inner product.
    scale : "standard" (or True), "robust" or "power". Centres stay in the data's units.
    missing : "allow" makes NaN a missing cell.
    n_components : cluster on this many principal components, taken after `scale`.
    init_rows : the numbers of the rows to start from.
    n_init, max_iter : the number of starts, and of iterations in each.
    tol, rtol : stop once the objective falls by at most `tol + rtol * objective`.
    forgetting : in (0, 1]; each `partial_fit` first multiplies all earlier weight by it.
    random_state : an integer gives the bits that this seed gives in C, R and Julia.
    n_threads : for fits and predictions. By default OMP_NUM_THREADS, or else all cores.
    max_memory : the bytes that a fit may take.
    progress : a function of the fraction done. An exception in it stops the fit.
    """

    _method: ClassVar[str]
    _fewest_rows: ClassVar[int] = 1

    n_clusters: Any = 2
    _: KW_ONLY
    geometry: Geometry = None
    scale: Literal["none", "standard", "robust", "power"] | bool | None = None
    missing: Literal["error", "allow"] | None = None
    n_components: int | None = None
    init_rows: ArrayLike | None = None
    n_init: int | Literal["auto"] | None = None
    max_iter: int | None = None
    tol: float | None = None
    rtol: float | None = None
    forgetting: float | None = None
    random_state: RandomState = None
    n_threads: int | None = None
    max_memory: int | None = None
    progress: Progress | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing in ("allow", True)
        return tags

    def _threads(self) -> int:
        if self.n_threads is not None:
            return 0 if self.n_threads == -1 else whole(self.n_threads, "n_threads")
        return _default_threads()

    def _options(self, d: int) -> dict[str, Any]:
        """The arguments, under the library's names."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        del options["forgetting"]
        options["geometry_weights"], options["geometry_gram"] = weights_and_gram(
            options.pop("geometry"), d, vars(self).get("feature_names_in_")
        )
        options["seed"] = seed_of(options.pop("random_state"))
        options["n_threads"] = self._threads()
        if self.n_init == "auto":
            del options["n_init"]
        return options

    def _clusterer(self, X: Data, d: int) -> tuple[Handle, Model]:
        """A native clusterer, and the empty model for it to fill."""
        options = self._options(d)
        k = whole(options.pop("n_clusters"), "n_clusters", 1)
        kernel = options.pop("kernel", None)
        native = [] if kernel is None else [kernel._native()]
        function: KernelFunction | None = None if kernel is None else kernel._function()
        clusterer = Handle.made_by("clusterer", self._method + "_new", k, *native)
        if isinstance(X, Curves):
            options["smoother"] = X._source.smoother.handle
        configure(clusterer, options, vars(self).get("feature_names_in_"))
        return clusterer, Model(function, *native)

    def _validated(self, X: Data, *, reset: bool, fewest: int = 0) -> Rows:
        # Validation would pass these on as they are, and can take longer than the work itself.
        if is_rows(X) and X.size and len(X) >= fewest and "feature_names_in_" not in vars(self):
            if reset:
                self.n_features_in_ = X.shape[1]
            if self.n_features_in_ == X.shape[1]:
                return X
        checks = {"reset": reset, "ensure_min_samples": fewest, **AS_ROWS}
        return aligned(validate_data(self, readable(X, "X"), **checks))

    def _training_rows(self, X: Data, *, may_be_empty: bool = False) -> Rows:
        """Also forgets what was known about the data of an earlier fit."""
        for name in ("_curves", "ids_", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if not isinstance(X, Curves):
            return self._validated(X, reset=True, fewest=0 if may_be_empty else self._fewest_rows)
        self._curves, self.ids_ = X._source, X.ids
        return X.coefficients

    def _new_rows(self, X: Data) -> Rows:
        self._fitted()
        if "_curves" in vars(self):
            return self._new_curves(X).coefficients
        if isinstance(X, Curves):
            raise ValueError("this estimator was not fitted to what smooth_curves returns")
        return self._validated(X, reset=False)

    def _new_curves(self, X: Data) -> Curves:
        return self._curve_source().curves(X, n_threads=self._threads())

    def _curve_source(self) -> Source:
        self._fitted()
        if "_curves" not in vars(self):
            raise ValueError("this estimator was not fitted to what smooth_curves returns")
        return self._curves

    def _serving(self) -> Model:
        return self._fitted().with_threads(self._threads())

    @contextmanager
    def _unchanged_on_failure(self) -> Iterator[None]:
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _adopt(self, model: Model) -> "Self":
        """Takes on a model that was made elsewhere."""
        self._model = model
        if (smoother := Smoother.of(model)) is not None:
            self._curves = Source(smoother)
            return self
        self.n_features_in_ = model["n_columns"]
        if names := model.column_names():
            self.feature_names_in_ = np.array(names, object)
        return self

    def fit(
        self,
        X: Data,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        ranks: Communicator | None = None,
    ) -> "Self":
        """Clusters the rows of `X`. A failure leaves the estimator as it was. `y` is ignored.

        With a communicator of mpi4py as `ranks`, every rank calls this with its own rows, if any.
        All get the same model, with the labels of their own rows, or all raise.
        """
        with self._unchanged_on_failure():
            with nullcontext() if ranks is None else failing_together(ranks):
                x = self._training_rows(X, may_be_empty=ranks is not None)
                weights = weights_of(sample_weight, x, may_be_zero=ranks is not None)
                clusterer, model = self._clusterer(X, x.shape[1])
            if ranks is not None:
                join(clusterer, ranks, self.random_state)
            guarded(twin("fit", x), clusterer, x, *x.shape, weights, model.handle)
            if "feature_names_in_" in vars(self):
                model = model.with_column_names(self.feature_names_in_)
            self._model = self._with_forgetting(model)
        return self

    def _with_forgetting(self, model: Model) -> Model:
        if self.forgetting is None:
            return model
        return model.derived("model_with_forgetting", real(self.forgetting, "forgetting"))

    def _can_update(self) -> bool:
        return True

    @available_if(lambda self: self._can_update())  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Data, y: object = None, sample_weight: ArrayLike | None = None
    ) -> "Self":
        """Fits the first batch, and moves the clusters for each later one.

        Clusters keep their numbers, and `scale` and the like stay as first learned. `labels_`,
        `sizes_` and `objective_` describe the latest batch.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, sample_weight=sample_weight)
        curves = self._new_curves(X) if "_curves" in vars(self) else None
        x = self._new_rows(X if curves is None else curves)
        model, weights = self._with_forgetting(self._serving()), weights_of(sample_weight, x)
        batch = x, *x.shape, weights, progress_callback(self.progress), None
        self._model = model.derived(twin("model_update_with_progress", x), *batch)
        if curves is not None:
            self.ids_ = curves.ids
        return self

    def predict(self, X: Data, *, diagonal: ArrayLike | None = None) -> Labels:
        """Each row's cheapest cluster, or -1 for an outlier under `trim`.

        With a precomputed kernel, `diagonal` holds each new row's kernel value with itself.
        """
        return self._serving().predict(self._new_rows(X), diagonal)

    def predict_losses(self, X: Data, *, diagonal: ArrayLike | None = None) -> Array:
        """Each row's loss in each cluster, n x k. For the k-means methods, squared distances."""
        x, k = self._new_rows(X), self.n_clusters_
        return self._serving().per_row("predict_losses", x, k, diagonal=diagonal)

    def predict_top(
        self, X: Data, m: int, *, diagonal: ArrayLike | None = None
    ) -> tuple[Labels, Array]:
        """Each row's m cheapest clusters, cheapest first, and their losses. Both are n x m."""
        x = self._new_rows(X)
        return self._serving().top(x, whole(m, "m", 1, self.n_clusters_), diagonal)

    def _distances(self, losses: Array) -> Array:
        return np.sqrt(losses, out=losses)

    def transform(self, X: Data, *, diagonal: ArrayLike | None = None) -> Array:
        """Each row's distance from each centre, n x k.

        For the expectile methods that is `sqrt(2 * loss)`, and for the mixture the loss itself.
        """
        return self._distances(self.predict_losses(X, diagonal=diagonal))

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def _row_scores(self, x: Rows, diagonal: ArrayLike | None) -> Array:
        return -self._serving().top(x, 1, diagonal)[1][:, 0]

    def _total_score(
        self, X: Data, sample_weight: ArrayLike | None, diagonal: ArrayLike | None = None
    ) -> tuple[float, float]:
        """The weighted sum of the rows' scores, and their weight."""
        x = self._new_rows(X)
        if not len(x):
            raise ValueError("X has 0 rows; a score needs at least one")
        weights = _check_sample_weight(sample_weight, x, dtype=np.float64, ensure_non_negative=True)
        return float(self._row_scores(x, diagonal) @ weights), float(weights.sum())

    def score(
        self,
        X: Data,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        diagonal: ArrayLike | None = None,
    ) -> float:
        """Minus the objective on `X`, outliers included. For the mixture, the mean log density."""
        total, weight = self._total_score(X, sample_weight, diagonal)
        return total if self._method.endswith("kmeans") else total / weight

    def project(self, X: Data) -> Array:
        """The rows after `scale`, `geometry` and `n_components`, as the clusters see them."""
        return self._serving().transform(self._new_rows(X))

    def fill_missing(self, X: Data) -> Array:
        """`X` with each NaN replaced by its cluster's mean, for a fit with `missing="allow"`."""
        x = self._new_rows(X)
        return self._serving().per_row("fill_missing", x, x.shape[1])

    def slim(self) -> "Self":
        """A copy that predicts the same, without the results for each row of the fit."""
        slimmed = copy.copy(self)
        slimmed._model = self._fitted().derived("model_slim")
        slimmed.__dict__.pop("ids_", None)
        return slimmed

    def labels_by_id(self, X: Data | None = None) -> dict[Hashable, int]:
        """The cluster of each curve of the fit, or of `X`, under the curve's id."""
        if X is not None:
            curves = self._new_curves(X)
            return dict(zip(curves.ids.tolist(), self.predict(curves).tolist()))
        self._curve_source()
        labels = self.labels_.tolist()
        ids = self.ids_.tolist() if "ids_" in vars(self) else range(len(labels))
        return dict(zip(ids, labels))

    def evaluate(
        self,
        times: Times,
        what: Literal["centers", "means", "indices"] | ArrayLike = "centers",
        *,
        derivative: int | None = None,
    ) -> Array:
        """For a fit to curves: the centres, means, indices or any coefficients, at `times`.

        `derivative` defaults to the one that distances measure. A kernel fit has means only.
        """
        smoother = self._curve_source().smoother
        if isinstance(what, str):
            choices = ("means",) if "kernel" in self._method else ("centers", "means", "indices")
            if what not in choices:
                raise ValueError(f"what must be coefficients or one of {choices}, not {what!r}")
            what = self._model["cluster_means" if what == "means" else what]
        return smoother.evaluate(what, times, derivative)
