"""Writes splines.json: cubic B-splines on uneven times, by SciPy, for tests/answers/curves.rs."""

import json
from pathlib import Path

import numpy as np
from scipy.integrate import quad_vec
from scipy.interpolate import BSpline

N_BASIS, DEGREE, PENALTY = 8, 3, 0.7
EVEN_SHARE = 0.1


def main() -> None:
    rng = np.random.default_rng(0)
    grid = np.array([-3, -2.5, -2.2, -1, 0, 0.3, 0.9, 2, 4, 4.5, 7, 8, 11])
    shares = np.linspace(0, 1, N_BASIS - DEGREE + 1)
    even = np.linspace(grid[0], grid[-1], len(shares))
    inner = ((1 - EVEN_SHARE) * np.quantile(grid, shares) + EVEN_SHARE * even)[1:-1]
    knots = np.r_[[grid[0]] * (DEGREE + 1), inner, [grid[-1]] * (DEGREE + 1)]
    basis = BSpline(knots, np.eye(N_BASIS), DEGREE)
    times = np.r_[grid[0], inner[1], rng.uniform(grid[0], grid[-1], 6), grid[-1]]
    grams = [
        quad_vec(
            lambda t, nu=nu: np.outer(basis(t, nu), basis(t, nu)), *grid[[0, -1]], points=inner
        )[0]
        for nu in range(3)
    ]
    x = (np.sin(grid / 2) + rng.standard_normal((3, len(grid)))).round(3)
    design = basis(grid)
    arrays = {
        "grid": grid,
        "knots": knots,
        "times": times,
        "x": x,
        "lambda": np.array([PENALTY]),
        "coefficients": np.linalg.solve(design.T @ design + PENALTY * grams[2], design.T @ x.T).T,
        **{f"basis{nu}": basis(times, nu).T for nu in range(3)},
        **{f"gram{nu}": grams[nu] for nu in range(3)},
    }
    text = json.dumps({name: values.ravel().tolist() for name, values in arrays.items()})
    Path(__file__).with_name("splines.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
