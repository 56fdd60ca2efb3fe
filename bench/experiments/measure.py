"""Measures cases through the heliograph command."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catalogue import Case, Experiment, Metric
from scenes import write_scene

COLUMNS = (
    *("experiment", "series", "x", "device", "scene", "side", "spp", "options"),
    *("trial", "seconds", "paths", "rays", "mismatched_pixels"),
)

Row = dict[str, object]


class CommandError(Exception):
    pass


@dataclass
class Bench:
    program: Path
    scratch: Path
    trials: int
    scale: float  # Of each picture's side.

    def __post_init__(self) -> None:
        # Lines such as "cuda:0   NVIDIA H100, 79.2 GiB". The first GPU is the one used.
        self.devices: dict[str, str] = {}
        for line in self.call("devices").splitlines():
            identifier, description = line.split(maxsplit=1)
            self.devices.setdefault(identifier.split(":")[0], description)

    def call(self, *arguments: str | Path, prints_json: bool = False) -> str:
        """Warnings and errors go straight to the user."""
        result = subprocess.run(
            [self.program, *arguments], stdout=subprocess.PIPE, text=True, check=False
        )
        # `compare` exits with 1 for images that differ, but still gives its figures.
        if result.returncode != 0 and not (prints_json and result.stdout):
            raise CommandError(f"heliograph {arguments[0]} exited with {result.returncode}")
        return result.stdout

    def side(self, case: Case) -> int:
        return max(1, round(case.side * self.scale))

    def render(self, case: Case, device: str, trials: int, picture: Path) -> Any:
        stats = self.scratch / "stats.json"
        side = self.side(case)
        options = f"--device {device} -d {side} {side} --spp {case.spp} --trials {trials} --quiet"
        scene = write_scene(case.scene, self.scratch)
        files: list[str | Path] = [scene, "-o", picture, "--stats", stats]
        self.call("render", *files, *options.split(), *case.options.split())
        return json.loads(stats.read_text())

    def time(self, case: Case) -> list[Row]:
        # All trials share a process, because starting CUDA takes longer than they do.
        # The picture is not wanted, and a JPEG is the quickest to write.
        stats = self.render(case, case.device, self.trials, self.scratch / "picture.jpg")
        counts = {name: stats[name] // self.trials for name in ("paths", "rays")}
        return [
            {"trial": trial, "seconds": f"{seconds:.6g}", **counts}
            for trial, seconds in enumerate(stats["trials"], start=1)
        ]

    def count_mismatches(self, case: Case) -> list[Row]:
        """One trial is all: a device always gives the same bits."""
        pictures = {device: self.scratch / f"{device}.pfm" for device in (case.device, "cpu")}
        for device, picture in pictures.items():
            self.render(case, device, 1, picture)
        result = json.loads(self.call("compare", *pictures.values(), "--json", prints_json=True))
        return [{"trial": 1, "mismatched_pixels": result["mismatched_pixels"]}]

    def measure(self, experiment: Experiment, case: Case) -> list[Row]:
        trials = self.count_mismatches if experiment.metric is Metric.MISMATCH else self.time
        common: Row = {
            "experiment": experiment.name,
            "series": case.series,
            "x": case.x,
            "device": self.devices[case.device],
            "scene": case.scene,
            "side": self.side(case),
            "spp": case.spp,
            "options": case.options,
        }
        return [common | trial for trial in trials(case)]
