"""Generated shapes, each a function of a number of rows and a random generator."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.float64]
Classes = NDArray[np.intp]
Sample = tuple[Array, Classes]
TAU = 2 * np.pi


def _polar(radius: NDArray[np.floating], angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def rings(n: int, rng: Generator, radii: tuple[float, ...] = (1, 2), noise: float = 0.1) -> Sample:
    classes = rng.integers(len(radii), size=n)
    exact = _polar(np.array(radii, dtype=float)[classes], rng.uniform(0, TAU, n))
    return rng.normal(exact, noise), classes


def three_rings(n: int, rng: Generator) -> Sample:
    return rings(n, rng, (1, 2, 3), 0.12)


def blurred_rings(n: int, rng: Generator) -> Sample:
    return rings(n, rng, noise=0.17)


def moons(n: int, rng: Generator) -> Sample:
    classes = rng.integers(2, size=n)
    arcs = _polar(1.0 - 2 * classes, rng.uniform(0, TAU / 2, n))
    return rng.normal(arcs + np.outer(classes, [1, 0.5]), 0.11), classes


def spirals(n: int, rng: Generator) -> Sample:
    classes, along = rng.integers(2, size=n), 2 * TAU * np.sqrt(rng.uniform(0.02, 1, n))
    return rng.normal(_polar(along, along + classes * TAU / 2), 0.25), classes


def stripes(n: int, rng: Generator) -> Sample:
    classes, along = rng.integers(4, size=n), rng.uniform(0, 12, n)
    return np.column_stack([along, rng.normal(classes + 0.5 * np.sin(along), 0.1)]), classes


def helices(n: int, rng: Generator) -> Sample:
    classes, along = rng.integers(2, size=n), rng.uniform(0, 3 * TAU, n)
    exact = np.column_stack([_polar(1.0 - 2 * classes, along), along / 2])
    return rng.normal(exact, 0.12), classes


def face(n: int, rng: Generator) -> Sample:
    classes = rng.choice(4, n, p=[0.55, 0.1, 0.1, 0.25])
    angle = np.where(classes == 0, rng.uniform(0, TAU, n), rng.uniform(0.58, 0.92, n) * TAU)
    places = np.array([[0, 0], [-1, 1], [1, 1], [0, 0]])[classes]
    exact = places + _polar(np.array([3, 0, 0, 1.7])[classes], angle)
    return rng.normal(exact, np.array([0.08, 0.22, 0.22, 0.1])[classes, None]), classes


def uneven_blobs(n: int, rng: Generator) -> Sample:
    classes = rng.choice(4, n, p=[0.6, 0.25, 0.1, 0.05])
    places = np.array([[0, 0], [7, 0], [2, 6.5], [7, 5]])[classes]
    return rng.normal(places, np.array([1.5, 0.8, 0.5, 0.3])[classes, None]), classes


def touching_blobs(n: int, rng: Generator) -> Sample:
    classes = rng.integers(16, size=n)
    return rng.normal(4.5 * np.column_stack(np.divmod(classes, 4))), classes


def heavy_tails(n: int, rng: Generator) -> Sample:
    classes = rng.integers(3, size=n)
    return _polar(np.full(n, 5.0), classes * TAU / 3) + rng.standard_t(2.5, (n, 2)), classes


def rounded_moons(n: int, rng: Generator) -> Sample:
    x, classes = moons(n, rng)
    return np.round(12 * x), classes


def wide_blobs(n: int, rng: Generator, d: int = 50) -> Sample:
    classes = rng.integers(5, size=n)
    return rng.normal(rng.normal(0, 5.5 / d**0.5, (5, d))[classes]), classes


def wide_rings(n: int, rng: Generator, d: int = 50) -> Sample:
    x, classes = rings(n, rng, noise=0.05)
    return rng.normal(x @ np.linalg.qr(rng.normal(size=(d, 2)))[0].T, 0.05), classes


def many_blobs(n: int, rng: Generator) -> Sample:
    places = [rng.uniform(0, 40, 2)]
    while len(places) < 30:
        place = rng.uniform(0, 40, 2)
        if np.linalg.norm(places - place, axis=1).min() > 4.2:
            places.append(place)
    classes = rng.integers(len(places), size=n)
    return rng.normal(np.array(places)[classes]), classes


def cigars(n: int, rng: Generator) -> Sample:
    classes = rng.integers(3, size=n)
    return rng.normal(np.outer(classes, [2, 1]), [3, 0.17]), classes


def tiles(n: int, rng: Generator) -> Sample:
    """Uniform rectangles of unequal size, with narrow gaps."""
    corners = np.array([[0, 0], [4.3, 0], [4.3, 1.3], [0, 3.3]])
    sides = np.array([[4, 3], [2, 1], [2, 1.7], [6.3, 0.6]])
    classes = rng.choice(4, n, p=sides.prod(1) / sides.prod(1).sum())
    return corners[classes] + sides[classes] * rng.random((n, 2)), classes


def core_and_halo(n: int, rng: Generator) -> Sample:
    classes = rng.integers(2, size=n)
    radius = np.where(classes, np.sqrt(rng.uniform(1, 25, n)), rng.rayleigh(0.25, n))
    return _polar(radius, rng.uniform(0, TAU, n)), classes


def dusty_face(n: int, rng: Generator) -> Sample:
    """A tenth of the rows are uniform dust, of class -1, which is not scored."""
    x, classes = face(n, rng)
    x[: n // 10], classes[: n // 10] = rng.uniform(-4, 4, (n // 10, 2)), -1
    return x, classes


def _strokes(n: int, rng: Generator, lines: list[list[list[float]]], noise: float) -> Sample:
    """Each class lies along a line through some corners."""
    classes, x = rng.integers(len(lines), size=n), np.empty((n, 2))
    for label, corners in enumerate(map(np.array, lines)):
        ends = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
        along = rng.uniform(0, ends[-1], np.sum(classes == label))
        x[classes == label] = np.column_stack([np.interp(along, ends, c) for c in corners.T])
    return rng.normal(x, noise), classes


def letters(n: int, rng: Generator) -> Sample:
    corners: list[list[list[float]]] = [
        [[0, 4], [0, 0], [3, 0]],
        [[1, 4], [4, 4], [1, 1], [4, 1]],
        [[5, 0], [5, 4], [8, 0], [8, 4]],
    ]
    return _strokes(n, rng, corners, 0.13)


def hooks(n: int, rng: Generator) -> Sample:
    corners: list[list[list[float]]] = [
        [[6, 0], [0, 0], [0, 2], [5, 2]],
        [[1, 1], [6, 1], [6, 3], [0, 3]],
    ]
    return _strokes(n, rng, corners, 0.15)


def rays(n: int, rng: Generator) -> Sample:
    classes = rng.integers(7, size=n)
    exact = _polar(np.where(classes, rng.uniform(1.6, 5, n), 0), classes * TAU / 6)
    return rng.normal(exact, np.where(classes, 0.12, 0.35)[:, None]), classes


def shells(n: int, rng: Generator) -> Sample:
    classes, toward = rng.integers(2, size=n), rng.normal(size=(n, 3))
    radius = rng.normal(1 + classes, 0.12)
    return toward * (radius / np.linalg.norm(toward, axis=1))[:, None], classes


def cradle(n: int, rng: Generator) -> Sample:
    classes = (rng.random(n) < 0.2).astype(np.intp)
    exact = _polar(2.5 * (1 - classes), rng.uniform(0.4, 1.1, n) * TAU)
    return rng.normal(exact, np.where(classes, 0.5, 0.3)[:, None]), classes


def comets(n: int, rng: Generator) -> Sample:
    classes = rng.integers(4, size=n)
    tails = _polar(rng.exponential(1.5, n), (classes + 1.2) * TAU / 4)
    return rng.normal(_polar(np.full(n, 2.0), classes * TAU / 4) + tails, 0.35), classes


def ellipses(n: int, rng: Generator) -> Sample:
    classes = rng.integers(9, size=n)
    noise = np.einsum("nij,nj->ni", rng.normal(0, 0.6, (9, 2, 2))[classes], rng.normal(size=(n, 2)))
    return 5 * np.column_stack(np.divmod(classes, 3)) + noise, classes


def sheets(n: int, rng: Generator) -> Sample:
    classes, plane = rng.integers(3, size=n), rng.uniform(0, 4, (n, 2))
    return np.column_stack([plane, rng.normal(classes + np.sin(plane[:, 0]), 0.08)]), classes


Shape = Callable[[int, Generator], Sample]
TUNED_ON: tuple[Shape, ...] = (
    *(three_rings, blurred_rings, moons, spirals, stripes, helices, face),
    *(uneven_blobs, touching_blobs, heavy_tails, rounded_moons, wide_blobs, wide_rings),
    *(many_blobs, cigars, tiles, core_and_halo, dusty_face),
)
# Written after the kernel's constants were fixed.
HELD_OUT: tuple[Shape, ...] = letters, hooks, rays, shells, cradle, comets, ellipses, sheets
