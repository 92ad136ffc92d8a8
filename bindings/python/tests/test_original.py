"""The original package's modules, signatures and results."""

import copy
import importlib
import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geomexp
from geomexp.clustering import (
    ClusterResult,
    ClusterSpecificIndexStrategy,
    GeometricExpectileClustering,
    GlobalIndexStrategy,
    KMeans,
    LowestIndexTieBreak,
    RandomReinitRule,
    WeightedEuclideanGeometry,
)
from geomexp.kernels import (
    KernelGeometricExpectileClustering,
    KernelKMeans,
    LinearKernel,
    RBFKernel,
)
from geomexp.metrics import adjusted_rand_index

MODULES = {
    "clustering.clustering_base": "ClusterResult expectile_loss",
    "clustering.geometry": "HilbertGeometry EuclideanGeometry GramGeometry "
    "WeightedEuclideanGeometry",
    "clustering.index_strategies": "IndexStrategy BestResponseIndexStrategy GlobalIndexStrategy "
    "ClusterSpecificIndexStrategy CustomIndexStrategy",
    "clustering.policies": "TieBreakRule LowestIndexTieBreak EmptyClusterRule RandomReinitRule",
    "kernels.kernels": "Kernel LinearKernel RBFKernel PolynomialKernel MaternKernel KernelKMeans "
    "KernelGeometricExpectileClustering",
}

NEEDED = inspect.Parameter.empty
RUNS = {"n_init": 10, "max_iter": 100, "tol": 1e-7}
STEPS = {"center_lr": 0.1, "center_steps": 50}
PARTS = dict.fromkeys(["index_strategy", "tie_break_rule", "empty_cluster_rule", "geometry"])
# Between n_clusters and random_state.
SIGNATURES = {
    KMeans: {"max_iter": 100, "tol": 1e-4},
    GeometricExpectileClustering: {"index_radius": 0.5} | PARTS | RUNS | STEPS,
    KernelKMeans: {"kernel": NEEDED} | RUNS,
    KernelGeometricExpectileClustering: {"kernel": NEEDED, "index_radius": 0.5} | RUNS | STEPS,
}
GIVEN = {
    "n_clusters": 3,
    "kernel": RBFKernel(0.01),
    "index_radius": 0.3,
    "index_strategy": GlobalIndexStrategy([1, 1]),
    "tie_break_rule": LowestIndexTieBreak(),
    "empty_cluster_rule": RandomReinitRule(),
    "geometry": WeightedEuclideanGeometry([1, 2]),
    "n_init": 6,
    "max_iter": 40,
    "tol": 1e-5,
    "center_lr": 0.4,
    "center_steps": 7,
    "random_state": 5,
}


@pytest.fixture(params=SIGNATURES)
def method(request):
    return request.param


def made(method, **options):
    needed = {"kernel": RBFKernel(0.1)} if "kernel" in SIGNATURES[method] else {}
    return method(**{"n_clusters": 3} | needed | options)


@pytest.mark.parametrize("path", MODULES)
def test_each_name_is_in_its_module_and_its_package(path):
    module = importlib.import_module("geomexp." + path)
    package = getattr(geomexp, path.split(".")[0])
    for name in MODULES[path].split():
        assert getattr(module, name) is getattr(package, name) and name in package.__all__


def test_a_script_may_import_an_inner_module_first():
    subprocess.run([sys.executable, "-c", "from geomexp.kernels.kernels import *"], check=True)


def test_the_order_and_the_defaults(method):
    expected = {"n_clusters": NEEDED} | SIGNATURES[method] | {"random_state": None}
    found = inspect.signature(method).parameters
    assert [(name, each.default) for name, each in found.items()] == list(expected.items())
    clusterer = made(method)
    assert all(getattr(clusterer, name) == v for name, v in expected.items() if v is not NEEDED)


def test_every_argument_by_position_and_by_name(method, blobs, truth):
    given = {name: GIVEN[name] for name in ("n_clusters", *SIGNATURES[method], "random_state")}
    expected = getattr(geomexp, method.__name__)(**given).fit(blobs)
    for clusterer in method(*given.values()), method(**given):
        assert all(getattr(clusterer, name) is value for name, value in given.items())
        result = clusterer.fit(blobs)
        assert adjusted_rand_index(result.assignments, truth) == 1
        assert (result.objective, result.n_iterations) == (expected.objective_, expected.n_iter_)


def test_each_fit_has_its_own_result(method, blobs):
    clusterer = made(method, random_state=1)
    first = clusterer.fit(blobs)
    kept, second = copy.deepcopy(vars(first)), clusterer.fit(2 * blobs[:50])
    assert type(first) is ClusterResult and len(second.assignments) == 50
    np.testing.assert_equal(vars(first), kept)
    np.testing.assert_equal(vars(pickle.loads(pickle.dumps(first))), kept)
    assert first.converged is True and type(first.n_iterations) is int
    first.centers[:], first.assignments[:] = 0, 0


def test_a_result_holds_the_indices(scatter):
    plain = GeometricExpectileClustering(3, 0.4).fit(scatter)
    residuals = scatter - plain.centers[plain.assignments]
    lengths, indices = np.linalg.norm(residuals, axis=1), plain.metadata["indices"]
    lean = (residuals * indices[plain.assignments]).sum(axis=1)
    assert plain.objective == pytest.approx(np.mean(lengths * (lengths + lean) / 2))

    for kernel in RBFKernel(0.1), LinearKernel():
        result = KernelGeometricExpectileClustering(3, kernel, 0.4).fit(scatter)
        weights = result.metadata["index_weights"]
        assert weights.shape == result.centers.shape == (3, 200)
        assert_allclose(np.diag(weights @ kernel.gram_matrix(scatter) @ weights.T), 0.4**2)


@pytest.mark.parametrize("unit", [1, 1e-6])
def test_defaults_are_the_librarys(method, unit, scatter):
    """The original's absolute tolerance would stop at once in small units."""
    options = {"kernel": LinearKernel()} if "kernel" in SIGNATURES[method] else {}
    ours = getattr(geomexp, method.__name__)(3, random_state=1, **options).fit(unit * scatter)
    clusterer = pickle.loads(pickle.dumps(method(3, random_state=1, **options)))
    assert clusterer.fit(unit * scatter).objective == ours.objective_


@pytest.mark.parametrize(
    "method", [GeometricExpectileClustering, KernelGeometricExpectileClustering]
)
def test_gradient_steps_select_the_published_solver_even_at_their_defaults(method, scatter):
    x, options = scatter[:60], {"kernel": RBFKernel(0.1)} if "kernel" in SIGNATURES[method] else {}
    published = getattr(geomexp, method.__name__)(3, solver="published", random_state=0, **options)
    later = made(method)
    converged, later.center_lr = later.fit(x).objective, 0.1
    for clusterer in made(method, center_lr=0.1), made(method, center_steps=50), later:
        assert clusterer.fit(x).objective == published.fit(x).objective_ > converged


def test_without_a_seed_only_kmeans_varies(method):
    x = np.random.default_rng(1).random((80, 2))
    results = {made(method, n_clusters=8).fit(x).assignments.tobytes() for _ in range(3)}
    seeded = made(method, n_clusters=8, random_state=0).fit(x).assignments.tobytes()
    assert len(results) > 1 if method is KMeans else results == {seeded}


def test_making_a_clusterer_draws_nothing():
    stream = np.random.RandomState(1)
    KMeans(2, random_state=stream)
    assert_array_equal(stream.rand(3), np.random.RandomState(1).rand(3))


BAD = {
    "n_clusters": [0, -1, 2.5, "3", None],
    "kernel": [None, 3, "gauss", RBFKernel],
    "index_radius": [-0.1, 1, np.nan, "wide"],
    "index_strategy": [
        "best",
        object(),
        GlobalIndexStrategy,
        ClusterSpecificIndexStrategy(np.eye(2)),
    ],
    "tie_break_rule": ["last", 3, LowestIndexTieBreak, RandomReinitRule()],
    "empty_cluster_rule": ["drop", 3, LowestIndexTieBreak()],
    "geometry": ["flat", object(), [1, -1]],
    "n_init": [0, 1.5],
    "max_iter": [0, -1],
    "tol": [-1, np.nan],
    "center_lr": [0, -0.1],
    "center_steps": [0],
    "random_state": ["seed", 1.5, ""],
}


def test_a_bad_argument_is_refused_by_the_constructor(method):
    for name in inspect.signature(method).parameters:
        for value in BAD[name]:
            with pytest.raises(ValueError):
                made(method, **{name: value})
