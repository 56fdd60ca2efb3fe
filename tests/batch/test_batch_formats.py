"""Every pose format agrees with the pictures and the mesh, and is read back by --poses."""

import json
import math
import struct
import unittest

import numpy as np
from batching import BatchTest, box_obj, on_each_device
from dataset_readers import (
    TO_OPENCV,
    cameras_of_transforms,
    distances_to_triangles,
    from_world_to_camera,
    read_cameras,
    read_mesh,
    rotation_of_quaternion,
)
from PIL import Image
from test_batch_exports import sliding_boxes

try:
    import pycolmap
except ImportError:
    pycolmap = None

FORMATS = ("nerfstudio", "nerf", "trellis", "colmap", "npy")
QUICK = ["--spp=1", "--env=1,1,1", "--max-bounces=0"]
DEPTH = ["--passes=depth", "--pass-format=npy", "--export-mesh"]
STEPS = box_obj((3, 1, 2), (50, 7, -9)) + box_obj((1, 2, 0.5), (52, 9, -8))


def random_poses(count, seed=3):
    """Gives quaternions and translations from world to camera, which look down +Z at the origin."""
    random = np.random.default_rng(seed)
    turns = random.normal(size=(count, 4))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    return turns, random.uniform(-0.1, 0.1, (count, 3)) + np.array([0, 0, 2.5])


def opencv_matrices(turns, shifts):
    matrices = np.tile(np.eye(4), (len(turns), 1, 1))
    matrices[:, :3, :3] = [rotation_of_quaternion(*turn) for turn in turns]
    matrices[:, :3, 3] = shifts
    return matrices


class FormatTest(BatchTest):
    def setUp(self):
        super().setUp()
        self.write("steps.obj", STEPS)

    def run_steps(self, output, *options):
        self.messages = self.batch("steps.obj", "-o", output, "--replace", *QUICK, *options)
        return self.folder / output / "steps"

    def cameras_from(self, path, *options):
        return cameras_of_transforms(
            self.run_steps("back", "--poses", path, *options) / "transforms.json"
        )

    def assert_same_cameras(self, actual, expected):
        self.assertEqual(len(actual), len(expected))
        for one, other in zip(actual, expected, strict=True):
            np.testing.assert_allclose(one.to_world, other.to_world, atol=1e-12)
            np.testing.assert_allclose(one.lens, other.lens, rtol=1e-12)
            self.assertEqual(one.is_parallel, other.is_parallel)

    def assert_refused(self, path, part, *options, code=1):
        self.assert_fails(["batch", "steps.obj", "-o", "no", "--poses", path, *options], code, part)


@on_each_device
class DepthTest(FormatTest):
    def assert_depth_lands(self, folder, cameras):
        triangles = read_mesh(folder / "mesh.ply")[1]
        for camera in cameras:
            depth = np.load(folder / f"{camera.stem}.depth.npy").squeeze()
            points = camera.unproject(depth)
            self.assertGreater(len(points), 20)
            self.assertLess(distances_to_triangles(points, triangles).max(), 1e-5)

    def check_format(self, pose_format, *options, count=5):
        options = [*DEPTH, "--pose-format", pose_format, *options]
        folder = self.run_steps(pose_format, *options)
        cameras = sorted(read_cameras(folder, pose_format), key=lambda camera: camera.stem)
        self.assertEqual(len(cameras), count)
        self.assert_depth_lands(folder, cameras)
        self.assert_same_cameras(self.cameras_from(folder), cameras)

    def test_depth_lands_on_the_mesh_in_every_format(self):
        for pose_format in FORMATS:
            with self.subTest(pose_format):
                self.check_format(pose_format, "--layout=sphere", "--views=5", "-d", "40", "32")

    def test_each_view_may_have_any_lens_and_any_turn(self):
        turns, shifts = random_poses(8)
        turns[:4] = np.eye(4)  # Half turns are the hardest for a quaternion.
        frames = [
            {"transform_matrix": (np.linalg.inv(matrix) @ TO_OPENCV).tolist(), "fl_x": 50 + i}
            for i, matrix in enumerate(opencv_matrices(turns, shifts))
        ]
        lens = {"w": 36, "h": 30, "frames": frames}
        for pose_format in ("trellis", "colmap", "npy"):
            with self.subTest(pose_format):
                odd = {} if pose_format == "trellis" else {"fl_y": 44, "cx": 15.5, "cy": 16.25}
                self.write("poses.json", json.dumps(lens | odd))
                self.check_format(pose_format, "--poses=poses.json", count=8)

    def test_parallel_views_are_recorded_or_refused(self):
        options = ["--ortho-height=1.5", "--views=5", "-d", "30", "24"]
        for pose_format in ("nerfstudio", "npy"):
            self.check_format(pose_format, *options)
        for pose_format in ("nerf", "trellis", "colmap"):
            call = ["batch", "steps.obj", "-o", "no", "--pose-format", pose_format, *options]
            self.assert_fails(call, 2, "orthographic", pose_format)
        self.assert_refused("npy/steps", "must keep its shape", "-d", "20", "20")

    def test_the_pose_file_names_the_depth_in_its_format_and_scale(self):
        readers = {"npy": np.load, "png": Image.open}
        for pass_format, read in readers.items():
            options = ["--passes=depth", "--pass-format", pass_format, "--export-mesh", "--views=1"]
            folder = self.run_steps("out", *options, "-d", "40", "32")
            top = self.read_json(folder / "transforms.json")
            depth = np.squeeze(read(folder / top["frames"][0]["depth_file_path"]))
            camera = cameras_of_transforms(folder / "transforms.json")[0]
            points = camera.unproject(depth * top.get("depth_unit_scale_factor", 1))
            distances = distances_to_triangles(points, read_mesh(folder / "mesh.ply")[1])
            self.assertLess(np.median(distances), 3e-5)
            self.run_steps("out", *options, "-d", "40", "32")
            self.assertEqual(self.statuses(), {"steps": "skipped"})

    def test_the_mesh_of_a_clip_is_its_first_frame(self):
        self.write("slide.gltf", sliding_boxes())
        options = ["--frames=2:4", "--fps=4", "--views=2", "-d", "48", "48"]
        self.batch("slide.gltf", "-o", "out", *QUICK, *options, *DEPTH)
        cameras = read_cameras(self.folder / "out/slide", "nerfstudio")
        self.assertEqual([camera.stem for camera in cameras[:2]], ["000.0002", "001.0002"])
        self.assert_depth_lands(self.folder / "out/slide", cameras[:2])
        with self.assertRaises(AssertionError):
            self.assert_depth_lands(self.folder / "out/slide", cameras[-1:])


class FramesAndSplitsTest(FormatTest):
    def run_clip(self, pose_format, *options):
        clip = ["--frames=2:4", "--fps=8", "--views=4", "-d", "4", "4"]
        return self.run_steps(pose_format, "--pose-format", pose_format, *clip, *options)

    def test_frames_are_recorded_and_each_camera_is_read_back_once(self):
        for pose_format in FORMATS:
            with self.subTest(pose_format):
                folder = self.run_clip(pose_format)
                frames = json.loads((folder / "transforms.json").read_text())["frames"]
                keys = ("camera", "frame", "seconds", "time")
                self.assertEqual(
                    [[frame[key] for key in keys] for frame in frames],
                    [[c, n, n / 8, (n - 2) / 2] for n in (2, 3, 4) for c in range(4)],
                )
                cameras = read_cameras(folder, pose_format)
                self.assertTrue(all((folder / f"{c.stem}.png").exists() for c in cameras))
                first = cameras_of_transforms(folder / "transforms.json")[:4]
                self.assert_same_cameras(self.cameras_from(folder), first)

    def read_splits(self, folder, pose_format):
        splits = ("train", "val", "test")
        if pose_format == "nerf":
            files = (cameras_of_transforms(folder / f"transforms_{s}.json") for s in splits)
            return [[f"{camera.stem}.png" for camera in cameras] for cameras in files]
        top = json.loads((folder / "transforms.json").read_text())
        names = [top[f"{split}_filenames"] for split in splits]
        if pose_format == "colmap":
            lists = [*(f"{split}_list.txt" for split in splits), "sparse/0/test.txt"]
            self.assertEqual([(folder / n).read_text().split() for n in lists], [*names, names[2]])
        return names

    def test_whole_cameras_are_held_out_as_each_format_expects(self):
        for pose_format in ("nerfstudio", "nerf", "colmap", "npy"):
            with self.subTest(pose_format):
                folder = self.run_clip(pose_format, "--holdout=1")
                train, val, test = self.read_splits(folder, pose_format)
                self.assertEqual(val, test)
                self.assertEqual(test, [f"002.000{frame}.png" for frame in (2, 3, 4)])
                self.assertEqual(sorted(train + test), sorted(p.name for p in folder.glob("*.png")))
        call = ["batch", "steps.obj", "-o", "no", "--views=4", "--frames=0:9", "--holdout=4"]
        self.assert_fails(call, 2, "none of the 4 cameras")

    def test_an_asset_of_any_format_stays_finished_and_leaves_nothing_behind(self):
        small = ["--views=2", "-d", "4", "4"]
        for pose_format in ("colmap", "npy", "nerf"):
            options = ["--pose-format", pose_format, "--holdout=0", "--export-mesh", "--metadata"]
            self.run_steps("out", *small, *options)
            self.run_steps("out", *small, *options)
            self.assertEqual(self.statuses(), {"steps": "skipped"})
        self.run_steps("out", *small)
        self.assertEqual(self.listing("out/steps"), ["000.png", "001.png", "transforms.json"])


class ColmapReadingTest(FormatTest):
    NAMES = ("img 10.jpg", "img 2.jpg", "a/z.jpg")
    CAMERAS = "# Cameras\n7 SIMPLE_RADIAL 12 8 20 6.5 4 0\n3 PINHOLE 8 6 10 11 4 3\n"

    def images(self, key_points="1.5 2 -1 3e1 4 77"):
        rows = zip(*random_poses(3), (7, 3, 7), self.NAMES, strict=True)
        lines = [" ".join(map(str, [9 - i, *q, *t, c, n])) for i, (q, t, c, n) in enumerate(rows)]
        return "# Images\n" + "".join(f"{line}\n{key_points}\n" for line in lines)

    def write_text_model(self, folder, cameras=CAMERAS, images=None):
        self.write(f"{folder}/cameras.txt", cameras)
        self.write(f"{folder}/images.txt", self.images() if images is None else images)

    def write_binary_model(self, folder):
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        cameras = struct.pack("<QIiQQ4d", 2, 7, 2, 12, 8, 20, 6.5, 4, 0)
        cameras += struct.pack("<IiQQ4d", 3, 1, 8, 6, 10, 11, 4, 3)
        images = struct.pack("<Q", 3)
        for turn, shift, camera, name in zip(*random_poses(3), (7, 3, 7), self.NAMES, strict=True):
            images += struct.pack("<I7dI", len(images), *turn, *shift, camera) + name.encode()
            images += struct.pack("<xQ2dq", 1, 1.5, 2, -1)
        (self.folder / folder / "cameras.bin").write_bytes(cameras)
        (self.folder / folder / "images.bin").write_bytes(images)

    def assert_reads(self, path):
        cameras = self.cameras_from(path)
        expected = np.linalg.inv(opencv_matrices(*random_poses(3)))[[2, 1, 0]]
        np.testing.assert_allclose([camera.to_world for camera in cameras], expected, atol=1e-12)
        lenses = [(20, 20, 6.5, 4), (10, 11, 4, 3), (20, 20, 6.5, 4)]
        self.assertEqual([camera.lens for camera in cameras], lenses)

    def test_a_model_is_found_from_any_of_its_folders_and_files(self):
        self.write_text_model("text/sparse/0")
        self.write_binary_model("binary/sparse")
        for path in ("text", "text/sparse/", "text/sparse/0", "text/sparse/0/images.txt"):
            self.assert_reads(path)
        for path in ("binary", "binary/sparse/cameras.bin"):
            self.assert_reads(path)
        self.assertEqual(self.cameras_from("text", "-d", "24", "12")[0].lens, (40, 30, 13, 6))

    def test_text_is_read_as_people_save_it(self):
        for images in (self.images(""), self.images("").replace("\n\n", "\n").rstrip()):
            windows = "\ufeff" + images.replace("\n", "\r\n")
            self.write_text_model(".", self.CAMERAS.replace(" ", "\t"), windows)
            self.assert_reads("images.txt")

    def test_what_cannot_be_rendered_is_refused_with_its_place(self):
        for cameras, images, part in (
            (self.CAMERAS.replace("4 0\n", "4 0.01\n"), None, "cameras.txt:2: camera 7 is SIMPLE_"),
            ("7 OPENCV_FISHEYE 8 6 9 9 4 3 0 0 0 0", None, "image_undistorter"),
            ("7 PINHOLE 8 6 9,5 9 4 3", None, "has 4 numbers"),
            ("7 PINHOLE 8 6 -9 9 4 3", None, "focal length"),
            ("7 PINHOLE 8 0 9 9 4 3", None, "sides of 1 to"),
            (self.CAMERAS * 2, None, "two cameras have the id 3"),
            ("7 PINHOLE 8 6 9 9 4 3", None, 'images.txt:4: "img 2.jpg" has camera 3'),
            (self.CAMERAS, "1 2 0 0 0 0 0 1 3 a.png", "quaternion"),
            (self.CAMERAS, "1 1 0 0 0 0 0 1 3", "an image is"),
            (self.CAMERAS, "# None", "no images"),
        ):
            with self.subTest(part):
                self.write_text_model("model", cameras, images)
                self.assert_refused("model", part)
        self.write_binary_model("model")
        whole = self.read("model/images.bin")
        for data, part in ((whole[:-1], "ends early"), (whole + b"0", "damaged")):
            (self.folder / "model/images.bin").write_bytes(data)
            self.assert_refused("model", part)

    @unittest.skipUnless(pycolmap, "pycolmap is not installed")
    def test_what_pycolmap_writes_is_read_in_both_forms(self):
        options = pycolmap.SyntheticDatasetOptions(
            num_rigs=2, num_cameras_per_rig=2, num_frames_per_rig=2, num_points3D=20
        )
        options.camera_params = [1280, 512, 384, 0]
        model = pycolmap.synthesize_dataset(options)
        images = sorted(model.images.values(), key=lambda image: image.name)
        expected = [from_world_to_camera(image.cam_from_world().matrix()) for image in images]
        for form, write in (("text", model.write_text), ("binary", model.write_binary)):
            (self.folder / form).mkdir()
            write(self.folder / form)
            cameras = self.cameras_from(form, "-d", "8", "6")
            np.testing.assert_allclose([c.to_world for c in cameras], expected, atol=1e-9)
            self.assertEqual({camera.lens for camera in cameras}, {(10, 10, 4, 3)})

    @unittest.skipUnless(pycolmap, "pycolmap is not installed")
    def test_pycolmap_reads_our_model(self):
        options = ["--pose-format=colmap", "--layout=sphere", "--views=4", "-d", "40", "32"]
        folder = self.run_steps("out", *options, *DEPTH)
        model = pycolmap.Reconstruction(folder / "sparse/0")
        self.assertEqual((model.num_reg_images(), model.num_points3D()), (4, 10000))
        triangles = read_mesh(folder / "mesh.ply")[1]
        for image in model.images.values():
            depth = np.load((folder / image.name).with_suffix(".depth.npy")).squeeze()
            rays = image.camera.cam_from_img(np.argwhere(depth)[:, ::-1] + 0.5)
            local = np.column_stack([rays, np.ones(len(rays))]) * depth[depth > 0, None]
            points = image.cam_from_world().inverse() * local
            self.assertLess(distances_to_triangles(points, triangles).max(), 1e-5)


class NpyReadingTest(FormatTest):
    MATRICES = TO_OPENCV @ opencv_matrices(*random_poses(3))
    LENS = ("--fov=90", "-d", "8", "6")

    def assert_reads(self, path, *options, count=3):
        cameras = self.cameras_from(path, *options)
        expected = np.linalg.inv(self.MATRICES[:count]) @ TO_OPENCV
        np.testing.assert_allclose([camera.to_world for camera in cameras], expected, atol=1e-6)
        self.assertIn("world to camera", self.messages)
        return cameras[0].lens

    def test_an_array_is_read_however_numpy_stores_it(self):
        for array in (
            self.MATRICES,
            self.MATRICES[:, :3].astype("<f4"),
            np.asfortranarray(self.MATRICES[:, :3].astype(">f8")),
        ):
            np.save(self.folder / "poses.npy", array)
            np.testing.assert_allclose(self.assert_reads("poses.npy", *self.LENS), (3, 3, 4, 3))
        np.save(self.folder / "poses.npy", self.MATRICES[0])
        self.assert_reads("poses.npy", *self.LENS, count=1)

    def test_a_folder_takes_its_size_from_a_picture_and_its_lens_from_a_file_or_the_caller(self):
        folder = self.run_steps("in", "--views=1", "-d", "10", "4", "--fov=20", *DEPTH)
        for name, matrix in zip(("000", "999", "1000"), self.MATRICES, strict=True):
            np.save(folder / f"{name}.npy", matrix[:3])
        self.assertAlmostEqual(self.assert_reads(folder)[0], 2 / math.tan(math.radians(10)))
        (folder / "transforms.json").unlink()
        np.testing.assert_allclose(self.assert_reads(folder, "--fov=90"), (2, 2, 5, 2))
        self.assert_refused(folder, "give --fov", code=2)

    def test_another_convention_or_shape_is_refused(self):
        inverse = np.linalg.inv(self.MATRICES)
        for array, part in (
            (inverse, "are camera to world, looking down -Z"),
            (inverse @ TO_OPENCV, "are camera to world, looking down +Z"),
            (TO_OPENCV @ self.MATRICES, "are world to camera, looking down +Z"),
            (self.MATRICES.transpose(0, 2, 1), "poses.npy: [0]: the matrix's last row"),
            (self.MATRICES[:, :3] * [2, 2, 2, 1], "scales"),
            (np.zeros((20, 17)), "its shape is (20, 17)"),
            (np.zeros((0, 3, 4)), "1 to 100000 poses"),
            (np.array([{}]), 'its type is "|O"'),
        ):
            with self.subTest(part):
                np.save(self.folder / "poses.npy", array)
                self.assert_refused("poses.npy", part, *self.LENS)
        np.save(self.folder / "poses.npy", self.MATRICES)
        (self.folder / "poses.npy").write_bytes(self.read("poses.npy")[:-8])
        self.assert_refused("poses.npy", "needs 384 bytes", *self.LENS)
