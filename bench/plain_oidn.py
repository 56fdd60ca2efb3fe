"""Times Open Image Denoise at its defaults on the CPU: one filter, whose guides are not cleaned."""

import ctypes
import os
import time
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

CPU_DEVICE, FLOAT3 = 1, 3
GUIDE_CHANNELS = {"color": slice(0, 3), "albedo": slice(4, 7), "normal": slice(12, 15)}


def prepare(guides: NDArray[np.float32]) -> Callable[[], float]:
    """Gives a function that denoises the picture in `guides`, and returns the seconds it took."""
    library = ctypes.CDLL(os.environ.get("HELIO_OIDN_LIBRARY", "libOpenImageDenoise.so.2"))

    def call(name: str, *arguments: Any) -> c_void_p:
        function = getattr(library, f"oidn{name}")
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    device = call("NewDevice", c_int(CPU_DEVICE))
    call("CommitDevice", device)
    denoiser = call("NewFilter", device, b"RT")
    images = {name: guides[..., channels].copy() for name, channels in GUIDE_CHANNELS.items()}
    images["output"] = np.empty_like(images["color"])
    sizes = [c_size_t(size) for size in (guides.shape[1], guides.shape[0], 0, 0, 0)]
    for name, image in images.items():
        pixels = c_void_p(image.ctypes.data)
        call("SetSharedFilterImage", denoiser, name.encode(), pixels, c_int(FLOAT3), *sizes)
    call("SetFilterBool", denoiser, b"hdr", c_bool(True))
    call("CommitFilter", denoiser)

    def run() -> float:
        images["output"].fill(0)
        start = time.perf_counter()
        call("ExecuteFilter", denoiser)
        seconds, message = time.perf_counter() - start, c_char_p()
        if library.oidnGetDeviceError(device, ctypes.byref(message)):
            raise OSError(f"Open Image Denoise failed: {message.value!r}")
        return seconds

    return run
