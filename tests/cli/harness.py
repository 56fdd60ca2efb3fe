"""Runs the program that $HELIOGRAPH names, in a folder of each test's own."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["HELIOGRAPH"]).resolve()
REPOSITORY = Path(__file__).resolve().parents[2]

# A sanitizer's own exit code would be 1, which is also that of an orderly failure.
ENVIRONMENT = os.environ | {
    "CUDA_VISIBLE_DEVICES": "",
    "ASAN_OPTIONS": "exitcode=70",
    "UBSAN_OPTIONS": "exitcode=70",
}

BALL_SCENE = {
    "heliograph": 1,
    "render": {"resolution": [8, 6], "spp": 2},
    "world": {"environment": [0.25, 0.5, 1]},
    "cameras": [{"name": "front", "eye": [0, 0, 3], "look_at": [0, 0, 0]}],
    "objects": [{"shape": "sphere"}],
}
TRIANGLE_OBJ = "v 0 0 0\nv 2 0 0\nv 0 3 -1\nf 1 2 3\n"


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def write_scene(self, name="ball.json", **changes):
        return self.write(name, json.dumps(BALL_SCENE | changes))

    def read(self, name):
        return (self.folder / name).read_bytes()

    def read_pfm(self, name):
        """Rows of (r, g, b), from the top."""
        _, size, _, data = self.read(name).split(b"\n", 3)
        width, height = map(int, size.split())
        pixels = list(struct.iter_unpack("<3f", data))
        return [pixels[y * width : (y + 1) * width] for y in reversed(range(height))]

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def call(self, *arguments, code=0, stderr=subprocess.PIPE):
        return self.run_command([PROGRAM, *arguments], code, stderr=stderr)

    def run_command(self, command, code, environment=ENVIRONMENT, stderr=subprocess.PIPE):
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(result.returncode, code, result.stderr)
        return result

    def assert_fails(self, arguments, code, *message_parts):
        """The call must print one line, which holds every part, and change no file."""
        before = self.snapshot()
        result = self.call(*arguments, code=code)
        self.assertEqual(result.stdout, "")
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        for part in ("heliograph: error: ", *message_parts):
            self.assertIn(part, result.stderr)
        self.assertEqual(self.snapshot(), before)

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_color(self, actual, expected):
        for actual_channel, expected_channel in zip(actual, expected, strict=True):
            self.assertAlmostEqual(actual_channel, expected_channel, delta=1e-3, msg=actual)
