"""Heliograph, a physically based path tracer for NVIDIA GPUs and CPUs.

`render` makes one picture of a file. A `Scene` is loaded or built once, for many pictures.
"""

from . import _native
from ._environment import Environment
from ._mesh import Material
from ._native import DeviceError, FormatError
from ._options import LoadOptions, RenderOptions
from ._rendering import RenderWarning, render_many
from ._result import Result, Stats
from ._scene import Scene, render
from ._tensor import Tensor
from ._views import Views

__version__ = _native.VERSION
__all__ = [
    "DeviceError",
    "Environment",
    "FormatError",
    "LoadOptions",
    "Material",
    "RenderOptions",
    "RenderWarning",
    "Result",
    "Scene",
    "Stats",
    "Tensor",
    "Views",
    "render",
    "render_many",
]
