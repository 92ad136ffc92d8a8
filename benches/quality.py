"""The tables of docs/quality.md. Name some of PARTS to print only those."""

import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from geomexp.kernels import RBFKernel
from measure import in_turns
from obvious_tables import obvious_tables
from ours import Array, Method, fit
from report import ABSENT, MISSED, Table, at_least, at_most, percent
from workloads import DATA, LETTER, present, scenarios, tails

Classes = NDArray[np.intp]
Sample = tuple[Array, Classes]
Labelled = tuple[str, Array, Classes]
Source = Callable[[int], Sample]  # from a seed

SEEDS = range(20)
FEW_SEEDS = range(3)
R_SCRIPT = Path(__file__).with_name("tables.R")
MOST_ROWS = 2000
MOST_COLUMNS_TO_CHOOSE = 18
# The sets that were in view when the rule for the radius was made.
SEEN_BY_THE_RULE = {
    *("growth", "canadian_weather", "tecator", "phoneme", "gunpoint", "italy_power"),
    *("ais", "wdbc", "thyroid", "dlbcl", "wholesale"),
}


def real_group(group: str) -> list[Labelled]:
    if not DATA.exists():
        print(f"\nSkipped the real {group}: there is no {DATA}.")
        return []
    sys.path.insert(0, str(DATA.parent / "reference"))
    import real_sets

    return list(real_sets.load(group))


def labelled(name: str, table: Array) -> Labelled:
    """The complete rows, or a sample of them. The last column has the classes."""
    table = table[~np.isnan(table).any(axis=1)]
    if len(table) > MOST_ROWS:
        table = table[np.random.default_rng(0).choice(len(table), MOST_ROWS, replace=False)]
    return name, table[:, :-1], np.unique(table[:, -1], return_inverse=True)[1]


def read(path: Path) -> Labelled:
    return labelled(path.stem, np.genfromtxt(path, delimiter=",", skip_header=1))


def from_r(*arguments: object) -> str:
    """What tables.R prints, or nothing without R."""
    if not shutil.which("Rscript"):
        return ""
    command = ["Rscript", str(R_SCRIPT), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def r_tables() -> list[Labelled]:
    with tempfile.TemporaryDirectory() as folder:
        from_r("held_out", folder)
        return [read(path) for path in sorted(Path(folder).glob("*.csv"))]


def held_out_tables() -> list[Labelled]:
    files = DATA / "letter.csv", DATA / "incomplete" / "mice_protein.csv", DATA / "shuttle.csv"
    return [*r_tables(), *(read(path) for path in files if path.exists())]


def mclust_score(x: Array, classes: Classes) -> float:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, x, delimiter=",")
        labels = from_r("mclust", file.name, classes.max() + 1).split()
    return float(adjusted_rand_score(classes, labels)) if labels else math.nan


def mean_score(classes: Classes, partitions: Iterable[ArrayLike]) -> float:
    return float(np.mean([adjusted_rand_score(classes, labels) for labels in partitions]))


def our_score(method: Method, x: Array, classes: Classes, **options: Any) -> float:
    fits = (fit(method, x, int(classes.max()) + 1, seed, **options) for seed in FEW_SEEDS)
    return mean_score(classes, (model.labels_ for model in fits))


def gaussian_score(x: Array, classes: Classes) -> float:
    models = (GaussianMixture(classes.max() + 1, random_state=seed) for seed in FEW_SEEDS)
    return mean_score(classes, (model.fit_predict(x) for model in models))


def cells(scores: Iterable[float], digits: int = 2) -> list[str]:
    return [ABSENT if math.isnan(score) else f"{score:z.{digits}f}" for score in scores]


def score_tables(title: str, sets: list[Labelled]) -> Array:
    """Prints a table, and returns its means."""
    table = Table(
        title,
        f"Mean ARI over {len(FEW_SEEDS)} seeds.",
        ["Set", "k-means", "mclust", "scikit-learn", "No lean", "Mixture", "k chosen"],
    )
    rows = []
    for name, x, classes in sets:
        choices = (fit("mixture", x, 9, seed, k_min=1).labels_ for seed in FEW_SEEDS)
        scores = (
            our_score("kmeans", x, classes, scale="standard"),
            mclust_score(x, classes),
            gaussian_score(scale(x), classes),
            our_score("mixture", x, classes, lean="none"),
            our_score("mixture", x, classes),
            mean_score(classes, choices) if x.shape[1] <= MOST_COLUMNS_TO_CHOOSE else math.nan,
        )
        rows.append(scores)
        table.row(name, *cells(scores))
    means: Array = np.nanmean(rows, axis=0)
    table.summary("Mean", *cells(means, 3))
    return means


def real_tables() -> None:
    if sets := real_group("tables") + real_group("more/tables"):
        *_, known, _ = score_tables("Real tables", sets)
        print(f"\nk known: {at_least(known, 0.53)[1]}.")
    score_tables("Held-out tables", held_out_tables())


def mixture_on_tails() -> None:
    table = Table(
        "Tails",
        f"k is chosen from 1 to 9 on {len(FEW_SEEDS)} seeds. The gains are in the mean log density "
        "of as many new rows, over `GaussianMixture` with the true k and five starts.",
        ["Data", "k chosen", "Gain, no lean", "Gain", "ARI, no lean", "ARI"],
    )
    for n, d, k in (500, 4, 3), (3000, 2, 3), (3000, 4, 4), (3000, 8, 5), (4000, 16, 6):
        chosen, rows = [], []
        for seed in FEW_SEEDS:
            both, classes = scenarios.tails(2 * n, d, k, seed)
            x, new = both[:n], both[n:]
            chosen.append(str(fit("mixture", x, 9, k_min=1).n_clusters_))
            peer = GaussianMixture(k, n_init=5, random_state=0).fit(x).score(new)
            models = fit("mixture", x, k, lean="none"), fit("mixture", x, k)
            gains = [model.score(new) - peer for model in models]
            rows.append(gains + [adjusted_rand_score(classes[:n], m.labels_) for m in models])
        table.row(f"{n:,} x {d}, k = {k}", ", ".join(chosen), *cells(np.mean(rows, axis=0)))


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
        yield shape, partial(family, shape, 10)
    for kind, tau in (("symmetric", 0.7), ("cyclic", 1.4), ("ramp", 1.4)):
        yield f"{kind} curves", partial(scenarios.curves, kind, tau=tau)


def simulated() -> None:
    table = Table(
        "Simulated clusters",
        f"Mean ARI over {len(FEW_SEEDS)} sets and {len(FEW_SEEDS)} seeds, on unscaled columns.",
        ["Data", "k-means", "`auto`", "scikit-learn", "Mixture"],
    )
    for name, source in simulated_sets():
        rows = [
            (
                our_score("kmeans", *sample),
                our_score("expectile", *sample, index_radius_rule="auto"),
                gaussian_score(*sample),
                our_score("mixture", *sample),
            )
            for sample in map(source, FEW_SEEDS)
        ]
        table.row(name, *cells(np.mean(rows, axis=0)))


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
        f"means over {len(FEW_SEEDS)} seeds.",
        ["Data", "Restarts alone", "Default", "Seeds on which ours is lower", "Target"],
    )
    for workload in present(tails(20_000, 2, 50), LETTER):
        x, k = workload.x, workload.k
        theirs = np.array([KMeans(k, n_init=10, random_state=s).fit(x).inertia_ for s in FEW_SEEDS])
        restarts = np.array(
            [fit("kmeans", x, k, random_state=s, n_refine=0).objective_ for s in FEW_SEEDS]
        )
        ours = np.array([fit("kmeans", x, k, random_state=s).objective_ for s in FEW_SEEDS])
        table.row(
            str(workload),
            *(percent(found.mean() / theirs.mean() - 1) for found in (restarts, ours)),
            f"{(ours < theirs).sum()} of {len(FEW_SEEDS)}",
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
    expectile = partial(fit, "expectile", curves, 3)
    ratio = cost_ratio(expectile, {}, {"index_radius_rule": "auto"})
    table.row("expectile", "cyclic curves, `auto` over a default fit", *at_most(ratio, 10))


def radius_rules() -> None:
    table = Table(
        "The rules on real data",
        f"Mean ARI over the sets and {len(FEW_SEEDS)} seeds.",
        ["Group", "Sets", "k-means", "`skewness`", "`auto`", "Worst loss of `auto` to k-means"],
    )
    for title, group, scaling in (
        ("Tables, scaled", "tables", "standard"),
        ("Tables, unscaled", "tables", "none"),
        ("Curves", "curves", "none"),
        ("Shapes", "shapes", "none"),
    ):
        scores = {
            name: [
                our_score("kmeans", x, classes, scale=scaling),
                our_score("expectile", x, classes, scale=scaling, index_radius_rule="skewness"),
                our_score("expectile", x, classes, scale=scaling, index_radius_rule="auto"),
            ]
            for name, x, classes in real_group(group)
        }
        for is_seen, word in (True, "seen"), (False, "unseen"):
            if names := [name for name in scores if (name in SEEN_BY_THE_RULE) == is_seen]:
                means = np.mean([scores[name] for name in names], axis=0)
                loss, worst = max((scores[name][0] - scores[name][2], name) for name in names)
                lost = f"{loss:.2f}, {worst}" if loss >= 0.005 else "none"
                table.row(title, f"{len(names)} {word}", *cells(means), lost)


PARTS = (
    *(obvious_tables, real_tables, mixture_on_tails, simulated, radius_rules),
    *(search_on_curves, search_in_kmeans, cost_of_search),
)

if __name__ == "__main__":
    by_name = {part.__name__: part for part in PARTS}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
