"""Tables as text, and as HTML for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from ._inputs import Inputs

# A heading, and then the rows.
Cells = Sequence[Sequence[str]]

MOST_SHOWN = 8


def number(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.3g}"


def as_text(cells: Cells) -> str:
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def as_html(lines: Iterable[str], *tables: Cells) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    def table(cells: Cells) -> str:
        body = "".join(row(own, "td") for own in cells[1:])
        return f"<table><thead>{row(cells[0], 'th')}</thead><tbody>{body}</tbody></table>"

    return f"<div><p>{'<br>'.join(map(escape, lines))}</p>{''.join(map(table, tables))}</div>"


def column_titles(fit: Inputs) -> list[str]:
    return list(fit._names() or (f"column {j}" for j in range(fit._fitted()["n_columns"])))


def fit_as_html(fit: Inputs) -> str:
    """The summary, and each cluster's size and its means in the first columns of numbers."""
    model = fit._fitted()
    shown = []
    if "cluster_means" in model.results and "_curves" not in vars(fit):
        shown = [j for j in range(model["n_columns"]) if j not in model.fields][:MOST_SHOWN]
    titles = column_titles(fit)
    rows = [
        [str(cluster), str(size), *(number(model["cluster_means"][cluster, j]) for j in shown)]
        for cluster, size in enumerate(model["sizes"])
    ]
    heading = ["cluster", "size", *(f"mean {titles[j]}" for j in shown)]
    return as_html(fit.summary().splitlines(), [heading, *rows])
