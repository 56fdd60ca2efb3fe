"""A pose file that is past a limit is refused quickly."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path


def cpu_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class PoseLimits(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.poses = self.folder / "poses.json"

    def check_refused(self, message):
        command = [os.environ["HELIOGRAPH"], "batch", ".", "-o", "out", "--poses", self.poses]
        before = cpu_seconds_of_children()
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertLess(cpu_seconds_of_children() - before, 1)
        self.assertEqual(run.returncode, 1)
        self.assertIn(f"{self.poses}: {message}", run.stderr)

    def test_frames(self):
        self.poses.write_text('{"frames": [' + "null," * 100_000 + "null]}")
        self.check_refused('"frames" must be a list of 1 to 100000 cameras')

    def test_size(self):
        self.poses.write_text("{")
        os.truncate(self.poses, 2**30 + 1)
        self.check_refused("the file is over 1 GiB")
