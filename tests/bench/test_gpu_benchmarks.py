"""The benchmarks of sequences and datasets, on small scenes and a pretend GPU."""

import contextlib
import io
import os
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "bench"))

import dataset  # noqa: E402
import speed  # noqa: E402

PRETEND_GPU = """#!/bin/bash
[[ $1 == render || $1 == batch ]] && set -- "$@" --resolution 16x12
exec "$HELIOGRAPH" "${@/#cuda/cpu}"
"""
# Each frame gets a seed of the run's own, as if one frame left a trace in the next.
FORGETFUL_GPU = PRETEND_GPU.replace("16x12", "16x12 --seed $$")


class GpuBenchmarks(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(
            mock.patch.multiple(speed, TRIALS=1, SPONZA="models/vase.obj", FOX="orbit.json")
        )

    def write_program(self, name, text):
        path = self.folder / name
        path.write_text(text)
        path.chmod(0o755)
        return path

    def run_sequence(self, name, script=PRETEND_GPU):
        program = self.write_program("heliograph", script)
        return speed.ON_GPU[name](speed.Bench(program, REPOSITORY / "examples", self.folder))

    def test_the_sequences_are_timed(self):
        self.assertRegex(self.run_sequence("sponza-frames"), r"^[\d.]+ s, .* one frame builds in")
        self.assertRegex(self.run_sequence("fox-frames"), r"^[\d.]+ s, .* s rendering$")

    def test_a_frame_that_differs_when_alone_is_refused(self):
        with self.assertRaisesRegex(SystemExit, "differs when it is rendered alone"):
            self.run_sequence("fox-frames", FORGETFUL_GPU)

    def run_dataset(self, script):
        model = REPOSITORY / "tests/fuzz/seeds/gltf/animation.glb"
        program = self.write_program("heliograph", script)
        self.write_program("nvidia-smi", "#!/bin/sh\necho 50\n")
        arguments = ["dataset.py", model.parent, "--heavy", model, "--heliograph", program]
        with (
            # A picture this small is mostly edges, which are noisy.
            mock.patch.multiple(dataset, HELMET=model.name, METER_LAG_SECONDS=0, NOISE_LIMIT=0.1),
            mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"),
            mock.patch("sys.argv", [*map(str, arguments), "--copies", "2"]),
            contextlib.redirect_stdout(io.StringIO()) as printed,
        ):
            dataset.main()
        return printed.getvalue()

    def test_the_helmet_and_the_heavy_asset_are_timed(self):
        printed = self.run_dataset(PRETEND_GPU)
        self.assertRegex(printed, r"^dataset: 2 assets in .*\nheavy: 2 assets in ")

    def test_an_asset_that_differs_when_alone_is_refused(self):
        with self.assertRaisesRegex(SystemExit, "differs when it is rendered alone"):
            self.run_dataset(FORGETFUL_GPU)
