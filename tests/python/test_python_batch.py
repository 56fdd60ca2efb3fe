"""heliograph.batch, against the command that it runs."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

from support import EXTENSION, PackageTest, heliograph, np

TINY = {"views": 1, "resolution": (16, 16), "spp": 1, "env": (1, 1, 1), "device": "cpu"}
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
FRONT = np.array([[1, 0, 0, 0], [0, 0, -1, -3], [0, 1, 0, 0], [0, 0, 0, 1]], np.float32)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).glob("*/*")}


def copies(count):
    return ({"path": "in/a.obj", "name": str(number)} for number in range(count))


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Batch(PackageTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="error"))
        Path("in").mkdir()
        for name in ("in/a.obj", "in/b.obj"):
            self.write(name, TETRAHEDRON)

    def test_keywords_give_the_files_that_options_do(self):
        result = heliograph.batch(
            ["in"],
            Path("ours"),
            recipe="trellis",
            **TINY | {"views": np.int64(2), "spp": 2.0},
            seed=2**64 - 1,
            passes=["depth", "normal"],
            frames=(0, 1),
            shard=(1, 2),
            culling=False,
            denoise=False,
            export_mesh=True,
            no_normalize=False,
            exposure=-0.5,
            holdout=None,
        )
        options = (
            "--recipe trellis --views 2 -d 16 16 --spp 2 --env 1,1,1 --device cpu --frames 0:1"
        )
        options += f" --seed {2**64 - 1} --passes depth,normal --shard 1/2 --set culling=off"
        options += " --denoise off --export-mesh --exposure -0.5"
        self.command("batch", "in", "-o", "theirs", *options.split())
        self.assertIn("b/mesh.ply", contents("ours"))
        self.assertEqual(contents("ours"), contents("theirs"))
        self.assertEqual(
            (result.folder, result.done, list(result.assets)), (Path("ours"), 1, ["b"])
        )
        self.assertEqual(result.totals, json.loads(Path("ours/dataset.json").read_text())["assets"])

    def test_every_option_of_the_command_is_a_keyword(self):
        rows = json.loads(self.command("--help=json", "batch"))
        keywords = {row["name"].replace("-", "_") for row in rows} - {"output", "help", "events"}
        self.assertEqual(set(heliograph.BatchOptions.__annotations__), keywords)
        self.assertIn("asset_timeout", keywords)

    def test_inputs_of_every_kind(self):
        odd = ["--replace.obj", "#1.obj", 'a "b"\n.obj', os.fsdecode(b"caf\xe9.obj"), "50%E9.obj"]
        for name in odd:
            self.write(name, TETRAHEDRON)
        self.write("more.jsonl", {"path": "in/b.obj", "name": "listed"})
        posed = {"path": Path("in/a.obj"), "name": "posed", "poses": FRONT[None], "n": np.int8(1)}
        result = heliograph.batch(iter([*odd, posed]), "-out", list="more.jsonl", **TINY)
        inputs = {name: asset.input for name, asset in result.assets.items()}
        expected = {name[:-4]: name for name in odd} | {"posed": "in/a.obj", "listed": "in/b.obj"}
        self.assertEqual(inputs, expected)
        (frame,) = json.loads(Path("-out/posed/transforms.json").read_text())["frames"]
        self.assertEqual(frame["transform_matrix"], FRONT.tolist())
        for single in (posed, "more.jsonl", Path("#1.obj")):
            self.assertEqual(heliograph.batch(single, "-out", **TINY).skipped, 1)

    def test_a_recipe_and_lights_may_be_data_whose_paths_start_from_the_working_directory(self):
        frames = [{"transform_matrix": FRONT.tolist()}]
        self.write("poses.json", {"camera_angle_x": 0.4, "frames": frames})
        recipe = {"settings": {"spp": 2, "resolution": [8, 8]}, "cameras": {"poses": "poses.json"}}
        lights = [{"type": "point", "position": [0, -2, 2], "watts": 100}]
        files = {"recipe": self.write("r.json", recipe), "lights": self.write("l.json", lights)}
        heliograph.batch("in", "data", recipe=recipe, lights=lights, device="cpu")
        heliograph.batch("in", "files", **files, device="cpu")
        self.assertEqual(len(contents("data")), 4)
        self.assertEqual(contents("data"), contents("files"))

    def test_progress_and_the_result_tell_of_each_asset_and_failures_only_warn(self):
        heliograph.batch("in/a.obj", "out", **TINY)
        self.write("in/c.obj", "f 1 2 3")
        self.write("in/d.blend", "")
        calls = []
        with warnings.catch_warnings(record=True, action="always") as caught:
            plan = heliograph.batch("in", "out", dry_run=True, **TINY)
            result = heliograph.batch("in", "out", progress=lambda *c: calls.append(c), **TINY)
        planned = {name: asset.status for name, asset in plan.assets.items()}
        self.assertEqual(planned, {"b": "render", "c": "render", "d.blend": "unsupported"})
        self.assertEqual((plan.skipped, plan.done), (1, 0))
        self.assertEqual([call[:2] for call in calls], [(1, 3), (2, 3), (3, 3)])
        self.assertEqual({call[2] for call in calls}, {result.assets[name] for name in "abc"})
        statuses = [result.assets[name].status for name in ("a", "b", "c", "d.blend")]
        self.assertEqual(statuses, ["skipped", "done", "failed", "unsupported"])
        self.assertEqual((result.done, result.skipped, result.failed, result.unsupported), (1,) * 4)
        self.assertEqual(result.assets["b"].flaws, ("untextured",))
        self.assertIn("in/d.blend", str(caught[0].message))
        self.assertIn(result.assets["c"].reason, str(caught[-1].message))
        for warning in caught:
            self.assertEqual(
                (warning.category, warning.filename), (heliograph.RenderWarning, __file__)
            )

    def test_only_a_terminal_gets_a_bar(self):
        for stream, options, is_shown in (
            (Terminal(), {}, True),
            (Terminal(), {"progress": False}, False),
            (Terminal(), {"quiet": True}, False),
            (io.StringIO(), {}, False),
        ):
            with contextlib.redirect_stderr(stream):
                heliograph.batch("in", "out", **TINY, **options)
            text = stream.getvalue()
            self.assertEqual(("#] 2/2" in text, bool(text)), (is_shown, is_shown))

    def test_wrong_calls_and_fatal_errors_raise(self):
        heliograph.batch("in", "out", **TINY)
        twins = [{"path": f"in/{stem}.obj", "name": "x"} for stem in "ab"]
        for inputs, options, kind, pattern in (
            ("in", {"samples": 1}, TypeError, "did you mean 'spp'"),
            ("in", {"progress": 3}, TypeError, "progress takes"),
            ([3], {}, TypeError, "a path or a dict"),
            ("in", {"spp": 0}, ValueError, "^--spp takes"),
            ("in", {"spp": 5}, ValueError, "other settings"),
            ("in", {"env": np.ones((4, 8, 3))}, ValueError, "from a file"),
            ([], {}, ValueError, "hold no model"),
            (twins, {}, heliograph.FormatError, r"^inputs\[1\]: .* inputs\[0\] gives"),
            ("in", {"recipe": {"camera": {}}}, heliograph.FormatError, "^recipe: unknown key"),
            ("in", {"list": "nowhere"}, FileNotFoundError, "nowhere"),
            ("in", {"device": "cuda:99"}, heliograph.DeviceError, "CUDA|cuda"),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(kind, pattern):
                heliograph.batch(inputs, "out", **TINY | options)

    def test_an_exception_or_ctrl_c_stops_the_run_and_the_same_call_finishes_it(self):
        def refuse(*_):
            raise KeyError

        def interrupt(*_):
            signal.raise_signal(signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for progress, kind in ((refuse, KeyError), (interrupt, KeyboardInterrupt)):
            with self.assertRaises(kind):
                heliograph.batch(copies(2000), "out", progress=progress, **TINY)
            self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)
            totals = json.loads(Path("out/dataset.json").read_text())["assets"]
            self.assertGreater(totals["finished"], 0)
            self.assertGreater(totals["unfinished"], 0)
        results = []
        thread = threading.Thread(
            target=lambda: results.append(heliograph.batch(copies(3), "out", **TINY))
        )
        thread.start()
        thread.join()
        self.assertEqual(results[0].done + results[0].skipped, 3)
        self.assertGreater(results[0].skipped, 0)

    def test_the_program_ends_with_its_parent(self):
        endless = TINY | {"spp": 2**20, "resolution": (256, 256), "time_limit": 90, "threads": 1}
        script = f"import heliograph; heliograph.batch('in', 'out', **{endless})"
        environment = os.environ | {"PYTHONPATH": str(EXTENSION.parents[1])}
        with subprocess.Popen([sys.executable, "-c", script], env=environment) as parent:
            try:
                self.wait_until(Path("out/a").exists)
            finally:
                parent.kill()
        self.wait_until(lambda: "assets" in json.loads(Path("out/dataset.json").read_text()))

    def wait_until(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
