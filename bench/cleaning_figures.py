#!/usr/bin/python3
"""Draws what cleaning.py measured: error against time, beside a crop of each series' picture."""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.image import imread

# Okabe and Ito's, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#e69f00", "#009e73")
PANEL_INCHES = 2.9
CROP_PIXELS = 128


def draw_curves(axes: Any, study: Any) -> None:
    for color, (label, points) in zip(COLORS, study["series"].items(), strict=False):
        times = [1000 * point["seconds"] for point in points]
        axes.loglog(times, [point["error"] for point in points], "o-", label=label, color=color)
    axes.set(xlabel="milliseconds", ylabel="relMSE")
    axes.set_title(study["title"], fontsize=10, fontweight="bold")
    axes.tick_params(which="both", labelsize=7)
    axes.grid(color="#e0e0e0")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8)


def draw_crop(axes: Any, picture: Path, title: str) -> None:
    pixels = imread(picture)
    left = (pixels.shape[1] - CROP_PIXELS) // 2
    axes.imshow(pixels[-CROP_PIXELS:, left : left + CROP_PIXELS], interpolation="nearest")
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that cleaning.py wrote")
    parser.add_argument("output", type=Path, help="the folder for the figures")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, study in json.loads((arguments.results / "results.json").read_text()).items():
        labels = list(study["series"]) if study["shown"] else []
        widths = [1.3] + [1.0] * len(labels)
        figure = Figure(figsize=(PANEL_INCHES * sum(widths), PANEL_INCHES), layout="constrained")
        panels = figure.subplots(1, len(widths), squeeze=False, width_ratios=widths)[0]
        draw_curves(panels[0], study)
        for index, label in enumerate(labels):
            picture = arguments.results / f"{name}.{index}.png"
            draw_crop(panels[index + 1], picture, f"{label}, {study['shown']} spp")
        figure.savefig(arguments.output / f"{name}.png", dpi=100)


if __name__ == "__main__":
    main()
