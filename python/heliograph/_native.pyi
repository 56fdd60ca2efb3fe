from collections.abc import Callable, Sequence
from typing import NewType, NoReturn, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._per_view import ViewArrays

Scene = NewType("Scene", object)
Environment = NewType("Environment", object)
Renderer = NewType("Renderer", object)
Tensor = NewType("Tensor", object)

# Text, a whole number that fits 64 bits, up to four numbers, or a map for `env`.
Value: TypeAlias = bytes | int | tuple[float, ...] | Environment
# The names and values of settings.
Options: TypeAlias = tuple[tuple[str, Value], ...]
# Base colour, texels, their height and width, metallic, roughness, emission, transmission, index of
# refraction, and whether it is solid.
Material: TypeAlias = tuple[
    list[float], bytes | None, tuple[int, ...], float, float, list[float], float, float, bool
]
# Views, and a scene's normalization.
Placing: TypeAlias = tuple[bytes, bytes]
# Its address, its views, height, width and channels, its HelioTensorType, and its DLPack device.
TensorRecord: TypeAlias = tuple[Tensor, int, tuple[int, int, int, int], int, tuple[int, int]]
# A pass's index in PASS_NAMES, and its floats.
Layer: TypeAlias = tuple[int, bytes]
# The tone mapper, exposure and gamma.
Finish: TypeAlias = tuple[int, float, float]
# A HelioPassFormat, and the greatest depth or 0.
PassFiles: TypeAlias = tuple[int, float]
# The fields of heliograph.Stats.
Stats: TypeAlias = tuple[str, int, int, int, float, float, float, int]
# The colour, its untoned part, rgba8, the passes, the statistics, each view's finish, the paths of
# the environments, and how the passes are saved.
Outcome: TypeAlias = tuple[
    TensorRecord,
    TensorRecord | None,
    TensorRecord | None,
    dict[str, TensorRecord],
    Stats,
    bytes,
    set[str],
    PassFiles,
    TensorRecord | None,
]

VERSION: str
PASS_NAMES: tuple[str, ...]

class FormatError(ValueError): ...
class DeviceError(RuntimeError): ...

def check_options(options: Options, /) -> None: ...
def create_scene() -> Scene: ...
def load_scene(path: bytes, options: Options, /) -> Scene: ...

# Its cameras, files and warnings.
def describe_scene(scene: Scene, /) -> tuple[list[str], list[str], list[str]]: ...
def scene_duration(scene: Scene, /) -> float: ...

# Six doubles.
def scene_bounds(scene: Scene, time: float, /) -> bytearray: ...

# These give its width and height too. `pixels` is a contiguous array of float32.
def create_environment(pixels: object, /) -> tuple[Environment, tuple[int, int]]: ...
def read_environment(path: bytes, /) -> tuple[Environment, tuple[int, int]]: ...

# The renderer appends to `messages` whether each is a warning, and its text.
def open_renderer(options: Options, messages: list[tuple[bool, str]], /) -> Renderer: ...

# There is one scene, or one for each view. `check` is called now and then, and raises to stop.
def render(
    renderer: Renderer,
    scenes: tuple[Scene, ...],
    options: Options,
    arrays: ViewArrays,
    is_on_host: bool,
    has_guides: bool,
    check: Callable[[], None] | None,
    /,
) -> Outcome: ...

# Those that the options or the scene file ask for.
def wanted_passes(scene: Scene, options: Options, /) -> list[str]: ...
def copy_tensor(tensor: Tensor, first: int, count: int, is_on_host: bool, /) -> TensorRecord: ...

# `source` is on the host, and has the same shape.
def write_tensor(tensor: Tensor, source: Tensor, /) -> None: ...

# A DLPack capsule of one view, or of all for -1.
def export_tensor(tensor: Tensor, view: int, is_versioned: bool, is_copied: bool, /) -> object: ...

# The address, the shape, the strides in elements, and the type's code and bits.
def describe_dlpack(
    capsule: object, /
) -> tuple[int, tuple[int, ...], tuple[int, ...] | None, int, int]: ...
def read_gpu(address: int, size: int, stream: int, /) -> bytearray: ...
def tone_map(
    size: tuple[int, ...], color: bytes, untoned: bytes | None, finish: Finish, /
) -> bytearray: ...
def interrupt(renderer: Renderer, /) -> None: ...
def write_image(
    path: bytes,
    size: tuple[int, ...],
    color: bytes,
    untoned: bytes | None,
    finish: Finish,
    layers: tuple[Layer, ...],
    files: PassFiles,
    /,
) -> None: ...
def pass_path(path: bytes, index: int, pass_format: int, /) -> bytes: ...
def id_names_path(path: bytes, /) -> bytes: ...
def write_id_names(path: bytes, text: bytes, /) -> None: ...
def lay_out_views(
    layout: int,
    count: int,
    size: tuple[int, int],
    elevation: float,
    fov: float,
    distance: float,
    pose_format: int,
    /,
) -> bytes: ...
def read_poses(path: bytes, size: tuple[int, int], resizes: bool, fov: float, /) -> bytes: ...
def normalization(scene: Scene, options: Options, normalizes: bool, /) -> bytes: ...
def view_seeds(
    scene: Scene, options: Options, name: bytes, first: int, count: int, /
) -> list[int]: ...
def view_cameras(placing: Placing, /) -> list[tuple[float, ...]]: ...
def convert_pass(
    placing: Placing, kind: int, values: memoryview, depths: bytes | None, /
) -> None: ...

# A negative holdout is the default one. Gives the warnings.
def write_poses(
    scene: Scene,
    options: Options,
    name: bytes,
    placing: Placing,
    folder: bytes,
    kind: int,
    has_depth: bool,
    holdout: int,
    /,
) -> list[str]: ...
def raise_error(status: int, message: str, /) -> NoReturn: ...
def check_output(path: bytes, /) -> None: ...

# Editing. A key is the bytes of one of the library's handles, and a matrix is 16 doubles.

Model = NewType("Model", object)
Floats: TypeAlias = NDArray[np.float32] | None
Point: TypeAlias = Sequence[float]
# Their count, what the positions are measured from, and positions, normals, UVs and colours.
Vertices: TypeAlias = tuple[int, Point, Floats, Floats, Floats, Floats]
# The samples; their height, width and channels; and their HelioSampleType.
Pixels: TypeAlias = tuple[bytes, tuple[int, ...], int]
# A HelioWrap, whether the nearest texel is taken, the UV set, the scale and the offset.
Mapping: TypeAlias = tuple[int, bool, int, list[float], list[float]]

# By name: each property's index, its count of numbers, and the names of its choices.
PROPERTIES: dict[str, tuple[int, int, tuple[str, ...]]]
TEXTURE_SLOTS: tuple[str, ...]

class Handle:
    def __init__(self, scene: Scene, key: bytes, /) -> None: ...

AnyHandle = TypeVar("AnyHandle", bound=Handle)

def get_kind(handle: Handle, /) -> int: ...
def get_name(handle: Handle, /) -> str: ...
def set_name(handle: Handle, name: str, /) -> None: ...
def list_parts(scene: Scene, owner: Handle | None, kind: int, /) -> bytes: ...

# One key for each of its objects.
def list_shown_materials(handle: Handle, /) -> bytes: ...
def list_ids(handle: Handle, /) -> bytes: ...
def list_id_names(scene: Scene, /) -> list[str]: ...
def get_transform(handle: Handle, /) -> bytes: ...
def set_transform(handle: Handle, matrix: bytes | None, /) -> None: ...
def first_of_runs(handles: tuple[AnyHandle, ...], /) -> list[AnyHandle]: ...
def set_transforms(handles: tuple[Handle, ...], matrices: NDArray[np.float64], /) -> None: ...
def get_property(handle: Handle, index: int, /) -> bytes: ...
def set_property(handle: Handle, index: int, /, *values: float) -> None: ...

# With the model come its files, the folders that were searched for others, and its warnings.
def load_model(
    path: bytes, options: Options, /
) -> tuple[Model, list[str], list[str], list[str]]: ...
def set_up_axis(scene: Scene, axis: int, /) -> None: ...
def add_model(scene: Scene, model: Model, up: int, matrix: bytes | None, /) -> bytes: ...
def add_shape(scene: Scene, shape: int, matrix: bytes | None, material: Material, /) -> bytes: ...
def add_light(scene: Scene, type: int, /) -> bytes: ...
def add_instance(handle: Handle, matrix: bytes | None, /) -> bytes: ...
def remove(handle: Handle, /) -> None: ...
def add_mesh(
    scene: Scene, vertices: Vertices, indices: bytes, matrix: bytes | None, material: Material, /
) -> bytes: ...
def set_vertices(handle: Handle, vertices: Vertices, /) -> None: ...

# The count of vertices, what the positions are measured from, and the array that is named.
def get_mesh(handle: Handle, name: str = "", /) -> tuple[int, Point, bytes | None]: ...

# Positions, indices and ids.
def get_triangles(
    scene: Scene, owner: Handle | None, time: float, /
) -> tuple[bytes | None, bytes | None, bytes | None]: ...
def add_material(scene: Scene, material: Material, /) -> bytes: ...
def assign_material(handle: Handle, material: Handle, /) -> None: ...
def release_material(material: Handle, /) -> None: ...

# Bytes are a path. Without a mapping, the image lies as the slot's last one did.
def set_texture(
    material: Handle,
    slot: int,
    image: bytes | Pixels | None = None,
    mapping: Mapping | None = None,
    /,
) -> None: ...
def get_texture(material: Handle, slot: int, wants_pixels: bool, /) -> Pixels | None: ...
