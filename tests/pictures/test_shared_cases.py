"""Runs the collection of cases that may lie beside the repository, with its own checker."""

import subprocess
import sys
from pathlib import Path

from picturing import PROGRAM, PictureTest, on_each_device

CHECKER = Path(__file__).resolve().parents[3] / "shared/tools/check-cases"


@on_each_device
class SharedCases(PictureTest):
    def test_every_picture_is_right(self):
        if not CHECKER.exists():
            self.skipTest(f"there is no {CHECKER}")
        command = [sys.executable, CHECKER, PROGRAM, "pictures", "files", "--device", self.device]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
