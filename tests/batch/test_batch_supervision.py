"""A bad asset costs only itself. Processes are stopped and killed from outside."""

import os
import pty
import resource
import signal
import time
from pathlib import Path

import numpy as np
from batching import SMALL, BatchTest, children_of, on_each_device

TIMEOUT = ["--asset-timeout", "2"]


def holds_large_scene(process_id):
    try:
        files = Path(f"/proc/{process_id}/fd").iterdir()
        scenes = [file for file in files if "memfd:scene" in file.readlink().name]
        return any(scene.stat().st_size > 500_000 for scene in scenes)
    except OSError:
        return False


class MishapTest(BatchTest):
    def write_assets(self, triangle_count):
        """The first asset is a cloud of triangles, and the others are boxes."""
        self.write_boxes("in/b.obj", "in/c.obj")
        random = np.random.default_rng(0)
        facets = np.zeros(triangle_count, [("points", "<f4", (4, 3)), ("spare", "<u2")])
        facets["points"] = random.random((triangle_count, 4, 3)) / 99
        facets["points"] += random.random((triangle_count, 1, 3))
        data = bytes(80) + triangle_count.to_bytes(4, "little") + facets.tobytes()
        (self.folder / "in/a.stl").write_bytes(data)

    def assert_only_the_first_failed(self, process, reason):
        self.assertIn(reason, self.finish(process, 1))
        self.assertEqual(self.statuses(), {"a": "failed", "b": "done", "c": "done"})
        self.assertIn(reason, self.lines()["a"]["reason"])
        self.assertFalse((self.folder / "out/a/transforms.json").exists())


class LoaderTest(MishapTest):
    def signal_first_loader(self, number, *options):
        self.write_assets(300_000)
        process = self.start("in", "-o", "out", *SMALL, "--threads", "1", *options)
        (loader,) = self.wait_for(lambda: children_of(process, "helio-load"))
        os.kill(loader, number)
        return process

    def test_a_crash(self):
        process = self.signal_first_loader(signal.SIGABRT)
        self.assert_only_the_first_failed(process, "its loader crashed")

    def test_a_hang(self):
        process = self.signal_first_loader(signal.SIGSTOP, *TIMEOUT)
        self.assert_only_the_first_failed(process, "loading takes more than 2 s")

    def test_a_loader_killed_for_memory_gets_a_second_chance(self):
        self.finish(self.signal_first_loader(signal.SIGKILL))
        self.assertEqual(set(self.statuses().values()), {"done"})

    def test_a_huge_asset(self):
        self.write_assets(600_000)
        process = self.start("in", "-o", "out", *SMALL, "--asset-memory", "0.04")
        self.assert_only_the_first_failed(process, "allow more with --asset-memory")

    def test_a_control_groups_memory_limit_sets_the_default(self):
        """The groups are mock files, in a mount namespace of the run's own."""
        self.write_assets(600_000)
        versions = {"": ("", "memory.max"), "memory": ("/memory", "memory.limit_in_bytes")}
        groups = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
        known = [(*versions[kind], group) for _, kind, group in groups if kind in versions]
        self.assertTrue(known)
        for index, (root, name, group) in enumerate(known):
            self.write(f"groups{index}{root}{group}/{name}", "max\n")
            self.write(f"groups{index}{root}/{name}", f"{2**26}\n")
            script = f'mount --bind groups{index} /sys/fs/cgroup && exec "$@"'
            self.use_namespaces("-rm", f"--wd={self.folder}", "sh", "-c", script, "sh")
            self.batch("in", "-o", "out", *SMALL, code=1)
            self.assertIn("more than 0.0312 GiB", self.lines()["a"]["reason"])

    def test_broken_assets_fail_with_a_reason_and_are_tried_again(self):
        self.write_boxes("in/good.obj")
        self.write("in/broken.glb", "glTF\2\0\0\0")
        self.write("in/bare.obj", "v 0 0 0\nvt 0 0\n")
        self.write("in/point.obj", "v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n")
        os.mkfifo(self.folder / "in/pipe.ply")
        self.assertIn(
            "5 of 6 assets failed", self.batch("in", "gone.stl", "-o", "out", *SMALL, code=1)
        )
        for name, line in self.lines().items():
            self.assertEqual(line["status"], "done" if name == "good" else "failed")
            self.assertEqual(bool(line.get("reason")), name != "good")
        self.write_boxes("in/bare.obj")
        self.batch("in", "-o", "out", *SMALL, "--stats", "stats.json", code=1)
        stats = self.read_json("stats.json")
        self.assertEqual(stats["assets"], {"done": 1, "skipped": 1, "failed": 3})
        self.assertEqual((stats["device"], stats["spp"], stats["paths"]), ("cpu", 2, 768))


@on_each_device
class RendererTest(MishapTest):
    def signal_renderers_of_the_first_asset(self, number, *options):
        """With no tree, that asset takes far longer than the test does."""
        self.write_assets(30_000)
        samples = 256 if self.device == "cpu" else 65536
        slow = [*SMALL, "--spp", samples, "--set", "accel=none"]
        process = self.start("in", "-o", "out", *slow, *options)
        signalled = set()
        while process.poll() is None:
            for renderer in set(children_of(process, "helio-render")) - signalled:
                if holds_large_scene(renderer):
                    time.sleep(0.05)
                    os.kill(renderer, number)
                    signalled.add(renderer)
            time.sleep(0.01)
        self.assertGreaterEqual(len(signalled), 2)
        self.batch("in/b.obj", "in/c.obj", "-o", "alone", *slow)
        self.assertLessEqual(self.contents("alone").items(), self.contents("out").items())
        return process

    def test_a_crash(self):
        process = self.signal_renderers_of_the_first_asset(signal.SIGKILL)
        self.assert_only_the_first_failed(process, "the render process was killed")

    def test_a_hang(self):
        process = self.signal_renderers_of_the_first_asset(signal.SIGSTOP, *TIMEOUT)
        self.assert_only_the_first_failed(process, "made no progress for 2 s")


class WholeRunTest(BatchTest):
    def test_what_would_fail_every_asset_stops_the_run_and_loses_nothing(self):
        self.write_boxes("in/a.obj", "in/b.obj")
        self.write("sky.hdr", "not a picture")
        self.batch("in", "-o", "out", *SMALL)
        for options, code, part in (
            (["--env", "sky.hdr"], 1, "sky.hdr"),
            (["--device", "cuda:99"], 1, "CUDA"),
            (["--resolution", "32768x32768"], 2, "pixels"),
        ):
            with self.subTest(options):
                call = ["batch", "in", "-o", "out", *SMALL, "--quiet", "--replace", *options]
                self.assert_fails(call, code, part)
                self.assertTrue(self.read_json("out/dataset.json")["complete"])

    def test_a_disk_that_takes_no_picture_stops_the_run(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

        self.write_boxes("in/a.obj", "in/b.obj")
        options = [*SMALL, "-d", "400", "400", "--spp=1", "--passes=position", "--pass-format=npy"]
        process = self.start("in", "-o", "out", *options, preexec_fn=limit_files)
        messages = self.finish(process, 1)
        self.assertEqual(messages.count("error"), 1, messages)
        self.assertIn("000.position.npy: cannot write", messages)
        self.assertFalse([name for name in self.contents("out") if "transforms" in name])

    def test_a_terminal_shows_assets_an_hour_and_time_left(self):
        self.write_boxes(*(f"in/{index}.obj" for index in range(500)))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.start("in", "-o", "out", *SMALL, "--spp", "2000", stderr=terminal)
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 4096)
        self.assertRegex(shown.decode(), r"%  \d+/500, \d+ assets an hour, [\d.]+ \w+.* left")
