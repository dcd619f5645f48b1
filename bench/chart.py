"""Draw run.py's main table: Halocline beside its peers and the one-step limit."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from results import Results, figure

COLOURS = {"Halocline": "#0b6fa4", "JAX": "#e69f00", "Devito": "#3a9d78", "Plain": "#a8adb3"}
INK = "#222222"


def draw(results: Results, path: Path) -> None:
    """Rates span three decades, so each work is drawn as a multiple of its own limit."""
    rows = results.works
    bars = [{"Halocline": row.rate} | row.peers for row in rows]
    height = sum(max(len(rates), 2) + 1 for rates in bars)
    chart = Figure(figsize=(8.5, 1.3 + 0.15 * height), dpi=150, layout="constrained")
    axes = chart.subplots()

    top, middles = 0, []
    for row, rates in zip(rows, bars):
        room = max(len(rates), 2)
        middles.append(top + (room - 1) / 2)
        ranked = sorted(rates.items(), key=lambda item: list(COLOURS).index(item[0]))
        for place, (name, rate) in enumerate(ranked):
            y = top + (room - len(rates)) / 2 + place
            bar = axes.barh(y, rate / row.limit, height=0.88, color=COLOURS[name])
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.4}
            weight = "bold" if name == "Halocline" else "normal"
            axes.bar_label(bar, [figure(rate)], padding=3, size=7.5, weight=weight, bbox=backing)
        top += room + 1

    axes.axvline(1, color=INK, linewidth=0.9, linestyle="--")
    axes.set_yticks(middles, [row.title for row in rows], size=9)
    axes.set_ylim(top - 1, -1)
    axes.margins(x=0.08)
    axes.set_xlabel("Speed over the one-step bandwidth limit. Labels are in Gcell/s.", size=9)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)

    shown = [name for name in COLOURS if any(name in rates for rates in bars)]
    keys = [Patch(color=COLOURS[name], label=name) for name in shown]
    limit = Line2D([], [], color=INK, linewidth=0.9, linestyle="--", label="One-step limit")
    chart.legend(handles=[*keys, limit], loc="outside lower center", ncols=5, frameon=False)
    axes.set_title(results.device, loc="left", size=11, weight="bold")
    chart.savefig(path)
