"""Scenes built from arrays."""

import numpy as np
from support import DEVICES, QUAD, QUAD_INDICES, SMALL, PackageTest, heliograph, quad_scene

Material = heliograph.Material
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
# The quad fills this view exactly.
HEAD_ON = {"eye": (0, 0, 1), "look_at": (0, 0, 0), "fov": 90, "resolution": (2, 2), "spp": 1}


def albedo(**mesh):
    matte = {"antialias": False, "passes": ["albedo"]}
    return quad_scene(**mesh).render(**HEAD_ON, **matte).albedo


class Arrays(PackageTest):
    def test_a_mesh_looks_as_its_file_does(self):
        path = self.write(
            "quad.obj", "".join(f"v {x} {y} {z}\n" for x, y, z in QUAD) + "f 1 2 3\nf 1 3 4\n"
        )
        for device in DEVICES:
            self.assert_same_picture(
                quad_scene().render(device=device, **SMALL),
                heliograph.render(path, device=device, **SMALL),
            )

    def test_any_type_and_layout_gives_the_same_picture(self):
        forms = [
            lambda rows: np.array(rows, np.float16),
            lambda rows: np.array(rows, ">f8"),
            lambda rows: np.array(rows, np.int8),
            lambda rows: np.array(rows, object),
            lambda rows: np.asfortranarray(rows, np.float32),
            lambda rows: np.repeat(rows[::-1], 2, axis=1)[::-1, ::2],
            lambda rows: tuple(map(tuple, rows)),
        ]
        mesh = {
            "positions": QUAD,
            "indices": QUAD_INDICES,
            "normals": [[x, y, 2] for x, y, _ in QUAD],
            "uvs": UVS,
            "colors": [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]],
            "transform": [[0, -1, 0, 5], [2, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]],
        }
        expected = quad_scene(**mesh).render(**SMALL)
        for form in forms:
            scene = quad_scene(**{name: form(rows) for name, rows in mesh.items()})
            self.assert_same_picture(scene.render(**SMALL), expected)
        np.testing.assert_array_equal(scene.bounds(), [[4, -2, 0], [6, 2, 0]])

    def test_bytes_are_srgb_and_other_numbers_linear(self):
        linear = [0.2158605, 1, 0.0512695]  # The sRGB bytes 128, 255 and 64.
        expected = albedo(material=Material(base_color=linear))
        for color in (np.uint8([128, 255, 64]), np.array(linear), np.array([*linear, 1])):
            for mesh in (
                {"material": Material(base_color=color)},
                {"material": Material(texture=np.tile(color, (2, 3, 1))), "uvs": UVS},
                {"colors": np.tile(color, (4, 1))},
            ):
                np.testing.assert_allclose(albedo(**mesh), expected, atol=1e-3)

    def test_a_textures_first_row_is_its_top(self):
        texture = [[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 0]]]
        seen = albedo(uvs=UVS, material=Material(texture=texture))
        np.testing.assert_array_equal(seen > 0.5, texture)

    def test_emission_alpha_and_transmission_have_exact_answers(self):
        view = HEAD_ON | {"fov": 1, "spp": 4096, "background": "env"}
        black = (0, 0, 0)
        cases = [
            (Material(base_color=black, emission=(1, 20, 300)), "none", (1, 20, 300)),
            (Material(base_color=(*black, 0.25), metallic=1, roughness=0), (1, 1, 1), [0.75] * 3),
            (Material(base_color=(1, 0.5, 0), transmission=1, ior=1), (1, 1, 1), (1, 0.5, 0)),
        ]
        for material, env, expected in cases:
            color = quad_scene(material=material).render(env=env, **view).color
            np.testing.assert_allclose(color[..., :3].mean(axis=(0, 1)), expected, atol=0.02)

    def test_a_mesh_far_from_the_origin_keeps_its_shape(self):
        offset = np.array([4e7, -3e7, 5e7]) + 0.3
        far = quad_scene(positions=QUAD + offset)
        np.testing.assert_allclose(far.bounds() - offset, [QUAD[0], QUAD[2]], atol=1e-6)
        near = quad_scene().render(**SMALL)
        np.testing.assert_allclose(far.render(**SMALL).color, near.color, atol=1e-3)

    def test_meshes_added_after_a_picture_are_in_the_next(self):
        for device in DEVICES:
            scene = heliograph.Scene()
            self.assertEqual(scene.render(device=device, passes=["id"], **HEAD_ON).id.max(), 0)
            for count in range(1, 20):
                scene.add_mesh(np.add(QUAD, (0, 0, count / 100)), QUAD_INDICES)
                result = scene.render(device=device, passes=["id"], **HEAD_ON)
                np.testing.assert_array_equal(result.id, np.full((2, 2), count))

    def test_bad_arrays_are_named_and_add_nothing(self):
        nan = float("nan")
        cases = [
            (r"positions must have shape \(vertices, 3\), not \(12,\)", {"positions": range(12)}),
            ("positions must be numbers", {"positions": [[0, 0, 0], [1, 1]]}),
            (r"positions\[3\] holds nan", {"positions": [*QUAD[:3], [0, nan, 0]]}),
            (r"positions\[0\] holds -inf", {"positions": np.multiply(QUAD, 1e300)}),
            (r"indices must have shape \(triangles, 3\)", {"indices": [[0, 1, 2, 3]]}),
            (r"indices\[1\] is \[0, 2, 4\].* 0 to 3", {"indices": [[0, 1, 2], [0, 2, 4]]}),
            (r"indices\[0\]", {"indices": [[0, 1, -1]]}),
            (r"indices\[0\]", {"indices": [[0, 1, 2**32 + 2]]}),
            (r"indices\[0\]", {"indices": [[0, 1, 2.5]]}),
            ("needs positions and triangles", {"indices": np.empty((0, 3))}),
            (r"normals must have shape \(4, 3\), not \(3, 3\)", {"normals": QUAD[:3]}),
            (r"uvs must have shape \(4, 2\)", {"uvs": QUAD}),
            ("colors must be from 0 to 1.*uint8", {"colors": np.full((4, 3), 255)}),
            ("transposed", {"transform": np.eye(4) + np.eye(4, k=-3)}),
            ("needs uvs", {"material": Material(texture=np.ones((1, 1, 3)))}),
            ("no pixels", {"material": Material(texture=np.ones((0, 1, 3))), "uvs": UVS}),
            ("texture must have shape", {"material": Material(texture=np.ones((3, 8, 8)))}),
            ("roughness holds 2", {"material": Material(roughness=2)}),
            ("emission must have shape", {"material": Material(emission=5)}),
        ]
        scene = heliograph.Scene()
        for message, change in cases:
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                scene.add_mesh(**{"positions": QUAD, "indices": QUAD_INDICES} | change)
        with self.assertRaisesRegex(TypeError, "real numbers, not complex"):
            scene.add_mesh(np.multiply(QUAD, 1j), QUAD_INDICES)
        scene.add_mesh(QUAD, QUAD_INDICES)
        self.assert_same_picture(scene.render(**SMALL), quad_scene().render(**SMALL))
