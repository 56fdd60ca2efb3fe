"""Readers, independent of the program's, for just the kinds of PNG and EXR that it writes."""

import struct
import zlib

import numpy as np
from exr_reading import read_exr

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


def decode_exr(data):
    """Rows of (y) or (r, g, b). The file has its channels in the order of the alphabet."""
    return np.dstack(list(read_exr(data).values())[::-1])
