"""Draws the plots of docs/performance.md."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from races.page import OPTIX, efficiency_ratios, number
from races.renderers import PEERS, Figures

# Okabe and Ito's, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#e69f00", "#009e73")

Series = dict[str, dict[str, float]]  # By the name of the series, then of the group of bars.


def draw_bars(path: Path, series: Series, label: str, *, are_ratios: bool) -> None:
    """Ratios grow from 1 on a logarithmic axis, so a loss points down."""
    groups = list(dict.fromkeys(group for values in series.values() for group in values))
    figure = Figure(figsize=(2.5 + 1.1 * len(groups), 3.4), layout="constrained")
    axes = figure.add_subplot()
    width, base = 0.84 / len(series), 1 if are_ratios else 0
    for index, (name, values) in enumerate(series.items()):
        places = [groups.index(group) - 0.42 + (index + 0.5) * width for group in values]
        heights = [value - base for value in values.values()]
        bars = axes.bar(places, heights, width, bottom=base, label=name, color=COLORS[index])
        axes.bar_label(bars, [number(value) for value in values.values()], fontsize=8, padding=1)
    if are_ratios:
        axes.set_yscale("log", base=2)
        axes.yaxis.set_minor_locator(NullLocator())
        axes.axhline(1, color="black", linewidth=0.8)
        axes.use_sticky_edges = False
    axes.margins(y=0.1)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.set_xticks(range(len(groups)), groups, fontsize=9)
    axes.set(ylabel=label, axisbelow=True)
    axes.grid(axis="y", color="#e0e0e0")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncol=len(series), frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))
    figure.savefig(path, dpi=90)


def draw(figures: Figures, folder: Path) -> None:
    if truth := figures.get("truth"):
        ratios = {peer: efficiency_ratios(truth, peer) for peer in PEERS}
        label = "Our efficiency over the peer's"
        draw_bars(folder / "truth.png", ratios, label, are_ratios=True)
    if gpu := figures.get("gpu"):
        mitsuba = gpu.get("mitsuba", {})
        rates: Series = {"Heliograph": {name: gpu["ours"][name]["mrays"] for name in OPTIX}}
        if right := {name: rate["mrays"] for name, rate in mitsuba.items() if rate["agrees"]}:
            rates["Mitsuba"] = right
        rates["OptiX, quoted"] = dict(OPTIX)
        draw_bars(folder / "gpu.png", rates, "Mrays/s", are_ratios=False)
