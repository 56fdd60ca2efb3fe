"""mesh.ply, the seed points and metadata.json."""

import base64
import hashlib
import json
import math
import unittest
import zipfile

import numpy as np
from batching import BOX_CORNERS, BatchTest, box_obj
from dataset_readers import (
    columns,
    distances_to_triangles,
    read_colmap_points,
    read_mesh,
    read_ply,
)
from test_batch_poses import boxes_gltf, to_world

try:
    import open3d
except ImportError:
    open3d = None

TINY = ["--views=2", "-d", "4", "4", "--spp=1", "--env=1,1,1"]
CLOUD_HEADER = (
    "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\n"
    "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
)


def sliding_boxes():
    """One box stands still, and the other slides from x = 3 to x = 7 in a second."""
    document = json.loads(boxes_gltf([{"mesh": 0}, {"mesh": 0}]))
    keys = np.array([0, 1, 3, 0, 0, 7, 0, 0], "<f4").tobytes()
    uri = "data:application/octet-stream;base64," + base64.b64encode(keys).decode()
    document["buffers"].append({"uri": uri, "byteLength": len(keys)})
    document["bufferViews"].append({"buffer": 1, "byteLength": len(keys)})
    accessor = {"bufferView": 1, "componentType": 5126, "count": 2}
    document["accessors"] += [
        accessor | {"type": "SCALAR", "min": [0], "max": [1]},
        accessor | {"type": "VEC3", "byteOffset": 8},
    ]
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    document["animations"] = [{"samplers": [{"input": 1, "output": 2}], "channels": [channel]}]
    return json.dumps(document)


def signed_volume(triangles):
    return np.linalg.det(triangles).sum() / 6


def areas(triangles):
    sides = triangles[:, 1:] - triangles[:, :1]
    return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=-1) / 2


class ExportTest(BatchTest):
    def export(self, name, text, *options):
        if text is not None:
            self.write(name, text)
        self.batch(name, "-o", "out", "--replace", *TINY, "--export-mesh", *options)
        folder = self.folder / "out" / name.rpartition(".")[0]
        self.poses = json.loads((folder / "transforms.json").read_text())
        return folder


class MeshTest(ExportTest):
    def test_mirrored_instances_keep_their_fronts_outside(self):
        nodes = [
            {"mesh": 0, "translation": [4 * i, 0, 0], "scale": scale}
            for i, scale in enumerate(([1, 1, 1], [-1, 1, 1], [-1, -1, 1], [0, 0, 0]))
        ]
        vertices, triangles = read_mesh(self.export("a.gltf", boxes_gltf(nodes)) / "mesh.ply")
        self.assertEqual(len(triangles), 36)
        for box in triangles.reshape(3, 12, 3, 3):
            self.assertAlmostEqual(signed_volume(box), 8 * self.poses["scale"] ** 3)
        self.assertEqual(vertices[:, 0].min(), -0.5)

    def test_an_asset_of_any_size_and_place_fills_the_cube_exactly(self):
        for size, place in ((1e-6, 0), (1, 1e9), (3e7, -1e8)):
            node = {"mesh": 0, "scale": [size, size / 2, size / 4], "translation": [place] * 3}
            vertices = read_mesh(self.export("a.gltf", boxes_gltf([node])) / "mesh.ply")[0]
            self.assertLessEqual(np.abs(vertices).max(), 0.5)
            np.testing.assert_allclose(np.abs(vertices) / (0.5, 0.125, 0.25), 1, atol=1e-6)

    def test_a_far_asset_that_is_not_normalised_keeps_its_details(self):
        node = {"mesh": 0, "scale": [0.25] * 3, "translation": [1e9, 0, 0]}
        folder = self.export("a.gltf", boxes_gltf([node]), "--no-normalize")
        self.assertEqual(set(read_mesh(folder / "mesh.ply")[0][:, 0] - 1e9), {-0.25, 0.25})

    def test_the_up_axis_turns_the_mesh_and_unused_vertices_are_left_out(self):
        text = "OFF\n4 1 0\n0 0 0\n99 99 99\n4 0 0\n0 2 1\n3 0 2 3\n"
        for axis, turned in (("y", (0, -1, 2)), ("z", (0, 2, 1)), ("x", (-2, -1, 0))):
            vertices = read_mesh(self.export("a.off", text, "--up-axis", axis) / "mesh.ply")[0]
            self.assertEqual(len(vertices), 3)
            np.testing.assert_allclose(4 * (vertices[2] - vertices[0]), turned)

    def test_lines_are_edges_and_points_are_loose_vertices(self):
        text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 3\nv 2 2 2\nf 1 2 3\nl 1 4\np 5\n"
        elements = read_ply(self.export("a.obj", text) / "mesh.ply")
        vertices = columns(elements["vertex"], *"xyz")
        self.assertEqual((len(vertices), len(elements["face"])), (6, 1))
        ends = vertices[list(elements["edge"].item())]
        np.testing.assert_allclose(ends, to_world(self.poses, [(0, 0, 0), (0, 0, 3)]), atol=1e-6)
        self.assertLess(np.abs(vertices - to_world(self.poses, (2, 2, 2))).max(-1).min(), 1e-6)

    def test_shapes_become_triangles_that_face_outwards(self):
        for shape, area, volume in (
            ("sphere", math.pi, math.pi / 6),
            ("box", 6, 1),
            ("disc", math.pi / 4, math.pi / 12),
            ("rectangle", 1, 1 / 3),
        ):
            with self.subTest(shape):
                self.write_scene("a.json", objects=[{"shape": shape}, {"shape": "plane"}])
                triangles = read_mesh(self.export("a.json", None) / "mesh.ply")[1]
                self.assertAlmostEqual(areas(triangles).sum() / area, 1, delta=0.005)
                # Lifted, a flat shape is the top of a cone.
                lifted = triangles + np.array([0, 0, 1])
                self.assertAlmostEqual(signed_volume(lifted) / volume, 1, delta=0.005)

    @unittest.skipUnless(open3d, "Open3D is not installed")
    def test_open3d_voxelises_it_as_trellis_does(self):
        folder = self.export("a.obj", box_obj((32, 9.5, 20.5), (1000, 0, 0)))
        mesh = open3d.io.read_triangle_mesh(str(folder / "mesh.ply"))
        inside = np.clip(np.asarray(mesh.vertices), -0.5 + 1e-6, 0.5 - 1e-6)
        mesh.vertices = open3d.utility.Vector3dVector(inside)
        grid = open3d.geometry.VoxelGrid.create_from_triangle_mesh_within_bounds(
            mesh, voxel_size=1 / 64, min_bound=(-0.5,) * 3, max_bound=(0.5,) * 3
        )
        shell = np.zeros((64, 64, 64), bool)
        shell[:, 11:53, 22:42] = True
        shell[1:-1, 12:52, 23:41] = False
        voxels = {tuple(voxel.grid_index) for voxel in grid.get_voxels()}
        self.assertEqual(voxels, set(map(tuple, np.argwhere(shell))))


class SeedPointTest(ExportTest):
    def points(self, name, text, *options):
        self.asset = self.export(name, text, "--pose-format=colmap", *options)
        return read_colmap_points(self.asset)

    def test_they_lie_evenly_on_the_mesh_and_follow_the_seed(self):
        nodes = [{"mesh": 0}, {"mesh": 0, "translation": [6, 0, 0], "scale": [-3, 1, 0.5]}]
        points = self.points("a.gltf", boxes_gltf(nodes))["xyz"]
        triangles = read_mesh(self.asset / "mesh.ply")[1]
        self.assertLess(distances_to_triangles(points, triangles).max(), 1e-6)
        for triangle, share in zip(
            triangles, areas(triangles) / areas(triangles).sum(), strict=True
        ):
            # Each corner's quarter has its share, to within far less than chance would give.
            for corner in triangle:
                quarter = (triangle[None] + corner) / 2
                count = (distances_to_triangles(points, quarter) < 1e-6).sum()
                self.assertAlmostEqual(count, 2500 * share, delta=5)
        self.assertTrue((self.points("a.gltf", None, "--spp=2")["xyz"] == points).all())
        self.assertFalse((self.points("a.gltf", None, "--seed=1")["xyz"] == points).all(-1).any())

    def test_nerf_gets_the_same_points_with_normals(self):
        text = boxes_gltf([{"mesh": 0, "scale": [1, -1, 1]}])
        expected = self.points("a.gltf", text)
        cloud = read_ply(self.export("a.gltf", None, "--pose-format=nerf") / "points3d.ply")
        positions, normals = (columns(cloud["vertex"], *(n + c for c in "xyz")) for n in ("", "n"))
        np.testing.assert_allclose(positions, expected["xyz"], atol=1e-7)
        np.testing.assert_allclose((positions * normals).sum(-1), 0.5)
        self.assertTrue((columns(cloud["vertex"], "red", "green", "blue") == expected["rgb"]).all())

    def test_they_take_the_colour_of_a_texture_and_avoid_its_holes(self):
        corners = np.array([(200, 10, 30, 255), (0, 90, 0, 255), (5, 5, 250, 255), (9, 9, 9, 0)])
        header = bytes(
            [0, 0, 2, *[0] * 9, 2, 0, 2, 0, 32, 0x28]
        )  # Of a TGA, with its top row first.
        (self.folder / "t.tga").write_bytes(
            header + corners[:, (2, 1, 0, 3)].astype("u1").tobytes()
        )
        self.write("a.mtl", "newmtl m\nKd 1 1 1\nmap_Kd t.tga\nmap_d t.tga\n")
        square = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
        points = self.points("a.obj", f"mtllib a.mtl\nusemtl m\n{square}f 1/1 2/2 3/3 4/4\n")
        quadrants = (points["xyz"][:, 0] > 0) + 2 * (points["xyz"][:, 2] < 0)
        np.testing.assert_allclose(np.bincount(quadrants), [2500] * 3, atol=15)
        self.assertTrue((points["rgb"] == corners[quadrants, :3]).all())

    def test_a_cloud_gives_its_own_points_once_each(self):
        rows = np.column_stack([BOX_CORNERS, np.arange(24).reshape(8, 3) * 10]).astype(int)
        text = CLOUD_HEADER.format(8) + "".join(" ".join(map(str, row)) + "\n" for row in rows)
        points = np.sort(self.points("a.ply", text), order="rgb")
        self.assertEqual(points["rgb"].tolist(), rows[:, 3:].tolist())
        np.testing.assert_allclose(points["xyz"], to_world(self.poses, BOX_CORNERS), atol=1e-6)


class MetadataTest(ExportTest):
    def metadata(self, name, text, *options):
        return json.loads(
            (self.export(name, text, "--metadata", *options) / "metadata.json").read_text()
        )

    def test_it_has_the_counts_the_size_and_the_hash(self):
        self.write("a.mtl", "newmtl m\nKd 1 0 0\n")
        text = "mtllib a.mtl\nusemtl m\n" + box_obj((1, 2, 3), (10, 20, 30))
        metadata = self.metadata("a.obj", text, "--plain-color=1,0,0")
        expected = {
            "name": "a",
            "sha256": hashlib.sha256(text.encode()).hexdigest(),
            "file_size": len(text),
            "linked_files": ["a.mtl"],
            "random_color": None,
            "scene_size": {"bbox_min": [9, -33, 18], "bbox_max": [11, -27, 22]},
            "duration": 0,
        }
        counts = {"poly": 12, "vert": 8, "edge": 18, "mesh": 1, "object": 1, "material": 1}
        zeroes = ("point", "line", "image", "lamp", "animation", "armature", "shape_key")
        counts |= dict.fromkeys(zeroes, 0)
        self.assertEqual(metadata, expected | {f"{key}_count": n for key, n in counts.items()})

    def test_instances_and_animations_count(self):
        metadata = self.metadata("a.gltf", sliding_boxes())
        keys = ("poly_count", "mesh_count", "animation_count", "duration")
        self.assertEqual([metadata[key] for key in keys], [24, 2, 1, 1])

    def test_the_id_pass_comes_with_its_names(self):
        nodes = [{"mesh": 0, "name": "Seat"}, {"mesh": 0, "name": "Leg", "translation": [3, 0, 0]}]
        self.export("a.gltf", boxes_gltf(nodes), "--passes=id")
        self.assertEqual(self.read_json("out/a/id.json"), {"1": "Seat", "2": "Leg"})

    def test_a_zipped_model_has_its_own_hash_and_a_plain_one_its_colour(self):
        corners = "".join(f"vertex {corner}\n" for corner in ("0 0 0", "1 0 0", "0 1 1"))
        text = f"solid\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid\n"
        with zipfile.ZipFile(self.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("inner/a.stl", text)
            archive.writestr("b.obj", box_obj())
        options = ["--plain-color=1,0.5,0", "--pose-format=colmap", "--metadata"]
        self.batch("a.zip", "-o", "out", *TINY, *options)
        metadata = self.read_json("out/a/inner/a/metadata.json")
        self.assertEqual(metadata["sha256"], hashlib.sha256(text.encode()).hexdigest())
        self.assertEqual(metadata["random_color"], [1, 0.5, 0, 1])
        self.assertTrue(
            (read_colmap_points(self.folder / "out/a/inner/a")["rgb"] == (255, 188, 0)).all()
        )
