"""Markdown tables and verdicts. A NaN is a figure that was not measured, and prints as a dash."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from measure import Run

ABSENT = "-"
MISSED = "**missed**"


@dataclass
class Table:
    """Prints each row as it comes, since a suite takes a while."""

    title: str
    method: str
    columns: Sequence[str]

    def __post_init__(self) -> None:
        print(f"\n### {self.title}\n\n{self.method}\n")
        self.row(*self.columns)
        self.row(*["---"] * len(self.columns))

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)

    def summary(self, name: str, *last: str) -> None:
        """A row that fills only the first and the last columns."""
        self.row(f"**{name}**", *[""] * (len(self.columns) - 1 - len(last)), *last)


def number(value: float) -> str:
    if math.isnan(value):
        return ABSENT
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ABSENT
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{number(seconds / size)} {unit}"


def timing(run: Run) -> str:
    return duration(run.seconds) + (" (one run)" if run.once else "")


def mebibytes(size: float) -> str:
    return f"{number(size / 2**20)} MiB"


def _verdict(value: float, met: bool) -> str:
    return ABSENT if math.isnan(value) else "met" if met else MISSED


def at_least(ratio: float, target: float) -> tuple[str, str]:
    """The cells for a ratio and its target."""
    return number(ratio), f"≥ {target:g}: {_verdict(ratio, ratio >= target)}"


def at_most(ratio: float, target: float) -> tuple[str, str]:
    return number(ratio), f"≤ {target:g}: {_verdict(ratio, ratio <= target)}"


def within(difference: float, tolerance: float) -> str:
    if math.isnan(difference):
        return ABSENT
    return f"{difference:+.1e}: {_verdict(difference, abs(difference) <= tolerance)}"


def change(ours: Run, peer: Run) -> float:
    """How far our objective is above the peer's, as a share of the peer's."""
    return ours.objective / peer.objective - 1


def percent(share: float) -> str:
    return ABSENT if math.isnan(share) else f"{100 * share:+.3f}%"


def no_higher(ours: Run, peer: Run) -> str:
    excess, rounding = change(ours, peer), 1e-9
    return ABSENT if math.isnan(excess) else f"{excess:+.1e}: {_verdict(excess, excess < rounding)}"


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))
