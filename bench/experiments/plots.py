"""Draws the figures from a CSV of results."""

import csv
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catalogue import FIGURES, Experiment, Metric
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Okabe and Ito's, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
MARKERS = "os^D"
PANEL_INCHES = (4.0, 3.5)

Row = dict[str, str]
Axes = Any


@dataclass(frozen=True)
class Point:
    """A median, and how far the quartiles lie from it. These shrug off a cold first trial."""

    median: float
    below: float
    above: float


Series = dict[str, dict[str, Point]]  # By the name of the series, then by x.


def value_of(row: Row, metric: Metric) -> float:
    if metric is Metric.MISMATCH:
        return 1e6 * int(row["mismatched_pixels"]) / int(row["side"]) ** 2
    seconds = float(row["seconds"])
    if metric is Metric.RAY_RATE:
        return int(row["rays"]) / seconds / 1e6
    return 1000 * seconds / (int(row["spp"]) if metric is Metric.SAMPLE_TIME else 1)


def summarise(values: list[float]) -> Point:
    if len(values) == 1:
        return Point(values[0], 0, 0)
    low, median, high = statistics.quantiles(values, n=4, method="inclusive")
    return Point(median, abs(median - low), abs(high - median))


def collect(experiment: Experiment, rows: list[Row]) -> Series:
    values: dict[str, dict[str, list[float]]] = {}
    for row in rows:
        if row["experiment"] == experiment.name:
            trials = values.setdefault(row["series"], {}).setdefault(row["x"], [])
            trials.append(value_of(row, experiment.metric))
    return {
        name: {x: summarise(trials) for x, trials in by_x.items()} for name, by_x in values.items()
    }


def plain_number(value: float, _position: object = None) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def heights_and_errors(points: dict[str, Point]) -> tuple[list[float], list[list[float]]]:
    medians = [point.median for point in points.values()]
    below = [point.below for point in points.values()]
    above = [point.above for point in points.values()]
    return medians, [below, above]


def draw_bars(axes: Axes, series: Series, xs: list[str]) -> None:
    width = 0.8 / len(series)
    for index, (name, points) in enumerate(series.items()):
        places = [xs.index(x) - 0.4 + (index + 0.5) * width for x in points]
        heights, errors = heights_and_errors(points)
        bars = axes.bar(places, heights, width, yerr=errors, label=name, color=COLORS[index])
        axes.bar_label(bars, [plain_number(height) for height in heights], fontsize=8, padding=1)
    axes.set_xticks(range(len(xs)), xs)


def draw_lines(axes: Axes, series: Series, xs: list[str]) -> None:
    for index, (name, points) in enumerate(series.items()):
        heights, errors = heights_and_errors(points)
        style = {"color": COLORS[index], "marker": MARKERS[index], "markersize": 4}
        axes.errorbar([int(x) for x in points], heights, errors, label=name, **style)
    axes.set_xscale("log")
    axes.set_xticks([int(x) for x in xs], [f"{int(x):,}" for x in xs])
    axes.set_xticks([], minor=True)


def draw_panel(axes: Axes, experiment: Experiment, series: Series) -> None:
    xs = list(dict.fromkeys(x for points in series.values() for x in points))
    draw = draw_lines if all(x.isdigit() for x in xs) else draw_bars
    draw(axes, series, xs)
    axes.margins(y=0.12)
    if experiment.log_y:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.set_ylim(bottom=min(low, high / 10))  # A narrow range would make noise look large.
        axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(FuncFormatter(plain_number))
    axes.set(xlabel=experiment.x_label, ylabel=experiment.metric.value, axisbelow=True)
    axes.set_title(experiment.title, fontsize=11, fontweight="bold")
    axes.grid(axis="y", color="#e0e0e0")
    axes.spines[["top", "right"]].set_visible(False)
    columns = 3 if len(series) == 3 else 2
    below_axis = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.2)}
    axes.legend(ncol=columns, frameon=False, fontsize=8, **below_axis)


def plot_results(results: Path, folder: Path) -> list[Path]:
    """Writes each figure that the results have something for."""
    with results.open(newline="") as file:
        rows = list(csv.DictReader(file))
    written = []
    for name, experiments in FIGURES.items():
        collected = {experiment: collect(experiment, rows) for experiment in experiments}
        panels = {experiment: series for experiment, series in collected.items() if series}
        if not panels:
            continue
        width, height = PANEL_INCHES
        figure = Figure(figsize=(width * len(panels), height), layout="constrained")
        figure.get_layout_engine().set(wspace=0.06)
        for index, (experiment, series) in enumerate(panels.items(), start=1):
            draw_panel(figure.add_subplot(1, len(panels), index), experiment, series)
        written.append(folder / f"{name}.png")
        figure.savefig(written[-1], dpi=90)
    return written
