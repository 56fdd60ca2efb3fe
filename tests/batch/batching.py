"""What the tests of heliograph batch share."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

import harness
from devices import find_devices

PROGRAM = harness.PROGRAM
ENVIRONMENT = harness.ENVIRONMENT | {
    "CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0")
}
SMALL = ["--views", "2", "--resolution", "16x12", "--spp", "2", "--env", "1,1,1"]
PATIENCE_SECONDS = 120
DEVICES = find_devices(PROGRAM)

BOX_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), dtype=float)
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def box_obj(half_size=(1, 1, 1), centre=(0, 0, 0)):
    """Its indices count back, so several can share a file."""
    lines = ["v {} {} {}".format(*corner) for corner in BOX_CORNERS * half_size + centre]
    lines += ["f " + " ".join(str(index - 8) for index in face) for face in BOX_FACES]
    return "\n".join(lines) + "\n"


def children_of(process, name):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            _, has_name, rest = stat.read_text().partition(f" ({name}) ")
        except OSError:
            continue
        if has_name and rest.split()[1] == str(process.pid) and rest[0] != "Z":
            found.append(int(stat.parent.name))
    return found


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


class BatchTest(harness.CommandTest):
    device = "cpu"
    launcher = ()

    def use_namespaces(self, *arguments):
        """Later runs start through unshare(1), with these arguments."""
        self.launcher = ["unshare", *arguments]
        if subprocess.run([*self.launcher, "true"], capture_output=True, check=False).returncode:
            self.skipTest("this system gives no namespaces")

    def start(self, *arguments, **options):
        defaults = {"stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        process = subprocess.Popen(
            [*self.launcher, PROGRAM, "batch", "--device", self.device, *map(str, arguments)],
            cwd=self.folder,
            env=ENVIRONMENT,
            **defaults | options,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, code=0):
        """Gives the messages."""
        messages = process.communicate(timeout=PATIENCE_SECONDS)[1]
        self.assertEqual(process.returncode, code, messages)
        return messages

    def batch(self, *arguments, code=0):
        return self.finish(self.start(*arguments), code)

    def wait_for(self, find):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := find()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)
        return found

    def write_boxes(self, *names):
        for index, name in enumerate(names):
            self.write(name, box_obj((1, 0.3 + index / 16, 0.5)))

    def read_json(self, name):
        return json.loads(self.read(name))

    def lines(self, name="out/status.jsonl"):
        lines = [json.loads(line) for line in self.read(name).splitlines()]
        by_name = {line["name"]: line for line in lines}
        self.assertEqual(len(by_name), len(lines))
        return by_name

    def statuses(self, name="out/status.jsonl"):
        return {asset: line["status"] for asset, line in self.lines(name).items()}

    def listing(self, name):
        return sorted(path.name for path in (self.folder / name).iterdir())

    def contents(self, name):
        """Every file in the assets' folders, hidden ones too."""
        top = self.folder / name
        paths = [path for path in top.rglob("*") if path.is_file() and path.parent != top]
        return {str(path.relative_to(top)): path.read_bytes() for path in paths}


def on_each_device(test_class):
    """Adds a copy of the class for the GPU, which says so if it is skipped."""
    copy = type(f"{test_class.__name__}OnGpu", (test_class,), {"device": "cuda:0"})
    copy.__unittest_skip__ = "cuda:0" not in DEVICES
    copy.__unittest_skip_why__ = "there is no GPU"
    copy.__module__ = test_class.__module__
    setattr(sys.modules[test_class.__module__], copy.__name__, copy)
    return test_class
