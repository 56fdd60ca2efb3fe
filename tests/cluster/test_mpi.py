"""heliograph-mpi under a real launcher, with three ranks on this machine."""

import json
import os
import shutil
import unittest

from launching import BATCH_OPTIONS, ENVIRONMENT, PROGRAM, REPOSITORY, ClusterTest

MPI_PROGRAM = PROGRAM.with_name("heliograph-mpi")
MPI_ENVIRONMENT = ENVIRONMENT | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # Open MPI leaks, in plug-ins that are gone by the time that they could be named.
    "ASAN_OPTIONS": "exitcode=70:detect_leaks=0",
}
SCENE = REPOSITORY / "examples/materials.json"
SMALL = ["--resolution", "40x24"]


@unittest.skipUnless(MPI_PROGRAM.exists() and shutil.which("mpirun"), "MPI is not installed")
class MpiTest(ClusterTest):
    def launch(self, *arguments, code=0):
        return self.run_command(["mpirun", "-n", "3", *arguments], code, MPI_ENVIRONMENT)

    def call_ranks(self, *arguments, code=0):
        return self.launch(MPI_PROGRAM, *arguments, code=code)

    def test_three_ranks_give_the_bits_of_one_process(self):
        for options in (
            "--spp 17 --passes depth",
            "--spp 2",
            "--spp 70 --noise 0.1 --denoise=builtin --radiance-cache --background transparent",
        ):
            with self.subTest(options):
                common = ["render", SCENE, *SMALL, *options.split()]
                self.call(*common, "-o", "one.exr", "--stats", "one.json")
                result = self.call_ranks(*common, "-o", "three.exr", "--stats", "three.json")
                self.assertEqual(self.read("three.exr"), self.read("one.exr"))
                one, three = (json.loads(self.read(name)) for name in ("one.json", "three.json"))
                self.assertEqual((three["spp"], three["paths"]), (one["spp"], one["paths"]))
                self.assertEqual(result.stderr.count("wrote three.exr"), 1)

    def test_a_temporal_sequence_is_the_same_too(self):
        scene = REPOSITORY / "examples/orbit.json"
        common = ["render", scene, *SMALL, "--spp", "4", "--frames", "0:2", "--temporal"]
        self.call(*common, "-o", "one.pfm")
        self.call_ranks(*common, "-o", "three.pfm")
        self.assertEqual(self.read("three.0002.pfm"), self.read("one.0002.pfm"))

    def test_ranks_skip_finished_frames_and_go_on_from_the_history(self):
        common = ["render", REPOSITORY / "examples/orbit.json", *SMALL, "--spp", "4", "--temporal"]
        saving = [*common, "--checkpoint", "c", "-o", "three.pfm"]
        self.call(*saving, "--frames", "0:1")
        result = self.call_ranks(*saving, "--frames", "0:3")
        self.assertEqual(result.stderr.count("skipping frames 0 to 1"), 1)
        self.call(*common, "--frames", "0:3", "-o", "one.pfm")
        self.assertEqual(self.read("three.0003.pfm"), self.read("one.0003.pfm"))

    def test_ranks_resume_a_checkpoint_and_leave_one(self):
        common = ["render", SCENE, *SMALL, "--noise", "0.1", "--denoise=builtin"]
        saving = [*common, "--checkpoint", "c", "-o", "resumed.exr"]
        self.call(*saving, "--spp", "5")
        result = self.call_ranks(*saving, "--spp", "40", "--checkpoint-interval", "0.001")
        self.assertEqual(result.stderr.count("resuming c at 5 of 40"), 1)
        self.assertIn("resuming c at 40 of 50", self.call(*saving, "--spp", "50").stderr)
        self.call(*common, "--spp", "50", "-o", "one.exr")
        self.assertEqual(self.read("resumed.exr"), self.read("one.exr"))
        result = self.call_ranks(*saving, "--spp", "60", "--seed", "1", code=1)
        self.assertEqual(result.stderr.count("another seed"), 1, result.stderr)

    def test_ranks_share_the_cores(self):
        share = -(-len(os.sched_getaffinity(0)) // 3)
        scene = self.write_scene()
        result = self.launch("--bind-to", "none", MPI_PROGRAM, "render", "--", scene)
        threads = int(result.stderr.split("rendering on cpu (")[1].split()[0])
        self.assertLessEqual(threads, share)

    def test_a_failure_of_all_is_told_once(self):
        for arguments, code, message in (
            (["render", "absent.glb"], 1, "absent.glb"),
            (["render", "--spq", "1"], 2, "did you mean --spp"),
            (["devices"], 2, "takes render or batch"),
        ):
            result = self.call_ranks(*arguments, code=code)
            self.assertEqual(result.stderr.count("heliograph: error"), 1, result.stderr)
            self.assertIn(message, result.stderr)

    def test_a_failure_of_one_stops_the_rest_and_writes_nothing(self):
        scene = self.write_scene()
        stray = [":", "-n", "1", MPI_PROGRAM, "render", "absent.json"]
        result = self.call_ranks("render", scene, "-o", "out.png", *stray, code=1)
        self.assertRegex(result.stderr, "rank 3 says:\n.*absent.json")
        self.assertEqual(self.files(), [scene])

    def test_a_batch_is_split_and_a_broken_asset_costs_only_itself(self):
        self.write_assets(7)
        self.write("assets/00.glb", "glTF, or so it says")
        self.call_ranks(
            "batch", "assets", "-o", "split", "--stats", "s.json", *BATCH_OPTIONS, code=1
        )
        counts = [json.loads(self.read(f"s.{rank}-of-3.json"))["assets"] for rank in range(3)]
        self.assertEqual([count["done"] for count in counts], [3, 2, 2])
        (self.folder / "assets/00.glb").unlink()
        self.assert_is_what_one_process_gives("split", 7)
        self.assertEqual(len(self.read("split/status.jsonl").splitlines()), 8)

    def test_ranks_split_the_shard_that_they_are_given(self):
        self.write_assets(7)
        self.call_ranks("batch", "assets", "-o", "split", "--shard", "1/2", *BATCH_OPTIONS)
        done = sorted(path.parent.name for path in self.folder.glob("split/*/transforms.json"))
        self.assertEqual(done, ["1", "3", "5"])
