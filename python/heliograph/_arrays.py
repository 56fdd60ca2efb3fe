"""Taking arrays and tensors of any library, on the CPU or a GPU, with clear errors."""

import contextlib
import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._gpu_arrays import read_foreign

_PROTOCOLS = ("__array__", "__array_interface__", "__dlpack__", "__cuda_array_interface__")

# In a shape, a word such as "vertices" stands for any length.
Shape = tuple[int | str, ...]


@functools.lru_cache
def _fits_any(actual: tuple[int, ...], shapes: tuple[Shape, ...]) -> bool:
    return any(
        all(
            isinstance(length, str) or length == found
            for found, length in zip(actual, wanted, strict=True)
        )
        for wanted in shapes
        if len(wanted) == len(actual)
    )


def _spell(shapes: tuple[Shape, ...]) -> str:
    return " or ".join(str(shape).replace("'", "") for shape in shapes)


def on_host(value: Any) -> NDArray[Any]:
    """`value` as a NumPy array. A GPU's tensor is copied after the work that is queued for it."""
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if isinstance(value, list | tuple):
        try:
            return np.asarray(value)
        except (TypeError, RuntimeError):  # It holds tensors that refuse NumPy.
            return np.asarray([on_host(item) for item in value])
    if hasattr(value, "detach"):
        value = value.detach()
    if hasattr(value, "resolve_neg"):  # PyTorch, which has floats that NumPy lacks.
        is_narrow = value.is_floating_point() and value.element_size() < 4
        return np.asarray((value.float() if is_narrow else value).numpy(force=True))
    if hasattr(value, "get") and hasattr(value, "__cuda_array_interface__"):  # CuPy.
        return np.asarray(value.get())
    if hasattr(value, "__array__"):
        with contextlib.suppress(TypeError):  # A library may refuse to copy from a GPU unasked.
            return np.asarray(value)
    array = read_foreign(value)
    return np.asarray(value) if array is None else array


def shape_of(value: Any) -> tuple[int, ...]:
    """Found without a copy where that can be done. Of nested lists, only the first items count."""
    if isinstance(value, list | tuple | range):
        return (len(value), *(shape_of(value[0]) if value else ()))
    if hasattr(value, "shape"):
        return tuple(value.shape)
    is_array = any(hasattr(value, name) for name in _PROTOCOLS)
    return on_host(value).shape if is_array else ()


def numbers(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[Any]:
    """`value` as an array of real numbers, which must have one of the shapes."""
    try:
        array = on_host(value)
        if array.dtype == object or array.dtype.type.__name__ == "bfloat16":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers of shape {_spell(shapes)}: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {array.dtype}")
    if not _fits_any(array.shape, shapes):
        raise ValueError(f"{name} must have shape {_spell(shapes)}, not {array.shape}")
    return array


def floats(array: NDArray[Any]) -> bytes:
    """In single precision. What overflows is left for the library to refuse."""
    with np.errstate(over="ignore"):
        return array.astype(np.float32, copy=False).tobytes()
