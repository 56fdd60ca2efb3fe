"""Starts viewers of small scenes, in a folder of each test's own."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy
from PIL import Image

PROGRAM = Path(os.environ["HELIOGRAPH"]).resolve()
REPOSITORY = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 90

sys.path.append(str(REPOSITORY / "bench"))
from viewer import Client  # noqa: E402

# A sanitizer's own exit code would be 1, which is also that of an orderly failure.
ENVIRONMENT = os.environ | {
    "ASAN_OPTIONS": "exitcode=70:protect_shadow_gap=0",
    "UBSAN_OPTIONS": "exitcode=70",
    "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
}

# The ball's nearest point is 3.5 from the eye.
SCENE = {
    "heliograph": 1,
    "render": {"resolution": [96, 64], "spp": 4, "max_bounces": 3},
    "world": {"environment": [0.5, 0.7, 1]},
    "cameras": [{"name": "front", "eye": [0, 0, 4], "look_at": [0, 0, 0]}],
    "objects": [
        {"shape": "sphere", "material": {"type": "glossy", "color": [0.8, 0.1, 0.1]}},
        {"shape": "box", "position": [1.2, 0.3, -1], "material": {"color": [0.1, 0.6, 0.1]}},
    ],
}


def pixels(png):
    return numpy.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


@unittest.skipUnless(
    PROGRAM.with_name("heliograph-view").exists(), "the viewer is not built without libmicrohttpd"
)
class ViewerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        """Saves as many editors do, by renaming a new file over the old."""
        draft = self.folder / "draft"
        draft.write_text(text)
        draft.rename(self.folder / name)
        return name

    def write_scene(self, name="scene.json", **changes):
        return self.write(name, json.dumps(SCENE | changes))

    def start(self, *arguments, browser="--no-browser", environment=ENVIRONMENT):
        self.process = subprocess.Popen(
            [PROGRAM, "view", "--quiet", *browser.split(), *arguments],
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.end, self.process)
        self.address = self.process.stdout.readline().strip()
        self.assertRegex(self.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.client = Client(self.address)
        self.addCleanup(self.client.connection.close)

    def end(self, process):
        with process:
            process.terminate()
            try:
                self.assertEqual(process.wait(PATIENCE_SECONDS), 0)
            finally:
                process.kill()

    def until(self, condition):
        """Returns the first status of which `condition` holds."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        status, _ = self.client.frame(0)
        while not condition(status):
            self.assertLess(time.monotonic(), deadline, status)
            status, _ = self.client.frame(status["serial"])
        return status

    def settled(self, edits=None):
        """The frame at rest, after any edits."""
        if edits:
            self.client.edit(edits)
        self.status = self.until(lambda status: status["isSettled"])
        return pixels(self.client.frame(0)[1])

    def run_command(self, command, output="copied.png"):
        """Runs a copied command in a shell, from another folder."""
        path = self.folder / output
        line = f'{command} --quiet -o "$1"'
        subprocess.run(["bash", "-c", line, "bash", path], cwd="/", env=ENVIRONMENT, check=True)
        return path.read_bytes()

    def assert_same(self, first, second):
        numpy.testing.assert_array_equal(first, second)

    def assert_differ(self, first, second):
        self.assertGreater(numpy.abs(first - second).max(), 8)
