#!/usr/bin/python3
"""Races Heliograph against other renderers, checks that the pictures agree, and writes the tables
and plots of docs/performance.md. Needs NumPy and Pillow, and matplotlib for the plots."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from races import efficiency, embree, gpu, page, threads
from races.renderers import BenchError, Figures
from speed import ROOT, Bench

PARTS: dict[str, Callable[[Bench], Figures]] = {
    "truth": efficiency.on_truth_scenes,
    "materials": efficiency.with_real_materials,
    "embree": embree.measure,
    "threads": threads.measure,
    "gpu": gpu.measure,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("scenes", type=Path, nargs="?", help="the folder of scenes that the page describes")
    add("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default, but gpu needs one")
    add("--heliograph", type=Path, default=ROOT / "build/heliograph", metavar="PATH")
    add("--docs", type=Path, default=ROOT / "docs", metavar="DIR", help="where the page is")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--save", type=Path, metavar="JSON", help="write there, and leave the page")
    mode.add_argument(
        "--merge", type=Path, nargs="+", metavar="JSON", help="put saved figures on the page"
    )
    arguments = parser.parse_intermixed_args()
    if bool(arguments.scenes) == bool(arguments.merge):
        parser.error("give either a folder of scenes or --merge")
    if arguments.scenes and not arguments.scenes.is_dir():
        parser.error(f"{arguments.scenes} is not a folder")
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(sorted(unknown))}")
    return arguments


def measure(bench: Bench, names: list[str], keep: Callable[[Figures], None]) -> None:
    """Keeps each part as it ends, so that a later failure does not lose it."""
    devices = dict(line.split(maxsplit=1) for line in bench.call("devices").splitlines())
    if model := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
        devices["cpu"] = f"{model[1]} ({devices['cpu']})"
    for name in dict.fromkeys(names or PARTS):
        device = devices.get("cuda:0" if name == "gpu" else "cpu")
        if device is None and names:
            raise BenchError("there is no GPU")
        if device is None:
            print(f"{name}: skipped: no GPU")
            continue
        figures = page.rounded({"device": device} | PARTS[name](bench))
        print(f"\n{page.REGIONS[name](figures)}\n", flush=True)
        keep({name: figures})


def main() -> None:
    arguments = parse_arguments()
    if arguments.merge:
        for path in arguments.merge:
            page.publish(arguments.docs, json.loads(path.read_text()))
        return

    def keep(parts: Figures) -> None:
        if arguments.save:
            page.merge_into(arguments.save, parts)
        else:
            page.publish(arguments.docs, parts)

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.heliograph.absolute(), arguments.scenes.absolute(), Path(scratch))
        measure(bench, arguments.parts, keep)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, subprocess.CalledProcessError, OSError, ImportError, ValueError) as failure:
        sys.exit(f"peers.py: {failure}")
