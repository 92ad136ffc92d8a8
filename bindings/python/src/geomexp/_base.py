"""What the estimators share."""

import copy
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import estimator_html_repr
from sklearn.utils.metaestimators import available_if

from ._arrays import (
    Array,
    Labels,
    RandomState,
    Times,
    real,
    rows,
    seed_of,
    whole,
)
from ._callbacks import KernelFunction, Progress, guarded, progress_callback
from ._columns import ColumnTypes
from ._description import describe
from ._display import fit_as_html
from ._inputs import Data, weighted
from ._levels import Levels
from ._library import Handle, call
from ._measurements import listed
from ._model import Model
from ._options import configure
from ._ranks import Communicator, failing_together, in_common_order, join
from ._view import View
from .curves import Curves, Smoother, Source
from .geometry import Geometry, weights_and_gram

if TYPE_CHECKING:
    from typing import Self


def own(estimator: object) -> "Clusterer":
    if not isinstance(estimator, Clusterer):
        raise ValueError(f"this needs an estimator of geomexp, not {estimator!r}")
    return estimator


@dataclass(repr=False, eq=False)
class Clusterer(
    Levels,
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """The base of the estimators. An argument left at None takes the library's default.

    `X` may be a SciPy sparse matrix, which is never made dense. A mixture or a kernel then needs
    `n_components`.

    Parameters
    ----------
    column_types : overrules what a column holds, as in `{"zip": "unordered"}`: "continuous",
        "count", "binary", "ordered" or "unordered". Text, categories, flags and times are
        read from a frame; see `column_types_`, `level_shares_` and `prototypes_`.
    geometry : d weights or a d x d Gram matrix for the inner product.
    scale : "standard" (or True), "robust" or "power". Centres stay in the data's units.
        Beside categories or times, distances take "standard" by default. "tfidf" is for counts,
        as `TfidfTransformer` has it; centres are then in its units, and `idf_` has the weights.
    metric : with "cosine" only a row's direction counts. k-means and expectile clustering then
        have centres of length 1, squared distances of `2 (1 - cos)`, and -1 for a row of zeros.
    missing : "allow" makes NaN a missing cell, as a mixture does by default.
    n_components : cluster on this many principal components, taken after `scale`.
    init_rows : the numbers of the rows to start from.
    effort : "quick", "normal" or "thorough": how long the search goes on.
    n_init, max_iter : the number of starts, and of iterations in each.
    tol, rtol : stop once the objective falls by at most `tol + rtol * objective`.
    forgetting : in (0, 1]; each `partial_fit` first multiplies all earlier weight by it.
    random_state : an integer gives the bits that this seed gives in C, R and Julia.
    n_threads : for fits and predictions. By default all cores, within `threadpool_limits`
        and OMP_NUM_THREADS.
    max_memory : the bytes that a fit may take.
    progress : a function of the fraction done. An exception in it stops the fit.
    """

    _method: ClassVar[str]

    n_clusters: Any = 2
    _: KW_ONLY
    column_types: ColumnTypes | None = None
    geometry: Geometry = None
    scale: Literal["none", "standard", "robust", "power", "tfidf"] | bool | None = None
    metric: Literal["euclidean", "cosine"] | None = None
    missing: Literal["error", "allow"] | None = None
    n_components: int | None = None
    init_rows: ArrayLike | None = None
    effort: Literal["quick", "normal", "thorough"] | None = None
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
        needs_no_components = self._method in ("kmeans", "expectile", "auto")
        keeps_zeros = self.scale in (None, False, "none", "tfidf")
        tags.input_tags.sparse = keeps_zeros and (needs_no_components or bool(self.n_components))
        return tags

    def _options(self, d: int) -> dict[str, Any]:
        """The arguments, under the library's names."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        del options["forgetting"], options["column_types"]
        options["geometry_weights"], options["geometry_gram"] = weights_and_gram(
            options.pop("geometry"), d, self._names()
        )
        options["seed"] = seed_of(options.pop("random_state"))
        options["n_threads"] = self._threads()
        if self.n_init == "auto":
            del options["n_init"]
        return options

    def _clusterer(self, d: int) -> tuple[Handle, Model]:
        """A native clusterer, and the empty model for it to fill."""
        options = self._options(d)
        k = options.pop("n_clusters")
        kernel = options.pop("kernel", None)
        native = [] if kernel is None else [kernel._native()]
        function: KernelFunction | None = None if kernel is None else kernel._function()
        clusterer = self._new(k, *native)
        if "_curves" in vars(self):
            options["smoother"] = self._curves.smoother.handle
        configure(clusterer, options, self._names())
        return clusterer, Model(function, *native)

    def _has_kernel(self) -> bool:
        return "kernel" in self._method or "n_anchors" in self._fitted().results

    def _new(self, k: object, *kernel: Handle) -> Handle:
        count = whole(k, "n_clusters", 1)
        return Handle.made_by("clusterer", self._method + "_new", count, *kernel)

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
        if names := model.listed("model_column_names"):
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
        if ranks is not None:
            X = in_common_order(X, ranks)
        with self._unchanged_on_failure():
            with nullcontext() if ranks is None else failing_together(ranks):
                view = self._training_view(X, may_be_empty=ranks is not None)
                if ranks is None:
                    weighted(view, sample_weight)
                else:
                    # One rank's may all be 0, which scikit-learn refuses.
                    view.having("weights", sample_weight)
                clusterer, model = self._clusterer(view.shape[1])
            if ranks is not None:
                join(clusterer, ranks, self.random_state)
            guarded("fit_data", clusterer, view, model.handle)
            self._model = self._with_forgetting(model)
        return self

    def fit_predict(
        self, X: Data, y: object = None, sample_weight: ArrayLike | None = None, **arguments: Any
    ) -> Labels:
        """`fit`, and then a copy of `labels_`."""
        return self.fit(X, y, sample_weight, **arguments).labels_.copy()

    def fit_transform(
        self, X: Data, y: object = None, sample_weight: ArrayLike | None = None, **arguments: Any
    ) -> Array:
        """`fit`, and then `transform`, which a Gram matrix gives its own diagonal."""
        self.fit(X, y, sample_weight, **arguments)
        is_gram = self.__sklearn_tags__().input_tags.pairwise
        return self.transform(X, diagonal=np.diag(rows(X)) if is_gram else None)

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
        batch = weighted(self._view(X if curves is None else curves), sample_weight)
        model = self._with_forgetting(self._serving())
        self._model = model.derived(
            "model_update_data", batch, progress_callback(self.progress), None, reports=True
        )
        if curves is not None:
            self.ids_ = curves.ids
        return self

    def predict(self, X: Data, *, diagonal: ArrayLike | None = None) -> Labels:
        """Each row's cheapest cluster; -1 for an outlier under `trim`, or a zero row by cosine.

        With a precomputed kernel, `diagonal` holds each new row's kernel value with itself.
        """
        return self._serving().predict(self._queries(X, diagonal))

    def predict_losses(self, X: Data, *, diagonal: ArrayLike | None = None) -> Array:
        """Each row's loss in each cluster, n x k. For the k-means methods, squared distances."""
        return self._serving().values(b"losses", self._view(X, diagonal))

    def predict_top(
        self, X: Data, m: int, *, diagonal: ArrayLike | None = None
    ) -> tuple[Labels, Array]:
        """Each row's m cheapest clusters, cheapest first, and their losses. Both are n x m."""
        return self._serving().top(self._queries(X, diagonal), whole(m, "m", 1, self.n_clusters_))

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

    def score(
        self,
        X: Data,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        diagonal: ArrayLike | None = None,
    ) -> float:
        """Minus the objective on `X`, outliers included. For the mixture, the mean log density.

        A leaning loss is scaled by the room that its index makes, so scores compare across radii.
        """
        return self._serving().score(weighted(self._view(X, diagonal), sample_weight))

    def typicality(self, X: Data, *, diagonal: ArrayLike | None = None) -> Array:
        """For each row, the share of ordinary rows that would look stranger.

        On ordinary rows it is uniform from 0 to 1, whatever their units and holes.
        """
        return self._serving().values(b"typicality", self._view(X, diagonal))[:, 0]

    def blame(self, X: Data) -> Array:
        """How much less strange each row would be with each of the fit's columns put right.

        A row's shares add up to 1, or are all 0.
        """
        return self._serving().values(b"blame", self._view(X))

    def summary(self, X: Data | None = None) -> str:
        """A few lines on the fit, with any advice; given data, also what sets clusters apart."""
        described = [] if X is None else [str(describe(self, X))]
        return "\n\n".join([super().summary(), *described])

    def _repr_html_(self) -> str:
        return fit_as_html(self) if self.__sklearn_is_fitted__() else estimator_html_repr(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self._repr_html_()}

    def project(self, X: Data) -> Array:
        """The rows after `scale`, `geometry` and `n_components`, as the clusters see them."""
        return self._serving().values(b"transform", self._view(X))

    def fill_missing(self, X: Data) -> Any:
        """`X` with each NaN replaced by its cluster's mean, for a fit with `missing="allow"`.

        A mixture gives the mean given the row's other cells, or a category's likeliest level.
        A frame stays a frame of its kind, and only its columns with holes change.
        """
        view = self._view(X)
        return self._filled_frame(X, view, self._serving().values(b"filled", view))

    def slim(self) -> "Self":
        """A copy that predicts the same, without the results for each row of the fit."""
        slimmed = copy.copy(self)
        slimmed._model = self._fitted().derived("model_slim")
        slimmed.__dict__.pop("ids_", None)
        return slimmed

    def labels_by_id(self, X: Data | None = None) -> dict[Hashable, int]:
        """The cluster of each curve of the fit, or of `X`, under the curve's id."""
        self._curve_source()
        curves = None if X is None else self._new_curves(X)
        labels = self.labels_ if curves is None else self.predict(curves)
        ids = vars(self).get("ids_", np.arange(len(labels))) if curves is None else curves.ids
        by_id = dict(zip(listed(ids), labels.tolist()))
        if len(by_id) < len(labels):
            raise ValueError("several curves have the same id: use labels_ or predict")
        return by_id

    def typical_series(self, X: Data, n: int = 3) -> dict[int, list[Hashable]]:
        """For curves or features: the ids of each cluster's `n` most typical series of `X`.

        They are those nearest to the mean of the cluster's series, the nearest first.
        """
        curves = self._new_curves(X)
        typical = self._typical_rows(curves, n)
        return {cluster: listed(curves.ids[rows]) for cluster, rows in enumerate(typical)}

    def _typical_rows(self, curves: Curves, n: int) -> list[Labels]:
        count = min(whole(n, "n", 1), max(len(curves), 1))
        out = np.empty((self.n_clusters_, count), np.int32)
        call("typical_series", self._model.handle, View(curves.coefficients), count, out, out.size)
        return [rows[rows >= 0] for rows in out]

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
            choices = ("means",) if self._has_kernel() else ("centers", "means", "indices")
            if what not in choices:
                raise ValueError(f"what must be coefficients or one of {choices}, not {what!r}")
            what = self._model["cluster_means" if what == "means" else what]
        return smoother.evaluate(what, times, derivative)
