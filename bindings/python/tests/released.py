"""Objects that each release pickles, and their answers. See test_released.py.

To add a release, install it and run `python -c "import released; released.write()"` in this
folder. The files in pickles/ are never rewritten.
"""

import pickle
from pathlib import Path

import numpy as np

import geomexp
from geomexp import GeometricExpectileClustering as Expectile
from geomexp import KernelKMeans, KMeans, kernels

FOLDER = Path(__file__).with_name("pickles")

# No random numbers, whose streams NumPy may change.
STEP = np.arange(60.0)[:, None]
ROWS = np.exp(np.sin(STEP * [1, 3, 7])) + 4 * (STEP % 3)
GRID = np.linspace(0, 1, 16)
WIDE = np.sin((3 + 6 * (STEP[:12] % 2)) * GRID) + 0.05 * np.sin(STEP[:12] * 7 + GRID * 90)
LONG = {"who": np.repeat(list("abcdefghijkl"), 16), "when": np.tile(GRID, 12), "y": WIDE.ravel()}


def dot(x, y):
    return x @ y.T


def leftward(x, labels, centers, indices, radius):
    return np.tile([-radius, 0, 0], (len(centers), 1))


class Squared(kernels.Kernel):
    def __call__(self, x, y):
        return (x @ y.T) ** 2


def inputs():
    import pandas as pd

    return {
        "rows": ROWS,
        "holes": np.where(STEP % 7 == [0, 1, 2], np.nan, ROWS),
        "frame": pd.DataFrame(ROWS, columns=["höhe", "b", "c"]),
        "gram": ROWS @ ROWS.T,
        "wide": WIDE,
        "years": pd.DataFrame(WIDE, columns=range(2001, 2017)),
        "long": LONG,
    }


def fits():
    """Under each name, a fit and the key of the input that it predicts from."""
    data, leaning = inputs(), geomexp.KernelGeometricExpectileClustering
    own = geomexp.CustomIndexStrategy(leftward, leftward)
    each = geomexp.ClusterSpecificIndexStrategy(np.eye(3))
    estimators = {
        "kmeans": (KMeans(3, geometry=geomexp.EuclideanGeometry()), "rows"),
        "table": (KMeans(3, scale="power", trim=0.05, n_components=2), "frame"),
        "holes": (KMeans(3, missing="allow"), "holes"),
        "weights": (KMeans(3, geometry=geomexp.WeightedEuclideanGeometry([1, 2, 3])), "rows"),
        "gram": (Expectile(3, geometry=geomexp.GramGeometry(np.eye(3) + 1)), "rows"),
        "best": (Expectile(3, "auto", index_strategy=geomexp.BestResponseIndexStrategy()), "rows"),
        "global": (Expectile(3, index_strategy=geomexp.GlobalIndexStrategy([1, 0, 0])), "rows"),
        "specific": (Expectile(3, index_strategy=each, tie_break_rule="random"), "rows"),
        "custom": (Expectile(3, index_strategy=own), "rows"),
        "linear": (KernelKMeans(3, kernels.LinearKernel()), "rows"),
        "rbf": (leaning(3, kernels.RBFKernel(0.1)), "rows"),
        "poly": (KernelKMeans(3, "poly"), "rows"),
        "polynomial": (KernelKMeans(3, kernels.PolynomialKernel(2, 3)), "rows"),
        "landmarks": (leaning(3, kernels.MaternKernel(2.5, "median"), n_landmarks=8), "rows"),
        "neighbors": (KernelKMeans(3, kernels.NeighborsKernel(8)), "rows"),
        "precomputed": (KernelKMeans(3, kernels.PrecomputedKernel()), "gram"),
        "function": (KernelKMeans(3, kernels.FunctionKernel(dot)), "rows"),
        "subclass": (leaning(3, Squared()), "rows"),
        "mixture": (geomexp.ExpectileMixture(range(1, 4)), "frame"),
        "diagonal": (geomexp.ExpectileMixture(3, scatter="diagonal", lean=False), "rows"),
    }
    made = {
        name: (estimator.set_params(random_state=1).fit(data[key]), key)
        for name, (estimator, key) in estimators.items()
    }
    made["slim"] = made["rbf"][0].slim(), "rows"
    made["updated"] = Expectile(3, forgetting=0.5).fit(ROWS[:30]).partial_fit(ROWS[30:]), "rows"
    made["given"] = geomexp.model_from_centers(ROWS[:3], np.eye(3) / 2), "rows"
    for (key, curves), method in zip(
        smoothed().items(), [Expectile, KMeans, geomexp.ExpectileMixture]
    ):
        made[key] = method(2, random_state=1).fit(curves), key
    return made


def smoothed():
    return {
        "wide": geomexp.smooth_curves(WIDE, GRID, derivative=1),
        "years": geomexp.smooth_curves(inputs()["years"]),
        "long": geomexp.smooth_curves(LONG, id="who", t="when", value="y"),
    }


def fit_answers(fit, key):
    data = inputs()[key]
    extra = {"diagonal": np.diag(data)} if key == "gram" else {}
    answers = {"predict": fit.predict(data), "losses": fit.predict_losses(data, **extra)}
    if hasattr(fit, "predict_proba"):
        answers |= {"proba": fit.predict_proba(data), "density": fit.score_samples(data)}
    if key in ("wide", "years", "long"):
        answers["ids"] = list(fit.labels_by_id())
    if key == "frame":
        answers["names"] = fit.feature_names_in_.tolist()
    return answers | fit.metadata


def curve_answers(curves, key):
    again = geomexp.smooth_curves(inputs()[key], like=curves).coefficients
    values = curves[::2].evaluate(curves.result("range"))
    return {"ids": curves.ids, "values": values, "gram": curves.gram, "again": again}


def write():
    """Each object is pickled apart, so that one that fails to open is named."""
    kept = {name: (fit, key, fit_answers) for name, (fit, key) in fits().items()}
    kept |= {f"{key} curves": (curves, key, curve_answers) for key, curves in smoothed().items()}
    cases = {
        name: (
            pickle.dumps(each),
            key,
            ask,
            {k: np.asarray(v).tolist() for k, v in ask(each, key).items()},
        )
        for name, (each, key, ask) in kept.items()
    }
    with open(FOLDER / f"{geomexp.__version__}.pickle", "xb") as file:
        pickle.dump(cases, file)
