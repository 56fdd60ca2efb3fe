"""Which GPUs the program uses, and what it says of them, against the stand-in for CUDA."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SMALL = ["--resolution", "8x8", "--spp", "1", "--set", "schedule=wavefront", "--quiet"]


class GpuProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "models").mkdir()
        self.add_models(3)

    def add_models(self, count):
        self.model_count = count
        for number in range(count):
            (self.folder / "models" / f"{number}.obj").write_text(TRIANGLE)

    def run_on(self, gpus, *words):
        result = subprocess.run(
            [os.environ["HELIOGRAPH"], *words, *SMALL],
            cwd=self.folder,
            env={**os.environ, "FAKE_CUDA_GPUS": gpus, "FAKE_CUDA_TRACE": "1"},
            capture_output=True,
            text=True,
            timeout=100,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def batch(self, gpus, *words):
        """Returns the GPUs that rendered, and all that was said."""
        output = Path(tempfile.mkdtemp(dir=self.folder))
        said = self.run_on(gpus, "batch", "models", "-o", output, "--views", "1", *words)
        self.assertEqual(len(list(output.glob("*/transforms.json"))), self.model_count)
        return {int(index) for index in re.findall(r"wave on GPU (\d)", said)}, said

    def test_a_batch_spreads_even_a_few_assets_over_every_gpu(self):
        self.assertEqual(self.batch("www")[0], {0, 1, 2})
        self.assertEqual(self.batch("ww", "--device", "cuda")[0], {0, 1})

    def test_a_batch_keeps_to_the_gpu_that_is_named(self):
        self.assertEqual(self.batch("www", "--device", "cuda:0")[0], {0})
        self.assertEqual(self.batch("www", "--device", "cuda", "--device=cuda:1")[0], {1})

    def test_a_batch_warns_of_gpus_that_it_cannot_use(self):
        used, said = self.batch("kwkw")
        self.assertEqual(used, {1, 3})
        self.assertRegex(said, "warning: .*cuda:0 .*CMAKE_CUDA_ARCHITECTURES")
        self.assertRegex(said, "warning: .*cuda:2 .*CMAKE_CUDA_ARCHITECTURES")
        self.assertIn("warning: rendering on cpu", self.batch("k")[1])

    def test_a_full_gpu_fails_no_asset_and_is_soon_given_up(self):
        self.add_models(12)
        for gpus in "fw", "wfw":
            self.assertIn(self.batch(gpus)[1].count("starting another"), (1, 2, 3))

    def test_a_quiet_render_warns_only_if_there_is_a_gpu(self):
        render = ["render", "models/0.obj", "-o", "a.png"]
        self.assertIn("warning: rendering on cpu", self.run_on("k", *render))
        self.assertEqual(self.run_on("", *render), "")
