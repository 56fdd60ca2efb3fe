"""Results that stay in the memory of the device that rendered them."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native

_HOST = (1, 0)  # In DLPack's numbers.
_TYPES = tuple(map(np.dtype, (np.float32, np.int32, np.uint8)))  # In the order of HelioTensorType.


class _HostMemory:
    """What NumPy makes an array of. The array keeps it, and so the tensor, alive."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor
        self.__array_interface__ = tensor._describe()


class Tensor:
    """A dense array on a GPU or the CPU, which other libraries take without a copy.

    Give it to the `from_dlpack` of PyTorch, CuPy or JAX. It is complete, so any stream may use it
    at once. Its memory lasts for as long as any of them holds it, and no later render changes it.
    """

    __slots__ = ("__weakref__", "_record", "_view")

    def __init__(self, record: _native.TensorRecord, view: int | None = None) -> None:
        """Only renders make tensors. Without `view`, the first axis counts the views."""
        self._record = record
        self._view = view

    @property
    def shape(self) -> tuple[int, ...]:
        lengths = self._record[2]
        return lengths[self._view is not None : 3 if lengths[3] == 1 else 4]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return _TYPES[self._record[3]]

    @property
    def device(self) -> str:
        """Such as cpu or cuda:0."""
        return "cpu" if self._record[4] == _HOST else f"cuda:{self._record[4][1]}"

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<heliograph.Tensor of shape {self.shape}, {self.dtype}, on {self.device}>"

    def __getitem__(self, index: SupportsIndex) -> Tensor:
        """One of several views, in the same memory."""
        if self._view is not None or not isinstance(index, SupportsIndex):
            raise TypeError(
                "a Tensor takes only the index of a view; "
                "for more, give it to torch.from_dlpack or numpy.asarray"
            )
        if not -len(self) <= (place := operator.index(index)) < len(self):
            raise IndexError(f"there is no view {place} among {len(self)}")
        return Tensor(self._record, place % len(self))

    def _copy(self, *, is_on_host: bool) -> Tensor:
        first, count = (0, len(self)) if self._view is None else (self._view, 1)
        record = _native.copy_tensor(self._record[0], first, count, is_on_host)
        return Tensor(record, None if self._view is None else 0)

    def _describe(self) -> dict[str, Any]:
        shape, dtype, address = self.shape, self.dtype, self._record[1]
        if self._view:
            address += self._view * math.prod(shape) * dtype.itemsize
        data = (address, False)
        return {"version": 3, "shape": shape, "typestr": dtype.str, "data": data, "strides": None}

    def numpy(self) -> NDArray[Any]:
        """A copy from a GPU. On the CPU, the array shares this tensor's memory."""
        on_host = self if self._record[4] == _HOST else self._copy(is_on_host=True)
        return np.asarray(_HostMemory(on_host))

    @contextmanager
    def _on_host(self) -> Iterator[NDArray[Any]]:
        """All the views as an array, changes to which reach this tensor."""
        on_host = self if self._record[4] == _HOST else self._copy(is_on_host=True)
        yield on_host.numpy()
        if on_host is not self:
            _native.write_tensor(self._record[0], on_host._record[0])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        is_on_host = self._record[4] == _HOST
        if copy is False and not (is_on_host and dtype in (None, self.dtype)):
            raise ValueError(f"NumPy cannot take {self!r} in this way without a copy")
        return self.numpy().astype(dtype or self.dtype, copy=bool(copy and is_on_host))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a NumPy array."""
        return np.array, (self.numpy(),)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """It names no stream, as there is no work to wait for."""
        if self._record[4] == _HOST:
            raise AttributeError("a Tensor on the CPU has no __cuda_array_interface__")
        return self._describe() | {"stream": None}

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._record[4]

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """A capsule, as the Python array API standard specifies. No stream has to wait."""
        own = self._record[4]
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted not in (own, _HOST):
            raise BufferError(f"{self!r} cannot go to DLPack's device {dl_device}")
        if stream is not None and (operator.index(stream) < -1 or (own == _HOST and stream != -1)):
            raise ValueError(f"{self!r} cannot be used on stream {stream}")
        if wanted != own and copy is False:
            raise BufferError(f"{self!r} cannot reach the CPU without a copy")
        is_copied = bool(copy) or wanted != own
        given = self._copy(is_on_host=wanted == _HOST) if is_copied else self
        view = -1 if given._view is None else given._view
        is_versioned = max_version is not None and max_version[0] >= 1
        return _native.export_tensor(given._record[0], view, is_versioned, is_copied)
