"""Kinds of series whose classes anyone can see. Each draws one series of a class, without noise."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from ours import Array

Classes = NDArray[np.intp]
Kind = Callable[[Generator, Array, int], Array]


def _bump(t: Array, at: float, width: float) -> Array:
    return np.exp(-0.5 * ((t - at) / width) ** 2)


def peaks(rng: Generator, t: Array, own: int) -> Array:
    """One peak or two."""
    first = rng.random()
    second = (first + rng.uniform(0.15, 0.85)) % 1
    return _bump(t, 0.1 + 0.8 * first, 0.025) + own * _bump(t, 0.1 + 0.8 * second, 0.025)


def _pulses(rng: Generator, t: Array, own: int) -> Array:
    u = (t - rng.uniform(0.2, 0.8)) / 0.08
    return np.asarray((np.exp(-2 * u * u), np.sin(np.pi * u) * (abs(u) < 1))[own])


def _waves(rng: Generator, t: Array, own: int) -> Array:
    return np.asarray(np.sin(2 * np.pi * ((4, 7)[own] * t + rng.random())))


def _steps(rng: Generator, t: Array, own: int) -> Array:
    return np.where(t > rng.uniform(0.2, 0.8), 1.0 - 2 * own, 0.0)


def _bursts(rng: Generator, t: Array, own: int) -> Array:
    at = rng.uniform(0.15, 0.85)
    return _bump(t, at, 0.05) * np.sin(2 * np.pi * (15, 35)[own] * (t - at))


def _decays(rng: Generator, t: Array, own: int) -> Array:
    """A sudden rise and a slow fall, or the reverse."""
    u = (1 - 2 * own) * (t - rng.uniform(0.25, 0.75))
    return np.exp(-abs(u) / 0.06) * (u > 0)


def _beats(rng: Generator, t: Array, own: int) -> Array:
    """At a pace of its own; spikes alone, or each with a dip after it."""
    phase = (rng.uniform(4.5, 5.5) * t + rng.random()) % 1
    return _bump(phase, 0.3, 0.04) - 0.7 * own * _bump(phase, 0.5, 0.06)


def _ringing(rng: Generator, t: Array, own: int) -> Array:
    """Of any strength; damped soon or late."""
    u = np.maximum(t - rng.uniform(0.05, 0.4), 0)
    return np.asarray(rng.uniform(0.8, 1.3) * np.exp(-u / (0.06, 0.3)[own]) * np.sin(80 * u))


def _chirps(rng: Generator, t: Array, own: int) -> Array:
    """Slow waves that quicken, or keep their pace."""
    return np.asarray(np.sin(2 * np.pi * (3.3 * t + (6, 0)[own] * t * t + rng.random())))


def _plateaus(rng: Generator, t: Array, own: int) -> Array:
    """Of any length; up or down."""
    start = rng.uniform(0.1, 0.5)
    return np.where((t > start) & (t < start + rng.uniform(0.15, 0.4)), 1.0 - 2 * own, 0.0)


def _spikes(rng: Generator, t: Array, own: int) -> Array:
    """Three narrow ones or three wide ones."""
    places = np.array([0.2, 0.5, 0.8]) + rng.uniform(-0.1, 0.1, 3)
    return np.sum([_bump(t, at, (0.008, 0.025)[own]) for at in places], axis=0)


def _forms(rng: Generator, t: Array, own: int) -> Array:
    """Triangles or saw teeth."""
    phase = (5.4 * t + rng.random()) % 1
    return (2 * abs(2 * phase - 1) - 1, 2 * phase - 1)[own]


def _ramps(rng: Generator, t: Array, own: int) -> Array:
    """A sudden rise or a slow one."""
    return np.asarray(np.tanh((t - rng.uniform(0.3, 0.7)) / (0.01, 0.1)[own]))


def _dips(rng: Generator, t: Array, own: int) -> Array:
    """A slow swell, with or without a dip in it."""
    swell = 0.5 * np.sin(2 * np.pi * (1.3 * t + rng.random()))
    return np.asarray(swell - own * _bump(t, rng.uniform(0.15, 0.85), 0.02))


def _echoes(rng: Generator, t: Array, own: int) -> Array:
    """A peak, and after it a smaller one up or down."""
    at = rng.uniform(0.15, 0.7)
    return 1.5 * _bump(t, at, 0.02) + (0.8, -0.8)[own] * _bump(t, at + 0.1, 0.02)


TUNED: list[Kind] = [peaks, _pulses, _waves, _steps, _bursts]
TUNED += [_decays, _beats, _ringing, _chirps, _plateaus]
# These had a say only in how series are moved in time.
LATER: list[Kind] = [_spikes, _forms, _ramps, _dips, _echoes]


def draw(kind: Kind, classes: Classes, length: int, noise: float, seed: int) -> Array:
    rng, t = default_rng(seed), np.linspace(0, 1, length)
    return rng.normal([kind(rng, t, own) for own in classes], noise)
