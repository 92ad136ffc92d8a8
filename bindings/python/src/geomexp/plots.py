"""Pictures of a fit, which need matplotlib. Each draws on `ax`, or a new figure, and returns it."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Labels, doubles
from ._base import Clusterer, own
from ._channels import channels_of
from ._description import QUARTILES, Description
from ._display import column_titles
from ._inputs import Data
from ._measurements import listed
from .curves import Features
from .explain import describe_clusters
from .metrics import silhouette_widths, suggested_k

__all__ = [
    "plot_clusters",
    "plot_curves",
    "plot_k",
    "plot_profiles",
    "plot_series",
    "plot_silhouette",
]

Axes: TypeAlias = Any

MOST_IN_LEGEND = 12
MOST_POINTS, MOST_CURVES = 20_000, 300
OUTLIER_COLOUR = "0.55"
# In inches. Beyond so many rows, the clusters of one channel wrap into columns.
PANEL_WIDTH, PANEL_HEIGHT, MOST_PANEL_ROWS = 5.0, 1.6, 6


def _pyplot() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError as failure:
        raise ImportError("plots need matplotlib: pip install 'geomexp-rs[plots]'") from failure
    return pyplot


def _axes(ax: Axes | None, height: float = 4.8) -> Axes:
    if ax is not None:
        return ax
    return _pyplot().subplots(figsize=(6.8, height), layout="constrained")[1]


def _colour(cluster: int, k: int) -> Any:
    from matplotlib import colormaps

    if cluster < 0:
        return OUTLIER_COLOUR
    return colormaps["tab10"](cluster) if k <= 10 else colormaps["turbo"]((cluster + 0.5) / k)


def _legend(ax: Axes, k: int) -> None:
    if k <= MOST_IN_LEGEND:
        key = ax.legend(title="Cluster", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for handle in key.legend_handles:
            handle.set_alpha(1)


def _some(n: int, most: int) -> Any:
    return np.random.default_rng(0).permutation(n)[:most]


def _plane(fit: Clusterer, X: Data, labels: Labels) -> tuple[Array, list[str]]:
    """Two columns of numbers as they are; or else the plane that spreads the clusters most."""
    model, view = fit._serving(), fit._view(X)
    x = model.values(b"filled", view) if "allows_missing" in model.results else np.array(view.x)
    if x.shape[1] <= 2 and not model.fields:
        rows = np.column_stack([x, np.arange(len(x))])
        return rows[:, :2], [*column_titles(fit), "Row"][:2]
    columns = [x[:, j : j + 1] for j in range(x.shape[1]) if j not in model.fields]
    for j, field in model.fields.items():
        columns.append(x[:, j, None] == field.codes[:32] if field.codes.size else x[:, j, None])
    z = np.hstack(columns).astype(float)
    z = (z - z.mean(0)) / np.where(z.std(0) > 0, z.std(0), 1)
    groups = np.unique(labels, return_inverse=True)[1]
    means = np.array([z[groups == j].mean(0) for j in range(groups.max() + 1)])[groups]
    # A little of the spread within clusters gives two of them their second axis.
    axes = np.linalg.svd((means + 0.2 * (z - means))[_some(len(z), 2000)], full_matrices=False)[2]
    points = np.column_stack([z @ axes[:2].T, np.arange(len(z))])
    return points[:, :2], ["First direction (standardised)", "Second direction"]


def plot_clusters(fit: Clusterer, X: Data, *, ax: Axes | None = None) -> Axes:
    """The rows by cluster. More than two columns are shown in the plane that parts them most."""
    labels, ax, k = own(fit).predict(X), _axes(ax), fit.n_clusters_
    (points, titles), shown = _plane(fit, X, labels), _some(len(labels), MOST_POINTS)
    size = float(np.clip(8000 / len(shown), 2, 20))
    for cluster in np.unique(labels).tolist():
        mine, title = shown[labels[shown] == cluster], "Outlier" if cluster < 0 else str(cluster)
        ax.scatter(*points[mine].T, s=size, color=_colour(cluster, k), linewidths=0, label=title)
    ax.set(xlabel=titles[0], ylabel=titles[1])
    _legend(ax, k)
    return ax


def plot_profiles(
    fit: Clusterer | Description, X: Data | None = None, *, most: int = 8, ax: Axes | None = None
) -> Axes:
    """A description, or that of a fit on `X`, for its `most` telling columns.

    A number shows each cluster's median and quartiles as percentiles of all rows, and a level its
    share of each cluster. A grey tick marks all rows together.
    """
    if not isinstance(fit, Description):
        if X is None:
            raise ValueError("plot_profiles needs X, or what describe_clusters returned")
        fit = describe_clusters(fit, X)
    groups, k = fit._groups(most), len(fit.highlights)
    ax = _axes(ax, 1.2 + len(groups) * min(0.2 + 0.09 * k, 0.8))
    rows, at = np.array([own for _, own in groups], np.intp).reshape(-1, k), np.arange(len(groups))
    is_level = np.array([fit["level"][row] is not None for row in rows[:, 0]], bool)
    for stripe in at[::2]:
        ax.axhspan(stripe - 0.5, stripe + 0.5, color="0.95", linewidth=0)
    overall = np.where(is_level, fit["overall_share"][rows[:, 0]], 0.5)
    ax.vlines(100 * overall, at - 0.42, at + 0.42, color=OUTLIER_COLOUR)
    for cluster, mine in enumerate(rows.T):
        y, colour = at + 0.75 * ((cluster + 0.5) / k - 0.5), _colour(cluster, k)
        lower, median, upper = (100 * fit[f"{name}_rank"][mine] for name in QUARTILES)
        ax.hlines(y, lower, upper, color=colour, linewidth=2)
        ax.plot(median, y, "o", color=colour, markersize=5, label=str(cluster))
        ax.plot(100 * fit["share"][mine], y, "s", color=colour, markersize=5)
    meanings = ["Percentile: median and quartiles"] * (not is_level.all())
    meanings += ["squares: share of the cluster, %"] * bool(is_level.any())
    ax.set(xlim=(-3, 103), ylim=(len(at) - 0.5, -0.5), xlabel="; ".join(meanings))
    ax.set_yticks(at, [title.replace("$", r"\$") for title, _ in groups])
    _legend(ax, k)
    return ax


def plot_silhouette(fit: Clusterer, X: Data, *, ax: Axes | None = None) -> Axes:
    """Each row's silhouette width, falling within each cluster. The mean is dashed."""
    widths, ax, start, middles = silhouette_widths(X, own(fit)), _axes(ax), 0.0, []
    for cluster in range(fit.n_clusters_):
        mine = np.sort(widths[fit.labels_ == cluster])[::-1]
        colour, y = _colour(cluster, fit.n_clusters_), start + np.arange(len(mine) + 1)
        ax.fill_betweenx(y, np.append(mine, 0), step="post", color=colour, linewidth=0)
        middles.append(y.mean())
        start = y[-1] + 0.02 * len(widths)
    ax.axvline(np.nanmean(widths), color="0.3", linestyle="--")
    ax.set(xlabel="Silhouette width", ylabel="Cluster (size)", ylim=(start, -0.02 * len(widths)))
    ax.set_xlim(right=1)
    ax.set_yticks(middles, [f"{j} ({size})" for j, size in enumerate(fit.sizes_)])
    return ax


def plot_k(sweep: Clusterer | Mapping[str, ArrayLike], *, ax: Axes | None = None) -> Axes:
    """What chose k, in a result of `metrics.sweep_k` or in a mixture that had a range."""
    if isinstance(sweep, Clusterer):
        if len(getattr(sweep, "k_profile_", ())) < 2:
            raise ValueError("this fit compared no mixtures: plot a result of metrics.sweep_k")
        sweep = {"k": sweep.k_profile_[:, 0], "criterion": sweep.k_profile_[:, -1]}
        chosen, rule = int(np.asarray(sweep["k"])[np.argmin(sweep["criterion"])]), "criterion"
    else:
        chosen, rule = suggested_k(sweep)
    columns, ax = {name: doubles(own, name) for name, own in sweep.items()}, _axes(ax)
    known = [name for name, own in columns.items() if np.isfinite(own).any()]
    shown = [name for name in ("silhouette", "stability") if name in known and rule != "criterion"]
    shown, order = shown or [rule if rule == "criterion" else "objective"], np.argsort(columns["k"])
    for name in shown:
        ax.plot(columns["k"][order], columns[name][order], "o-", label=name)
    ax.axvline(chosen, color="0.3", linestyle="--", label=f"k = {chosen}, by {rule}")
    ax.set(xlabel="Number of clusters", ylabel=", ".join(shown).capitalize(), xticks=columns["k"])
    ax.legend(frameon=False)
    return ax


def plot_curves(
    fit: Clusterer,
    X: Data,
    *,
    grid: ArrayLike | None = None,
    channel: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Each row as a curve, and each cluster's mean in bold.

    `grid` has the position of each column; for smoothed curves, the times to draw. Of several
    channels it draws one. For a fit to features, see `plot_series`.
    """
    if "_curves" in vars(own(fit)):
        X = fit._new_curves(X)
        if isinstance(X, Features):
            raise ValueError("features are not curves: draw the series with plot_series")
        ends = fit._curve_source().smoother["range"]
        times = np.linspace(ends[0], ends[1], 200) if grid is None else doubles(grid, "grid")
        values = np.atleast_3d(X.evaluate(times, derivative=0))[:, :, channel]
    else:
        values = np.array(fit._view(X).x)
        times = np.arange(values.shape[1], dtype=float) if grid is None else doubles(grid, "grid")
    labels, ax, k = fit.predict(X), _axes(ax), fit.n_clusters_
    for row in _some(len(values), MOST_CURVES):
        ax.plot(times, values[row], color=_colour(labels[row], k), alpha=0.2, linewidth=0.8)
    for cluster in np.unique(labels[labels >= 0]).tolist():
        mean = np.ma.masked_invalid(values[labels == cluster]).mean(0)
        ax.plot(times, mean, color="black", linewidth=4)
        ax.plot(times, mean, color=_colour(cluster, k), linewidth=2.5, label=str(cluster))
    ax.set(
        xlabel="Column" if grid is None and "_curves" not in vars(fit) else "Time", ylabel="Value"
    )
    _legend(ax, k)
    return ax


def plot_series(fit: Clusterer, X: Data, n: int = 3) -> Any:
    """Draws each cluster's `n` most typical series of `X` as they were measured, the first in bold.

    There is a panel for each cluster and channel. Aligned curves are drawn at their shifted times.
    So it makes a figure of its own, and returns that.
    """
    curves = own(fit)._new_curves(X)
    typical, labels = fit._typical_rows(curves, n), fit.predict(curves)
    raw, ids, shifts = channels_of(curves._raw), listed(curves.ids), curves.shifts
    smoother, k, n_channels = curves._source.smoother, len(typical), len(raw.each)
    columns = n_channels if n_channels > 1 else -(-k // MOST_PANEL_ROWS)
    rows = -(-k * n_channels // columns)
    figure, axes = _pyplot().subplots(
        rows,
        columns,
        sharex="col",
        sharey="col" if n_channels > 1 else True,
        squeeze=False,
        figsize=(PANEL_WIDTH * columns + 1, PANEL_HEIGHT * rows + 0.6),
        layout="constrained",
    )
    for number, panel in enumerate(axes.flat):
        cluster, channel = divmod(number, n_channels)
        if cluster >= k:
            panel.set_visible(False)
            continue
        for rank, row in enumerate(typical[cluster]):
            t, value = raw.each[channel].points(row, smoother["grid"])
            panel.plot(
                t if shifts is None else t - shifts[row],
                value,
                color=_colour(cluster, k),
                linewidth=0.8 if rank else 1.6,
                alpha=0.45 if rank else 1,
                marker="." if len(t) == 1 else None,
                label=str(ids[row]),
            )
        title = f"Cluster {cluster} ({(labels == cluster).sum()} series)"
        if n_channels > 1:
            title += ", " + (raw.names[channel] or f"channel {channel}")
        panel.set_title(title, loc="left", fontsize="medium", parse_math=False)
    figure.supxlabel("Time" if shifts is None else "Time, less the shift", fontsize="medium")
    return figure
