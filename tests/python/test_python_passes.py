"""Flow, the names of ids and the files of passes."""

import json

import numpy as np
from support import (
    BALL,
    DEVICES,
    EXAMPLES,
    SMALL,
    PackageTest,
    heliograph,
    poses_round_origin,
    quad_scene,
)

NEW_PASSES = ["roughness", "metallic", "emission", "mask", "flow"]
SLIDING = [{"time": 0}, {"time": 1, "position": [2.4, 0, 0]}]
WALL = BALL | {"objects": [{"shape": "box", "scale": [50, 50, 2], "keys": SLIDING}]}


def flow_by_projection(positions, pose, lens):
    """From each pixel to where its point is in the picture of another pose."""
    local = (positions - pose[:3, 3]) @ pose[:3, :3]
    ends = local[..., :2] / local[..., 2:] * (-lens[0], lens[1]) + lens[2:]
    rows, columns = np.indices(positions.shape[:2]) + 0.5
    return ends - np.dstack([columns, rows])


class Flow(PackageTest):
    def check(self, result, index, pose, lens):
        seen = result.id[index] > 0
        self.assertGreater(seen.sum(), 10)
        expected = flow_by_projection(result.position[index], pose, lens) * seen[..., None]
        np.testing.assert_allclose(result.flow[index], expected, atol=1e-4)

    def test_it_leads_from_one_pose_to_another(self):
        scene = heliograph.Scene(self.write("ball.json", BALL))
        poses, lens = poses_round_origin(12, 3), np.array([20, 22, 7, 6.5])
        for device in DEVICES:
            result = scene.render(
                camera_to_world=poses[:3],
                next_camera_to_world=poses[1:4],
                intrinsics=lens,
                passes=["flow", "position", "id"],
                device=device,
                **SMALL,
            )
            for index in range(3):
                self.check(result, index, poses[index + 1], lens)

    def test_each_of_views_leads_to_the_next(self):
        scene = heliograph.Scene(EXAMPLES / "models/vase.obj")
        views = heliograph.Views.lay_out(4, "ring", resolution=(24, 24), elevation=20)
        result = scene.render(views=views, passes=["flow", "position", "id"], spp=1)
        for index in range(4):
            following = (index + 1) % 4
            self.check(result, index, views.camera_to_world[following], views.intrinsics[following])

    def test_the_scene_moves_for_a_frame_unless_a_pose_is_given(self):
        scene = heliograph.Scene(self.write("wall.json", WALL))
        pose = np.eye(4)
        pose[2, 3] = 3  # The wall is 2 away, so a unit is 3 pixels.
        common = SMALL | {"fov": 90, "passes": ["flow"]}
        for options, travel in [
            ({}, 0.1),
            ({"time": 0.5, "flow_interval": 0.25}, 0.6),
            ({"next_camera_to_world": pose}, 0),
            ({"next_camera_to_world": pose, "flow_interval": 0.5}, 1.2),
        ]:
            flow = scene.render(**common, **options).flow
            np.testing.assert_allclose(flow, np.full((12, 16, 2), (3 * travel, 0)), atol=1e-5)
        for options, message in [
            ({"next_camera_to_world": pose, "time": 0.5}, "flow_interval"),
            ({"next_camera_to_world": [pose, pose]}, "one pose or 1, not 2"),
            ({"next_camera_to_world": pose.T}, "next_camera_to_world: "),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                scene.render(**common, **options)

    def test_many_scenes_on_the_device_have_the_passes_of_each_alone(self):
        scenes = [heliograph.Scene(self.write("wall.json", WALL)), quad_scene()]
        poses = poses_round_origin(16, 3)
        for device in DEVICES:
            common = SMALL | {"fov": 50, "passes": NEW_PASSES, "device": device}
            common |= {"next_camera_to_world": poses[2], "flow_interval": 0.1}
            many = heliograph.render_many(
                scenes, camera_to_world=poses[:2], output="device", **common
            )
            self.assertEqual((many.flow.shape, many.mask.shape), ((2, 12, 16, 2), (2, 12, 16)))
            for index, scene in enumerate(scenes):
                alone = scene.render(camera_to_world=poses[index], **common)
                self.assertTrue(alone.flow.any())
                for name in NEW_PASSES:
                    np.testing.assert_array_equal(
                        many.passes[name][index], alone.passes[name], name
                    )


class Files(PackageTest):
    def test_names_are_those_of_the_render(self):
        scene, other = quad_scene(name="first"), quad_scene(name="other")
        scene.add_mesh([[0, 0, 1], [1, 0, 1], [0, 1, 1]], [[0, 1, 2]], name="second")
        result = scene.render(passes=["id"], **SMALL)
        many = heliograph.render_many([scene, other], passes=["id"], **SMALL)
        scene.objects["first"].remove()
        self.assertEqual(result.id_names, {1: "first", 2: "second"})
        self.assertEqual(many.view(1).id_names, {1: "other"})
        for without in many, scene.render(**SMALL):
            self.assertRaises(ValueError, getattr, without, "id_names")

    def test_save_writes_the_files_of_the_command(self):
        path = self.write("ball.json", BALL | {"objects": [{"shape": "box", "name": 'é"'}]})
        passes = ",".join(["depth", "id", *NEW_PASSES])
        for kind in ("png", "npy"):
            options = ["--passes", passes, "--pass-format", kind, "--max-depth", "9"]
            self.command("render", path, *options, "--device", "cpu", "-o", "command.png")
            result = heliograph.render(
                path, passes=passes, pass_format=kind, max_depth=9, device="cpu"
            )
            result.save("python.png")
            for ending in ["id.json", *(f"{name}.{kind}" for name in passes.split(","))]:
                one, two = (self.folder / f"{stem}.{ending}" for stem in ("command", "python"))
                self.assertEqual(one.read_bytes(), two.read_bytes(), ending)
        self.assertEqual(json.loads((self.folder / "python.id.json").read_bytes()), {"1": 'é"'})
