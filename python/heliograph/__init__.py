"""Heliograph, a physically based path tracer for NVIDIA GPUs and CPUs.

`render` makes one picture of a file. A `Scene` is loaded or built once, for many pictures.
`batch` makes a dataset of many files.
"""

from . import _native
from ._batch import batch
from ._batch_keywords import BatchOptions
from ._batch_result import AssetStatus, BatchResult
from ._environment import Environment
from ._handles import Handle, Parts, set_transforms
from ._lights import LightHandle, LightOptions
from ._material_handle import MaterialHandle
from ._materials import Material, Texture
from ._mesh import Triangles
from ._model import Model
from ._native import DeviceError, FormatError
from ._objects import ObjectHandle
from ._options import LoadOptions, RenderOptions
from ._rendering import RenderWarning, render_many
from ._result import Result, Stats
from ._scene import Scene, render
from ._tensor import Tensor
from ._views import Views

__version__ = _native.VERSION
__all__ = [
    "AssetStatus",
    "BatchOptions",
    "BatchResult",
    "DeviceError",
    "Environment",
    "FormatError",
    "Handle",
    "LightHandle",
    "LightOptions",
    "LoadOptions",
    "Material",
    "MaterialHandle",
    "Model",
    "ObjectHandle",
    "Parts",
    "RenderOptions",
    "RenderWarning",
    "Result",
    "Scene",
    "Stats",
    "Tensor",
    "Texture",
    "Triangles",
    "Views",
    "batch",
    "render",
    "render_many",
    "set_transforms",
]
