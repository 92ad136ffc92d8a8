"""A fitted estimator's attributes, which are read from its model when they are first asked for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from ._arrays import Array, Labels
from ._model import Model

# The names of scikit-learn and of the original package, in the library's words.
_ALIASES = {
    "cluster_centers_": "centers",
    "assignments": "labels",
    "centers": "centers",
    "objective": "objective",
    "n_iterations": "n_iter",
    "converged": "converged",
}


class Results:
    """Every result of the library is an attribute, under its name and an underscore."""

    _model: Model

    labels_: Labels
    cluster_centers_: Array
    indices_: Array
    objective_: float
    inertia_: float
    n_iter_: int
    converged_: bool
    n_clusters_: int
    sizes_: NDArray[np.int64]

    assignments: Labels
    centers: Array
    objective: float
    n_iterations: int
    converged: bool
    metadata: dict[str, Any]

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _fitted(self) -> Model:
        if "_model" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self._model

    def __getattr__(self, name: str) -> Any:
        if name == "metadata":
            return {result: self._fitted()[result] for result in self._fitted().results}
        if name == "inertia_":
            return float(self._fitted()["cluster_losses"].sum())
        if name not in _ALIASES and (name.startswith("_") or not name.endswith("_")):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        model = self._fitted()
        try:
            return model[_ALIASES.get(name, name[:-1])]
        except ValueError as failure:
            raise AttributeError(f"{name}: {failure}") from None

    def __setattr__(self, name: str, value: object) -> None:
        if name in _ALIASES or name.endswith("_"):
            results = self._model.results if "_model" in vars(self) else ("centers", "indices")
            if _ALIASES.get(name, name[:-1]) in results:
                raise AttributeError(f"a fit's {name} cannot be changed: see model_from_centers")
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        listed = list(super().__dir__())
        if "_model" in vars(self):
            results = self._model.results
            listed += [name + "_" for name in results] + ["inertia_", "metadata"]
            listed += [alias for alias, name in _ALIASES.items() if name in results]
        return listed

    def summary(self) -> str:
        """A few lines on the fit, with advice where its columns or its kernel call for some."""
        model = self._fitted()
        found = model.results
        state = "converged" if model["converged"] else "not converged"
        lines = [
            repr(self),
            f"sizes: {model['sizes']}",
            f"objective: {model['objective']:.6g}",
            f"iterations: {model['n_iter']}, {state}",
        ]
        if "n_outliers" in found:
            lines.append(f"outliers: {model['n_outliers']}, with label -1")
        if "variance_kept" in found:
            lines.append(f"variance kept: {model['variance_kept']:.1%}")
        if "log_likelihood" in found:
            lines.append(f"log likelihood: {model['log_likelihood']:.6g}, BIC {model['bic']:.6g}")
        lines += model.listed("model_choices", b"python")
        return "\n".join(lines + model.listed("model_advice", b"python"))

    def __str__(self) -> str:
        return self.summary() if "_model" in vars(self) else repr(self)
