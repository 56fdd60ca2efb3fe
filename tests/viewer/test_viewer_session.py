"""What the viewer renders as its settings and files change, through the page's own requests."""

import io
import json
import os
import random
import time
from pathlib import Path

import numpy
from PIL import Image
from running import SCENE, ViewerTest, pixels

ENDLESS = ("--spp", "1000000")
MOVED = {"--eye": "2,1,3", "--look-at": "0,0,0"}
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

# A lamp of 100,000 candela, a metre from a triangle.
GLARING_GLTF = {
    "asset": {"version": "2.0"},
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 1e5}]}},
    "scenes": [{"nodes": [0, 1, 2]}],
    "nodes": [
        {"mesh": 0},
        {"translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"translation": [0.3, 0.3, 3], "camera": 0},
    ],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": "triangle.bin", "byteLength": 36}],
}


class SessionTest(ViewerTest):
    def command(self):
        return self.client.request("command").decode()

    def assert_command_gives_frame(self, edits=None):
        frame = self.settled(edits)
        self.assert_same(pixels(self.run_command(self.command())), frame)
        return frame

    def processor_ticks(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def test_any_run_of_edits_ends_in_the_picture_of_the_command(self):
        self.start(self.write_scene(), "-d", "48", "32", "--denoise", "builtin", "--seed=7")
        options = json.loads(self.client.request("options"))
        menus = {name: option["choices"] for name, option in options.items() if "choices" in option}
        del menus["--passes"]
        menus |= {
            "isa": ["auto", "portable"],
            "--eye": ["2,1,3", "-1,2,-3"],
            "--look-at": ["0,0,0", "0.5,0,0"],
            "--fov": ["20", "55"],
            "--aperture": ["0", "0.1"],
            "--env": ["studio", "1,0.5,0.25"],
            "--env-rotation": ["-40", "90"],
            "--exposure": ["-1", "0.5"],
            "--denoise": ["builtin", False],
            "--radiance-cache": ["", False],
            "--resolution": ["40x40", "32x24"],
        }
        generator = random.Random(1)
        for _ in range(4):
            for name in generator.sample(sorted(menus), 12):
                self.client.edit({name: generator.choice([*menus[name], None])})
                self.client.frame(0)
            self.assert_command_gives_frame()

    def test_awkward_names_survive_the_shell(self):
        cameras = [*SCENE["cameras"], {"name": "--it's $HOME", "eye": [3, 1, 3]}]
        sky = self.write("a sky's.ppm", "P3 2 1 255 255 0 0 0 0 255")
        for name in ("-a 'b' \"c\" $(d) `e` \\ ü!.json", os.fsdecode(b"new\nline's \xff.json")):
            self.start("--env", sky, "--", self.write_scene(name, cameras=cameras))
            first = self.assert_command_gives_frame({"--camera": cameras[1]["name"]})
            self.assertNotIn("\n", self.command())
            self.assert_differ(self.settled({"--env": "studio"}), first)
            self.assert_same(self.settled({"--env": "file"}), first)

    def test_light_and_exposure_follow_the_scene_and_not_the_camera(self):
        numpy.array([0, 0, 0, 1, 0, 0, 0, 1, 0], "<f4").tofile(self.folder / "triangle.bin")
        name = self.write("lamp.gltf", json.dumps(GLARING_GLTF))
        self.start(name, "-d", "32", "32", "--spp=2", "--integrator=normals")
        self.settled()
        self.settled({"--integrator": "path"})  # The first to see any light.
        values = self.status["values"]
        self.assertEqual(values["--env"], "none")
        self.assertLess(float(values["--exposure"]), -8)
        # The file's camera has no target, so the pivot is put on what it sees.
        self.assertAlmostEqual(self.status["camera"]["pivotDistance"], 3, 4)
        self.assert_command_gives_frame({"--eye": "0.3,0.3,-3", "--look-at": "0.3,0.3,0"})
        self.assertIn(f"--env none --exposure {values['--exposure']}", self.command())
        self.write("lamp.gltf", json.dumps(GLARING_GLTF).replace("100000.0", "25000.0"))
        brighter = float(values["--exposure"]) + 2
        self.until(lambda status: float(status["values"]["--exposure"]) == brighter)

    def test_the_picture_has_the_shape_of_the_chosen_camera(self):
        numpy.array([0, 0, 0, 1, 0, 0, 0, 1, 0], "<f4").tofile(self.folder / "triangle.bin")
        shapes = GLARING_GLTF | {
            "scenes": [{"nodes": [0, 1, 2]}],
            "nodes": [{"mesh": 0}, *({"translation": [0, 0, 3], "camera": i} for i in (0, 1))],
            "cameras": [{"perspective": {"yfov": 0.1, "aspectRatio": a}} for a in (80, 1 / 60)],
        }
        self.start(self.write("shapes.gltf", json.dumps(shapes)), "--spp=1")
        for edits, size in (
            (None, "1280x16"),
            ({"--camera": "1"}, "12x720"),
            ({"--resolution": "24x24"}, "24x24"),
        ):
            self.assert_command_gives_frame(edits)
            self.assertEqual(self.status["values"]["--resolution"], size)

    def test_auto_and_unset_override_the_scene_through_edits_and_reloads(self):
        render = SCENE["render"] | {"fov": 20}
        self.start(self.write_scene(render=render), "--env=auto", "--fov=unset")
        self.settled({"--camera": "front"})
        self.write_scene(render=render, objects=SCENE["objects"][:1])
        self.until(lambda status: status["scene"]["shapes"] == 1)
        self.assert_command_gives_frame({"--seed": "1"})
        self.assertIn("--camera front --fov unset --env studio", self.command())
        self.assert_command_gives_frame({"--env": False, "--fov": False})
        self.assertEqual(self.status["values"]["--env"], "0.5,0.7,1")
        self.assertEqual(self.status["values"]["--fov"], "20")

    def test_exposure_and_tone_mapper_keep_the_samples(self):
        self.start(self.write_scene(), *ENDLESS)
        self.client.request("pause", {"isPaused": True})
        before = self.settled()
        frame = self.status["frame"]
        radiance = self.client.request("picture.exr")
        self.assert_differ(self.settled({"--exposure": "1", "--tonemap": "aces"}), before)
        self.assertEqual(self.status["frame"], frame)
        self.assertEqual(self.client.request("picture.exr"), radiance)
        self.client.request("pause", {"isPaused": False})
        later = self.until(lambda status: status["frame"]["samples"] > frame["samples"])
        self.assertEqual(later["frame"]["version"], frame["version"])

    def small_preview(self):
        """Moves until one is caught, since each is soon replaced."""
        status = self.status
        for step in range(100):
            version = self.client.edit(
                {"--fov": f"30.{step}1", "--eye": "1,0,3", "--look-at": "0,0,0"}
            )
            while status["frame"]["version"] < version:
                slow_link = f"frame?after={status['serial']}&pixelSeconds=1"
                line, _, image = self.client.request(slow_link).partition(b"\n")
                status = json.loads(line)
            if status["frame"]["isPreview"] and status["frame"]["width"] < 240:
                return pixels(image)
        self.fail("no small preview came")

    def test_a_move_is_previewed_small_but_saved_whole(self):
        self.start(self.write_scene(), "--resolution=480x320", "--spp=1")
        self.settled()
        self.small_preview()
        saved = self.client.request("picture.png")
        self.assertEqual(saved, self.run_command(self.command()))

    def test_a_small_preview_does_not_fray_an_outline(self):
        pole = {"shape": "box", "scale": [0.5, 100, 0.5], "material": {"color": [0, 0, 0]}}
        self.start(self.write_scene(objects=[pole]), "--resolution=480x320", "--spp=1")
        self.settled()
        blue = self.small_preview()[..., 2]
        self.assertGreater(numpy.ptp(blue), 200)
        self.assertLess(numpy.ptp(blue, axis=0).max(), 16)

    def test_a_stream_of_changes_does_not_starve_the_page_of_frames(self):
        self.write("model.obj", TRIANGLE)
        self.start("model.obj", *ENDLESS)
        for name, spelling in (("--env-rotation", "{}"), ("--fov", "30.{}"), ("--eye", "1,2,3.{}")):
            first = self.client.edit({name: spelling.format(0)})
            for step in range(1, 100000):
                self.client.edit({name: spelling.format(step)})
                if self.client.frame(0)[0].get("frame", {}).get("version", 0) > first:
                    break
            else:
                self.fail(f"no frame came while {name} changed")

    def test_an_impossible_setting_is_undone_and_keeps_the_picture(self):
        self.start(self.write_scene())
        before = self.settled(MOVED)
        command = self.command()
        for edits, message in (({"--camera": "rear"}, '"rear"'), ({"--eye": "0,0,0"}, "eye")):
            self.assert_same(self.settled(edits), before)
            self.assertIn(message, self.status["settingError"])
            self.assertEqual(self.status["frame"]["version"], self.status["version"])
            self.assertEqual(sorted(self.command().split()), sorted(command.split()))
        self.assert_differ(self.assert_command_gives_frame({"--fov": "20"}), before)
        self.assertNotIn("settingError", self.status)

    def test_a_click_focuses_on_the_surface_under_it(self):
        self.start(self.write_scene(), "--aperture=0.2")
        before = self.settled()
        self.client.request("focus", {"x": 0, "y": 1})
        self.assertEqual(self.until(lambda s: s["focus"]["count"] == 1)["focus"]["depth"], 0)
        self.client.request("focus", {"x": 0.5, "y": 0.5})
        self.until(lambda status: status["focus"]["count"] == 2)
        self.assert_differ(self.assert_command_gives_frame(), before)
        self.assertAlmostEqual(self.status["camera"]["focusDistance"], 3.5, delta=0.005)

    def test_each_pass_is_shown(self):
        self.start(self.write_scene())
        names = json.loads(self.client.request("options"))["--passes"]["choices"]
        shown = {name: self.settled({"--passes": name}) for name in names}
        for name, frame in shown.items():
            self.assertEqual(frame[0, 0].tolist(), [0, 0, 0], name)
            is_black = name in ("emission", "flow")  # The ball neither glows nor moves.
            self.assertEqual(frame[32, 48].max() > 100, not is_black, name)
        numpy.testing.assert_allclose(shown["normal"][32, 48], [128, 128, 255], atol=6)
        self.assertGreater(shown["depth"][32, 48, 0], shown["depth"][26, 68, 0])
        self.assert_differ(shown["id"][32, 48], shown["id"][26, 68])
        self.assert_command_gives_frame({"--passes": False})

    def test_changed_files_are_reloaded_under_the_users_camera(self):
        self.write("model.obj", TRIANGLE)
        self.start(self.write_scene(objects=[{"model": "model.obj"}]))
        first = self.settled(MOVED)
        (self.folder / "model.obj").write_text(TRIANGLE + "v -1 0 0\nf 1 3 4\n")
        self.until(lambda status: status["scene"]["triangles"] == 2)
        second = self.assert_command_gives_frame()
        self.assert_differ(second, first)

        self.write_scene(objects=[{"model": "later.obj"}])
        self.until(lambda status: "later.obj" in status.get("sceneError", ""))
        self.assert_same(self.settled(), second)
        self.write("later.obj", TRIANGLE)
        status = self.until(lambda status: status["scene"]["triangles"] == 1)
        self.assertNotIn("sceneError", status)
        self.assert_same(self.settled(), first)

    def test_a_missing_texture_is_shown_when_it_turns_up(self):
        self.write("a.mtl", "newmtl p\nmap_Kd wood.ppm\n")
        self.write("a.obj", "mtllib a.mtl\nusemtl p\nvt 0 0\n" + TRIANGLE)
        self.start(self.write_scene(objects=[{"model": "a.obj"}]))
        before = self.settled()
        (self.folder / "textures").mkdir()
        self.write("textures/wood.ppm", "P3 1 1 255 255 0 0\n")
        self.until(lambda status: "cannot find" not in json.dumps(status))
        self.assert_differ(self.settled(), before)

    def test_a_scene_that_loads_but_cannot_render_leaves_the_last_one(self):
        self.start(self.write_scene(), "--camera=front")
        before = self.settled()
        self.write_scene(cameras=[{"name": "renamed", "eye": [0, 0, 9]}])
        self.until(lambda status: '"front"' in status.get("sceneError", ""))
        self.assert_same(self.settled(), before)
        self.assert_differ(self.settled(MOVED), before)
        self.client.edit({"--camera": False})
        self.until(lambda status: status["scene"]["cameras"] == ["renamed"])
        self.assert_command_gives_frame()
        self.assertNotIn("sceneError", self.status)

    def test_a_background_colour_is_shown_and_saved_exactly(self):
        self.start(self.write_scene())
        frame = self.settled({"--background": "#20fe80", "--exposure": "2"})
        self.assert_same(frame[0, 0], (0x20, 0xFE, 0x80))
        self.assertEqual(self.client.request("picture.png"), self.run_command(self.command()))

    def test_a_transparent_background_is_shown_as_checks_and_saved_as_it_is(self):
        self.start(self.write_scene(), "--background=transparent", "--ground", "--eye=0,2,4")
        frame = self.settled()
        saved = self.client.request("picture.png")
        self.assertEqual(saved, self.run_command(self.command()))
        alpha = numpy.asarray(Image.open(io.BytesIO(saved)))[..., 3]
        self.assert_same(frame[alpha == 255], pixels(saved)[alpha == 255])
        greys = numpy.unique(frame[:8])
        self.assertEqual(len(greys), 2)
        is_shadow = (alpha > 100) & (alpha < 200) & (pixels(saved).max(axis=2) == 0)
        self.assertLess(frame[is_shadow].max(), greys[0])
        self.assertGreater(frame[is_shadow].min(), 30)
        self.assert_same(self.settled({"--exposure": "-8"})[:8], frame[:8])

    def test_it_renders_only_while_a_page_is_open(self):
        self.start(self.write_scene(), *ENDLESS)
        status = self.until(lambda status: status.get("frame", {}).get("samples", 0) > 4)
        for _ in range(30):
            before = self.processor_ticks()
            time.sleep(0.5)
            if self.processor_ticks() - before <= 1:
                break
        else:
            self.fail("it went on rendering")
        samples = self.client.frame(0)[0]["frame"]["samples"]
        later = self.until(lambda status: status["frame"]["samples"] > samples)
        self.assertEqual(later["version"], status["version"])
