"""Readers of what a batch writes, made from the formats' descriptions and not from our code."""

import json
import math
import struct
from dataclasses import dataclass

import numpy as np

PLY_TYPES = {"float": "<f4", "double": "<f8", "int": "<i4", "uchar": "u1"}
TO_OPENCV = np.diag([1.0, -1, -1, 1])
COLMAP_POINT = np.dtype(
    [("id", "<u8"), ("xyz", "<f8", 3), ("rgb", "u1", 3), ("error", "<f8"), ("track", "<u8")]
)


def read_ply(path):
    """Each element's rows, by its name. Every list must have three entries."""
    header, _, data = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    assert lines[:2] == [["ply"], ["format", "binary_little_endian", "1.0"]]
    layouts = []
    for word, *rest in lines[2:]:
        if word == "element":
            layouts.append((rest[0], int(rest[1]), []))
        elif rest[0] == "list":
            layouts[-1][2].extend([("n", PLY_TYPES[rest[1]]), (rest[3], PLY_TYPES[rest[2]], 3)])
        else:
            layouts[-1][2].append((rest[1], PLY_TYPES[rest[0]]))
    elements = {}
    for name, count, fields in layouts:
        elements[name] = np.frombuffer(data, np.dtype(fields), count)
        data = data[elements[name].nbytes :]
    assert not data
    return elements


def columns(rows, *names):
    return np.stack([rows[name] for name in names], -1).astype(float)


def read_mesh(path):
    """Gives the vertices, and the corners of each triangle."""
    elements = read_ply(path)
    assert (elements["face"]["n"] == 3).all()
    vertices = columns(elements["vertex"], *"xyz")
    return vertices, vertices[elements["face"]["vertex_indices"]]


def distances_to_triangles(points, triangles):
    """To the nearest triangle that a point lies over, or within a hair of."""
    a, b, c = np.moveaxis(triangles, 1, 0)
    normal = np.cross(b - a, c - a)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    local = np.einsum(
        "tij,ptj->pti", np.linalg.inv(np.stack([b - a, c - a, normal], -1)), points[:, None] - a
    )
    is_over = np.minimum(local[..., :2].min(-1), 1 - local[..., :2].sum(-1)) > -1e-4
    return np.where(is_over, np.abs(local[..., 2]), np.inf).min(-1)


@dataclass
class Camera:
    """In OpenCV's axes: it looks down +Z, with +Y down."""

    stem: str
    to_world: np.ndarray
    lens: tuple
    is_parallel: bool = False

    def unproject(self, depth):
        rows, across = np.nonzero(depth)
        fx, fy, cx, cy = self.lens
        z = depth[rows, across]
        reach = 1 if self.is_parallel else z
        local = np.stack([(across + 0.5 - cx) / fx * reach, (rows + 0.5 - cy) / fy * reach, z], -1)
        return local @ self.to_world[:3, :3].T + self.to_world[:3, 3]


def cameras_of_transforms(path):
    top = json.loads(path.read_text())
    cameras = []
    for frame in top["frames"]:
        keys = top | frame
        if "camera_angle_x" in keys:
            focal = keys["w"] / 2 / math.tan(keys["camera_angle_x"] / 2)
            lens = (focal, focal, keys["w"] / 2, keys["h"] / 2)
        else:
            lens = tuple(keys[key] for key in ("fl_x", "fl_y", "cx", "cy"))
        stem = keys["file_path"].removeprefix("./").removesuffix(".png")
        to_world = np.array(keys["transform_matrix"]) @ TO_OPENCV
        cameras.append(Camera(stem, to_world, lens, keys.get("camera_model") == "ORTHOPHOTO"))
    return cameras


def from_world_to_camera(rows):
    return np.linalg.inv(np.vstack([rows, [0, 0, 0, 1]]))


def cameras_of_npy(folder):
    """Only the lenses come from transforms.json."""
    cameras = cameras_of_transforms(folder / "transforms.json")
    for camera in cameras:
        camera.to_world = from_world_to_camera(np.load(folder / f"{camera.stem}.npy")) @ TO_OPENCV
    return cameras


def rotation_of_quaternion(w, *axis):
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def cameras_of_colmap(folder):
    data = (folder / "sparse/0/cameras.bin").read_bytes()
    rows = list(struct.iter_unpack("<IiQQ4d", data[8:]))
    assert [len(rows)] == list(struct.unpack_from("<Q", data)) and {row[1] for row in rows} == {1}
    lenses = {row[0]: row[4:] for row in rows}
    data = (folder / "sparse/0/images.bin").read_bytes()
    (count,), data = struct.unpack_from("<Q", data), data[8:]
    cameras = []
    for _ in range(count):
        _, *pose, lens = struct.unpack_from("<I7dI", data)
        name, _, data = data[64:].partition(b"\0")
        data = data[8 + 24 * struct.unpack_from("<Q", data)[0] :]
        to_camera = np.column_stack([rotation_of_quaternion(*pose[:4]), pose[4:]])
        stem = name.decode().removesuffix(".png")
        cameras.append(Camera(stem, from_world_to_camera(to_camera), lenses[lens]))
    assert not data
    return cameras


def read_cameras(folder, pose_format):
    if pose_format == "nerf":
        splits = (folder / f"transforms_{split}.json" for split in ("train", "test"))
        return [camera for path in splits for camera in cameras_of_transforms(path)]
    if pose_format in ("colmap", "npy"):
        return (cameras_of_colmap if pose_format == "colmap" else cameras_of_npy)(folder)
    return cameras_of_transforms(folder / "transforms.json")


def read_colmap_points(folder):
    data = (folder / "sparse/0/points3D.bin").read_bytes()
    points = np.frombuffer(data[8:], COLMAP_POINT)
    assert (len(points),) == struct.unpack_from("<Q", data) and not points["track"].any()
    return points
