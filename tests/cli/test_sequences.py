"""What --frames with --checkpoint keeps, skips and refuses."""

import json
import shutil
import signal
import subprocess

from harness import ENVIRONMENT, PROGRAM, REPOSITORY, CommandTest


class Sequences(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(REPOSITORY / "examples/orbit.json", self.folder)
        shutil.copytree(REPOSITORY / "examples/models", self.folder / "models")
        self.plain = ["render", "orbit.json", "--resolution", "24x16", "--spp", "2"]
        self.plain += ["--frames", "0:4", "--threads", "1"]
        self.render = [*self.plain, "--checkpoint", "c.bin", "-o", "out.pfm"]

    def rendered(self, *options):
        """The frames whose pictures a run writes."""
        lines = self.call(*self.render, *options).stderr.splitlines()
        return [int(line.split(".")[1]) for line in lines if "wrote out." in line and "spp" in line]

    def kept(self):
        return [name.removesuffix(".bin") for name in self.files() if name.startswith("c.")]

    def assert_is_unbroken(self, *options):
        self.call(*self.plain, *options, "-o", "unbroken.pfm")
        for path in self.folder.glob("unbroken.*"):
            self.assertEqual(self.read(path.name.replace("unbroken", "out")), path.read_bytes())

    def test_only_the_last_checkpoint_stays_and_a_rerun_does_nothing(self):
        self.assertIn("--keep-checkpoints keeps all", self.call(*self.render).stderr)
        self.assertEqual(self.kept(), ["c.0004", "c.finished"])
        before = self.snapshot()
        result = self.call(*self.render, "--stats", "/dev/stdout")
        self.assertIn("skipping frames 0 to 4", result.stderr)
        self.assertEqual(json.loads(result.stdout)["paths"], 0)
        self.assertEqual(self.snapshot(), before)
        self.assertEqual(self.rendered("--frames", "0:6"), [5, 6])
        self.assertEqual(self.kept(), ["c.0006", "c.finished"])
        self.assert_is_unbroken("--frames", "0:6")

    def test_a_frame_is_finished_only_with_whole_outputs_of_these_settings(self):
        self.render += ["--passes", "depth"]
        self.rendered()
        (self.folder / "out.0000.depth.pfm").unlink()
        (self.folder / "out.0002.pfm").write_bytes(self.read("out.0002.pfm")[:-1])
        shutil.copy(self.folder / "out.0001.pfm", self.folder / "out.0003.pfm")
        self.assertEqual(self.rendered(), [0, 2, 3])
        self.assert_is_unbroken("--passes", "depth")
        for change in (["--exposure", "1"], ["--passes", "depth,id"], ["--spp", "3"]):
            self.render += change
            self.assertEqual(self.rendered(), [0, 1, 2, 3, 4])
        self.assert_is_unbroken("--spp", "3")
        self.assertEqual(self.kept(), ["c.0004", "c.finished"])

    def test_another_picture_is_refused_before_any_frame_is_replaced(self):
        self.rendered()
        for change, reason in (
            (["--seed", "1"], "another seed setting"),
            (["--fps", "30"], "another fps setting"),
            (["--denoise=builtin"], "--denoise"),
            (["--spp", "1"], "raise --spp"),
        ):
            self.assert_fails([*self.render, *change], 1, "c.finished.bin: frame 0", reason)
        self.write("orbit.json", self.read("orbit.json").decode() + "\n")
        self.assert_fails(self.render, 1, "another scene")
        for path in self.folder.glob("c.*.bin"):
            path.unlink()
        self.assertEqual(self.rendered(), [0, 1, 2, 3, 4])

    def test_kept_checkpoints_take_more_samples_and_outlast_the_option(self):
        self.rendered("--keep-checkpoints")
        self.assertEqual(self.call(*self.render, "--spp", "3").stderr.count("at 2 of 3"), 5)
        self.assertEqual(len(self.kept()), 6)
        self.assert_is_unbroken("--spp", "3")

    def test_a_temporal_sequence_goes_on_from_its_history(self):
        options = ["--temporal", "--denoise=builtin"]
        self.render += options
        self.rendered("--frames", "0:2")
        self.assertEqual(self.rendered(), [3, 4])
        self.assertEqual(self.kept(), ["c.0004", "c.0004.history", "c.finished"])
        (self.folder / "out.0001.pfm").unlink()
        self.assertEqual(self.rendered("--frames", "0:5"), [0, 1, 5])
        self.assert_is_unbroken(*options, "--frames", "0:5")
        history = self.folder / "c.0005.history.bin"
        history.write_bytes(history.read_bytes()[:-4] + b"junk")
        self.assertEqual(self.rendered("--frames", "0:6"), list(range(7)))
        self.assert_is_unbroken(*options, "--frames", "0:6")
        self.assertEqual(self.kept(), ["c.0006", "c.0006.history", "c.finished"])
        self.assert_fails([*self.render, "--frames", "1:6"], 1, "first frame")

    def test_runs_that_are_killed_leave_little_and_end_with_the_same_bits(self):
        options = ["--temporal", "--frames", "0:11", "--spp", "16"]
        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen(
                [PROGRAM, *self.render, *options],
                cwd=self.folder,
                env=ENVIRONMENT,
                stderr=subprocess.PIPE,
                text=True,
            ) as process:
                pictures = (line for line in process.stderr if "wrote" in line)
                next(pictures, None)
                next(pictures, None)
                process.send_signal(number)
            self.assertLessEqual(len(self.kept()), 5)
        self.rendered(*options)
        self.assertEqual(self.kept(), ["c.0011", "c.0011.history", "c.finished"])
        self.assert_is_unbroken(*options)

    def test_a_damaged_record_only_costs_time_and_another_file_is_left_alone(self):
        self.rendered()
        record = self.read("c.finished.bin").decode()
        self.write("c.finished.bin", record[: record.index('{"frame":2') + 20])
        self.assertEqual(self.rendered(), [2, 3, 4])
        self.assertEqual(self.rendered(), [])
        self.assert_fails(self.render, 1, self.write("c.finished.bin", "notes"), "not a record")
