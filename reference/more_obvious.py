"""More kinds of table for `obvious.py`. The mixture was tuned on `TRIED`, not on `HELD_OUT`."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from obvious import Array, Sample, beside, blobs, few, none, spread

Kind = Callable[[Generator], Sample]


def shaped(noise: Callable[[Generator, tuple[int, ...]], Array], gap: float = 1.0) -> Kind:
    """`few`, with clusters that are not Gaussian."""

    def kind(rng: Generator) -> Sample:
        centers = gap * spread(rng, int(rng.integers(2, 5)), int(rng.integers(2, 5)))
        labels = rng.permutation(np.repeat(np.arange(len(centers)), rng.integers(80, 400)))
        return centers[labels] + noise(rng, (len(labels), centers.shape[1])), labels

    return kind


def changed(kind: Kind, change: Callable[[Generator, Array], Array]) -> Kind:
    def other(rng: Generator) -> Sample:
        x, labels = kind(rng)
        return change(rng, x), labels

    return other


def factor_noise(rng: Generator, n: int) -> Array:
    d = int(rng.integers(5, 60))
    return rng.standard_normal((n, 2)) @ rng.standard_normal((2, d)) + rng.standard_normal((n, d))


def zero_heavy(rng: Generator, shape: tuple[int, ...]) -> Array:
    return rng.lognormal(0, rng.uniform(0.5, 1), shape) * (
        rng.random(shape) < rng.uniform(0.2, 0.7)
    )


def two_blocks(rng: Generator, n: int) -> Array:
    chances = (rng.dirichlet(np.full(rng.integers(3, 8), 2.0)) for _ in range(2))
    return np.hstack([np.eye(len(p))[rng.choice(len(p), n, p=p)] for p in chances])


def latent_classes(rng: Generator) -> Sample:
    k = int(rng.integers(2, 5))
    labels = rng.integers(k, size=int(rng.integers(200, 1000)))
    flags = np.repeat(np.eye(k), 8, axis=1)[labels]
    flipped = np.abs(flags - (rng.random(flags.shape) < 0.05))
    return np.hstack([flipped, rng.standard_normal((len(labels), rng.integers(4)))]), labels


def unequal_spreads(rng: Generator) -> Sample:
    centers = 5 * spread(rng, 3, int(rng.integers(2, 5)))
    x, labels = blobs(rng, centers, [int(size) for size in rng.integers(50, 600, 3)])
    return centers[labels] + (x - centers[labels]) * np.array([0.1, 1, 5])[labels, None], labels


def small(rng: Generator) -> Sample:
    centers = spread(rng, int(rng.integers(2, 5)), int(rng.integers(1, 4)))
    return blobs(rng, centers, int(rng.integers(10, 25)))


def with_wild_rows(rng: Generator, x: Array) -> Array:
    """In a column of their own, so that each row's cluster is still plain."""
    wild = rng.standard_normal(len(x)) * np.where(rng.random(len(x)) < 0.01, 1000, 1)
    return np.column_stack([x, wild])


def correlated(rng: Generator, shape: tuple[int, ...]) -> Array:
    return (rng.standard_normal(shape) + rng.standard_normal((shape[0], 1))) / np.sqrt(2)


def lattice(rng: Generator) -> Sample:
    places = np.indices((int(rng.integers(2, 4)), 3)).reshape(2, -1).T * rng.uniform(9, 14)
    return blobs(rng, places.astype(np.float64), int(rng.integers(40, 200)))


def tilted(rng: Generator) -> Sample:
    """Each cluster is long in a direction of its own."""
    k, d = int(rng.integers(2, 5)), int(rng.integers(2, 6))
    x, labels = blobs(rng, 4 * spread(rng, k, d), int(rng.integers(80, 300)))
    axes = rng.standard_normal((k, d))
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return x + 4 * rng.standard_normal((len(x), 1)) * axes[labels], labels


def counts(rng: Generator) -> Sample:
    k = int(rng.integers(2, 5))
    labels = rng.integers(k, size=int(rng.integers(200, 1000)))
    rates = 1 + rng.uniform(40, 200) * np.eye(k)
    return rng.poisson(rates[labels]).astype(np.float64), labels


def turned(rng: Generator, x: Array) -> Array:
    return x @ np.linalg.qr(rng.standard_normal((x.shape[1], x.shape[1])))[0]


def many_clusters(rng: Generator) -> Sample:
    centers = spread(rng, int(rng.integers(6, 10)), int(rng.integers(3, 9)))
    return blobs(rng, centers, [int(size) for size in rng.integers(30, 300, len(centers))])


TRIED: dict[str, Kind] = {
    "skewed clusters": shaped(lambda rng, shape: rng.exponential(1, shape), 1.5),
    "square clusters": shaped(lambda rng, shape: rng.uniform(-1.7, 1.7, shape)),
    "skewed noise": beside(lambda rng, n: rng.lognormal(0, 1, (n, rng.integers(2, 20)))),
    "correlated noise": beside(factor_noise),
    "zero-heavy noise": beside(lambda rng, n: zero_heavy(rng, (n, int(rng.integers(1, 5))))),
    "shuffled dummies": changed(beside(two_blocks), lambda rng, x: rng.permutation(x, axis=1)),
    "latent classes": latent_classes,
    "unequal spreads": unequal_spreads,
    "small": small,
    "wild values": changed(few, with_wild_rows),
    "one correlated log-normal": none(lambda rng, shape: np.exp(correlated(rng, shape))),
    "one zero-heavy": none(zero_heavy),
    "only coin flips": none(lambda rng, shape: rng.random(shape) < rng.uniform(0.1, 0.5)),
}
HELD_OUT: dict[str, Kind] = {
    "lattice": lattice,
    "tilted": tilted,
    "counts": counts,
    "many clusters": many_clusters,
    "log-normal clusters": changed(few, lambda rng, x: np.exp(x * rng.uniform(0.1, 0.5))),
    "heavy tails": shaped(lambda rng, shape: rng.standard_t(3, shape), 2),
    "clipped": changed(few, lambda rng, x: np.minimum(x, np.quantile(x, 0.9, axis=0))),
    "turned noise": changed(beside(lambda rng, n: rng.standard_normal((n, 15))), turned),
    "sums of columns": changed(few, lambda rng, x: np.column_stack([x, x.sum(1), x[:, 0]])),
    "uniform noise": beside(lambda rng, n: rng.random((n, rng.integers(5, 50)))),
    "count noise": beside(lambda rng, n: rng.poisson(2, (n, 5)).astype(np.float64)),
    "one clipped": none(lambda rng, shape: rng.standard_normal(shape).clip(-0.5, 1.5)),
    "one exponential": none(lambda rng, shape: rng.exponential(1, shape)),
    "one rounded": none(lambda rng, shape: (2 * correlated(rng, shape)).round()),
    "one wide": none(lambda rng, shape: rng.standard_normal((shape[0], 20 * shape[1]))),
}
