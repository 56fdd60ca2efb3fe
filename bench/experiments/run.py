#!/usr/bin/python3
"""Times each technique on and off, and writes results.csv and a few plots.

The CSV has a row for each trial, and plots show medians with quartiles. Without a GPU, the cases
that need one are skipped. Plots need matplotlib (Debian's python3-matplotlib).
"""

import argparse
import csv
import sys
import tempfile
import time
from pathlib import Path

from catalogue import EXPERIMENTS, Experiment
from measure import COLUMNS, Bench, CommandError

BUILD = Path(__file__).resolve().parents[2] / "build"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="EXPERIMENT", help=f"all, or any of {', '.join(EXPERIMENTS)}")
    add("--heliograph", type=Path, default=BUILD / "heliograph", metavar="PATH", help="the program")
    add("-o", "--output", type=Path, default=BUILD / "experiments", metavar="DIR")
    add("--trials", type=int, default=10, metavar="N", help="of each case (default: 10)")
    add("--scale", type=float, default=1.0, metavar="K", help="multiplies each picture's side")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--no-plots", action="store_true", help="only measure")
    mode.add_argument("--plot", type=Path, metavar="CSV", help="only plot, from earlier results")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in EXPERIMENTS]:
        parser.error(f"unknown experiment {unknown[0]}; choose from {', '.join(EXPERIMENTS)}")
    if arguments.trials < 1 or not 0 < arguments.scale <= 4:
        parser.error("--trials must be at least 1, and --scale above 0 and at most 4")
    return arguments


def run_experiments(bench: Bench, experiments: list[Experiment], results: Path) -> int:
    """Returns how many cases failed. The file grows by rows, so a run cut short keeps them."""
    failures = 0
    start = time.monotonic()
    with results.open("w", newline="", buffering=1) as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for experiment in experiments:
            cases = list(experiment.cases())
            possible = [case for case in cases if case.device in bench.devices]
            if skipped := len(cases) - len(possible):
                print(f"{experiment.name}: no GPU, so {skipped} of {len(cases)} cases are skipped")
            for case in possible:
                elapsed = time.monotonic() - start
                print(f"{elapsed:5.0f} s  {experiment.name}: {case.series}, {case.x}", flush=True)
                try:
                    writer.writerows(bench.measure(experiment, case))
                except CommandError as error:
                    print(f"{experiment.name}: {error}", file=sys.stderr)
                    failures += 1
    return failures


def main() -> int:
    arguments = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    results = arguments.plot or arguments.output / "results.csv"
    failures = 0
    if not arguments.plot:
        experiments = [EXPERIMENTS[name] for name in dict.fromkeys(arguments.names or EXPERIMENTS)]
        with tempfile.TemporaryDirectory() as scratch:
            program = arguments.heliograph.absolute()
            bench = Bench(program, Path(scratch), arguments.trials, arguments.scale)
            failures = run_experiments(bench, experiments, results)
        print(f"wrote {results}")
    if not arguments.no_plots:
        from plots import plot_results  # Here, so that measuring needs no matplotlib.

        for path in plot_results(results, arguments.output):
            print(f"wrote {path}")
    if failures:
        print(f"{failures} cases failed", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, CommandError) as problem:
        sys.exit(f"run.py: {problem}")
