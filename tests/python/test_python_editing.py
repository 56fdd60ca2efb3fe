"""An edited scene has the bits of one that was built that way."""

from dataclasses import fields

import numpy as np
from PIL import Image
from support import DEVICES, EXAMPLES, QUAD, QUAD_INDICES, PackageTest, heliograph

Material, Texture = heliograph.Material, heliograph.Texture
VASE = EXAMPLES / "models/vase.obj"
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
VIEW = {
    "eye": (1, 1.5, 4),
    "look_at": (0, 0.3, 0),
    "resolution": (20, 16),
    "spp": 3,
    "env": (0.3, 0.3, 0.3),
    "passes": ["id", "depth"],
}
RANDOM = np.random.default_rng(1)
NOISE = RANDOM.integers(256, size=(4, 4, 4), dtype=np.uint8)


def moved(x, y, z, scale=1.0):
    matrix = np.diag([scale, scale, scale, 1])
    matrix[:3, 3] = x, y, z
    return matrix


def stage():
    scene = heliograph.Scene()
    scene.add_shape("plane", moved(0, -1, 0))
    return scene


def quad(scene, **changes):
    return scene.add_mesh(**{"positions": QUAD, "indices": QUAD_INDICES, "uvs": UVS} | changes)


class EditTest(PackageTest):
    def assert_edit(self, before, edit, after, view=VIEW, shows=True):
        """`before` and `after` each fill a scene. `edit` takes what `before` returns."""
        for device in DEVICES:
            edited, fresh = stage(), stage()
            handle = before(edited)
            first = edited.render(device=device, **view)
            edit(handle)
            after(fresh)
            result, expected = (scene.render(device=device, **view) for scene in (edited, fresh))
            self.assert_same_picture(result, expected)
            np.testing.assert_array_equal(result.id, expected.id)
            np.testing.assert_array_equal(result.depth, expected.depth)
            self.assertEqual(shows, not np.array_equal(first.color, result.color))

    def assert_setting(self, add, name, value, **kwargs):
        """Setting an attribute later equals giving it to `add` as a keyword."""
        with self.subTest(name):
            self.assert_edit(
                add,
                lambda handle: setattr(handle, name, value),
                lambda scene: add(scene, **{name: value}),
                **kwargs,
            )


class Objects(EditTest):
    ADDERS = (
        quad,
        lambda scene, **given: scene.add_model(VASE, **given),
        lambda scene, **given: scene.add_shape("box", **given),
    )

    def test_moving(self):
        for add in self.ADDERS:
            self.assert_setting(add, "transform", moved(0.5, 0, -1, 1.5))
            self.assert_edit(
                lambda scene, add=add: add(scene, transform=moved(1, 0, 0)),
                lambda handle: setattr(handle, "transform", np.eye(4)),
                add,
            )

    def test_replacing_the_material(self):
        for add in self.ADDERS:
            self.assert_setting(add, "material", Material(base_color="#ff8000", clearcoat=1))

    def test_hiding_and_showing(self):
        def hidden(scene, add):
            handle = add(scene)
            handle.visible = False
            return handle

        for add in self.ADDERS:
            self.assert_edit(add, lambda handle: setattr(handle, "visible", False), lambda _: None)
            self.assert_edit(
                lambda scene, add=add: hidden(scene, add),
                lambda handle: setattr(handle, "visible", True),
                add,
            )

    def test_adding_and_removing(self):
        def ball(scene):
            scene.add_shape("sphere", moved(1, 0, 1))

        for add in self.ADDERS:
            self.assert_edit(lambda scene: scene, add, add)
            self.assert_edit(
                lambda scene, add=add: (add(scene), ball(scene))[0], heliograph.Handle.remove, ball
            )

    def test_instances(self):
        here, there = moved(-1, 0, 0), moved(1, 0, -1)
        for add in self.ADDERS:
            self.assert_edit(
                lambda scene, add=add: add(scene, transform=here),
                lambda handle: handle.instance(there),
                lambda scene, add=add: [add(scene, transform=each) for each in (here, there)],
            )

    def test_an_object_that_the_camera_misses_still_casts_its_shadow(self):
        scene = stage()
        empty = scene.render(**VIEW)
        scene.add_shape("box", moved(0, -0.4, 0)).visible_to_camera = False
        result = scene.render(**VIEW)
        np.testing.assert_array_equal(result.id, empty.id)
        self.assertLess(result.color.sum(), empty.color.sum())

    def test_vertices(self):
        self.assert_setting(quad, "positions", QUAD + RANDOM.normal(0, 0.2, (4, 3)))
        self.assert_setting(quad, "normals", RANDOM.normal((0, 0, 1), 0.3, (4, 3)))
        white = Material(base_color=(1, 1, 1), texture=NOISE[..., :3])
        for name, values in (("colors", RANDOM.random((4, 3))), ("uvs", RANDOM.random((4, 2)))):
            self.assert_setting(
                lambda scene, **given: quad(scene, material=white, **given), name, values
            )

    def test_vertices_far_from_the_origin(self):
        offset = np.array([4e7, 0.3, 5e7])
        view = VIEW | {"eye": VIEW["eye"] + offset, "look_at": offset}
        self.assert_setting(quad, "positions", QUAD + offset, view=view)
        far = quad(stage(), positions=QUAD + offset)
        np.testing.assert_allclose(far.positions - offset, QUAD, atol=1e-6)
        np.testing.assert_array_equal(far.transform, np.eye(4))

    def test_many_transforms_in_many_scenes(self):
        matrices = np.array([moved(*place) for place in RANDOM.normal(0, 0.5, (6, 3))], np.float32)
        scenes = [stage(), stage()]
        handles = [scenes[index % 2].add_shape("box") for index in range(6)]
        scenes[0].render(**VIEW)
        heliograph.set_transforms(iter(handles), matrices)
        np.testing.assert_array_equal([handle.transform for handle in handles], matrices)
        for first, scene in enumerate(scenes):
            fresh = stage()
            for matrix in matrices[first::2]:
                fresh.add_shape("box", matrix)
            self.assert_same_picture(scene.render(**VIEW), fresh.render(**VIEW))
        heliograph.set_transforms([], np.empty((0, 4, 4)))


# A value for each input, which shows in a material that has some of every layer.
LAYERED = {
    "base_color": (0.8, 0.6, 0.4),
    "metallic": 0.3,
    "transmission": 0.4,
    "emission": (0.1, 0.1, 0.1),
    "clearcoat": 0.5,
    "clearcoat_roughness": 0.3,
    "sheen_color": (0.3, 0.3, 0.3),
    "anisotropy": 0.5,
    "iridescence": 0.5,
    "diffuse_transmission": 0.3,
}
INPUTS = {
    "base_color": (0.1, 0.9, 0.2, 0.5),
    "metallic": 1,
    "roughness": 0.1,
    "emission": (3, 2, 1),
    "transmission": 1,
    "ior": 2,
    "solid": False,
    "alpha": 0.5,
    "unlit": True,
    "specular": 0.25,
    "specular_color": (1, 0, 0),
    "specular_glossiness": True,
    "absorption": (1, 2, 3),
    "dispersion": 1,
    "clearcoat": 1,
    "clearcoat_roughness": 0.75,
    "sheen_color": (0, 1, 0),
    "sheen_roughness": 0.125,
    "anisotropy": 1,
    "anisotropy_rotation": 45,
    "iridescence": 1,
    "iridescence_ior": 2,
    "iridescence_thickness": (200, 700),
    "diffuse_transmission": 1,
    "diffuse_transmission_color": (0, 0, 1),
}
# These need more than that material has to show.
QUIET_INPUTS = {
    "alpha_mode": "mask",
    "alpha_cutoff": 0.25,
    "normal_scale": 2,
    "clearcoat_normal_scale": 2,
    "priority": 3,
    "double_sided": False,
    "emits_from_back": False,
}


def ball_of(base):
    def add(scene, **changes):
        material = Material(**base | changes)
        return scene.add_shape("sphere", moved(0, 0.3, 0, 2), material=material).material

    return add


class Materials(EditTest):
    def test_every_input(self):
        for name, value in INPUTS.items():
            self.assert_setting(ball_of(LAYERED), name, value)

    def test_plastic_becomes_any_material(self):
        for name in LAYERED:
            value = INPUTS[name]
            self.assert_setting(ball_of({}), name, value, shows=name != "clearcoat_roughness")

    def test_alpha_returns_to_opaque(self):
        self.assert_setting(ball_of({"alpha": 0.5}), "alpha", 1)

    def test_values_are_read_back(self):
        material = ball_of({})(stage(), **QUIET_INPUTS)
        for name, value in QUIET_INPUTS.items():
            self.assertEqual(getattr(material, name), value, name)
        for name, value in (INPUTS | {"base_color": (0.25, 0.5, 1)}).items():
            setattr(material, name, value)
            np.testing.assert_allclose(getattr(material, name), value, rtol=1e-6, err_msg=name)

    def test_the_package_has_every_property_of_the_library(self):
        inputs = {*INPUTS, *QUIET_INPUTS}
        self.assertEqual(
            {field.name for field in fields(Material)}, inputs | {"name", "texture", "textures"}
        )
        of_lights = {*heliograph.LightOptions.__annotations__, "type"}
        self.assertEqual(inputs | of_lights, set(heliograph._native.PROPERTIES))

    def test_every_texture_slot(self):
        for slot in heliograph._native.TEXTURE_SLOTS:
            base = LAYERED | {"specular_glossiness": slot == "specular_glossiness"}
            with self.subTest(slot):
                self.assert_edit(
                    ball_of(base),
                    lambda material, slot=slot: material.textures.update({slot: NOISE}),
                    ball_of(base | {"textures": {slot: NOISE}}),
                )

    def test_textures_of_every_form(self):
        Image.fromarray(NOISE).save("noise.png")
        white = {"base_color": (1, 1, 1)}
        forms = (NOISE, NOISE[..., :3], NOISE[..., 0], NOISE / 255, NOISE * np.uint16(257))
        for texture in (*forms, "noise.png", Texture(NOISE, wrap="mirror", scale=3)):
            self.assert_setting(ball_of(white), "texture", texture)
        self.assert_setting(ball_of(white | {"texture": NOISE}), "texture", None)
        from_file = ball_of(white | {"texture": self.folder / "noise.png"})
        self.assert_edit(from_file, id, ball_of(white | {"texture": NOISE}), shows=False)
        material = from_file(stage())
        np.testing.assert_array_equal(material.texture, NOISE)
        self.assertEqual(list(material.textures), ["base_color"])
        del material.textures["base_color"]
        self.assertIsNone(material.texture)

    def test_a_texture_lies_as_it_is_told_and_so_does_the_next(self):
        scene = heliograph.Scene()
        texels = np.array([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 0]]])
        texture = Texture(texels, wrap="clamp", filter="nearest", scale=(1, 0.5), offset=(0.5, 0))
        material = quad(scene, material=Material(texture=texture)).material
        view = {"eye": (0, 0, 1), "look_at": (0, 0, 0), "fov": 90, "resolution": (2, 2), "spp": 1}
        for image in (texels, texels[::-1]):
            material.texture = image
            seen = scene.render(antialias=False, passes=["albedo"], **view).albedo
            np.testing.assert_array_equal(seen > 0.5, np.broadcast_to(image[0, 1], (2, 2, 3)))

    def test_placements_have_their_own_materials_unless_told_to_share(self):
        scene = stage()
        first, second = scene.add_model(VASE), scene.add_model(VASE)
        first.materials["Rim"].base_color = (1, 0, 0)
        np.testing.assert_allclose(second.materials["Rim"].base_color, (0.8, 0.78, 0.7), rtol=1e-6)
        shared = scene.add_material(Material(name="paint"))
        first.material = shared
        self.assertEqual(quad(scene, material=shared).material, first.material)
        second.objects[0].material = scene.materials["paint"]
        self.assertEqual([material.name for material in second.materials], ["Rim", "paint"])


class Lights(EditTest):
    def test_every_attribute(self):
        common = {"color": "#ff8040", "intensity": 20, "position": (1, 3, 0), "visible": False}
        aimed = {"direction": (0.3, -1, 0), "look_at": (0.5, 0, 0)}
        cases = {
            "point": common | {"radius": 0.3, "range": 4, "attenuation": (1, 0, 0)},
            "spot": aimed | {"inner_angle": 30, "outer_angle": 20},
            "directional": aimed,
            "area": common | aimed | {"size": (2, 0.5), "visible_to_camera": False},
            "sphere": {"radius": 0.2},
        }
        for kind, values in cases.items():

            def add(scene, kind=kind, **changes):
                given = {"type": kind, "position": (0, 1.2, 1), "intensity": 5} | changes
                return scene.add_light(**given)

            view = VIEW | {"eye": (1, 0, 4), "fov": 50}
            for name, value in values.items():
                with self.subTest(kind):
                    self.assert_setting(add, name, value, view=view)
            self.assert_edit(add, heliograph.Handle.remove, lambda _: None)

    def test_a_point_light_follows_the_inverse_square_law(self):
        scene = heliograph.Scene()
        scene.add_shape("plane", material=Material(base_color=(1, 1, 1), specular=0))
        lamp = scene.add_light(type="point", position=(0, 2, 0), intensity=10)
        view = {"eye": (0, 1, 1), "look_at": (0, 0, 0), "fov": 0.1, "resolution": (1, 1), "spp": 8}
        for intensity, height in ((10, 2), (20, 2), (20, 4)):
            lamp.intensity, lamp.position = intensity, (0, height, 0)
            color = scene.render(env="none", **view).color[0, 0, :3]
            np.testing.assert_allclose(color, intensity / height**2 / np.pi, rtol=1e-3)

    def test_a_scene_file_and_a_program_make_the_same_light(self):
        given = {"type": "spot", "position": [0, 2, 1], "look_at": [0, 0, 0], "outer_angle": 20}
        floor = {"heliograph": 1, "objects": [{"shape": "plane"}]}
        loaded = heliograph.Scene(self.write("lit.json", floor | {"lights": [given]}))
        built = heliograph.Scene(self.write("dark.json", floor))
        built.add_light(**given)
        self.assert_same_picture(built.render(**VIEW), loaded.render(**VIEW))
        self.assertEqual((loaded.lights[0].type, loaded.lights[0].outer_angle), ("spot", 20))
