"""Writes mixture.json: where scikit-learn's GaussianMixture goes from a given start."""

import json
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture

from scenarios import tails

K = 3
ITERATIONS = 12
FORMS = {"full": "full", "diagonal": "diag", "shared": "tied", "spherical": "spherical"}


def first_precisions(parts: list[NDArray[np.float64]], kind: str) -> NDArray[np.float64]:
    covariances = np.array([np.cov(part.T, bias=True) for part in parts])
    if kind == "tied":
        covariances = np.average(covariances, axis=0, weights=[len(part) for part in parts])
    if kind in ("full", "tied"):
        return np.linalg.inv(covariances)
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    return np.asarray(1 / (variances if kind == "diag" else variances.mean(axis=1)))


def case(x: NDArray[np.float64], kind: str) -> dict[str, object]:
    """The start is the moments of the rows nearest to each of the first K."""
    nearest = pairwise_distances_argmin(x, x[:K])
    parts = [x[nearest == j] for j in range(K)]
    model = GaussianMixture(
        K,
        covariance_type=kind,
        tol=0,
        reg_covar=0,
        max_iter=ITERATIONS,
        weights_init=[len(part) / len(x) for part in parts],
        means_init=[part.mean(axis=0) for part in parts],
        precisions_init=first_precisions(parts, kind),
    ).fit(x)
    covariances = [model.covariances_] * K if kind == "tied" else model.covariances_
    if kind in ("diag", "spherical"):
        covariances = [np.eye(x.shape[1]) * own for own in covariances]
    return {
        "shares": model.weights_.tolist(),
        "centers": model.means_.ravel().tolist(),
        "scatters": np.ravel(covariances).tolist(),
        "log_likelihood": [model.score(x) * len(x)],
        "bic": [model.bic(x)],
        "first_probabilities": model.predict_proba(x[:5]).ravel().tolist(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    rows = (tails(150, 3, K, seed=4)[0] * [1, 2, 0.5] + [0, 100, -3]).round(3)
    cases = {form: case(rows, kind) for form, kind in FORMS.items()}
    content = {"x": rows.ravel().tolist(), "iterations": ITERATIONS, **cases}
    Path(__file__).with_name("mixture.json").write_text(json.dumps(content) + "\n")
