"""Readers, independent of the program's, for just the kinds of PNG and EXR that it writes."""

import struct
import zlib

import numpy as np

PNG_CHANNELS = {2: 3, 6: 4}
PNG_AVERAGE_FILTER = 3


def decode_png(data):
    """Rows of RGB or RGBA bytes."""
    width, height, _, kind = struct.unpack_from(">IIBB", data, 16)
    packed, place = b"", 8
    while place < len(data):
        size, name = struct.unpack_from(">I4s", data, place)
        packed += data[place + 8 : place + 8 + size] if name == b"IDAT" else b""
        place += size + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    assert (rows[:, 0] == PNG_AVERAGE_FILTER).all()
    changes = rows[:, 1:].reshape(height, width, PNG_CHANNELS[kind])
    pixels = np.zeros((height + 1, width + 1, PNG_CHANNELS[kind]), int)
    for diagonal in range(width + height - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        pixels[y + 1, x + 1] = (changes[y, x] + (pixels[y + 1, x] + pixels[y, x + 1]) // 2) % 256
    return pixels[1:, 1:]


def expand_runs(packed):
    """OpenEXR's run-length coding, of the differences between regrouped bytes."""
    changes, place = bytearray(), 0
    while place < len(packed):
        (count,) = struct.unpack_from("b", packed, place)
        size = -count if count < 0 else 1
        changes += packed[place + 1 : place + 1 + size] * (1 if count < 0 else count + 1)
        place += 1 + size
    grouped = (np.cumsum(np.frombuffer(changes, np.uint8).astype(int) - 128) + 128) % 256
    return grouped.astype(np.uint8).reshape(2, -1).T.tobytes()


def decode_exr(data):
    """Rows of (y) or (r, g, b)."""
    attributes, place = {}, 8
    while data[place]:
        name, kind, _ = data[place:].split(b"\0", 2)
        place += len(name) + len(kind) + 6
        (size,) = struct.unpack_from("<i", data, place - 4)
        attributes[name] = data[place : place + size]
        place += size
    _, _, right, bottom = struct.unpack("<4i", attributes[b"dataWindow"])
    channels = len(attributes[b"channels"]) // 18
    rows = []
    for start in struct.unpack_from(f"<{bottom + 1}Q", data, place + 1):
        (size,) = struct.unpack_from("<i", data, start + 4)
        row = data[start + 8 : start + 8 + size]
        row = row if size == 4 * channels * (right + 1) else expand_runs(row)
        rows.append(np.frombuffer(row, "<f4").reshape(channels, -1)[::-1].T)
    return np.array(rows, float)
