"""The chart of how much faster wgtensor is than the best peer."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

# Text stays text, and equal figures give equal files.
matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wgtensor", "font.size": 9})


def draw_chart(series: dict[str, dict[str, float]], path: Path) -> None:
    """`series` has a ratio for each case of each interface. Bars start at 1, so losses go left."""
    series = {label: ratios for label, ratios in series.items() if ratios}
    names = list(next(iter(series.values()), {}))
    figure = Figure(figsize=(7.5, 0.3 * len(names) + 1), layout="constrained")
    axes = figure.subplots()
    for index, (label, ratios) in enumerate(series.items()):
        places = [names.index(name) + 0.4 * index - 0.2 for name in ratios]
        axes.barh(places, [ratio - 1 for ratio in ratios.values()], 0.4, left=1, label=label)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("Times as fast as the best WebGPU peer")
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(path, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
