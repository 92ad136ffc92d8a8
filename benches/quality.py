"""The tables of docs/quality.md: what the search and the rules for the radius gain, and cost."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from geomexp.kernels import RBFKernel
from measure import in_turns
from ours import Array, Method, fit
from report import MISSED, Table, at_least, at_most, number, percent
from workloads import DATA, LETTER, present, scenarios, tails

Sample = tuple[Array, NDArray[np.intp]]
Source = Callable[[int], Sample]  # from a seed; a real set ignores it

SEEDS = range(20)
FEW_SEEDS = range(5)
RADII = (0, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99)
STUDY_SETS = (
    *("growth", "canadian_weather", "tecator", "phoneme", "gunpoint", "italy_power"),
    *("ais", "wdbc", "thyroid", "dlbcl", "wholesale"),
)
MIXED_UNITS = ("ais", "wdbc", "thyroid", "wholesale")


def read(name: str) -> Sample:
    table = np.loadtxt(DATA / f"{name}.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1].astype(np.intp)


def study_set(name: str) -> Sample:
    x, classes = read(name)
    if name == "dlbcl":  # class 0 holds the cells outside every gate
        return x[classes > 0], classes[classes > 0]
    return (scale(x) if name in MIXED_UNITS else x), classes


def other_sets() -> Iterator[tuple[str, Sample]]:
    yield "iris", datasets.load_iris(return_X_y=True)
    wine, cultivars = datasets.load_wine(return_X_y=True)
    yield "wine, scaled", (scale(wine), cultivars)
    yield "digits", datasets.load_digits(return_X_y=True)
    if DATA.exists():
        for name in MIXED_UNITS:
            yield f"{name}, unscaled", read(name)
        for name, step in (("letter", 10), ("shuttle", 20)):
            x, classes = read(name)
            yield f"{name}, every {step}th row", (x[::step], classes[::step])


def family(shape: str, d: int, seed: int) -> Sample:
    """600 rows in three clusters whose means are 4 apart, with noise of about unit variance."""
    rng, n = np.random.default_rng(seed), 600
    classes = rng.choice(3, n, p=[0.8, 0.1, 0.1] if shape == "round, unequal sizes" else None)
    noise = rng.standard_normal((n, d))
    if shape == "round, unequal spreads":
        noise *= np.array([0.5, 1, 1.5])[classes, None]
    elif shape == "elliptical":
        noise = np.einsum("nij,nj->ni", rng.standard_normal((3, d, d))[classes], noise) / d**0.5
    elif shape == "Student's t, 3 degrees":
        noise /= np.sqrt(rng.chisquare(3, (n, 1)))
    elif shape == "log-normal":
        noise = np.exp(0.7 * noise)
    angle = 2 * np.pi * classes / 3
    noise[:, :2] += 4 / 3**0.5 * np.column_stack([np.cos(angle), np.sin(angle)])
    return noise, classes


def simulated_sets() -> Iterator[tuple[str, Source]]:
    for shape in (
        *("round", "round, unequal sizes", "round, unequal spreads"),
        *("elliptical", "Student's t, 3 degrees", "log-normal"),
    ):
        for d in (2, 10):
            yield f"{shape}, d = {d}", partial(family, shape, d)
    for d, k in ((2, 4), (8, 6)):
        yield f"tails, d = {d}, k = {k}", partial(scenarios.tails, 600, d, k)
    for kind, tau in (("symmetric", 0.7), ("cyclic", 1.4), ("ramp", 1.4)):
        yield f"{kind} curves", partial(scenarios.curves, kind, tau=tau)


def same_for_every_seed(sets: Iterable[tuple[str, Sample]]) -> Iterator[tuple[str, Source]]:
    for name, sample in sets:
        yield name, partial(lambda rows, _seed: rows, sample)


def cost_ratio(call: Callable[..., object], base: dict[str, Any], other: dict[str, Any]) -> float:
    first, second = in_turns(partial(call, **base), partial(call, **other))
    return second / first


def search_on_curves() -> None:
    table = Table(
        "Search on curves",
        f"`curves(kind, seed, tau=1.4)` at r = 0.95; mean ARI over {len(SEEDS)} seeds, and in "
        "brackets the mean objective as a share of that of the restarts alone.",
        ["Curves", "k-means", "Published", "Restarts alone", "Default", "Target"],
    )
    for kind, target in (("cyclic", 0.75), ("ramp", 0.98)):
        scores, objectives = [], []
        for seed in SEEDS:
            x, classes = scenarios.curves(kind, seed, tau=1.4)
            expectile = partial(fit, "expectile", x, 3, index_radius=0.95, random_state=seed)
            models = [
                fit("kmeans", x, 3, random_state=seed),
                expectile(solver="published"),
                expectile(n_refine=0),
                expectile(),
            ]
            scores.append([adjusted_rand_score(classes, model.labels_) for model in models])
            objectives.append([model.objective_ / models[2].objective_ for model in models])
        ari, share = np.mean(scores, axis=0), np.mean(objectives, axis=0)
        cells = [f"{a:.2f} ({s:.2f})" for a, s in zip(ari[1:], share[1:], strict=True)]
        table.row(kind, f"{ari[0]:.2f}", *cells, at_least(ari[-1], target)[1])


def search_in_kmeans() -> None:
    table = Table(
        "Search in k-means",
        "Our objective against that of scikit-learn with ten restarts; "
        f"means over {len(SEEDS)} seeds.",
        ["Data", "Restarts alone", "Default", "Seeds on which ours is lower", "Target"],
    )
    for workload in present(tails(20_000, 2, 50), LETTER):
        x, k = workload.x, workload.k
        theirs = np.array([KMeans(k, n_init=10, random_state=s).fit(x).inertia_ for s in SEEDS])
        restarts = np.array(
            [fit("kmeans", x, k, random_state=s, n_refine=0).objective_ for s in SEEDS]
        )
        ours = np.array([fit("kmeans", x, k, random_state=s).objective_ for s in SEEDS])
        table.row(
            str(workload),
            *(percent(found.mean() / theirs.mean() - 1) for found in (restarts, ours)),
            f"{(ours < theirs).sum()} of {len(SEEDS)}",
            "lower: " + ("met" if ours.mean() < theirs.mean() else MISSED),
        )


def cost_of_search() -> None:
    table = Table(
        "Cost of the search",
        "Time of a default fit over that of its restarts alone.",
        ["Method", "Data", "Ratio", "Target"],
    )
    curves = scenarios.curves("cyclic", 0, tau=1.4)[0]
    rbf = RBFKernel(0.02)
    cases: list[tuple[Method, str, Array, int, dict[str, Any]]] = [
        ("kmeans", "cyclic curves", curves, 3, {}),
        ("expectile", "cyclic curves, r = 0.95", curves, 3, {"index_radius": 0.95}),
    ]
    shapes: tuple[tuple[Method, int, int, int, dict[str, Any]], ...] = (
        ("kmeans", 20_000, 2, 50, {}),
        ("kmeans", 200_000, 8, 16, {}),
        ("expectile", 20_000, 16, 8, {}),
        ("kernel_kmeans", 1_500, 16, 5, {"kernel": rbf}),
        ("kernel_expectile", 1_500, 16, 5, {"kernel": rbf}),
    )
    for method, n, d, k, options in shapes:
        cases.append((method, str(tails(n, d, k)), tails(n, d, k).x, k, options))
    for method, name, x, k, options in cases:
        ratio = cost_ratio(partial(fit, method, x, k, **options), {"n_refine": 0}, {})
        table.row(method, name, *at_most(ratio, 3))


def rule_scores(sample: Sample, seed: int) -> list[float]:
    """ARI of k-means, the mixture, both rules and the best radius; then the radius of `auto`."""
    x, classes = sample
    k = len(np.unique(classes))
    expectile = partial(fit, "expectile", x, k, random_state=seed)
    components = PCA(min(6, x.shape[1]), random_state=seed).fit_transform(x)
    auto = expectile(index_radius_rule="auto")
    partitions = (
        fit("kmeans", x, k, random_state=seed).labels_,
        GaussianMixture(k, n_init=10, random_state=seed).fit_predict(components),
        expectile(index_radius_rule="skewness").labels_,
        auto.labels_,
    )
    ceiling = max(adjusted_rand_score(classes, expectile(index_radius=r).labels_) for r in RADII)
    return [*(adjusted_rand_score(classes, p) for p in partitions), ceiling, auto.index_radius_]


def rules(title: str, sets: Iterable[tuple[str, Source]]) -> tuple[float, float, float]:
    """Prints a table; returns the mean ARI of `auto`, its worst loss and its highest cost."""
    table = Table(
        title,
        f"Mean ARI over {len(FEW_SEEDS)} seeds.",
        ["Data", "k-means", "Mixture", "`skewness`", "`auto`", "Best r", "r of `auto`", "Cost"],
    )
    means, costs = [], []
    for name, source in sets:
        scores = np.array([rule_scores(source(seed), seed) for seed in FEW_SEEDS])
        x, classes = source(0)
        expectile = partial(fit, "expectile", x, len(np.unique(classes)))
        costs.append(cost_ratio(expectile, {}, {"index_radius_rule": "auto"}))
        means.append(scores[:, :-1].mean(axis=0))
        radius = f"{np.median(scores[:, -1]):g}"
        table.row(name, *(f"{ari:z.2f}" for ari in means[-1]), radius, f"{costs[-1]:.1f}")
    overall = np.mean(means, axis=0)
    table.row("**Mean**", *(f"**{ari:.2f}**" for ari in overall), "", "")
    return overall[3], max(row[0] - row[3] for row in means), max(costs)


def rules_on_study_sets() -> None:
    if not DATA.exists():
        print(f"\nSkipped the real data sets: there is no {DATA}.")
        return
    sets = same_for_every_seed((name, study_set(name)) for name in STUDY_SETS)
    mean, loss, cost = rules("Eleven real sets", sets)
    print(
        f"\nMean ARI of `auto`: {number(mean)} ({at_least(mean, 0.52)[1]}). "
        f"Largest loss to k-means: {loss:.2f} ({at_most(loss, 0.1)[1]}). "
        f"Highest cost: {cost:.1f} ({at_most(cost, 10)[1]})."
    )


if __name__ == "__main__":
    search_on_curves()
    search_in_kmeans()
    cost_of_search()
    rules_on_study_sets()
    rules("Other real sets", same_for_every_seed(other_sets()))
    rules("Simulated clusters", simulated_sets())
