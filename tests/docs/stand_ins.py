"""Files for the manual's commands to work on, under the names that it gives them."""

import gzip
import json
import shutil
import struct
import zipfile

FLOAT = 5126


def vase_as_glb(examples):
    """The example vase, with an animation called Run that slides it sideways."""
    lines = [line.split() for line in (examples / "models/vase.obj").read_text().splitlines()]
    points = [[float(x) for x in line[1:4]] for line in lines if line[:1] == ["v"]]
    corners = []
    for face in (line[1:] for line in lines if line[:1] == ["f"]):
        polygon = [points[int(corner.split("/")[0]) - 1] for corner in face]
        for index in range(2, len(polygon)):
            corners += [polygon[0], polygon[index - 1], polygon[index]]

    data = b""
    accessors = []
    for kind, rows in (("VEC3", corners), ("SCALAR", [[0], [1]]), ("VEC3", [[0, 0, 0], [1, 0, 0]])):
        columns = list(zip(*rows, strict=True))
        accessors.append(
            {
                "bufferView": 0,
                "byteOffset": len(data),
                "componentType": FLOAT,
                "type": kind,
                "count": len(rows),
                "min": [min(column) for column in columns],
                "max": [max(column) for column in columns],
            }
        )
        data += b"".join(struct.pack(f"<{len(row)}f", *row) for row in rows)

    run = {
        "name": "Run",
        "samplers": [{"input": 1, "output": 2}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    }
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [run],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def fill_folder(folder, examples):
    shutil.copytree(examples, folder / "examples")
    shutil.copytree(examples / "models", folder / "models")
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat ascii 1.0\nelement vertex 2\n{properties}end_header\n"
    (folder / "scan.ply").write_text(f"{header}0 0 0\n0.01 0 0\n")
    model = vase_as_glb(examples)
    for name in ("model.glb", "fox.glb", "hall.glb", "room.glb"):
        (folder / name).write_bytes(model)
    (folder / "scan.ply.gz").write_bytes(gzip.compress((folder / "scan.ply").read_bytes()))
    for name in ("download.zip", "kit.zip"):
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr("chairs/chair.glb", model)
