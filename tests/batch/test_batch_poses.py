"""What is drawn agrees with the pose file."""

import base64
import json
import math

import numpy as np
from batching import BOX_CORNERS, BOX_FACES, SMALL, BatchTest, box_obj, on_each_device
from decoding import decode_exr, decode_png

CLEAR = ["--background", "transparent", "--env", "1,1,1", "--max-bounces", "0"]
DIALECTS = ("nerfstudio", "nerf", "trellis")
FRONT = [[1, 0, 0, 0], [0, 0, -1, -2], [0, 1, 0, 0], [0, 0, 0, 1]]
MARKERS = np.array([(103.0, -7, 20), (109, -3, 22), (105, -6, 26.5)])


def turn_up(points):
    return np.asarray(points)[..., (0, 2, 1)] * (1, -1, 1)


def to_world(poses, points):
    return poses["scale"] * turn_up(points) + poses["offset"]


def project(poses, frame, points):
    """As the dialects' own tools do: pixels from the top left corner, and depth."""
    keys = poses | frame
    if "camera_angle_x" in keys:
        focal = keys["w"] / 2 / math.tan(keys["camera_angle_x"] / 2)
        keys |= {"fl_x": focal, "fl_y": focal, "cx": keys["w"] / 2, "cy": keys["h"] / 2}
    to_camera = np.linalg.inv(frame["transform_matrix"])
    x, y, z = (points @ to_camera[:3, :3].T + to_camera[:3, 3]).T
    return np.stack([keys["cx"] - keys["fl_x"] * x / z, keys["cy"] + keys["fl_y"] * y / z], -1), -z


def random_pose(random):
    """Looks at a point near the origin, with any roll."""
    rotation = np.linalg.qr(random.normal(size=(3, 3)))[0]
    rotation *= np.linalg.det(rotation)
    eye = 3 * rotation[:, 2] + random.uniform(-0.1, 0.1, 3)
    return [*np.column_stack([rotation, eye]).tolist(), [0, 0, 0, 1]]


def boxes_gltf(nodes, **more):
    """Each node holds a box from -1 to 1."""
    triangles = [(a, b, c, a, c, d) for a, b, c, d in BOX_FACES]
    data = BOX_CORNERS[np.ravel(triangles)].astype("<f4").tobytes()
    accessor = {"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [accessor | {"min": [-1] * 3, "max": [1] * 3}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": uri, "byteLength": len(data)}],
    }
    return json.dumps(document | more)


@on_each_device
class GeometryTest(BatchTest):
    def picture(self, name):
        return decode_png(self.read(name))

    def assert_markers_land(self, *options):
        self.write("markers.obj", "".join(box_obj([0.15] * 3, centre) for centre in MARKERS))
        self.batch("markers.obj", "-o", "out", "--replace", "--spp", "128", *CLEAR, *options)
        poses = self.read_json("out/markers/transforms.json")
        checked = 0
        for index, frame in enumerate(poses["frames"]):
            alpha = self.picture(f"out/markers/{index:03}.png")[..., 3]
            centres = np.moveaxis(np.indices(alpha.shape)[::-1], 0, -1) + 0.5
            places = project(poses, frame, to_world(poses, MARKERS))[0]
            for place in places:
                if sum(np.linalg.norm(places - place, axis=1) < 12) == 1:
                    weights = alpha * (np.linalg.norm(centres - place, axis=-1) < 6)
                    drawn = (centres * weights[..., None]).sum((0, 1)) / weights.sum()
                    self.assertLess(np.linalg.norm(drawn - place), 0.1)
                    checked += 1
        self.assertGreaterEqual(checked, 2 * len(poses["frames"]))
        return poses

    def test_an_asset_that_no_view_shows_gets_a_warning(self):
        self.write("in/far.obj", box_obj(centre=(0, 1000, 0)))
        self.write("in/near.obj", box_obj())
        self.batch("in", "-o", "out", *SMALL, "--no-normalize")
        lines = self.lines()
        self.assertIn("no view shows", lines["far"]["warnings"][0])
        self.assertEqual(lines["near"]["warnings"], [])

    def test_known_points_project_to_where_they_were_drawn_in_every_dialect(self):
        for dialect, layout in zip(DIALECTS, ("ring", "sphere", "sphere"), strict=True):
            with self.subTest(dialect):
                options = ["--pose-format", dialect, "--layout", layout, "--views", "3"]
                self.assert_markers_land("--resolution", "80x64", *options)

    def test_known_points_project_through_full_intrinsics_at_any_size(self):
        random = np.random.default_rng(5)
        frames = [{"transform_matrix": random_pose(random)} for _ in range(3)]
        frames[1] |= {"w": 60, "h": 90, "fl_y": 95, "cx": 33.3}
        given = {"fl_x": 100, "fl_y": 112, "cx": 44.5, "cy": 37.25, "w": 80, "h": 70, "k1": 0}
        self.write("poses.json", "\ufeff" + json.dumps(given | {"frames": frames}))
        written = self.assert_markers_land("--poses", "poses.json")["frames"]
        for frame, own in zip(written, frames, strict=True):
            for key in ("fl_x", "fl_y", "cx", "cy", "w", "h", "transform_matrix"):
                self.assertEqual(frame[key], (given | own)[key])
        self.assertEqual(self.picture("out/markers/001.png").shape, (90, 60, 4))

        first = self.assert_markers_land("--poses", "poses.json", "-d", "100", "70")["frames"][0]
        lens = [first[key] for key in ("fl_x", "fl_y", "cx", "cy", "w", "h")]
        self.assertEqual(lens, [125, 112, 55.625, 37.25, 100, 70])

    def test_two_translated_root_nodes_stay_in_place(self):
        nodes = [{"mesh": 0, "translation": place} for place in ([7, 2, 1], [15, 5, 1])]
        self.write("pair.gltf", boxes_gltf(nodes))
        options = ["--views", "1", "--elevation", "0", "-d", "64", "64", "--spp", "1"]
        self.batch("pair.gltf", "-o", "out", "--passes", "position,id", *options)
        poses = self.read_json("out/pair/transforms.json")
        np.testing.assert_allclose([poses["scale"], *poses["offset"]], [0.1, -1.1, 0.1, -0.35])
        positions = decode_exr(self.read("out/pair/000.position.exr"))
        ids = decode_exr(self.read("out/pair/000.id.exr"))[..., 0]
        for number, centre in ((1, (-0.4, 0, -0.15)), (2, (0.4, 0, 0.15))):
            self.assertGreater((ids == number).sum(), 30)
            reach = np.abs(positions[ids == number] - centre).max(-1)
            np.testing.assert_allclose(reach, 0.1, atol=1e-5)

    def test_passes_are_in_the_world_of_the_poses_for_an_asset_of_any_size_and_place(self):
        half_size = np.array([0.5, 0.2, 0.3])
        for name, size, place in (("small", 1e-4, 0), ("large", 1e4, 5e4), ("far", 1, 1e6)):
            node = {"mesh": 0, "scale": list(size * half_size), "translation": [place] * 3}
            self.write(f"in/{name}.gltf", boxes_gltf([node]))
        names = ("position", "depth", "distance", "normal", "camera-normal")
        options = ["--layout", "sphere", "--views", "3", "-d", "24", "20", "--spp", "1"]
        self.batch("in", "-o", "out", "--passes", ",".join(names), *options)
        for asset in ("small", "large", "far"):
            poses = self.read_json(f"out/{asset}/transforms.json")
            for index, frame in enumerate(poses["frames"]):
                self.assertEqual(frame["depth_file_path"], f"{index:03}.depth.exr")
                images = [decode_exr(self.read(f"out/{asset}/{index:03}.{n}.exr")) for n in names]
                hit = images[1][..., 0] > 0
                self.assertGreater(hit.sum(), 10)
                self.assertFalse(any(image[~hit].any() for image in images))
                position, depth, distance, normal, camera_normal = (image[hit] for image in images)
                matrix = np.array(frame["transform_matrix"])
                places, depths = project(poses, frame, position)
                in_box = position / half_size[[0, 2, 1]]
                for actual, expected in (
                    (places, np.argwhere(hit)[:, ::-1] + 0.5),
                    (depth[:, 0], depths),
                    (distance[:, 0], np.linalg.norm(position - matrix[:3, 3], axis=1)),
                    (np.abs(in_box).max(-1), 1),
                    ((in_box * normal).sum(-1), 1),
                    (camera_normal, normal @ matrix[:3, :3]),
                ):
                    np.testing.assert_allclose(actual, expected, atol=1e-4, err_msg=asset)

    def test_size_and_place_change_no_picture_even_through_a_lens(self):
        # They have one name, and so the same seeds.
        self.write("a/box.obj", box_obj((1, 0.5, 0.25)))
        self.write("b/box.obj", box_obj((64, 32, 16), (128, 0, -256)))
        options = ["--aperture", "0.3", "--focus-distance", "1.5", "--spp", "16", "--views", "1"]
        for name in "ab":
            self.batch(name, "-o", f"out-{name}", "-d", "24", "24", *CLEAR, *options)
        a, b = (self.picture(f"out-{name}/box/000.png")[..., 3] for name in "ab")
        self.assertGreater(((a > 0) & (a < 255)).sum(), 100)
        self.assertLess(np.abs(a - b).mean(), 0.1)

    def test_without_normalising_the_picture_is_that_of_render(self):
        self.write("box.obj", box_obj((1, 0.5, 0.25), (0.5, 0, 0)))
        shared = ["-d", "24", "16", "--spp", "4", "--fov", "50", "--exposure", "0.5"]
        layout = ["--views", "4", "--elevation", "0", "--distance", "4", "--no-normalize"]
        self.batch("box.obj", "-o", "out", *layout, *shared)
        camera = ["--eye", "4,0,0", "--look-at", "0,0,0"]
        camera += ["--seed", str(self.read_json("out/box/transforms.json")["frames"][1]["seed"])]
        self.call("render", "box.obj", "-o", "side.png", *camera, *shared)
        difference = self.picture("out/box/001.png")[..., :3] - self.picture("side.png")[..., :3]
        self.assertLess(np.abs(difference).mean(), 0.1)
        self.assertEqual(self.picture("out/box/001.png").shape, (16, 24, 4))
        poses = self.read_json("out/box/transforms.json")
        self.assertEqual((poses["scale"], poses["offset"]), (1, [0, 0, 0]))

    def test_no_two_pictures_share_their_noise(self):
        for name in "ab":
            self.write(f"in/{name}.obj", box_obj())
        frames = [{"transform_matrix": FRONT}] * 2
        self.write("poses.json", json.dumps({"camera_angle_x": 0.4, "frames": frames}))
        options = ["in", "--poses", "poses.json", "-d", "48", "48", "--spp", "1"]
        pictures, seeds = [], set()
        for seed in ("0", "1"):
            self.batch(*options, "-o", seed, "--seed", seed)
            for name in "ab":
                pictures += [self.picture(f"{seed}/{name}/00{view}.png")[..., 1] for view in "01"]
                recorded = self.read_json(f"{seed}/{name}/transforms.json")["frames"]
                seeds |= {frame["seed"] for frame in recorded}
        self.assertEqual(len(seeds), 8)
        self.assertLess(max(seeds), 2**53)
        # Every picture is of one flat face, so all that varies within it is noise.
        correlations = np.corrcoef(np.reshape(pictures, (8, -1))) - np.eye(8)
        self.assertLess(np.abs(correlations).max(), 0.1)

    def test_written_poses_read_back_to_the_same_pictures(self):
        self.write_boxes("box.obj")
        for dialect in DIALECTS:
            layout = ["--layout", "sphere", "--views", "3", "-d", "20", "14", "--fov", "33"]
            self.batch(
                "box.obj", "-o", "out", "--replace", "--spp", "2", "--pose-format", dialect, *layout
            )
            self.batch("box.obj", "-o", "back", "--spp", "2", "--poses", "out/box/transforms.json")
            for name in ("000.png", "001.png", "002.png"):
                self.assertEqual(self.read(f"back/box/{name}"), self.read(f"out/box/{name}"))

    def test_an_assets_own_lights_shine_only_on_request(self):
        lights = {"KHR_lights_punctual": {"lights": [{"type": "directional"}]}}
        nodes = [{"mesh": 0}, {"extensions": {"KHR_lights_punctual": {"light": 0}}}]
        self.write("lit.gltf", boxes_gltf(nodes, extensions=lights))
        self.batch("lit.gltf", "-o", "out", *SMALL, "--env", "none")
        self.assertEqual(self.picture("out/lit/000.png")[..., :3].max(), 0)
        self.batch(
            "lit.gltf", "-o", "out", *SMALL, "--env", "none", "--punctual-lights", "--replace"
        )
        self.assertGreater(self.picture("out/lit/000.png")[..., :3].max(), 30)


class PoseFileTest(BatchTest):
    def poses(self, *options):
        self.write("cube.obj", box_obj())
        self.batch("cube.obj", "-o", "out", *SMALL, "--spp", "1", "--replace", *options)
        return self.read_json("out/cube/transforms.json")

    def eyes(self, *options):
        frames = self.poses(*options)["frames"]
        return np.array([frame["transform_matrix"] for frame in frames])[:, :3, 3]

    def test_a_ring_starts_at_the_front_and_turns_anticlockwise(self):
        eyes = self.eyes("--views", "4", "--distance", "2")
        radius = math.sqrt(3)
        expected = [(0, -radius, 1), (radius, 0, 1), (0, radius, 1), (-radius, 0, 1)]
        np.testing.assert_allclose(eyes, expected, atol=1e-12)

    def test_a_sphere_gives_each_octant_its_share(self):
        eyes = self.eyes("--views", "64", "--layout", "sphere", "--distance", "1")
        np.testing.assert_allclose(np.linalg.norm(eyes, axis=1), 1)
        quadrants = np.floor(np.arctan2(eyes[:, 1], eyes[:, 0]) / (math.pi / 2) + 1e-6) % 4
        octants = (quadrants + 4 * (eyes[:, 2] > 0)).astype(int)
        self.assertEqual(list(np.bincount(octants)), [8] * 8)

    def test_the_default_distance_frames_a_cube_at_any_aspect_ratio(self):
        for size in ((8, 32), (32, 8), (16, 16)):
            poses = self.poses("--layout", "sphere", "--views", "100", "-d", *size)
            places = [project(poses, frame, BOX_CORNERS / 2)[0] for frame in poses["frames"]]
            reach = np.abs(2 * np.array(places) / size - 1).max()
            # Cameras do not roll, so only the diagonal of a face can lie across a tall picture.
            self.assertTrue((0.9 if size[0] >= size[1] else 0.8) < reach < 1, reach)

    def test_the_box_of_trellis_holds_an_asset_that_is_not_normalised(self):
        self.write("far.obj", box_obj((1, 2, 3), (10, 20, 30)))
        self.batch("far.obj", "-o", "out", *SMALL, "--no-normalize", "--pose-format", "trellis")
        box = self.read_json("out/far/transforms.json")["aabb"]
        np.testing.assert_allclose(box, [[9, -33, 18], [11, -27, 22]])

    def test_a_pose_file_that_is_a_folder_or_has_half_a_size_is_refused(self):
        frames = [{"transform_matrix": np.eye(4).tolist()}]
        self.write("in/p.json", json.dumps({"w": 8, "camera_angle_x": 1, "frames": frames}))
        for path, part in (("in", "no transforms.json"), ("in/p.json", 'both "w" and "h"')):
            self.assert_fails(["batch", "a.obj", "-o", "out", "--poses", path], 1, part)

    def test_each_dialect_has_what_its_tools_read(self):
        square = ["-d", "8", "8", "--fov", "90"]
        poses = self.poses(*square)
        lens = [poses[key] for key in ("fl_x", "fl_y", "cx", "cy", "w", "h")]
        np.testing.assert_allclose(lens, [4, 4, 4, 4, 8, 8])
        self.assertEqual(poses["frames"][1]["file_path"], "001.png")

        poses = self.poses(*square, "--pose-format", "trellis")
        self.assertEqual(poses["aabb"], [[-0.5] * 3, [0.5] * 3])
        self.assertAlmostEqual(poses["frames"][1]["camera_angle_x"], math.pi / 2)
        self.assertEqual(poses["frames"][1]["file_path"], "001.png")

        self.poses(*square, "--pose-format", "nerf")
        for split, views in (("", "01"), ("_train", "0"), ("_val", "1"), ("_test", "1")):
            poses = self.read_json(f"out/cube/transforms{split}.json")
            self.assertAlmostEqual(poses["camera_angle_x"], math.pi / 2)
            paths = [frame["file_path"] for frame in poses["frames"]]
            self.assertEqual(paths, [f"./00{view}" for view in views])

    def test_a_seed_is_the_same_in_every_release(self):
        self.write("vase.obj", box_obj())
        self.batch("vase.obj", "-o", "out", *SMALL)
        frames = self.read_json("out/vase/transforms.json")["frames"]
        self.assertEqual(frames[1]["seed"], 527425533603683)

    def split(self, folder, name):
        frames = self.read_json(f"{folder}/cube/transforms_{name}.json")["frames"]
        return {int(frame["file_path"][2:]) for frame in frames}

    def test_nerf_is_never_tested_on_a_training_view(self):
        self.write("cube.obj", box_obj())
        call = ["cube.obj", "-d", "4", "4", "--spp=1", "--pose-format=nerf"]
        for count, more, held in ((12, [], 2), (7, ["--holdout=6"], 6), (3, ["--holdout=0"], 0)):
            messages = self.batch(*call, "-o", count, "--views", count, *more)
            self.assertNotIn("warning", messages)
            test = self.split(count, "test")
            self.assertEqual((len(test), self.split(count, "val")), (held, test))
            self.assertEqual(self.split(count, "train"), set(range(count)) - test)
        self.assertIn("test set empty", self.batch(*call, "-o", "one", "--views=1"))
        self.assertEqual((self.split("one", "train"), self.split("one", "test")), ({0}, set()))
        self.assert_fails(["batch", *call, "-o", "no", "--holdout=12"], 2, "none of the 12")
        self.assert_fails(
            ["batch", "cube.obj", "-o", "no", "--holdout=1", "--pose-format=trellis"], 2, "nerf"
        )

    def test_the_test_views_of_a_sphere_lie_on_every_side(self):
        eyes = self.eyes("--pose-format=nerf", "--layout=sphere", "--views=64")
        sides = {tuple(eyes[view, :2] > 1e-9) for view in self.split("out", "test")}
        self.assertEqual(len(sides), 4)

    def test_an_asset_lies_between_the_planes_of_nerf_or_the_run_says_so(self):
        poses = self.poses("--pose-format=nerf", "--layout=sphere", "--views=100")
        depths = [project(poses, frame, BOX_CORNERS / 2)[1] for frame in poses["frames"]]
        self.assertTrue(2 < np.min(depths) < np.max(depths) < 6)
        for option in ("--distance=2", "--fov=10"):
            messages = self.batch(
                "cube.obj", "-o", option[2:], *SMALL, "--pose-format=nerf", option
            )
            self.assertIn("depths from 2 to 6", messages)

    def test_instant_ngp_gets_a_box_that_holds_the_asset(self):
        self.write("far.obj", box_obj((1, 2, 3), (10, 20, 30)))
        for dialect in DIALECTS:
            self.batch("far.obj", "-o", dialect, *SMALL, "--pose-format", dialect)
            for path in (self.folder / dialect / "far").glob("transforms*.json"):
                poses = json.loads(path.read_text())
                corners = to_world(poses, BOX_CORNERS * (1, 2, 3) + (10, 20, 30))
                self.assertEqual(poses["aabb"], [[-0.5] * 3, [0.5] * 3])
                self.assertAlmostEqual(np.abs(corners).max(), 0.5)

    def test_a_pose_file_with_no_size_gets_that_of_its_pictures_or_its_dialect(self):
        self.write("cube.obj", box_obj())
        self.batch("cube.obj", "-o", "small", *SMALL)
        lens, frame = {"camera_angle_x": 0.7}, {"transform_matrix": FRONT}
        for name, poses, size in (
            ("trellis", {"frames": [frame | lens | {"file_path": "000.png"}]}, (512, 512)),
            ("nerf", lens | {"frames": [frame | {"file_path": "../small/cube/000"}]}, (800, 800)),
            ("beside", lens | {"frames": [frame | {"file_path": "./small/cube/000"}]}, (16, 12)),
        ):
            self.write("poses.json", json.dumps(poses))
            options = ["--poses", "poses.json", "--spp=1", "--max-bounces=0", "--env=1,1,1"]
            self.assertIn("{}x{}".format(*size), self.batch("cube.obj", "-o", name, *options))
            written = self.read_json(f"{name}/cube/transforms.json")
            self.assertEqual((written["w"], written["h"]), size)

    def test_trellis_gets_square_pictures_or_a_warning(self):
        self.write("cube.obj", box_obj())
        call = ["cube.obj", "--pose-format=trellis", "--views=1", "--spp=1", "--env=1,1,1"]
        self.assertNotIn("square", self.batch(*call, "-o", "out"))
        frame = self.read_json("out/cube/transforms.json")["frames"][0]
        self.assertEqual((frame["w"], frame["h"]), (512, 512))
        self.assertIn("square", self.batch(*call, "-o", "wide", "-d", "8", "6"))

    def test_a_rounded_matrix_is_made_rigid(self):
        matrix = np.round(random_pose(np.random.default_rng(1)), 3)
        frame = {"transform_matrix": matrix[:3].tolist(), "camera_angle_x": 1}
        self.write("poses.json", json.dumps({"frames": [frame]}))
        self.write_boxes("box.obj")
        self.batch("box.obj", "-o", "out", "--poses", "poses.json", "-d", "8", "8", "--spp", "1")
        used = np.array(self.read_json("out/box/transforms.json")["frames"][0]["transform_matrix"])
        np.testing.assert_allclose(used[:3, :3] @ used[:3, :3].T, np.eye(3), atol=1e-12)
        np.testing.assert_allclose(used, matrix, atol=2e-3)

    def test_poses_that_cannot_be_rendered_or_written_are_refused(self):
        lens = {"fl_x": 10, "w": 8, "h": 8}
        matrix = np.array(FRONT)
        for changes, options, code, part in (
            ({"k1": 0.1}, [], 1, 'frames[1]: "k1" asks for lens distortion'),
            ({"distortion_params": [0, 0.1]}, [], 1, "distortion"),
            ({"camera_model": "OPENCV_FISHEYE"}, [], 1, "OPENCV_FISHEYE"),
            ({"transform_matrix": (matrix * (-1, 1, 1, 1)).tolist()}, [], 1, "mirrors"),
            ({"transform_matrix": (matrix * (2, 2, 2, 1)).tolist()}, [], 1, "scales"),
            ({"transform_matrix": matrix.T.tolist()}, [], 1, "by rows"),
            ({"transform_matrix": [1, 2, 3]}, [], 1, "four rows"),
            ({"fl_x": None}, [], 1, "no lens"),
            ({"fl_x": "10"}, [], 1, '"fl_x" must be a number'),
            ({"camera_angle_x": 40}, [], 1, '"camera_angle_x" must be'),
            ({"w": None}, [], 1, "--resolution"),
            ({"w": 8.5}, [], 1, "whole"),
            ({"cx": 3}, ["--pose-format", "trellis"], 2, "off centre"),
            ({"fl_x": 11}, ["--pose-format", "nerf"], 2, "differ"),
            ({}, ["--views", "2"], 2, "leave out --views"),
            ({}, ["--fov", "20"], 2, "leave out --fov"),
        ):
            with self.subTest(part):
                frame = lens | {"transform_matrix": FRONT}
                self.write("poses.json", json.dumps({"frames": [frame, frame | changes]}))
                call = ["batch", "box.obj", "-o", "out", "--poses", "poses.json", *options]
                self.assert_fails(call, code, part)
        for text, part in (("{\n,", "poses.json:2:1"), ('{"frames": []}', '"frames"')):
            self.write("poses.json", text)
            self.assert_fails(["batch", "box.obj", "-o", "out", "--poses", "poses.json"], 1, part)
