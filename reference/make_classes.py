"""Writes classes.json: where StepMix's latent classes go from a given start."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from stepmix.stepmix import StepMix

K, ROWS, LEVELS = 3, 400, (2, 3, 4, 3, 5, 2)
STEPS = 3000


def table(holes: float) -> NDArray[np.float64]:
    rng = np.random.default_rng(1)
    labels = np.arange(ROWS) % K
    chances = [0.1 / count + 0.9 * rng.dirichlet([0.6] * count, K) for count in LEVELS]
    x = np.array([[rng.choice(len(own[j]), p=own[j]) for own in chances] for j in labels], float)
    x[K:][rng.random((ROWS - K, len(LEVELS))) < holes] = np.nan
    return x


def case(holes: float) -> dict[str, object]:
    """The start puts each row with the one of the first K from which it differs least."""
    x = table(holes)
    differences = (x[:, None] != x[None, :K]) & ~np.isnan(x[:, None])
    start = np.eye(K)[differences.sum(axis=2).argmin(axis=1)]
    model = StepMix(K, measurement="categorical_nan", max_iter=1, progress_bar=0).fit(x)
    model._m_step(x, start)
    for _ in range(STEPS):
        model._m_step(x, model.predict_proba_class(x))
    return {
        "codes": np.nan_to_num(x, nan=-1).astype(int).tolist(),
        "log_likelihood": model.score(x) * ROWS,
        "shares": model.weights_.tolist(),
    }


if __name__ == "__main__":
    cases = [case(holes) for holes in (0, 0.15)]
    Path(__file__).with_name("classes.json").write_text(
        json.dumps(cases, separators=(",", ":")) + "\n"
    )
