"""Imports the package from the build folder that holds $HELIOGRAPH, and sets up its tests."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["HELIOGRAPH"]).resolve()
REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLES = REPOSITORY / "examples"
EXTENSION = PROGRAM.parent / "python/heliograph/_native.abi3.so"

if not EXTENSION.exists():
    print("skipped: the Python package is not built; install python3-dev and configure again")
    raise SystemExit(0)

_libraries = subprocess.check_output(["ldd", EXTENSION], text=True)
IS_SANITIZED = "libasan" in _libraries
if IS_SANITIZED and "libasan" not in os.environ.get("LD_PRELOAD", ""):
    # The sanitizer must come first, and must find C++'s exceptions. Python leaks at exit by design.
    os.environ["LD_PRELOAD"] = " ".join(re.findall(r"=> (\S*lib(?:asan|stdc)\S*)", _libraries))
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"
    os.environ["PYTHONMALLOC"] = "malloc"
    os.execv(sys.executable, sys.orig_argv)

sys.path.insert(0, str(EXTENSION.parents[1]))
sys.path.append(str(REPOSITORY / "tests/support"))
import heliograph  # noqa: E402
import numpy as np  # noqa: E402
from devices import find_devices  # noqa: E402

DEVICES = find_devices(PROGRAM)

SMALL = {"resolution": (16, 12), "spp": 2}
QUAD = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
QUAD_INDICES = [[0, 1, 2], [0, 2, 3]]
BALL = {
    "heliograph": 1,
    "render": {"resolution": [8, 6], "spp": 3},
    "world": {"environment": [0.25, 0.5, 1]},
    "cameras": [
        {"name": "front", "eye": [0, 0, 3], "look_at": [0, 0, 0]},
        {"name": "away", "eye": [0, 0, 3], "look_at": [0, 0, 9]},
    ],
    "objects": [{"shape": "sphere"}],
}


def quad_scene(**mesh):
    scene = heliograph.Scene()
    scene.add_mesh(**({"positions": QUAD, "indices": QUAD_INDICES} | mesh))
    return scene


def poses_round_origin(count, distance):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, 0, 0] = poses[:, 2, 2] = np.cos(angles)
    poses[:, 0, 2] = np.sin(angles)
    poses[:, 2, 0] = -np.sin(angles)
    poses[:, :3, 3] = distance * poses[:, :3, 2] + (0, 0.5, 0)
    return poses


class PackageTest(unittest.TestCase):
    """Runs in a folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.folder)

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def command(self, *arguments):
        result = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_same_picture(self, result, reference):
        color, expected = np.asarray(result.color), np.asarray(reference.color)
        self.assertGreater(expected[..., :3].max(), 0)
        self.assertTrue(color.tobytes() == expected.tobytes())
