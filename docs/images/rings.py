"""Draws rings.png. Needs geomexp and matplotlib: PYTHONPATH=benches python docs/images/rings.py"""

from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.colors import ListedColormap

from geomexp import KernelKMeans
from shapes import rings

COLOURS = ListedColormap(["#0072b2", "#d55e00"])
KERNELS = {"RBF kernel, median rule": "rbf", "Neighbour kernel": "neighbors"}

x, _ = rings(800, np.random.default_rng(0))
ticks = np.linspace(-2.5, 2.5, 400)
grid = np.stack(np.meshgrid(ticks, ticks), axis=-1)
figure, panels = pyplot.subplots(1, 2, figsize=(5.6, 3), layout="constrained")
for panel, (title, kernel) in zip(panels, KERNELS.items()):
    model = KernelKMeans(2, kernel, random_state=0).fit(x)
    regions = model.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    panel.contourf(ticks, ticks, regions, levels=[-0.5, 0.5, 1.5], cmap=COLOURS, alpha=0.13)
    panel.scatter(*x.T, c=model.labels_, cmap=COLOURS, s=6, linewidths=0)
    panel.set_title(title, fontsize=11)
    panel.set_aspect("equal")
    panel.set_axis_off()
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100, metadata={"Software": None})
