"""A quick run of bench/experiments, on pictures of a few pixels."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
EXPERIMENTS = REPOSITORY / "bench/experiments"
PROGRAM = str(Path(os.environ["HELIOGRAPH"]).resolve())

# Claims a GPU and renders its cases on the CPU, so that their options are tried on any machine.
PRETEND_GPU = """#!/bin/bash
[[ $1 == devices ]] && echo "cuda:0   pretend GPU"
[[ $* == *"-b 32 32"* ]] && exit 1
exec "$HELIOGRAPH" "${@/#cuda/cpu}"
"""


class Experiments(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *arguments, command=(sys.executable, EXPERIMENTS / "run.py"), code=0):
        result = subprocess.run(
            [*command, "-o", self.folder, "--scale", "0.01", *arguments],
            cwd=self.folder,
            env=os.environ
            | {
                "CUDA_VISIBLE_DEVICES": "",
                "HELIOGRAPH": PROGRAM,
                "PYTHONDONTWRITEBYTECODE": "1",
                "SLURM_SUBMIT_DIR": str(REPOSITORY),
            },
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, code, result.stderr)
        return result

    def rows(self):
        return list(csv.DictReader((self.folder / "results.csv").read_text().splitlines()))

    def plots(self):
        return sorted(path.stem for path in self.folder.glob("*.png"))

    def test_the_batch_script_runs_from_a_copy_and_skips_gpu_cases(self):
        spooled = shutil.copy(EXPERIMENTS / "run.sbatch", self.folder)
        arguments = ["--heliograph", PROGRAM, "--trials", "3", "--no-plots", "accel", "schedule"]
        result = self.call(*arguments, command=["bash", spooled])
        self.assertIn("schedule: no GPU, so 4 of 4 cases are skipped", result.stdout)
        self.assertEqual(
            [(row["series"], row["trial"]) for row in self.rows()],
            [(accel, trial) for accel in ("none", "aabb", "bvh") for trial in "123"],
        )
        self.assertGreater(min(float(row["seconds"]) for row in self.rows()), 0)
        self.assertEqual(self.plots(), [])
        self.call("--plot", "results.csv")
        self.assertEqual(self.plots(), ["acceleration"])

    def test_every_experiment_runs_and_a_failed_case_costs_only_itself(self):
        program = self.folder / "heliograph"
        program.write_text(PRETEND_GPU)
        program.chmod(0o755)
        result = self.call("--heliograph", program, "--trials", "1", code=1)
        self.assertIn("\n2 cases failed", result.stderr)
        self.assertEqual(len({row["experiment"] for row in self.rows()}), 13)
        self.assertEqual({row["mismatched_pixels"] for row in self.rows()}, {"", "0"})
        figures = ["acceleration", "devices", "launch", "shortcuts", "wavefront"]
        self.assertEqual(self.plots(), figures)
