"""Taking anything that NumPy can make an array of, with clear errors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# In a shape, a word such as "vertices" stands for any length.
Shape = tuple[int | str, ...]


def _fits(actual: tuple[int, ...], wanted: Shape) -> bool:
    return len(actual) == len(wanted) and all(
        isinstance(length, str) or length == found
        for found, length in zip(actual, wanted, strict=True)
    )


def numbers(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[Any]:
    """`value` as an array of real numbers, which must have one of the shapes."""
    wanted = " or ".join(str(shape).replace("'", "") for shape in shapes)
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers of shape {wanted}: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {array.dtype}")
    if not any(_fits(array.shape, shape) for shape in shapes):
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
    return array


def floats(array: NDArray[Any]) -> bytes:
    """In single precision. What overflows is left for the library to refuse."""
    with np.errstate(over="ignore"):
        return array.astype(np.float32, copy=False).tobytes()
