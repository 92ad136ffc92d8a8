"""A picture of each cluster's most typical series."""

from typing import TYPE_CHECKING, Any

from ._channels import channels_of
from ._inputs import Data
from ._measurements import listed

if TYPE_CHECKING:
    from ._base import Clusterer

# In inches. Beyond so many rows, the clusters of one channel wrap into columns.
_PANEL_WIDTH, _PANEL_HEIGHT, _MOST_ROWS = 5.0, 1.6, 6


def plot_series(fit: "Clusterer", X: Data, n: int = 3) -> Any:
    """Draws each cluster's `n` most typical series of `X` as they were measured, the first in bold.

    There is a panel for each cluster and channel. Aligned curves are drawn at their shifted times.
    It needs matplotlib, and returns the figure.
    """
    import matplotlib.pyplot as plt

    curves = fit._new_curves(X)
    typical, labels = fit._typical_rows(curves, n), fit.predict(curves)
    raw, ids, shifts = channels_of(curves._raw), listed(curves.ids), curves.shifts
    smoother, k, n_channels = curves._source.smoother, len(typical), len(raw.each)
    columns = n_channels if n_channels > 1 else -(-k // _MOST_ROWS)
    rows = -(-k * n_channels // columns)
    figure, axes = plt.subplots(
        rows,
        columns,
        sharex="col",
        sharey="col" if n_channels > 1 else True,
        squeeze=False,
        figsize=(_PANEL_WIDTH * columns + 1, _PANEL_HEIGHT * rows + 0.6),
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
                color=f"C{cluster}",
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
