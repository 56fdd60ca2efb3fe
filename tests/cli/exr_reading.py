"""A reader, independent of the program's, for the EXR files in which it writes passes."""

import itertools
import struct
import zlib

EXR_FLOAT = 2
EXR_ZIP, ZIP_ROWS = b"\x03", 16


def unzip(data):
    """A block of an EXR: deflated differences between bytes, the even ones first."""
    steps = zlib.decompress(data)
    halves = bytes(itertools.accumulate(steps, lambda last, step: (last + step - 128) % 256))
    row = bytearray(len(halves))
    row[0::2], row[1::2] = halves[: len(row) // 2], halves[len(row) // 2 :]
    return bytes(row)


def read_exr(data):
    """From each channel's name to its rows, by the format's own description."""
    attributes, rest = {}, data[8:]
    while rest[0]:
        name, _, rest = rest.split(b"\0", 2)
        end = 4 + struct.unpack_from("<i", rest)[0]
        attributes[name], rest = rest[4:end], rest[end:]
    channels, listed = {}, attributes[b"channels"]
    while listed[0]:
        name, listed = listed.split(b"\0", 1)
        assert struct.unpack_from("<i", listed) == (EXR_FLOAT,)
        channels[name.decode()], listed = [], listed[16:]
    width, height = (last + 1 for last in struct.unpack("<4i", attributes[b"dataWindow"])[2:])
    assert attributes[b"compression"] == EXR_ZIP
    for offset in struct.unpack_from(f"<{-(-height // ZIP_ROWS)}Q", rest, 1):
        top, size = struct.unpack_from("<2i", data, offset)
        block = data[offset + 8 : offset + 8 + size]
        if size < 4 * width * len(channels) * min(ZIP_ROWS, height - top):
            block = unzip(block)
        parts = struct.iter_unpack(f"<{width}f", block)
        for rows, values in zip(itertools.cycle(channels.values()), parts):
            rows.append(values)
    return channels
