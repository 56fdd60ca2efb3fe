"""Signals, checkpoints, and disks and memory that run out."""

import json
import os
import shutil
import signal
import subprocess
import time
import unittest

from harness import ENVIRONMENT, PROGRAM, REPOSITORY, CommandTest

ENDLESS = ["--spp", "1000000"]
PATIENCE_SECONDS = 60


class StoppingTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.render = ["render", self.write_scene(), "--resolution", "96x64"]

    def start(self, *arguments):
        """Returns once the render has begun, which is when it names its device."""
        process = self.enterContext(
            subprocess.Popen(
                [PROGRAM, *self.render, *arguments],
                cwd=self.folder,
                env=ENVIRONMENT,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        self.addCleanup(process.kill)
        self.assertIn("rendering on", process.stderr.readline())
        return process

    def stop(self, process, *signals):
        for number in signals:
            process.send_signal(number)
        self.assertEqual(process.wait(PATIENCE_SECONDS), -signals[0])
        return process.stderr.read()

    def wait_for(self, name):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_resumes(self, checkpoint):
        """A checkpoint says how many samples it has when too few are asked for."""
        refusal = self.call(*self.render, "--spp", "1", "--checkpoint", checkpoint, code=1).stderr
        samples = int(refusal.split("up to ")[1].split()[0]) + 3
        more = [*self.render, "--spp", str(samples)]
        result = self.call(*more, "--checkpoint", checkpoint, "-o", "resumed.pfm")
        self.assertIn(f"resuming {checkpoint}", result.stderr)
        self.call(*more, "-o", "unbroken.pfm")
        self.assertEqual(self.read("resumed.pfm"), self.read("unbroken.pfm"))


class Signals(StoppingTest):
    def test_ctrl_c_saves_the_picture_so_far_and_spares_the_old_one(self):
        self.write("out.pfm", "old")
        process = self.start(*ENDLESS, "-o", "out.pfm", "-o", "out.png", "--stats", "s.json")
        said = self.stop(process, signal.SIGINT)
        self.assertIn("the picture so far is in out.partial.pfm", said)
        self.assertEqual(
            self.files(), ["ball.json", "out.partial.pfm", "out.partial.png", "out.pfm"]
        )
        self.assertEqual(self.read("out.pfm"), b"old")
        rows = self.read_pfm("out.partial.pfm")
        self.assert_color(rows[0][0], (0.25, 0.5, 1))
        self.assertTrue(all(blue > 0 for row in rows for _, _, blue in row))

    def test_a_second_ctrl_c_quits_at_once(self):
        os.mkfifo(self.folder / "out.partial.png")  # Nobody reads it, so saving never ends.
        process = self.start(*ENDLESS, "-o", "out.png")
        process.send_signal(signal.SIGINT)
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(1)
        self.stop(process, signal.SIGINT)

    def test_the_picture_so_far_never_replaces_an_input(self):
        sky = self.write("out.partial.ppm", "P3 1 1 255 1 2 3")
        said = self.stop(self.start(*ENDLESS, "-o", "out.ppm", "--env", sky), signal.SIGINT)
        self.assertIn("would overwrite an input", said)
        self.assertEqual(self.read(sky), b"P3 1 1 255 1 2 3")

    def test_sigterm_leaves_no_picture(self):
        self.assertIn("--checkpoint", self.stop(self.start(*ENDLESS), signal.SIGTERM))
        self.assertEqual(self.files(), ["ball.json"])

    def test_either_signal_saves_the_checkpoint_even_if_it_is_sent_twice(self):
        for number in (signal.SIGTERM, signal.SIGINT):
            with self.subTest(number.name):
                process = self.start(*ENDLESS, "--checkpoint", number.name)
                self.assertIn("saved the checkpoint", self.stop(process, number, number))
                self.assert_resumes(number.name)

    def test_a_killed_render_resumes_from_its_last_interval(self):
        process = self.start(*ENDLESS, "--checkpoint", "c", "--checkpoint-interval", "0.01")
        self.wait_for("c")
        self.stop(process, signal.SIGKILL)
        self.assertFalse((self.folder / "ball.render.png").exists())
        self.assert_resumes("c")


class Checkpoints(StoppingTest):
    def test_the_finish_the_threads_and_the_folder_may_change(self):
        self.call(*self.render, "--spp", "5", "--checkpoint", "c")
        self.render[1] = self.write_scene("moved/other.json")
        changes = ["--exposure", "1", "--threads", "1", "--set", "accel=none", "--passes", "id"]
        self.call(*self.render, "--spp", "6", "--checkpoint", "c", *changes, "--stats", "s.json")
        stats = json.loads(self.read("s.json"))
        self.assertEqual((stats["spp"], stats["paths"]), (6, 96 * 64))
        self.assert_resumes("c")

    def test_a_changed_texture_or_sky_is_another_scene(self):
        material = {"textures": {"color": "wood.ppm"}}
        scene = self.write_scene(objects=[{"shape": "box", "material": material}])
        command = ["render", scene, "--env", "sky.ppm", "--checkpoint", "c"]
        for name, reason in (("wood.ppm", "another scene"), ("sky.ppm", "another environment")):
            for picture in ("wood.ppm", "sky.ppm"):
                self.write(picture, "P3 1 1 255 1 2 3")
            self.call(*command)
            self.write(name, "P3 1 1 255 1 2 4")
            self.assert_fails(command, 1, "c: ", reason)

    def test_a_file_that_is_no_checkpoint_is_left_alone(self):
        os.mkfifo(self.folder / "pipe")
        for name, code, reason in (
            (self.write("notes.txt", "precious"), 1, "not a checkpoint"),
            ("pipe", 1, "not a regular file"),
            ("ball.json", 1, "would overwrite an input"),
            ("ball.render.png", 2, "two outputs"),
            ("absent/c", 1, "cannot write"),
        ):
            with self.subTest(name):
                self.assert_fails([*self.render, "--checkpoint", name], code, name, reason)

    def test_each_frame_of_a_sequence_resumes(self):
        scene = REPOSITORY / "examples/orbit.json"
        for extra, later_samples in (([], "6"), (["--temporal"], "4")):
            with self.subTest(extra):
                render = ["render", scene, "--resolution", "24x16", *extra]
                saving = [*render, "--checkpoint", f"c{len(extra)}.bin"]
                self.call(*saving, "--spp", "4", "--frames", "0:1", "-o", "resumed.pfm")
                rest = ["--spp", later_samples, "--frames", "0:2", "-o"]
                result = self.call(*saving, *rest, "resumed.pfm")
                said = "skipping frames 0 to 1" if extra else "resuming c0.0001.bin at 4 of"
                self.assertIn(said, result.stderr)
                self.call(*render, *rest, "unbroken.pfm")
                for frame in ("0000", "0002"):
                    resumed = self.read(f"resumed.{frame}.pfm")
                    self.assertEqual(resumed, self.read(f"unbroken.{frame}.pfm"))
        self.assert_fails([*saving, "--spp", "6", "--frames", "0:2"], 1, "--temporal")


def can_mount():
    probe = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", "/mnt"]
    return shutil.which("unshare") and not subprocess.call(probe, stderr=subprocess.DEVNULL)


class ScarceRoom(StoppingTest):
    def on_small_disk(self, *arguments, filler_kb=0):
        """Runs with disk/ holding 64 KiB and an old picture. Gives stderr and what is left."""
        (self.folder / "disk").mkdir(exist_ok=True)
        script = f"""mount -t tmpfs -o size=64k none disk && echo old >disk/out.pfm
            head -c {filler_kb}k /dev/zero >disk/filler
            "$@"; echo $?; ls -A disk; head -c 3 disk/out.pfm"""
        shell = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
        result = self.run_command([*shell, PROGRAM, *arguments], 0)
        self.assertIn("No space left", result.stderr)
        return result.stderr, result.stdout.split()

    @unittest.skipUnless(can_mount(), "no disk can be mounted here")
    def test_a_full_disk_leaves_no_partial_file(self):
        _, left = self.on_small_disk(*self.render, "-o", "disk/out.pfm")
        self.assertEqual(left, ["1", "filler", "out.pfm", "old"])

        said, left = self.on_small_disk("render", "absent", "-o", "disk/new.png", filler_kb=60)
        self.assertNotIn("absent", said)
        self.assertEqual(left, ["1", "filler", "out.pfm", "old"])

        said, left = self.on_small_disk(*self.render, "--checkpoint", "disk/c")
        self.assertIn("warning: no checkpoint was saved", said)
        self.assertEqual(left, ["0", "filler", "out.pfm", "old"])

    def test_a_limit_on_the_size_of_files_leaves_no_partial_file(self):
        shell = ["sh", "-c", 'ulimit -f 8 && exec "$@"', "sh"]
        result = self.run_command([*shell, PROGRAM, *self.render, "-o", "out.pfm"], 1)
        self.assertIn("out.pfm: cannot write: File too large", result.stderr)
        self.assertEqual(self.files(), ["ball.json"])

    def test_a_folder_that_stops_even_root_is_reported_before_loading(self):
        self.assert_fails(["render", "absent", "-o", "/proc/out.png"], 1, "/proc/out.png")

    @unittest.skipIf(b"__asan_init" in PROGRAM.read_bytes(), "the sanitizer maps terabytes")
    def test_running_out_of_memory_is_a_clear_error(self):
        shell = ["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh"]
        huge = ["--resolution", "16000x16000", "--threads", "2"]
        result = self.run_command([*shell, PROGRAM, *self.render, *huge], 1)
        self.assertIn("ball.json: out of memory while preparing a picture of 16000x", result.stderr)
        self.assertRegex(result.stderr, r"a request for \d+ MB was refused")
        self.assertEqual(self.files(), ["ball.json"])

    @unittest.skipUnless(can_mount(), "no control groups can be feigned here")
    def test_a_containers_limits_are_heeded_before_the_kernel_kills(self):
        for name, text in {
            "memory.max": "100000000",
            "cpu.max": "50000 100000",
            "memory/memory.limit_in_bytes": "100000000",
            "cpu/cpu.cfs_quota_us": "50000",
            "cpu/cpu.cfs_period_us": "100000",
        }.items():
            self.write(f"groups/{name}", text)
        script = 'mount --bind groups /sys/fs/cgroup && exec "$@"'
        contained = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", PROGRAM]
        self.assertIn("(1 thread,", self.run_command([*contained, *self.render], 0).stderr)
        result = self.run_command([*contained, *self.render, "--resolution", "2000x2000"], 1)
        self.assertIn("needs at least 192 MB, and this process may use 100 MB", result.stderr)
