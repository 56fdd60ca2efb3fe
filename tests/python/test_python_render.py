"""Options, cameras, passes, files and errors, against the command and against exact answers."""

import base64
import contextlib
import copy
import io
import json
import locale
import os
import pickle
import re
import struct
import subprocess
import warnings
from pathlib import Path

import numpy as np
from support import (
    BALL,
    DEVICES,
    EXAMPLES,
    QUAD,
    QUAD_INDICES,
    SMALL,
    PackageTest,
    heliograph,
    quad_scene,
)

VASE = EXAMPLES / "models/vase.obj"
PASSES = ["albedo", "normal", "camera-normal", "depth", "distance", "position", "id"]

# A triangle under a lamp that would leave it white.
_corners = base64.b64encode(struct.pack("<9f", -1, -1, 0, 1, -1, 0, 0, 1, 0)).decode()
GLARING_GLTF = {
    "asset": {"version": "2.0"},
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 9000}]}},
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{_corners}"}],
}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


class SameAsTheCommand(PackageTest):
    def assert_same_files(self, path, flags, result, suffixes=(".pfm", ".png")):
        outputs = []
        for folder in ("ours", "theirs"):
            Path(folder).mkdir(exist_ok=True)
        for suffix in suffixes:
            result.save(f"ours/out{suffix}")
            outputs += ["-o", f"theirs/out{suffix}"]
        self.command("render", path, *flags.split(), *outputs, "--stats", "stats.json")
        self.assertEqual(contents("ours").keys(), contents("theirs").keys())
        self.assertTrue(contents("ours") == contents("theirs"))
        stats = json.loads(Path("stats.json").read_text())
        for key in ("device", "spp", "paths", "rays"):
            self.assertEqual(getattr(result.stats, key), stats[key], key)

    def test_one_scene_follows_many_options(self):
        heliograph.render(VASE, **SMALL).save("studio.exr")
        cases = [
            ("", {}),
            ("--seed 18446744073709551615 --filter box", {"seed": 2**64 - 1, "filter": "box"}),
            (
                "--eye 1,2.1,3 --look-at 0,0.5,0 --up 0.1,1,0 --fov 30.5",
                {"eye": (1, 2.1, 3), "look_at": [0, 0.5, 0], "up": np.array([0.1, 1, 0])}
                | {"fov": np.float32(30.5)},
            ),
            ("--ortho-height 3", {"ortho_height": 3}),
            ("--aperture 0.1 --focus-distance 2", {"aperture": 0.1, "focus_distance": 2}),
            ("--clay 0.1,0.2,0.3 --env 1,2,3", {"clay": (0.1, 0.2, 0.3), "env": (1, 2, 3)}),
            (
                "--env studio.exr --env-rotation -30 --env-strength 2 --background 0,1,0",
                {"env": Path("studio.exr"), "env_rotation": -30, "env_strength": 2}
                | {"background": (0, 1, 0)},
            ),
            ("--ground --background transparent", {"ground": True, "background": "transparent"}),
            (
                "--tonemap agx --exposure 1.5 --gamma 2 --denoise=builtin --clamp 2",
                {"tonemap": "agx", "exposure": 1.5, "gamma": 2, "denoise": "builtin", "clamp": 2},
            ),
            (
                "--set roulette=off --set light-sampling=off --max-bounces 3 --threads 1",
                {"roulette": False, "light_sampling": "off", "max_bounces": 3, "threads": 1},
            ),
            ("--integrator whitted", {"integrator": "whitted"}),
            ("", {"ground": False, "denoise": False, "eye": None, "passes": []}),
        ]
        scene = heliograph.Scene(VASE)
        for device in DEVICES:
            for flags, options in cases:
                with self.subTest(device=device, flags=flags):
                    result = scene.render(device=device, **SMALL, **options)
                    self.assert_same_files(
                        VASE, f"-d 16 12 --spp 2 --device {device} {flags}", result
                    )

    def test_passes_are_saved_as_layers_or_beside_the_picture(self):
        result = heliograph.render(VASE, passes=reversed(PASSES), **SMALL)
        flags = f"-d 16 12 --spp 2 --passes {','.join(PASSES)}"
        self.assert_same_files(VASE, flags, result, (".exr", ".pfm", ".png"))
        self.assertIn("out.camera-normal.pfm", contents("ours"))

    def test_a_background_colour_is_saved_past_the_tone_curve(self):
        result = heliograph.render(VASE, background="#20fe80", exposure=2, **SMALL)
        flags = "-d 16 12 --spp 2 --background #20fe80 --exposure 2"
        twin = pickle.loads(pickle.dumps(result))
        self.assert_same_files(VASE, flags, twin, (".png", ".jpg", ".ppm", ".pfm"))
        self.assertEqual(Path("ours/out.ppm").read_text().split()[-3:], ["32", "254", "128"])

    def test_exposure_is_metered_unless_given(self):
        path = self.write("glaring.gltf", GLARING_GLTF)
        scene = heliograph.Scene(path)
        for flags, options in [("", {}), ("--exposure 0", {"exposure": 0}), ("", {})]:
            result = scene.render(**SMALL, **options)
            self.assertEqual(result.exposure < -5, not options)
            self.assert_same_files(path, f"-d 16 12 --spp 2 {flags}", result)

    def test_a_files_settings_come_between_defaults_and_keywords(self):
        path = self.write("ball.json", BALL)
        result = heliograph.render(path, spp=5)
        self.assertEqual((result.color.shape, result.stats.spp), ((6, 8, 4), 5))
        self.assert_same_files(path, "--spp 5", result)

    def test_every_option_of_the_command_is_a_keyword(self):
        text = self.command("render", "--help")
        names = re.findall(r"^  (?:-\w, )?--(?:set )?([a-z-]+)", text, re.MULTILINE)
        keywords = heliograph.RenderOptions.__annotations__ | heliograph.LoadOptions.__annotations__
        left_out = {name.replace("-", "_") for name in names} - keywords.keys()
        of_a_run = {"frames", "fps", "temporal", "stats", "trials", "quiet", "help"}
        of_a_run.add("keep_checkpoints")  # `output` is a keyword too, for the kind of arrays.
        self.assertIn("light-samples", names)
        self.assertEqual(left_out, of_a_run)

    def test_the_command_carries_on_from_a_checkpoint_and_back(self):
        ball, checkpoint = self.write("ball.json", BALL), self.folder / "ball.checkpoint"
        heliograph.render(ball, spp=3, device="cpu", checkpoint=checkpoint)
        self.command("render", ball, "--spp=5", "--device=cpu", f"--checkpoint={checkpoint}")
        resumed = heliograph.render(ball, spp=6, device="cpu", checkpoint=checkpoint)
        unbroken = heliograph.render(ball, spp=6, device="cpu")
        self.assertEqual(6 * resumed.stats.paths, unbroken.stats.paths)
        self.assert_same_picture(resumed, unbroken)

    def test_the_version_is_the_commands(self):
        self.assertEqual(self.command("--version").split(), ["heliograph", heliograph.__version__])

    def test_numbers_do_not_follow_the_locale(self):
        self.write("comma", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\nEND LC_NUMERIC\n')
        subprocess.run(["localedef", "-ci", "comma", "./xx"], capture_output=True, check=False)
        expected = quad_scene().render(fov=20.5, **SMALL)
        os.environ["LOCPATH"] = str(self.folder)
        self.addCleanup(os.environ.pop, "LOCPATH")
        try:
            locale.setlocale(locale.LC_NUMERIC, "xx")
        except locale.Error:
            self.skipTest("localedef cannot make a locale here")
        self.addCleanup(locale.setlocale, locale.LC_NUMERIC, "C")
        self.assertEqual(locale.str(0.5), "0,5")
        self.assert_same_picture(quad_scene().render(fov=20.5, **SMALL), expected)


class Cameras(PackageTest):
    def test_by_name_or_index(self):
        scene = heliograph.Scene(self.write("ball.json", BALL))
        self.assertEqual(scene.cameras, ["front", "away"])
        away = scene.render(camera="away")
        np.testing.assert_allclose(away.color, np.tile([0.25, 0.5, 1, 1], (6, 8, 1)), atol=1e-5)
        self.assert_same_picture(scene.render(camera=1), away)
        self.assertFalse(np.array_equal(scene.render().color, away.color))

    def test_passes_agree_with_a_matrix_and_intrinsics(self):
        scene = quad_scene(positions=np.multiply(QUAD, 1000))
        random = np.random.default_rng(1)
        for device in DEVICES * 4:
            axes, triangular = np.linalg.qr(np.eye(3) + random.uniform(-0.2, 0.2, (3, 3)))
            axes *= np.sign(np.diag(triangular))
            eye = random.uniform(1, 3, 3)
            fx, fy, cx, cy = random.uniform([30, 30, 4, 4], [50, 50, 12, 8])
            result = scene.render(
                camera_to_world=np.column_stack([axes, eye]),
                intrinsics=[[fx, 0, cx], [0, fy, cy], [0, 0, 1]],
                passes=[name.replace("-", "_") for name in PASSES],
                device=device,
                **SMALL,
            )
            y, x = np.indices((12, 16)) + 0.5
            rays = np.stack([(x - cx) / fx, (cy - y) / fy, -np.ones_like(x)], axis=-1) @ axes.T
            depth = -eye[2] / rays[..., 2]
            expected = {
                "depth": depth,
                "distance": depth * np.linalg.norm(rays, axis=-1),
                "position": eye + depth[..., None] * rays,
                "normal": np.tile([0, 0, 1], (12, 16, 1)),
                "camera_normal": np.tile(axes[2], (12, 16, 1)),
                "id": np.ones((12, 16)),
            }
            for name, values in expected.items():
                actual = getattr(result, name)
                self.assertEqual(actual.dtype, np.int32 if name == "id" else np.float32)
                np.testing.assert_allclose(actual, values, atol=1e-3, err_msg=name)
            self.assertEqual(result.albedo.shape, (12, 16, 3))

    def test_a_matrix_is_a_pinhole_whatever_the_scenes_lens(self):
        blurred = BALL | {"cameras": [BALL["cameras"][0] | {"aperture": 0.5}]}
        scene = heliograph.Scene(self.write("ball.json", blurred))
        pose = [[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 3], [0, 0, 0, 1]]
        self.assert_same_picture(scene.render(camera_to_world=pose), scene.render(aperture=0))


class Results(PackageTest):
    def test_they_are_plain_data(self):
        scene = quad_scene()
        result = scene.render(passes="depth, id", **SMALL)
        twin = pickle.loads(pickle.dumps(result))
        scene.render(resolution=(3, 3), spp=1)
        del scene
        self.assert_same_picture(result, twin)
        self.assertEqual((result.color.dtype, list(twin.passes)), (np.float32, ["depth", "id"]))
        with self.assertRaisesRegex(AttributeError, r"passes=\['albedo'\]"):
            _ = result.albedo
        result.color[:] = 0.25
        result.save(Path("changed.pfm"))
        self.assertEqual(Path("changed.pfm").read_bytes()[-4:], struct.pack("<f", 0.25))

    def test_each_view_keeps_its_background_colour_until_it_is_changed(self):
        views = heliograph.Views.lay_out(3, resolution=(16, 12))
        result = quad_scene().render(views=views, spp=2, background="#fff")
        result.color[1, -1, -1, :3] = 0.18
        for index, code in enumerate((255, 105, 255)):
            result.view(index).save("view.ppm")
            self.assertEqual(Path("view.ppm").read_text().split()[-3:], [str(code)] * 3)

    def test_saving_never_replaces_an_input(self):
        quad_scene().render(**SMALL).save("sky.depth.exr")
        before = contents(".")
        result = quad_scene().render(env="sky.depth.exr", passes=["depth"], **SMALL)
        for name in ("sky.depth.exr", "sky.png"):
            self.assertRaises(FileExistsError, result.save, name)
        self.assertEqual(contents("."), before)
        model = self.write("model.ppm", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.assertRaises(FileExistsError, heliograph.render(model, **SMALL).save, "model.ppm")

    def test_paths_keep_their_bytes_and_are_never_keywords(self):
        name = os.fsdecode(b"caf\xe9 \xc3\xa9")
        result = heliograph.render(self.write(name, BALL), camera="away")
        result.save(f"{name}.pfm")
        Path(f"{name}.pfm").rename("none")
        lit = quad_scene().render(env=Path("none"), **SMALL)
        np.testing.assert_allclose(lit.color[0, 0], [0.25, 0.5, 1, 1], atol=1e-3)


class Failures(PackageTest):
    def test_wrong_options_are_named_and_leave_the_scene_usable(self):
        scene = quad_scene()
        expected = scene.render(**SMALL)
        cases = [
            (TypeError, "'max_bounce'; did you mean 'max_bounces'", {"max_bounce": 1}),
            (TypeError, "'variant'; give it to Scene", {"variant": 1}),
            (TypeError, "did you mean 'spp'", {"samples": 1}),
            (ValueError, r"env .* shape \(8,\)$", {"env": np.ones(8)}),
            (ValueError, "'studio' or 'none'", {"env": False}),
            (ValueError, "need resolution", {"intrinsics": (9, 9, 4, 4), "resolution": None}),
            (ValueError, "spp takes a whole number from 1 to 1048576, not '0'", {"spp": 0}),
            (ValueError, "spp", {"spp": 1.5}),
            (ValueError, "seed", {"seed": -1}),
            (ValueError, "resolution", {"resolution": (1, 2, 3)}),
            (ValueError, "number of pixels", {"resolution": (32768, 32768)}),
            (ValueError, "fov", {"fov": float("nan")}),
            (ValueError, "eye takes X,Y,Z", {"eye": (1, 2)}),
            (ValueError, "tonemap takes neutral", {"tonemap": "sepia"}),
            (ValueError, "ground", {"ground": "perhaps"}),
            (ValueError, "null byte", {"camera": "a\0b"}),
            (ValueError, "no camera is called", {"camera": "top"}),
            (ValueError, "no pass 'z'", {"passes": ["depth", "z"]}),
            (ValueError, "looks at", {"eye": (0, 0, 1), "look_at": (0, 0, 1)}),
            (ValueError, "mirrors", {"camera_to_world": np.diag([1, 1, -1, 1])}),
            (ValueError, "shears", {"camera_to_world": np.diag([1, 2, 1, 1])}),
            (ValueError, "transposed", {"camera_to_world": np.eye(4) + np.eye(4, k=-3)}),
            (ValueError, "give one", {"camera_to_world": np.eye(4), "eye": (0, 0, 1)}),
            (ValueError, "focus_distance", {"camera_to_world": np.eye(4), "aperture": 1}),
            (ValueError, "give one", {"intrinsics": (9, 9, 4, 4), "fov": 30}),
            (ValueError, "fx", {"intrinsics": (0, 9, 4, 4)}),
            (ValueError, "fx, 0, cx", {"intrinsics": np.ones((3, 3))}),
            (FileNotFoundError, "absent.hdr", {"env": "absent.hdr"}),
            (heliograph.DeviceError, "CUDA", {"device": "cuda:99"}),
        ]
        for kind, message, options in cases:
            with self.subTest(message):
                with self.assertRaisesRegex(kind, message):
                    scene.render(**SMALL | options)
                self.assert_same_picture(scene.render(**SMALL), expected)

    def test_whole_numbers_may_be_floats(self):
        result = quad_scene().render(resolution=np.array([32, 24]) / 2, spp=2.0, env_rotation=10.0)
        self.assert_same_picture(result, quad_scene().render(env_rotation=10, **SMALL))

    def test_what_a_scene_cannot_do_is_said(self):
        for duplicate in (copy.copy, pickle.dumps):
            self.assertRaisesRegex(TypeError, "cannot be copied", duplicate, quad_scene())
        self.assertRaisesRegex(TypeError, "give it to render", heliograph.Scene, VASE, spp=1)
        self.assertRaisesRegex(TypeError, "Material, not dict", quad_scene, material={"ior": 1})

    def test_files_that_cannot_be_read_or_written(self):
        with self.assertRaisesRegex(FileNotFoundError, r"absent\.glb"):
            heliograph.render("absent.glb")
        with self.assertRaisesRegex(heliograph.FormatError, r"cut\.json: line 1"):
            heliograph.Scene(self.write("cut.json", '{"heliograph": '))
        with self.assertRaisesRegex(ValueError, "variant"):
            heliograph.Scene(VASE, variant="blue")
        self.assertRaises(TypeError, heliograph.render, None)
        result = quad_scene().render(**SMALL)
        self.assertRaises(FileNotFoundError, result.save, "absent/out.png")
        self.assertRaisesRegex(ValueError, "unknown image format", result.save, "out.gif")

    def test_warnings_point_at_the_caller_and_notes_are_logged(self):
        path = self.write("bare.obj", "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        with (
            warnings.catch_warnings(record=True) as caught,
            self.assertLogs("heliograph", "INFO") as logs,
        ):
            warnings.simplefilter("always")
            heliograph.render(path, first_bounce_cache=True, **SMALL)
            scene = heliograph.Scene(path)
            scene.add_mesh(QUAD, QUAD_INDICES)
            scene.render(first_bounce_cache=True, **SMALL)
        for warning, part in zip(caught, ["absent.mtl", "first-bounce"] * 2, strict=True):
            self.assertEqual(warning.category, heliograph.RenderWarning)
            self.assertEqual(warning.filename, __file__)
            self.assertIn(part, str(warning.message))
        self.assertIn("studio", "".join(logs.output))


class Manual(PackageTest):
    def test_its_examples_run(self):
        page = (EXAMPLES.parent / "docs/api.md").read_text()
        Path("examples").symlink_to(EXAMPLES)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
        self.assertIn(printed.getvalue().split()[0], DEVICES)
        for name in ("vase.png", "vase.depth.exr", "knot2.png"):
            self.assertTrue(Path(name).exists(), name)
