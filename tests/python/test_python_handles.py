"""Handles: finding them, reading through them, their errors, their lifetimes and their memory."""

import copy
import gc
import pickle
import shutil
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
from support import EXAMPLES, IS_SANITIZED, QUAD, QUAD_INDICES, PackageTest, heliograph
from test_python_editing import NOISE, VASE, VIEW, moved, quad, stage
from test_python_running import bytes_in_use

Material, Texture = heliograph.Material, heliograph.Texture
native = heliograph._native


class Reading(PackageTest):
    def test_parts_are_found_by_index_and_by_name(self):
        scene = heliograph.Scene(VASE)
        self.assertEqual([material.name for material in scene.materials], ["Glaze", "Rim"])
        self.assertEqual(scene.materials["Rim"], scene.objects[np.int8(-1)].material)
        self.assertEqual(scene.materials[::-1], [scene.materials[1], scene.materials[0]])
        self.assertEqual(list(scene.materials["Glaze"].textures), ["base_color", "normal"])
        self.assertTrue("Rim" in scene.materials and scene.materials[0] in scene.materials)
        self.assertRaisesRegex(KeyError, "'Glaze', 'Rim'", lambda: scene.materials["rim"])
        self.assertRaises(IndexError, lambda: scene.materials[2])
        self.assertRaises(IndexError, lambda: scene.lights[0])
        vase, lamp = scene.add_model(VASE, name="second"), scene.add_light(name="lamp")
        self.assertEqual({scene.models["second"], scene.lights["lamp"]}, {vase, lamp})
        self.assertEqual(repr(lamp), "<LightHandle 'lamp'>")

    def test_ids_and_their_names_follow_edits(self):
        scene = stage()
        vase = scene.add_model(VASE, moved(0, 0, -3))
        wall = quad(scene, name="wall")
        self.assertEqual((vase.ids, wall.ids), ([2, 3], [4]))
        vase.visible = False
        self.assertEqual(scene.render(**VIEW).id[8, 10], 4)
        scene.remove(vase)
        wall.name = "screen"
        self.assertEqual(scene.render(**VIEW).id[8, 10], 2)
        self.assertEqual((wall.ids, scene.id_names[2], scene.objects[1]), ([2], "screen", wall))

    def test_triangles_are_posed(self):
        path = self.write("quad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        keys = [{"time": 0}, {"time": 1, "position": [2, 0, 0]}]
        document = {"heliograph": 1, "objects": [{"model": path.name, "keys": keys}]}
        scene = heliograph.Scene(self.write("moving.json", document))
        wall = quad(scene, transform=moved(0, 0, 5, 2))
        quad(scene).visible = False
        positions, indices, ids = scene.triangles(0.5)
        corners = np.multiply(QUAD, 2)[QUAD_INDICES] + (0, 0, 5)
        np.testing.assert_array_equal(ids, [1, 2, 2])
        np.testing.assert_array_equal(positions[indices[0]], [[1, 0, 0], [2, 0, 0], [1, 1, 0]])
        np.testing.assert_array_equal(positions[indices[1:]], corners)
        np.testing.assert_array_equal(wall.triangles().ids, [2, 2])
        self.assertEqual(heliograph.Scene().triangles().indices.shape, (0, 3))

    def test_models_stand_along_the_up_axis(self):
        for index, axis in enumerate("xyz"):
            scene = heliograph.Scene(up_axis=axis)
            scene.add_model(VASE)
            np.testing.assert_allclose(scene.bounds()[:, index], (0, 1.5), atol=1e-6)
            np.testing.assert_array_equal(scene.add_light().direction, -np.eye(3)[index])

    def test_shapes_and_models_of_any_axis_stand_in_the_scene(self):
        for index, axis in enumerate("xyz"):
            scene = heliograph.Scene(up_axis=axis)
            scene.add_shape("rectangle")
            np.testing.assert_array_equal(np.ptp(scene.bounds(), axis=0), 1 - np.eye(3)[index])
            vase = scene.add_model(VASE, up_axis=axis)
            unturned = heliograph.Scene(VASE).triangles().positions
            np.testing.assert_array_equal(vase.triangles().positions, unturned)

    def test_the_duration_is_that_of_the_last_key(self):
        self.assertEqual(stage().duration, 0)
        path = self.folder / "moving.json"
        keys = '[{"time": 0}, {"time": 2.5, "position": [1, 0, 0]}]'
        path.write_text(f'{{"heliograph": 1, "objects": [{{"shape": "box", "keys": {keys}}}]}}')
        self.assertEqual(heliograph.Scene(path).duration, 2.5)

    def test_a_material_that_nothing_shows_changes_no_bit(self):
        scene = stage()
        ball = scene.add_shape("sphere")
        expected = scene.render(**VIEW)
        shown = scene.add_material(Material(alpha=0.4, unlit=True))
        self.assert_same_picture(scene.render(**VIEW), expected)
        scene.add_shape("box", material=shown).remove()
        ball.material.alpha = 0.4
        scene.render(**VIEW)
        ball.material = Material()
        self.assert_same_picture(scene.render(**VIEW), expected)

    def test_arrays_are_copied_in_and_read_only_coming_out(self):
        scene, given = stage(), np.array(QUAD, np.float32)
        wall, lamp = quad(scene), scene.add_light()
        wall.positions = given
        given[0] = 9
        np.testing.assert_array_equal(wall.positions, QUAD)
        np.testing.assert_array_equal(wall.indices, QUAD_INDICES)
        self.assertIsNone(wall.normals)
        for array in (wall.transform, wall.positions, wall.material.base_color, lamp.position):
            with self.assertRaisesRegex(ValueError, "read-only"):
                array[0] = 1


class Mistakes(PackageTest):
    def test_bad_edits_are_named_and_change_nothing(self):
        scene = stage()
        wall, vase, lamp = quad(scene), scene.add_model(VASE), scene.add_light(position=(0, 2, 2))
        paint, stranger = wall.material, quad(stage())
        expected, counts = scene.render(**VIEW), (len(scene.objects), len(scene.materials))
        nan, shift = float("nan"), moved(1, 0, 0)
        settings = [
            (AttributeError, "visibel", wall, "visibel", False),
            (AttributeError, "color", paint, "color", (1, 0, 0)),
            (AttributeError, "power", lamp, "power", 1),
            (ValueError, r"shape \(4, 4\)", wall, "transform", np.eye(3)),
            (ValueError, "transposed", wall, "transform", shift.T),
            (ValueError, "nan", wall, "transform", shift * nan),
            (TypeError, "visible must be", wall, "visible", "no"),
            (ValueError, "visible", wall, "visible", None),
            (ValueError, r"shape \(4, 3\)", wall, "positions", QUAD[:3]),
            (ValueError, r"positions\[3\]", wall, "positions", [*QUAD[1:], [0, nan, 0]]),
            (ValueError, "2 objects", vase, "positions", QUAD),
            (ValueError, "roughness", paint, "roughness", 2),
            (ValueError, "uint8", paint, "base_color", (255, 0, 0)),
            (ValueError, "base_color", paint, "base_color", (1, 0, 0, 2)),
            (ValueError, "#rrggbb", paint, "base_color", "red"),
            (ValueError, "opaque, mask, blend", paint, "alpha_mode", "cut"),
            (ValueError, "shape", paint, "texture", np.ones((3, 8, 8))),
            (ValueError, "uint8", paint, "texture", np.full((2, 2, 3), 255)),
            (ValueError, "wrap", paint, "texture", Texture(NOISE, wrap="tile")),
            (FileNotFoundError, "absent.png", paint, "texture", "absent.png"),
            (ValueError, "intensity", lamp, "intensity", -1),
            (ValueError, "direction", lamp, "direction", (0, 0, 0)),
            (TypeError, "Material", wall, "material", "gold"),
            (ValueError, "clearcoat", wall, "material", Material(clearcoat=2)),
            (ValueError, "scene", wall, "material", stranger.material),
        ]
        for kind, message, *setting in settings:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                setattr(*setting)
        bad = Material(sheen_roughness=2)
        calls = [
            (FileNotFoundError, "absent", lambda: scene.add_model("absent.glb")),
            (ValueError, "sheen_roughness", lambda: scene.add_model(VASE, material=bad)),
            (ValueError, "sheen_roughness", lambda: scene.add_shape("box", material=bad)),
            (ValueError, "sphere, box", lambda: scene.add_shape("cube")),
            (ValueError, "slot", lambda: paint.textures.update(bump=NOISE)),
            (ValueError, "point, spot", lambda: scene.add_light(type="sun")),
            (TypeError, "did you mean 'intensity'", lambda: scene.add_light(intensty=1)),
            (ValueError, "intensity", lambda: scene.add_light(type="area", intensity=nan)),
            (TypeError, "name", lambda: wall.instance(shift, name=3)),
            (ValueError, "another scene", lambda: scene.remove(stranger)),
            (ValueError, "material", paint.remove),
            (TypeError, "handle", lambda: heliograph.set_transforms([wall, 3], [shift] * 2)),
            (ValueError, r"\(1, 4, 4\)", lambda: heliograph.set_transforms([wall], [shift] * 2)),
            (
                ValueError,
                "transp",
                lambda: heliograph.set_transforms([wall, vase], [shift, shift.T]),
            ),
            (TypeError, "pickle", lambda: pickle.dumps(wall)),
            (TypeError, "pickle", lambda: copy.copy(wall)),
        ]
        for kind, message, call in calls:
            with self.subTest(message):
                self.assertRaisesRegex(kind, message, call)
        self.assertEqual((len(scene.objects), len(scene.materials)), counts)
        self.assert_same_picture(scene.render(**VIEW), expected)

    def test_a_removed_handle_raises_even_after_its_place_is_taken(self):
        scene = stage()
        vase, lamp = scene.add_model(VASE), scene.add_light()
        part, paint = vase.objects[0], vase.materials[0]
        vase.remove()
        scene.remove(lamp)
        scene.add_model(VASE), scene.add_light()
        for use in (
            lambda: vase.transform,
            lambda: vase.materials,
            lambda: part.positions,
            lambda: paint.texture,
            lambda: lamp.name,
            lambda: setattr(vase, "visible", False),
            lambda: setattr(paint, "roughness", 0),
            lambda: setattr(lamp, "intensity", 1),
            lambda: heliograph.set_transforms([part], [np.eye(4)]),
            vase.instance,
            vase.remove,
        ):
            self.assertRaisesRegex(ValueError, "removed", use)
        self.assertTrue(vase.is_removed)
        self.assertEqual(repr(vase), "<ObjectHandle (removed)>")


class Lifetimes(PackageTest):
    def test_only_a_handle_keeps_its_scene_alive(self):
        gc.disable()
        self.addCleanup(gc.enable)
        paint = stage().add_model(VASE).instance().materials[0]
        scene = weakref.ref(paint.scene)
        paint.roughness = 0.25
        scene().render(**VIEW)
        try:
            paint.roughness = 2
        except ValueError as error:
            kept = error
        del paint
        self.assertIsNone(scene(), kept)

    def test_edits_and_renders_on_other_threads_take_turns(self):
        scenes = [stage(), stage()]
        walls = [quad(scene) for scene in scenes]
        places = [moved(0, 0, 0.5), moved(1, 0, 0)]
        pictures = set()
        for place in places:
            walls[0].transform = place
            pictures.add(scenes[0].render(**VIEW).color.tobytes())

        def move(handles):
            for step in range(300):
                heliograph.set_transforms(handles, [places[step % 2]] * 2)
                quad(handles[0].scene, transform=np.diag([0, 0, 0, 1])).remove()

        with ThreadPoolExecutor() as pool:
            movers = [pool.submit(move, walls), pool.submit(move, walls[::-1])]
            seen = {scenes[0].render(**VIEW).depth.tobytes() for _ in range(20)}
            for mover in movers:
                mover.result()
        self.assertLessEqual(len(seen), 2)
        self.assertIn(scenes[0].render(**VIEW).color.tobytes(), pictures)

    def test_memory_is_flat_over_100000_edits(self):
        scene = stage()
        wall, lamp = quad(scene), scene.add_light(position=(0, 2, 2))
        random = np.random.default_rng(0)

        def holdings(rounds):
            for index in range(rounds):
                wall.transform = moved(random.random(), 0, 0)
                wall.positions = QUAD + random.random((4, 3))
                wall.material = Material(roughness=random.random())
                wall.material.texture = random.random((2, 2, 3))
                wall.name = f"wall {index}"
                lamp.intensity = index % 10
                extras = wall.instance(), scene.add_model(VASE)
                if index % 100 == 0:
                    scene.render(**VIEW)
                for extra in extras:
                    extra.remove()
            gc.collect()
            return np.array([bytes_in_use(), sys.getallocatedblocks()])

        before = holdings(300)
        growth = holdings(500 if IS_SANITIZED else 10_000) - before
        self.assertLess(growth[0], 131072, "bytes")
        self.assertLess(growth[1], 250, "Python objects")

    def test_200_placements_store_a_mesh_once(self):
        def cost(count):
            before = bytes_in_use()
            scene = heliograph.Scene()
            knot = heliograph.Model(EXAMPLES / "models/knot.ply")
            for index in range(count):
                scene.add_model(knot, moved(index + 1, 0, 0))
            scene.render(device="cpu", **VIEW)
            return bytes_in_use() - before

        # The mesh and its BVH are most of the cost of one placement.
        self.assertLess(cost(200), 3 * cost(1))


class Models(PackageTest):
    def setUp(self):
        super().setUp()
        self.reads = self.enterContext(
            mock.patch.object(native, "load_model", wraps=native.load_model)
        )

    def triangle(self, name, width):
        return self.write(name, f"v 0 0 0\nv {width} 0 0\nv 0 1 0\nf 1 2 3\n")

    def test_a_file_is_read_again_only_when_it_has_changed(self):
        for width in range(1, 6):
            path = self.triangle("triangle.obj", width)
            for _ in range(3):
                self.assertEqual(heliograph.Scene().add_model(path).positions.max(), width)
            self.assertEqual(self.reads.call_count, width)
        path.unlink()
        self.assertRaises(FileNotFoundError, heliograph.Scene().add_model, path)

    def test_the_files_that_a_model_refers_to_are_watched_and_protected(self):
        shutil.copytree(VASE.parent, "models")
        scene = heliograph.Scene()
        scene.add_model("models/vase.obj")
        self.write("models/vase.mtl", "newmtl Glaze\nnewmtl Rim\nKd 0 0 1\n")
        rim = scene.add_model("models/vase.obj").materials["Rim"]
        np.testing.assert_array_equal(rim.base_color, (0, 0, 1))
        self.assertRaises(FileExistsError, scene.render(**VIEW).save, "models/glaze.png")
        rim.texture = "models/checker.png"
        self.assertRaises(FileExistsError, scene.render(**VIEW).save, "models/checker.png")

    def test_models_are_kept_while_placed_and_then_only_the_latest(self):
        paths = [self.triangle(f"{index}.obj", 1) for index in range(40)]
        scene = heliograph.Scene()
        scene.add_model(paths[0]).instance()
        scene.models[0].remove()
        for path in paths[1:]:
            scene.add_model(path).remove()
        for index, reads in ((0, 40), (39, 40), (1, 41)):
            heliograph.Scene().add_model(paths[index])
            self.assertEqual(self.reads.call_count, reads)

    def test_a_model_outlives_its_file_and_warns_at_the_callers_line(self):
        path = self.write("a.obj", "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        for read in (heliograph.Scene().add_model, heliograph.Model):
            with self.assertWarnsRegex(heliograph.RenderWarning, "absent.mtl") as caught:
                model = read(path)
            self.assertEqual(caught.filename, __file__)
        path.unlink()
        self.assertEqual(heliograph.Scene().add_model(model).ids, [1])
