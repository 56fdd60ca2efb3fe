"""Reading an array that offers only DLPack or the CUDA Array Interface."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from . import _native

_DEFAULT_STREAM = 1  # In both protocols, and to CUDA.
_DLPACK_GPUS = (2, 13)  # CUDA's own memory, and its managed memory.
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


def _download(
    address: int, shape: tuple[int, ...], strides: Any, dtype: np.dtype[Any], stream: int
) -> NDArray[Any]:
    """The strides are in bytes, and None for a C array."""
    if 0 in shape:
        return np.empty(shape, dtype)
    strides = strides or np.empty(shape, dtype).strides
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    before = -sum(reach for reach in reaches if reach < 0)
    size = sum(map(abs, reaches)) + dtype.itemsize
    first = np.frombuffer(_native.read_gpu(address - before, size, stream), dtype, 1, before)
    return as_strided(first, shape, strides)


def read_foreign(value: Any) -> NDArray[Any] | None:
    """A copy on the host, made after the producer's queued work; or None for any other value."""
    if hasattr(value, "__dlpack__"):
        if value.__dlpack_device__()[0] not in _DLPACK_GPUS:
            return np.from_dlpack(value)
        capsule = value.__dlpack__(stream=_DEFAULT_STREAM)
        address, shape, steps, code, bits = _native.describe_dlpack(capsule)
        if code not in _DLPACK_KINDS:
            raise TypeError("NumPy has no type like this tensor's; convert it to float32")
        dtype = np.dtype(f"{_DLPACK_KINDS[code]}{bits // 8}")
        strides = steps and [step * dtype.itemsize for step in steps]
        return _download(address, shape, strides, dtype, _DEFAULT_STREAM)
    if interface := getattr(value, "__cuda_array_interface__", None):
        address, shape, dtype = interface["data"][0], interface["shape"], interface["typestr"]
        stream = interface.get("stream") or _DEFAULT_STREAM
        return _download(address, tuple(shape), interface.get("strides"), np.dtype(dtype), stream)
    return None
