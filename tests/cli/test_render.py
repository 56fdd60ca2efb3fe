"""What `render` makes of its options."""

import json
import os
import pty
import struct
import time

from harness import TRIANGLE_OBJ, CommandTest

BALL_ON_FLOOR = [{"shape": "sphere"}, {"shape": "plane", "position": [0, -0.5, 0]}]


class RenderTest(CommandTest):
    def picture(self, *options, **scene_changes):
        self.call("render", self.write_scene(**scene_changes), "-o", "out.pfm", *options)
        return self.read_pfm("out.pfm")

    def stats(self, *options):
        self.picture("--stats", "stats.json", *options)
        return json.loads(self.read("stats.json"))


class Outputs(RenderTest):
    def test_the_default_is_named_after_the_scene_in_the_working_directory(self):
        self.call("render", self.write("models/my.part.obj", TRIANGLE_OBJ), "-d", "5", "4")
        self.assertEqual(self.files(), ["models", "my.part.render.png"])
        self.assertEqual(struct.unpack(">II", self.read("my.part.render.png")[16:24]), (5, 4))

    def test_a_scene_supplies_only_the_base_of_the_default_name(self):
        camera = {"RES": [4, 4], "FOVY": 45, "ITERATIONS": 1, "DEPTH": 2, "FILE": "../up/cornell"}
        camera |= {"EYE": [0, 0, 3], "LOOKAT": [0, 0, 0], "UP": [0, 1, 0]}
        ball = {"TYPE": "sphere", "MATERIAL": "white"}
        ball |= {"TRANS": [0, 0, 0], "ROTAT": [0, 0, 0], "SCALE": [1, 1, 1]}
        materials = {"white": {"TYPE": "Diffuse", "RGB": [1, 1, 1]}}
        course = {"Camera": camera, "Materials": materials, "Objects": [ball]}
        self.call("render", self.write("course.json", json.dumps(course)))
        self.assertEqual(self.files(), ["cornell.render.png", "course.json"])

    def test_one_render_is_written_in_every_format(self):
        signatures = {"png": b"\x89PNG", "jpg": b"\xff\xd8", "exr": b"v/1", "ppm": b"P3\n8 6\n"}
        self.picture(*(f"--output=out.{extension}" for extension in signatures))
        for extension, signature in signatures.items():
            self.assertTrue(self.read(f"out.{extension}").startswith(signature), extension)
        self.call("compare", "out.exr", "out.pfm", "--tolerance", "0")
        self.call("compare", "out.png", "out.ppm", "--tolerance", "0")

    def test_frames_are_numbered_and_timed_by_fps(self):
        moving = [{"shape": "sphere", "keys": [{"time": 0}, {"time": 1, "position": [1, 0, 0]}]}]
        at_half_a_second = self.picture("--time", "0.5", objects=moving)
        frames = ["--frames", "1:3", "--fps", "4", "--stats", "stats.json"]
        self.call("render", "ball.json", "-o", "f.pfm", *frames)
        self.assertEqual(self.files()[1:-2], ["f.0001.pfm", "f.0002.pfm", "f.0003.pfm"])
        self.assertEqual(self.read_pfm("f.0002.pfm"), at_half_a_second)
        self.assertNotEqual(self.read_pfm("f.0003.pfm"), at_half_a_second)
        self.assertEqual(json.loads(self.read("stats.json"))["paths"], 3 * 8 * 6 * 2)


class Options(RenderTest):
    def test_options_replace_the_scenes_settings_and_those_the_defaults(self):
        self.assertEqual(self.stats()["paths"], 8 * 6 * 2)
        self.assertEqual(self.stats("--resolution=3x5")["paths"], 3 * 5 * 2)
        self.assertEqual(self.stats("--spp", "128")["paths"], 8 * 6 * 128)

    def test_options_may_precede_a_scene_whose_name_starts_with_a_dash(self):
        self.call("render", "--spp=1", "-o", "out.pfm", "--", self.write_scene("-ball.json"))
        self.assertEqual(len(self.read_pfm("out.pfm")), 6)

    def test_world_options(self):
        self.assert_color(self.picture()[0][0], (0.25, 0.5, 1))
        self.assert_color(self.picture("--env", "1,2,3", "--env-strength", "2")[0][0], (2, 4, 6))
        self.assert_color(self.picture("--env", "none")[0][0], (0, 0, 0))
        self.assert_color(self.picture("--background", "3,2,1")[0][0], (3, 2, 1))
        sky = self.write("sky.ppm", "P3 2 1 255 255 0 255 255 0 255")
        self.assert_color(self.picture("--env", sky)[0][0], (1, 0, 1))
        self.assertEqual(self.picture("--clay", "1,0,0", "--fov", "5")[3][4][1:], (0, 0))
        self.picture("--background", "transparent", "-o", "out.png")
        self.assertEqual(self.read("out.png")[25], 6, "the PNG's colour type must be RGBA")

    def test_camera_options_equal_the_scenes_own(self):
        side = {"name": "side", "eye": [2, 1, 2], "look_at": [0, 0.2, 0], "up": [1, 1, 0]}
        side |= {"fov": 30, "aperture": 0.2, "focus_distance": 2}
        cameras = [{"eye": [0, 0, 3]}, side]
        expected = self.picture("--camera", "side", cameras=cameras)
        self.assertEqual(self.picture("--camera", "1", cameras=cameras), expected)
        self.assertNotEqual(self.picture(cameras=cameras), expected)
        options = "--eye 2,1,2 --look-at 0,.2,0 --up 1,1,0 --fov 30 --aperture .2"
        self.assertEqual(self.picture(*options.split(), "--focus-distance=2"), expected)

    def test_finish_options_change_only_8_bit_files(self):
        finish = ["--tonemap", "reinhard", "--exposure", "-1", "--gamma", "1", "-o", "out.ppm"]
        self.assert_color(self.picture(*finish)[0][0], (0.25, 0.5, 1))
        self.assertEqual(self.read("out.ppm").splitlines()[3], b"28 51 85")

    def test_sampling_options_change_the_picture(self):
        plain = self.picture("--spp=8", objects=BALL_ON_FLOOR)
        for option in (
            "--seed=1",
            "--filter=box",
            "--max-bounces=0",
            "--integrator=normals",
            "--integrator=whitted",
            "--set=antialias=off",
        ):
            changed = self.picture("--spp=8", option, objects=BALL_ON_FLOOR)
            self.assertNotEqual(changed, plain, option)

    def test_threads_and_trees_do_not(self):
        plain = self.picture(objects=BALL_ON_FLOOR)
        for option in (
            "--threads=1",
            "--threads=3",
            "--set=accel=aabb",
            "--set=accel=none",
            "--set=spatial-splits=on",
            "--set=isa=portable",
        ):
            self.assertEqual(self.picture(option, objects=BALL_ON_FLOOR), plain, option)


class Stats(RenderTest):
    def test_keys_and_plausible_values(self):
        start = time.monotonic()
        stats = self.stats()
        elapsed = time.monotonic() - start
        seconds = stats.pop("seconds")
        self.assertEqual(list(seconds), ["load", "build", "render", "denoise", "write", "total"])
        self.assertTrue(sum(seconds.values()) - seconds["total"] < seconds["total"] < elapsed)
        self.assertGreater(min(seconds[part] for part in ("load", "build", "render", "write")), 0)
        self.assertTrue(2**20 < stats.pop("peak_memory_bytes") < 2**30)
        self.assertGreater(stats.pop("rays"), stats["paths"])
        self.assertEqual(stats, {"device": "cpu", "spp": 2, "paths": 96, "device_memory_bytes": 0})

    def test_trials_are_listed_and_summed(self):
        once = self.stats()
        picture = self.read("out.pfm")
        thrice = self.stats("--trials", "3")
        self.assertEqual(self.read("out.pfm"), picture)
        self.assertEqual(len(thrice["trials"]), 3)
        self.assertAlmostEqual(sum(thrice["trials"]), thrice["seconds"]["render"])
        self.assertEqual(thrice["rays"], 3 * once["rays"])


class Messages(RenderTest):
    def on_terminal(self, *options):
        try:
            reader, writer = pty.openpty()
        except OSError as error:
            self.skipTest(f"no terminal can be opened here: {error}")
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.call("render", self.write_scene(), *options, stderr=writer)
        os.write(writer, b"<end>")
        shown = b""
        while not shown.endswith(b"<end>"):
            shown += os.read(reader, 4096)
        return shown.decode().removesuffix("<end>")

    def test_auto_uses_the_cpu_and_says_so_once(self):
        result = self.call("render", self.write_scene(), "--trials", "2")
        self.assertEqual(result.stdout, "")
        lines = result.stderr.splitlines()
        self.assertEqual(len([line for line in lines if "cpu" in line.lower()]), 1, lines)
        self.assertIn("wrote ball.render.png", lines[-1])

    def test_cuda_without_a_gpu_says_why(self):
        reason = self.call("devices").stderr.strip().split(": ")[-1]
        self.assert_fails(["render", self.write_scene(), "--device", "cuda"], 1, "CUDA", reason)

    def test_quiet_hides_notes_but_not_warnings(self):
        self.assertEqual(self.call("render", self.write_scene(), "--quiet").stderr, "")
        result = self.call("render", self.write_scene(colour=1), "--quiet")
        self.assertRegex(result.stderr, r"^heliograph: warning: .*colour.*\n$")

    def test_progress_shows_only_on_a_terminal(self):
        self.assertIn("100%", self.on_terminal())
        self.assertEqual(self.on_terminal("--quiet"), "")
        self.assertNotIn("%", self.call("render", "ball.json").stderr)
