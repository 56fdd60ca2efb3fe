"""OSPRay 3's path tracer as a peer. Runs in the Python that bench/get-peers makes."""

import ctypes
import sys
from ctypes import c_float, c_int, c_int64, c_void_p
from typing import Any

import numpy as np

from races.job import BOUNCES, Array, Job, Surface, serve

# From ospray/OSPEnums.h. A vector's type is its component's, plus one for each further component.
BOOL, INT, UINT, FLOAT = 250, 4000, 4500, 6000
OBJECT = 0x8000000
DATA, GEOMETRIC_MODEL, INSTANCE, LIGHT = (OBJECT + step for step in (100, 104, 108, 109))
MATERIAL, TEXTURE = OBJECT + 110, OBJECT + 112
TEXTURE_RGB32F, TEXTURE_R32F, FILTER_NEAREST = 5, 7, 1
FRAME_RGBA32F, CHANNEL_COLOR, CHANNEL_ACCUMULATED = 3, 1, 4
FILTER_BOX, TASK_FINISHED = 1, 100000

COMMAND_LINE = b"ospray --osp:num-threads=1 --osp:error-output=cerr".split()

library = ctypes.CDLL(f"{sys.prefix}/lib/libospray.so.3")
shared: list[Array] = []  # OSPRay borrows these.


class Handle(c_void_p):
    kind = OBJECT


def call(name: str, *arguments: Any) -> Handle:
    function = getattr(library, f"osp{name}")
    function.restype = Handle
    handle: Handle = function(*arguments)
    return handle


def set_parameter(handle: Handle, name: str, value: Any) -> None:
    if isinstance(value, Handle):
        kind, memory = value.kind, np.array(value.value, np.uintp)
    elif isinstance(value, int | np.uint32):
        kind = {bool: BOOL, int: INT, np.uint32: UINT}[type(value)]
        memory = np.array(value, np.int32)
    else:
        memory = np.array(value, np.float32)
        kind = FLOAT + memory.size - 1
    call("SetParam", handle, name.encode(), kind, memory.ctypes)


def new(what: str, subtype: Any = None, kind: int = OBJECT, **parameters: Any) -> Handle:
    handle = call(f"New{what}", subtype.encode() if isinstance(subtype, str) else subtype)
    handle.kind = kind
    for name, value in parameters.items():
        set_parameter(handle, name, value)
    call("Commit", handle)
    return handle


def data(array: Array, component: int = FLOAT) -> Handle:
    """The last axis holds an element's components."""
    shared.append(np.ascontiguousarray(array))
    *counts, components = array.shape
    sizes = [*reversed(counts), 1, 1][:3]
    layout = [c_int64(number) for size in sizes for number in (size, 0)]
    kind = component + components - 1
    handle = call("NewSharedData", shared[-1].ctypes, kind, *layout, None, None)
    handle.kind = DATA
    call("Commit", handle)
    return handle


def list_of(handles: list[Handle]) -> Handle:
    return data(np.array([[handle.value] for handle in handles], np.uintp), handles[0].kind)


def texture(texels: Array, **parameters: Any) -> Handle:
    layout = np.uint32(TEXTURE_RGB32F if texels.shape[2] == 3 else TEXTURE_R32F)
    floats = data(texels.astype(np.float32))
    return new("Texture", "texture2d", TEXTURE, format=layout, data=floats, **parameters)


def material(surface: Surface) -> Handle:
    if surface.kind == "emitter":
        return new("Material", "luminous", MATERIAL, color=surface.color)
    if surface.kind == "glass":
        return new("Material", "glass", MATERIAL, eta=float(surface.ior))
    if surface.kind == "mirror":
        return new("Material", "alloy", MATERIAL, color=surface.color, roughness=0.0)
    if surface.texels is None:
        return new("Material", "obj", MATERIAL, kd=surface.color)
    maps = {"map_kd": texture(surface.texels[..., :3])}
    if surface.cutoff is not None:
        maps["map_d"] = texture(surface.sharp_mask(), filter=np.uint32(FILTER_NEAREST))
    return new("Material", "obj", MATERIAL, kd=(1, 1, 1), **maps)


def model(surface: Surface) -> Handle:
    indices = np.arange(len(surface.corners), dtype=np.uint32).reshape(-1, 3)
    arrays = {"vertex.position": data(surface.corners), "index": data(indices, UINT)}
    if surface.uvs is not None:
        arrays["vertex.texcoord"] = data(surface.uvs)
    mesh = new("Geometry", "mesh", OBJECT, **arrays)
    return new("GeometricModel", mesh, GEOMETRIC_MODEL, material=material(surface))


def sky_light(path: str) -> Handle:
    import mitsuba as mi  # Only to read the file.

    mi.set_variant("scalar_rgb")
    bottom_first = np.array(mi.Bitmap(path))[::-1]
    return new("Light", "hdri", LIGHT, map=texture(bottom_first), direction=(1, 0, 0), up=(0, 1, 0))


class Ospray:
    def __init__(self, job: Job) -> None:
        words = (ctypes.c_char_p * len(COMMAND_LINE))(*COMMAND_LINE)
        if library.ospInit(ctypes.byref(c_int(len(words))), words) != 0:
            sys.exit("OSPRay did not start")
        device = call("GetCurrentDevice")
        # The references have no mipmaps.
        call("DeviceSetParam", device, b"disableMipMapGeneration", BOOL, np.array(1).ctypes)
        call("DeviceCommit", device)
        self.version = ".".join(str(library.ospDeviceGetProperty(device, n)) for n in (1, 2, 3))
        group = new("Group", geometry=list_of([model(surface) for surface in job.surfaces]))
        contents = {"instance": list_of([new("Instance", group, INSTANCE)])}
        if job.sky:
            contents["light"] = list_of([sky_light(job.sky)])
        self.world = new("World", None, OBJECT, **contents)
        self.camera = new(
            "Camera",
            "perspective",
            position=job.view.eye,
            direction=np.subtract(job.view.target, job.view.eye),
            up=(0, 1, 0),
            fovy=float(job.view.fov),
            aspect=job.width / job.height,
        )
        self.renderer = new(
            "Renderer",
            "pathtracer",
            pixelFilter=np.uint32(FILTER_BOX),
            maxPathLength=BOUNCES,
            maxScatteringEvents=BOUNCES,
            minContribution=0.0,
            **job.settings,
        )
        self.shape = (job.height, job.width, 4)
        channels = CHANNEL_COLOR | CHANNEL_ACCUMULATED
        self.frame = call("NewFrameBuffer", job.width, job.height, FRAME_RGBA32F, channels)
        call("Commit", self.frame)
        self.frames = 0
        self.total = np.zeros(self.shape)

    def render(self, spp: int, seed: int) -> Array:
        """OSPRay takes no seed, but each accumulated frame goes on to new samples."""
        set_parameter(self.renderer, "pixelSamples", spp)
        call("Commit", self.renderer)
        future = call("RenderFrame", self.frame, self.renderer, self.camera, self.world)
        call("Wait", future, TASK_FINISHED)
        call("Release", future)
        mapped = call("MapFrameBuffer", self.frame, CHANNEL_COLOR)
        floats = ctypes.cast(mapped, ctypes.POINTER(c_float))
        self.frames += 1
        before = self.total
        self.total = self.frames * np.ctypeslib.as_array(floats, self.shape).astype(np.float64)
        call("UnmapFrameBuffer", mapped, self.frame)
        return (self.total - before)[::-1, :, :3]


if __name__ == "__main__":
    serve(Ospray)
