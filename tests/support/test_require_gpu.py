"""With the GPU hidden, tests that need one skip it, unless HELIO_REQUIRE_GPU=1 makes them fail."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

BUILD = Path(os.environ["HELIOGRAPH"]).resolve().parent
TESTS = Path(__file__).resolve().parents[1]
REFUSAL = "HELIO_REQUIRE_GPU is set, but "


def run_without_gpu(command, folder, required):
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "HELIO_REQUIRE_GPU": required},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


class RequireGpu(unittest.TestCase):
    def check(self, command, folder):
        """Returns what the command printed when the GPU was optional, and when it was required."""
        optional = run_without_gpu(command, folder, "0")
        self.assertEqual(optional.returncode, 0, optional.stdout)
        required = run_without_gpu(command, folder, "1")
        self.assertEqual(required.returncode, 1, required.stdout)
        self.assertRegex(required.stdout, f"{REFUSAL}.*CUDA")
        return optional.stdout, required.stdout

    def test_each_skipped_c_test_fails(self):
        optional, required = self.check([BUILD / "tests/test_coat_tangents"], TESTS.parent)
        self.assertIn("SKIPPED", optional)
        self.assertNotIn("SKIPPED", required)

    def test_the_batch_tests_fail(self):
        self.check([sys.executable, "-B", "-c", "import batching"], TESTS / "batch")

    @unittest.skipUnless(
        (BUILD / "python/heliograph/_native.abi3.so").exists(), "the Python package is not built"
    )
    def test_the_tests_of_the_package_fail(self):
        self.check([sys.executable, "-B", "-c", "import support"], TESTS / "python")
