"""Taking arrays and tensors of any library, on the CPU or a GPU, with clear errors."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._gpu_arrays import read_foreign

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
    if hasattr(value, "detach"):  # PyTorch, which gives NumPy no float narrower than its own.
        is_narrow = value.is_floating_point() and value.element_size() < 4
        return np.asarray((value.float() if is_narrow else value).numpy(force=True))
    if hasattr(value, "get") and hasattr(value, "__cuda_array_interface__"):  # CuPy.
        return np.asarray(value.get())
    if not hasattr(value, "__array__") and (array := read_foreign(value)) is not None:
        return array
    return np.asarray(value)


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
