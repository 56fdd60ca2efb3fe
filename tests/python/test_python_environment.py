"""Environments as arrays, and heliograph.Environment."""

import numpy as np
from support import DEVICES, SMALL, PackageTest, heliograph, quad_scene


def random_sky(seed=0):
    return np.random.default_rng(seed).uniform(0, 2, (8, 16, 3)).astype(np.float32)


class EnvironmentTest(PackageTest):
    def write_sky(self, sky):
        path = self.folder / "sky.pfm"
        path.write_bytes(b"PF\n16 8\n-1\n" + sky[::-1].tobytes())
        return path

    def test_every_form_gives_the_bits_of_the_file(self):
        sky = random_sky()
        path = self.write_sky(sky)
        forms = [
            sky,
            sky.astype(np.float64),
            sky.astype(">f4"),
            sky.tolist(),
            np.asfortranarray(sky),
            np.dstack([sky, np.zeros((8, 16))]),
            heliograph.Environment(sky),
            heliograph.Environment(path),
        ]
        for device in DEVICES:
            options = SMALL | {"device": device, "env_rotation": 30, "env_strength": 2}
            reference = quad_scene().render(env=path, **options)
            scene = quad_scene()
            for form in forms:
                self.assert_same_picture(scene.render(env=form, **options), reference)

    def test_an_array_that_changes_in_place_is_seen_and_an_environment_is_a_copy(self):
        sky = random_sky()
        copy = heliograph.Environment(sky)
        self.assertEqual(copy.resolution, (16, 8))
        scene = quad_scene()
        before = scene.render(env=sky, **SMALL)
        sky[:] = random_sky(1)
        after = scene.render(env=sky, **SMALL)
        self.assert_same_picture(after, quad_scene().render(env=self.write_sky(sky), **SMALL))
        self.assertFalse(np.array_equal(before.color, after.color))
        self.assert_same_picture(scene.render(env=copy, **SMALL), before)

    def test_a_checkpoint_goes_on_only_under_the_same_pixels(self):
        scene = quad_scene()
        options = SMALL | {"checkpoint": "sums.checkpoint"}
        scene.render(env=random_sky(), **options)
        longer = quad_scene().render(env=random_sky(), **options | {"spp": 5})
        self.assert_same_picture(longer, scene.render(env=random_sky(), **SMALL | {"spp": 5}))
        with self.assertRaisesRegex(ValueError, "another environment"):
            scene.render(env=random_sky(1), **options | {"spp": 9})

    def test_one_call_may_use_many_maps_textures_and_unseen_lights(self):
        pose = np.eye(4)
        pose[2, 3] = 4

        def world(index):
            texture = random_sky(index % 7) / 2
            material = heliograph.Material(texture=texture)
            scene = quad_scene(uvs=[[0, 0], [1, 0], [1, 1], [0, 1]], material=material)
            for _ in range(index % 3):
                scene.add_light(
                    "rectangle", position=(0, 0, 1), direction=(0, 0, -1), visible_to_camera=False
                )
            return scene

        scenes = [world(index) for index in range(24)]
        for device in DEVICES:
            options = SMALL | {"device": device, "fov": 40, "passes": ["id"]}
            for first in (0, 100, 0):
                skies = [random_sky(first + index) for index in range(len(scenes))]
                poses = np.stack([pose] * len(scenes))
                many = heliograph.render_many(scenes, camera_to_world=poses, env=skies, **options)
                self.assertEqual(set(many.id.flat), {0, 1})
                for index in (0, 10, 23):
                    alone = world(index).render(camera_to_world=pose, env=skies[index], **options)
                    self.assert_same_picture(many.view(index), alone)

    def test_wrong_arrays_are_refused(self):
        scene = quad_scene()
        for sky, kind, message in [
            (np.ones((8, 16, 2)), ValueError, "shape"),
            (np.ones((8, 16)), ValueError, "shape"),
            (np.ones((0, 16, 3)), ValueError, "no pixels"),
            (np.full((8, 16, 3), np.nan), ValueError, "not finite"),
            (np.full((8, 16, 3), 1e300), ValueError, "not finite"),
            (np.ones((8, 16, 3), np.uint8), TypeError, "linear radiance"),
            (np.ones((8, 16, 3), complex), TypeError, "real numbers"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                scene.render(env=sky, **SMALL)
        with self.assertRaises(FileNotFoundError):
            heliograph.Environment("absent.hdr")
