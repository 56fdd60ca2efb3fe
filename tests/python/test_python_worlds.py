"""Values for each view, and views of many scenes, against single renders."""

import os
import signal
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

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
    poses_round_origin,
    quad_scene,
)

RISING = BALL | {
    "objects": [{"shape": "box", "keys": [{"time": 0}, {"time": 2, "position": [0, 1, 0]}]}],
    "lights": [{"type": "point", "position": [2, 3, 2], "intensity": 9}],
}
SKIES = np.random.default_rng(0).uniform(0, 2, (4, 4, 8, 3))


class Worlds(PackageTest):
    def assert_same_view(self, result, view, alone):
        self.assert_same_picture(result.view(view), alone)
        np.testing.assert_array_equal(result.rgba8[view], alone.rgba8)
        for name, values in alone.passes.items():
            np.testing.assert_array_equal(result.passes[name][view], values, name)

    def test_each_keyword_may_have_a_value_for_each_view(self):
        scene = heliograph.Scene(self.write("rising.json", RISING))
        poses = poses_round_origin(4, 4)
        scene.render(**SMALL).save("sky.exr")
        everything = {
            "fov": np.array([20, 30, 40, 50], np.float32),
            "seed": [2**64 - 1, 2**63 + 1, 0, 5],
            "time": (0, 0.5, 0.5, 2),
            "env_rotation": np.arange(4) * 70.1,
            "env_strength": range(1, 5),
            "env": SKIES,
        }
        cases = [everything, *({name: values} for name, values in everything.items())]
        cases += [
            {"env": ["studio", (1, 0.5, 0), self.folder / "sky.exr", None]},
            {"env": [heliograph.Environment(SKIES[0]), SKIES[1], SKIES[1], "#808080"]},
            {"env": SKIES[:, 0, 0]},
        ]
        for device in DEVICES:
            options = SMALL | {"device": device, "passes": ["position"], "env": SKIES[0]}
            for case in cases:
                with self.subTest(list(case)):
                    result = scene.render(camera_to_world=poses, **options | case)
                    for view, pose in enumerate(poses):
                        own = {name: values[view] for name, values in case.items()}
                        alone = scene.render(camera_to_world=pose, **options | own)
                        self.assert_same_view(result, view, alone)

    def test_each_scene_keeps_its_own_settings(self):
        others = {
            "sky": BALL | {"world": {"environment": [1, 0.2, 0.2]}},
            "backdrop": RISING | {"world": {"background": [1, 1, 1], "up_axis": "z"}},
            "finish": RISING | {"finish": {"tonemap": "aces", "exposure": 1}},
            "samples": BALL | {"render": {"spp": 1, "seed": 9, "max_bounces": 1}},
        }
        scenes = [heliograph.Scene(self.write(f"{name}.json", it)) for name, it in others.items()]
        scenes += [heliograph.Scene(EXAMPLES / "models/vase.obj"), quad_scene(), scenes[0]]
        poses = poses_round_origin(len(scenes), 4)
        for device in DEVICES:
            for output in "host", "device":
                options = {"resolution": (12, 8), "device": device, "output": output}
                options |= {"passes": ["normal", "position", "id"]}
                posed = heliograph.render_many(scenes, camera_to_world=poses, **options)
                framed = heliograph.render_many(iter(scenes), **options)
                for view, (scene, pose) in enumerate(zip(scenes, poses, strict=True)):
                    self.assert_same_view(
                        posed, view, scene.render(camera_to_world=pose, **options)
                    )
                    self.assert_same_view(framed, view, scene.render(**options))

    def test_more_views_than_a_film_holds(self):
        scene, poses = quad_scene(), poses_round_origin(70, 4)
        options = {"resolution": (64, 64), "spp": 1, "device": "cpu", "env": (1, 1, 1)}
        options |= {"passes": ["depth"], "output": "device"}
        result = scene.render(camera_to_world=poses, seed=np.arange(70), **options)
        self.assertEqual(result.stats.paths, 70 * 64 * 64)
        for view in 0, 34, 35, 69:
            alone = scene.render(camera_to_world=poses[view], seed=view, **options)
            self.assert_same_view(result, view, alone)

    def test_the_renderer_is_kept_but_the_scenes_are_not(self):
        heliograph.render_many([quad_scene()], **SMALL)
        with mock.patch.object(heliograph._native, "open_renderer") as opened:
            for size in range(1, 30):
                scene = quad_scene(positions=np.multiply(QUAD, size))
                result = heliograph.render_many([scene], eye=(0, 0, 30), passes=["id"], **SMALL)
                gone, expected = weakref.ref(scene), scene.bounds()
                del scene
                self.assertIsNone(gone())
                self.assertEqual(expected[1, 0], size)
            opened.assert_not_called()
        self.assertTrue(result.id.all())

    def test_threads_may_edit_and_render_the_same_scenes(self):
        scenes = [quad_scene(positions=np.multiply(QUAD, size)) for size in (1, 2, 3)]
        options = SMALL | {"eye": (0, 0, 9), "look_at": (0, 0, 0), "env": (1, 1, 1)}
        expected = [scene.render(**options) for scene in scenes]

        def work(turn):
            order = np.random.default_rng(turn).permutation(3)
            # A collapsed triangle changes the scene, but not the picture.
            scenes[order[0]].add_mesh(np.zeros((3, 3)), QUAD_INDICES[:1])
            self.assert_same_picture(scenes[order[1]].render(**options), expected[order[1]])
            result = heliograph.render_many([scenes[index] for index in order], **options)
            for view, index in enumerate(order):
                self.assert_same_picture(result.view(view), expected[index])

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(work, range(24)))

    def test_a_forked_child_gets_a_renderer_of_its_own(self):
        scenes, options = [quad_scene(), quad_scene()], SMALL | {"device": "cpu", "threads": 2}
        expected = heliograph.render_many(scenes, **options)
        child = os.fork()
        if child == 0:
            signal.alarm(20)
            try:
                color = heliograph.render_many(scenes, **options).color
                os._exit(0 if np.array_equal(color, expected.color) else 1)
            finally:
                os._exit(2)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_warnings_point_at_the_caller(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            heliograph.render_many([quad_scene()] * 2, first_bounce_cache=True, **SMALL)
        self.assertEqual([warning.filename for warning in caught], [__file__])

    def test_wrong_calls_say_why(self):
        scene, poses = quad_scene(), poses_round_origin(2, 3)
        ball = heliograph.Scene(self.write("ball.json", BALL))
        views = heliograph.Views.lay_out(2, resolution=(4, 4))

        def stack(**options):
            scene.render(camera_to_world=poses, **SMALL | options)

        calls = [
            (r"fov must have shape \(2,\)", lambda: stack(fov=[30, 40, 50])),
            ("fov takes", lambda: stack(fov=[30, 0])),
            ("time takes", lambda: stack(time=[np.nan, 0])),
            ("env_strength takes", lambda: stack(env_strength=[1, -1])),
            ("fx takes", lambda: stack(intrinsics=[[9, 9, 4, 4], [0, 9, 4, 4]])),
            ("whole", lambda: stack(seed=[1, -1])),
            ("one environment or 2", lambda: stack(env=SKIES)),
            ("env takes", lambda: stack(env=[(1, 1, 1), (1, -1, 1)])),
            ("host, device", lambda: stack(output="gpu")),
            ("stack of poses", lambda: scene.render(time=[0, 1])),
            ("one time", lambda: scene.render(views=views, time=[0, 1])),
            ("at least one", lambda: heliograph.render_many([])),
            ("3 scenes", lambda: heliograph.render_many([scene] * 3, camera_to_world=poses)),
            ("one scene", lambda: heliograph.render_many([scene] * 2, views=views)),
            ("one resolution", lambda: heliograph.render_many([scene, ball])),
        ]
        for reason, call in calls:
            with self.subTest(reason), self.assertRaisesRegex(ValueError, reason):
                call()
        self.assertRaisesRegex(TypeError, "not of str", heliograph.render_many, ["a.glb"])
        self.assertRaisesRegex(TypeError, "list of scenes", heliograph.render_many, scene)
        with self.assertRaisesRegex(MemoryError, "fewer or smaller"):
            many = poses_round_origin(50_000, 3)
            scene.render(camera_to_world=many, resolution=(2048, 2048), device="cpu")
