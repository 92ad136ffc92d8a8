"""Kernels, geometries, index strategies and rules: their methods, and a caller's own."""

import importlib.util

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geomexp
from geomexp.clustering import (
    BestResponseIndexStrategy,
    ClusterSpecificIndexStrategy,
    CustomIndexStrategy,
    EmptyClusterRule,
    EuclideanGeometry,
    GeometricExpectileClustering,
    GlobalIndexStrategy,
    GramGeometry,
    HilbertGeometry,
    IndexStrategy,
    LowestIndexTieBreak,
    RandomReinitRule,
    TieBreakRule,
    WeightedEuclideanGeometry,
    expectile_loss,
)
from geomexp.kernels import (
    Kernel,
    KernelGeometricExpectileClustering,
    KernelKMeans,
    LinearKernel,
    MaternKernel,
    PolynomialKernel,
    RBFKernel,
)

ROWS = np.array([[3.0, 4], [1, 0]])
RNG = np.random.default_rng(0)


@pytest.fixture
def plain(repository):
    spec = importlib.util.spec_from_file_location("plain", repository / "reference" / "plain.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def assert_same(ours, expected):
    assert_array_equal(ours.labels_, expected.labels)
    assert_allclose(ours.cluster_centers_, expected.centers, atol=1e-9)
    assert_allclose(ours.indices_, expected.indices, atol=1e-9)
    assert (ours.objective_, ours.n_iter_) == (pytest.approx(expected.objective), expected.n_iter)


def published(start, **parts):
    return geomexp.GeometricExpectileClustering(len(start), init=start, solver="published", **parts)


class Doubled(RBFKernel):
    def __call__(self, X, Y=None):
        return 2 * super().__call__(X, Y)


class Quadratic(Kernel):
    def __init__(self, offset):
        self._offset = offset

    def __call__(self, X, Y):
        return (X @ Y.T + self._offset) ** 2


class Centred(Kernel):
    def gram_matrix(self, X):
        return (X - X.mean(axis=0)) @ (X - X.mean(axis=0)).T


@pytest.mark.parametrize(
    ("kernel", "between"),
    [
        (LinearKernel(), 3),
        (RBFKernel(), np.exp(-20)),
        (RBFKernel(0.1), np.exp(-2)),
        (PolynomialKernel(), 64),
        (PolynomialKernel(2, 4), 49),
        (PolynomialKernel(degree=2, coef0=0), 9),
        (MaternKernel(), (1 + 60**0.5) * np.exp(-(60**0.5))),
        (MaternKernel(0.5, 2), np.exp(-(5**0.5))),
        (Doubled(gamma=0.1), 2 * np.exp(-2)),
        (Quadratic(4), 49),
    ],
    ids=lambda each: type(each).__name__,
)
def test_gram_matrices(kernel, between):
    gram = kernel.gram_matrix(ROWS.tolist())
    assert gram.shape == (2, 2)
    assert_allclose([gram[0, 1], gram[1, 0]], between)


@pytest.mark.parametrize("method", [KernelKMeans, KernelGeometricExpectileClustering])
def test_a_callers_kernel(method, blobs):
    for own, same, factor in (
        (Quadratic(3), PolynomialKernel(2, 3), 1),
        (Doubled(0.01), RBFKernel(0.01), 2),
        (Centred(), LinearKernel(), 1),
    ):
        expected = factor * method(3, same).fit(blobs).objective
        assert method(3, own).fit(blobs).objective == pytest.approx(expected, rel=1e-5)


def test_an_estimator_heeds_a_subclass_of_a_kernel(blobs):
    doubled, single = (geomexp.KernelKMeans(3, k(0.01)).fit(blobs) for k in (Doubled, RBFKernel))
    assert doubled.score(blobs) == pytest.approx(2 * single.score(blobs))
    with pytest.raises(ValueError, match="Centred must define __call__"):
        geomexp.KernelKMeans(3, Centred()).fit(blobs)


class Sobolev(HilbertGeometry):
    """Values, and the steps between them."""

    def inner(self, vector, rows):
        return rows @ vector + np.diff(rows) @ np.diff(vector)


class Stretched(EuclideanGeometry):
    def __init__(self, factor):
        self.factor = factor

    def inner(self, vector, rows):
        return self.factor * super().inner(vector, rows)

    def squared_norm(self, rows):
        return self.factor * super().squared_norm(rows)


@pytest.mark.parametrize(
    ("geometry", "squares", "products"),
    [
        (EuclideanGeometry(), [25, 1], [0.5, -0.1]),
        (WeightedEuclideanGeometry([2, 3]), [66, 2], [1.8, -0.2]),
        (GramGeometry(gram_matrix=[[2, 1], [1, 3]]), [90, 2], [2, 0]),
        (Sobolev(), [26, 2], [0.8, -0.4]),
        (Stretched(4), [100, 4], [2, -0.4]),
    ],
)
def test_geometries_and_the_loss(geometry, squares, products):
    index, norms = np.array([-0.1, 0.2]), np.sqrt(squares)
    assert_allclose(geometry.squared_norm(ROWS), squares)
    assert_allclose(geometry.norm(rows=ROWS), norms)
    assert_allclose(geometry.inner(vector=index, rows=ROWS), products, atol=1e-15)
    assert_allclose(expectile_loss(ROWS, index, geometry), norms * (norms + products) / 2)
    assert expectile_loss(residuals=ROWS[:0], index=index, geometry=geometry).shape == (0,)


def test_the_loss_is_euclidean_by_default():
    assert_allclose(expectile_loss(ROWS, [0.5, 0]), [16.25, 0.75])


def test_a_callers_geometry(plain, scatter):
    gram = np.array([[2.0, -1, 0], [-1, 3, -1], [0, -1, 2]])
    expected = plain.expectile(plain.Coordinates(scatter, gram), scatter[:3])
    assert_same(published(scatter[:3], geometry=Sobolev()).fit(scatter), expected)
    own, same = (GeometricExpectileClustering(3, geometry=g) for g in (Stretched(4), [4, 4, 4]))
    assert own.fit(scatter).objective == same.fit(scatter).objective


def test_a_norm_without_an_inner_product_is_refused(scatter):
    class Taxicab(EuclideanGeometry):
        def norm(self, rows):
            return abs(rows).sum(axis=1)

    with pytest.raises(ValueError, match="Taxicab.norm does not agree"):
        GeometricExpectileClustering(3, geometry=Taxicab()).fit(scatter)


def test_the_strategies_methods():
    # The first cluster's sum of d t is (16, 20), and the second's row lies on its centre.
    x, centers = np.vstack([ROWS, [7, 7]]), np.array([[0.0, 0], [7, 7]])
    old, zeros = np.array([[0.1, 0], [0, 0.2]]), np.zeros((2, 2))
    best = [-0.5 * np.array([16, 20]) / 656**0.5, old[1]]
    weighted = [-0.5 * np.array([3 * 73**0.5 + 1, 4 * 73**0.5]), old[1]]
    weighted[0] /= 2 * np.linalg.norm(weighted[0] * [1, 2])
    both, each = [[0.3, 0.4]] * 2, [[0, -0.5], [0, 0]]
    for strategy, first, later in (
        (BestResponseIndexStrategy(), zeros, best),
        (BestResponseIndexStrategy(geometry=WeightedEuclideanGeometry([1, 4])), zeros, weighted),
        (GlobalIndexStrategy([3, 4]), both, both),
        (ClusterSpecificIndexStrategy([[0, -2], [0, 0]]), each, each),
        (CustomIndexStrategy(lambda *seen: -seen[3]), zeros, -old),
        (
            CustomIndexStrategy(lambda *_: old, lambda k, d, r, rng: r * np.eye(k)),
            np.eye(2) / 2,
            old,
        ),
        (CustomIndexStrategy(lambda *_: old, lambda *seen: seen[3] + 0.1), zeros + 0.1, old),
    ):
        assert isinstance(strategy, IndexStrategy)
        assert_allclose(strategy.initialize(2, 2, 0.5, RNG), first)
        assert_allclose(strategy.update(x, np.array([0, 0, 1]), centers, old, 0.5), later)
    assert old.tolist() == [[0.1, 0], [0, 0.2]]


class Drawn(IndexStrategy):
    """Keeps a random direction for each cluster."""

    def initialize(self, k, d, radius, rng):
        directions = rng.randn(k, d) + rng.integers(3, size=(k, d))
        self.drawn = radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        return self.drawn

    def update(self, X, assignments, centers, indices, radius):
        return indices


class Halved(BestResponseIndexStrategy):
    def update(self, X, assignments, centers, indices, radius):
        return super().update(X, assignments, centers, indices, radius / 2)


def test_a_callers_strategy(plain, scatter):
    space, start, drawn = plain.Coordinates(scatter), scatter[:3], Drawn()
    fit = published(start, index_strategy=drawn, random_state=1).fit(scatter)
    assert_same(fit, plain.expectile(space, start, fixed=drawn.drawn))
    fit = published(start, index_strategy=Halved()).fit(scatter)
    assert_same(fit, plain.expectile(space, start, radius=0.25))

    clusterer = GeometricExpectileClustering(
        3, 0.3, CustomIndexStrategy(drawn.update, drawn.initialize)
    )
    first, again = (clusterer.fit(scatter).metadata["indices"] for _ in range(2))
    assert_array_equal(first, again)
    assert_allclose(np.linalg.norm(first, axis=1), 0.3)


def test_a_best_response_keeps_its_own_geometry(scatter):
    wide = WeightedEuclideanGeometry([4, 4, 4])
    for geometry in None, wide:
        clusterer = GeometricExpectileClustering(
            2, 0.5, BestResponseIndexStrategy(wide), geometry=geometry
        )
        assert_allclose(np.linalg.norm(clusterer.fit(scatter).metadata["indices"], axis=1), 0.25)


def test_the_rules_methods():
    assert LowestIndexTieBreak()(np.array([[2, 1, 1], [0, 0, 0]]), RNG).tolist() == [1, 0]
    centers, indices = np.full((3, 2), 9.0), np.full((3, 2), 0.1)
    for rng in RNG, np.random.RandomState(0):
        moved, leans = RandomReinitRule()(ROWS, np.array([1, 1]), centers, indices, rng)
        assert sorted(moved.tolist()) == [[1, 0], [3, 4], [9, 9]] and moved[1, 0] == 9
        assert leans.tolist() == [[0, 0], [0.1, 0.1], [0, 0]]
    assert centers.min() == 9 and indices.min() == 0.1


class Highest(TieBreakRule):
    """The last of the clusters that are within a margin of the cheapest."""

    def __init__(self, margin):
        self.margin = margin

    def __call__(self, costs, rng):
        near = costs <= costs.min(axis=1, keepdims=True) + self.margin
        return costs.shape[1] - 1 - near[:, ::-1].argmax(axis=1)


class ToTheLongestRow(EmptyClusterRule):
    def __call__(self, X, assignments, centers, indices, rng):
        empty = sorted(set(range(len(centers))) - set(assignments))
        centers[empty] = X[np.argsort(-np.linalg.norm(X, axis=1))[: len(empty)]]
        indices[empty] = 0.1
        return centers, indices


@pytest.mark.parametrize("margin", [0, 0.05])
def test_a_callers_tie_rule(margin, plain, scatter):
    x, start, rule = np.round(2 * scatter), 2 * np.eye(3), Highest(margin)
    expected = plain.expectile(plain.Coordinates(x), start, tie=lambda costs: rule(costs, None))
    assert_same(published(start, tie_break_rule=rule).fit(x), expected)
    assert published(start).fit(x).objective_ != pytest.approx(expected.objective)


@pytest.mark.parametrize("weights", [None, np.array([1.0, 2, 3])])
def test_a_callers_rule_for_empty_clusters(weights, plain, scatter):
    start, rule = np.vstack([scatter[:2], np.full((2, 3), 99)]), ToTheLongestRow()
    expected = plain.expectile(
        plain.Coordinates(scatter, weights),
        start,
        tie=lambda costs: costs.argmin(axis=1),
        repair=lambda *state: rule(scatter, *state, None),
    )
    assert_same(published(start, empty_cluster_rule=rule, geometry=weights).fit(scatter), expected)


def test_rules_that_draw_repeat_under_the_default_solver(blobs, truth):
    class Jittered(LowestIndexTieBreak):
        draws = []

        def __call__(self, costs, rng):
            self.draws.append(rng.random())
            return super().__call__(costs + 1e-12 * rng.random(costs.shape), rng)

    clusterer = GeometricExpectileClustering(3, 0.5, None, Jittered(), ToTheLongestRow(), n_init=2)
    first, second = clusterer.fit(blobs), clusterer.fit(blobs)
    half = len(Jittered.draws) // 2
    assert half > 1 and Jittered.draws[:half] == Jittered.draws[half:]
    assert first.objective == second.objective
    assert geomexp.metrics.adjusted_rand_index(first.assignments, truth) == 1


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"tie_break_rule": lambda costs, rng: costs}, "must return shape"),
        ({"tie_break_rule": lambda costs, rng: costs.argmin(axis=1) + 2**32}, "from 0 to 1"),
        ({"tie_break_rule": lambda costs, rng: costs.argmin(axis=1) / 2}, "whole numbers"),
        ({"empty_cluster_rule": lambda x, labels, centers, indices, rng: centers}, "a pair"),
        ({"empty_cluster_rule": lambda x, labels, *rest: rest[:2]}, "empty"),
    ],
)
def test_a_rules_bad_result_is_refused(part, message):
    with pytest.raises(ValueError, match=message):
        published([[0, 0], [99, 99]] if "empty_cluster_rule" in part else ROWS, **part).fit(ROWS)


@pytest.mark.parametrize(
    ("base", "method", "argument"),
    [
        (Kernel, "__call__", "kernel"),
        (Sobolev, "inner", "geometry"),
        (Drawn, "initialize", "index_strategy"),
        (Drawn, "update", "index_strategy"),
        (LowestIndexTieBreak, "__call__", "tie_break_rule"),
        (RandomReinitRule, "__call__", "empty_cluster_rule"),
    ],
)
@pytest.mark.parametrize("failure", [KeyError("mine"), TypeError("mine")])
def test_an_exception_in_a_part_comes_back_as_itself(base, method, argument, failure, blobs):
    def fail(*_):
        raise failure

    part = {argument: type("Failing", (base,), {method: fail})()}
    if argument == "empty_cluster_rule":
        clusterer = published([[0, 0], [99, 99]], **part)
    else:
        clusterer = (KernelKMeans if argument == "kernel" else GeometricExpectileClustering)(
            3, **part
        )
    with pytest.raises(type(failure)) as raised:
        clusterer.fit(blobs)
    assert raised.value is failure


@pytest.mark.parametrize(
    ("part", "arguments"),
    [
        (RBFKernel, [0]),
        (RBFKernel, ["wide"]),
        (PolynomialKernel, [0]),
        (PolynomialKernel, [2, np.nan]),
        (MaternKernel, [-1]),
        (MaternKernel, [1.5, 0]),
        (WeightedEuclideanGeometry, [[1, 0]]),
        (WeightedEuclideanGeometry, [np.eye(2)]),
        (WeightedEuclideanGeometry, [[]]),
        (GramGeometry, [np.ones((2, 3))]),
        (GramGeometry, [[[1, 1], [0, 1]]]),
        (GramGeometry, [[[1, 2], [2, 1]]]),
        (BestResponseIndexStrategy, ["flat"]),
        (GlobalIndexStrategy, [[0, 0]]),
        (ClusterSpecificIndexStrategy, [[[np.inf]]]),
        (CustomIndexStrategy, [3]),
    ],
)
def test_a_parts_bad_argument_is_refused_by_its_constructor(part, arguments):
    with pytest.raises(ValueError):
        part(*arguments)
