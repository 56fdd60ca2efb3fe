"""The sbatch example as a job array, on a real Slurm of one node that the test starts."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from launching import BATCH_OPTIONS, ENVIRONMENT, PROGRAM, REPOSITORY, ClusterTest

ISOLATED = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]


def can_isolate():
    probe = subprocess.run([*ISOLATED, "true"], capture_output=True, check=False)
    return os.geteuid() == 0 and probe.returncode == 0


@unittest.skipUnless(shutil.which("sbatch"), "Slurm is not installed")
@unittest.skipUnless(can_isolate(), "starting Slurm in namespaces of its own takes root")
class SlurmTest(ClusterTest):
    def test_a_job_array_renders_every_asset_once(self):
        self.write_assets(7)
        submit = [
            *("sbatch", "--wait", "--array=0-2", "--gres=none", "--cpus-per-task=1", "--mem=0"),
            *("--output=task-%a.log", REPOSITORY / "examples/cluster/dataset.sbatch"),
            *("assets", "-o", "split", *BATCH_OPTIONS),
        ]
        starter = Path(__file__).with_name("one_node_slurm")
        result = subprocess.run(
            [*ISOLATED, starter, self.folder / "slurm", *submit],
            cwd=self.folder,
            env=ENVIRONMENT | {"HELIOGRAPH": str(PROGRAM)},
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )
        logs = {path.name: path.read_text() for path in self.folder.rglob("*.log")}
        self.assertEqual(result.returncode, 0, f"{result.stderr}{logs}")
        self.assert_is_what_one_process_gives("split", 7)
        self.assertEqual(len(self.read("split/status.jsonl").splitlines()), 7)
        # A task that is given one CPU may also run on the other threads of its core.
        siblings = Path("/sys/devices/system/cpu/cpu0/topology/thread_siblings").read_text()
        most_threads = int(siblings.replace(",", ""), 16).bit_count()
        for task in range(3):
            threads = int(logs[f"task-{task}.log"].split("cpu (")[1].split()[0])
            self.assertLessEqual(threads, most_threads)
