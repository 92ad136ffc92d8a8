"""Arguments and results, under the original package's names and ours."""

import re
from ctypes import c_int32
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics import pairwise

import geomexp
from geomexp import GeometricExpectileClustering, KernelKMeans, KMeans, kernels
from geomexp._arrays import Array
from geomexp._library import call
from geomexp.metrics import adjusted_rand_index
from geomexp.storage import METHODS

CORNERS = np.array([[0.0, 0], [0, 1], [6, 0], [6, 1]])


@pytest.mark.parametrize("method", METHODS.values())
def test_a_script_for_the_original(method: Any, blobs: Array, truth: Array) -> None:
    result = method(n_clusters=3, random_state=42).fit(blobs)
    assert adjusted_rand_index(result.assignments, truth) == 1
    assert result.converged is True and result.n_iterations >= 1 and result.objective > 0
    assert result.metadata["indices"].shape == result.centers.shape
    assert all(hasattr(result, name) for name in dir(result) if re.fullmatch("[a-z].*_", name))


def test_one_dimension_gives_the_classical_expectile() -> None:
    # 0.75 (10 - c) = 0.25 (c - 0) at the level (1 + u) / 2 = 0.75.
    strategy = geomexp.GlobalIndexStrategy(direction=np.array([1]))
    fit = GeometricExpectileClustering(1, 0.5, index_strategy=strategy).fit([[0], [10]])
    assert_allclose(fit.centers, [[7.5]], rtol=1e-4)
    assert_allclose(geomexp.expectile_loss([[0], [10]], [7.5], [0.5]), [14.0625, 4.6875])


def test_index_strategies(blobs: Array) -> None:
    def indices(strategy: Any) -> Array:
        fit = GeometricExpectileClustering(3, index_strategy=strategy, init_rows=[0, 1, 2])
        return fit.fit(blobs).indices_

    def leftward(x: Array, labels: Any, centers: Array, current: Array, radius: float) -> Array:
        assert (x.shape, labels.shape, centers.shape) == ((150, 2), (150,), current.shape)
        return np.tile([-radius, 0], (3, 1))

    for strategy in ([-3, 0], leftward, geomexp.CustomIndexStrategy(leftward, leftward)):
        assert_allclose(indices(strategy), [[-0.5, 0]] * 3)
    each = geomexp.ClusterSpecificIndexStrategy([[2, 0], [0, 0], [0, -1]])
    assert_allclose(indices(each), np.array([[0.5, 0], [0, 0], [0, -0.5]]))
    assert_array_equal(indices(geomexp.BestResponseIndexStrategy()), indices(None))


def test_gradient_steps_select_the_published_solver(scatter: Array) -> None:
    def fit(**options: Any) -> float:
        return GeometricExpectileClustering(3, random_state=1, **options).fit(scatter).objective

    rules = {"tie_break_rule": "lowest", "empty_cluster_rule": "random"}
    assert fit(center_lr=0.1, center_steps=50, **rules) == fit(solver="published") != fit()


def test_the_radius_by_a_rule(scatter: Array) -> None:
    fit = GeometricExpectileClustering(2, "auto", random_state=1).fit(scatter)
    same = GeometricExpectileClustering(2, index_radius_rule="auto", random_state=1).fit(scatter)
    assert fit.index_radius_ in fit.radius_profile_[:, 0] and fit.objective_ == same.objective_


@pytest.mark.parametrize(
    "geometry",
    [[1, 4], np.diag([1, 4]), geomexp.WeightedEuclideanGeometry([1, 4])]
    + [geomexp.GramGeometry(np.diag([1, 4]))],
)
def test_geometries(geometry: Any) -> None:
    assert KMeans(2, geometry=geometry).fit(CORNERS).inertia_ == pytest.approx(4)
    assert geomexp.median_distance(CORNERS[:2], geometry=geometry) == pytest.approx(2)
    assert_allclose(geomexp.quadrature_weights([0, 1, 3]), [0.5, 1.5, 1])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (kernels.LinearKernel(), pairwise.linear_kernel),
        (kernels.RBFKernel(gamma=0.3), lambda x, y: pairwise.rbf_kernel(x, y, gamma=0.3)),
        (kernels.PolynomialKernel(2, 3), lambda x, y: (x @ y.T + 3) ** 2),
        (kernels.MaternKernel(nu=2.5, lengthscale=2), Matern(2, nu=2.5)),
    ],
)
def test_kernels(ours: kernels.Kernel, theirs: Any, scatter: Array) -> None:
    x, new = scatter[:50], scatter[50:60]
    assert_allclose(ours(new, x), theirs(new, x))
    method, start = geomexp.KernelGeometricExpectileClustering, [0, 1, 2]
    built_in, called = (method(3, kernel, init_rows=start).fit(x) for kernel in (ours, theirs))
    given = method(3, "precomputed", init_rows=start).fit(ours(x))
    losses = given.predict_losses(ours(new, x), diagonal=np.diag(ours(new)))
    assert_allclose(built_in.predict_losses(new), losses, rtol=1e-3)
    assert_allclose(called.predict_losses(new), losses, rtol=1e-3)


@pytest.mark.parametrize("name", ["poly", "polynomial"])
def test_the_polynomial_kernels_name_is_scikit_learns(name, scatter):
    ours = KernelKMeans(3, name, init_rows=[0, 1, 2]).fit(scatter)
    gram = pairwise.pairwise_kernels(scatter, metric=name)
    theirs = KernelKMeans(3, "precomputed", init_rows=[0, 1, 2]).fit(gram)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    scaled = kernels.PolynomialKernel(2, 3, gamma=0.1)(scatter)
    assert_allclose(scaled, pairwise.polynomial_kernel(scatter, degree=2, gamma=0.1, coef0=3))


def test_the_neighbour_kernel_finds_rings() -> None:
    angle, truth = np.linspace(0, 2 * np.pi, 500), np.arange(500) % 2
    rings = (1 + 2 * truth[:, None]) * np.c_[np.cos(angle), np.sin(angle)]
    x, new = rings + np.random.default_rng(1).normal(0, 0.05, (2, 500, 2))
    fit = KernelKMeans(2, kernels.NeighborsKernel(15)).fit(x)
    assert adjusted_rand_index(fit, truth) == adjusted_rand_index(fit.predict(new), truth) == 1
    assert fit.n_neighbors_ == 15 and fit.eigenvalues_[1] < 1e-6 < fit.eigenvalues_[2]


def test_a_degenerate_kernel_says_so(scatter: Array) -> None:
    assert "too narrow" in str(KernelKMeans(3, kernels.RBFKernel()).fit(1000 * scatter))
    assert "too narrow" not in str(KernelKMeans(3).fit(1000 * scatter))


def test_seeds(scatter: Array) -> None:
    def fit(random_state: Any, **options: Any) -> float:
        estimator = KMeans(8, n_init=1, n_refine=0, random_state=random_state, **options)
        return estimator.fit(scatter).inertia_

    assert fit(7) == fit(np.uint8(7), n_threads=1) == fit(7, init="k-means++") != fit(8)
    assert fit(2**64 - 1) == fit(-1)
    for generator in (np.random.default_rng, np.random.RandomState):
        assert fit(generator(1)) == fit(generator(1)) != fit(generator(2))
    np.random.seed(3)
    assert fit(None) == fit(np.random.RandomState(3)) != fit(None)


def test_every_option_of_the_library_is_an_argument() -> None:
    with pytest.raises(ValueError, match="options are") as refusal:
        call("option_type", b"?", c_int32())
    options = set(re.findall(r"\w+", str(refusal.value).split("options are")[1]))
    arguments = {name for method in METHODS.values() for name in method().get_params()}
    renamed = {"seed", "tie_break", "empty_cluster", "index_directions"}
    assert options - arguments == renamed | {"geometry_weights", "geometry_gram"}
