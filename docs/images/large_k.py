"""Draws large_k.png from the table in benchmarks.md. Needs matplotlib."""

from pathlib import Path

from matplotlib import pyplot

page = (Path(__file__).parents[1] / "benchmarks.md").read_text()
lines = page[page.index("| Seconds, cost, recall") :].split("\n\n")[0].splitlines()
head, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
figure, panels = pyplot.subplots(1, 2, figsize=(6.4, 2.8), layout="constrained")
for column, panel in enumerate(panels, 1):
    points = {row[0]: tuple(map(float, row[column].split(",")[:2])) for row in rows}
    ours = [points[effort] for effort in ("quick", "normal", "thorough")]
    panel.plot(*zip(*ours), "o-", color="#0072b2", label="geomexp")
    panel.plot(*zip(points["faiss"], points["SuperKMeans"]), "s", color="#d55e00")
    for name, point in points.items():
        offset = (-34, -10) if name == "normal" else (4, 4)
        panel.annotate(name, point, offset, textcoords="offset points", fontsize=9)
    panel.set(xscale="log", xlabel="CPU seconds", title=head[column])
    panel.margins(0.25, 0.15)
    panel.xaxis.set_major_formatter("{x:g}")
panels[0].set_ylabel("Cost, over faiss's")
panels[0].legend(frameon=False, loc="upper right")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100, metadata={"Software": None})
