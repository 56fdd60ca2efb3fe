"""Scenes: loading them, and adding things to them."""

from __future__ import annotations

import math
import os
import pathlib
from collections.abc import Callable
from functools import cached_property, partial
from typing import Literal, NoReturn, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _mesh, _native
from ._arrays import numbers
from ._handles import Handle, Kind, Parts, finishing, list_parts
from ._job import Job, lets_go_on_error
from ._keywords import Path
from ._lights import LightHandle, LightOptions, LightType, pack_light
from ._material_handle import MaterialHandle, pack_material
from ._materials import Material
from ._model import Model, find_model
from ._objects import ObjectHandle, make_material, pack_to_show, show_material
from ._options import FileOptions, LoadOptions, parse
from ._rendering import Renderable, report
from ._result import Result
from ._views import choose

Axis = Literal["x", "y", "z"]
ShapeName = Literal["sphere", "box", "rectangle", "disc", "plane"]

_PLASTIC = pack_material(Material())


class Scene(Renderable):
    """A scene for many pictures, which share its BVHs and its device.

    Threads may share one, and then take turns.
    """

    @lets_go_on_error
    def __init__(
        self,
        path: Path | None = None,
        *,
        up_axis: Axis | None = None,
        **options: Unpack[LoadOptions],
    ) -> None:
        """Loads a file in any supported format. Without a path, the scene is empty.

        `up_axis` is for an empty scene, in which models are then turned to stand along it.
        """
        if path is not None and up_axis is not None:
            raise TypeError("only an empty Scene takes up_axis; for a file, give it to render()")
        self._open(path, parse(options, LoadOptions).settings)
        if up_axis is not None:
            _native.set_up_axis(self._scene, choose("up_axis", up_axis, get_args(Axis)))

    def _open(self, path: Path | None, options: _native.Options) -> None:
        if path is None:
            self._scene = _native.create_scene()
        else:
            self._scene = Job().run(partial(_native.load_scene, os.fsencode(path), options))
        self._cameras, files, diagnostics = _native.describe_scene(self._scene)
        self._own_files = tuple(pathlib.Path(file).absolute() for file in files)
        # By the key of each placement's handle. While a model is here, no scene reads it again.
        self._placements: dict[bytes, Model] = {}
        self._prepare_to_render()
        report((True, text) for text in diagnostics)

    def __reduce__(self) -> NoReturn:
        """A shallow copy would share the native scene, but not its lock."""
        raise TypeError("a Scene cannot be copied or pickled; load or build another")

    @cached_property
    def _files(self) -> tuple[pathlib.Path, ...]:  # type: ignore[override]
        """The caller holds the lock. Relative paths were resolved when their files were read."""
        models = dict.fromkeys(self._placements.values())
        of_models = [file for model in models for file in model._files]
        listed = _native.describe_scene(self._scene)[1]
        others = [pathlib.Path(file) for file in listed if file.startswith("/")]
        return (*self._own_files, *of_models, *others)

    def _forget_files(self) -> None:
        vars(self).pop("_files", None)

    def _note_placement(self, key: bytes, model: Model | None) -> None:
        """None says that the key is not, or is no longer, that of a model."""
        if model is not None:
            self._placements[key] = model
        elif self._placements.pop(key, None) is None:
            return
        self._forget_files()

    @property
    def models(self) -> Parts[ObjectHandle]:
        """The placements of models, by index or by name."""
        return list_parts(self, None, Kind.MODEL, ObjectHandle)

    @property
    def objects(self) -> Parts[ObjectHandle]:
        """Every mesh, shape and area light, by index or by name. Number N has the id N + 1."""
        return list_parts(self, None, Kind.OBJECT, ObjectHandle)

    @property
    def materials(self) -> Parts[MaterialHandle]:
        return list_parts(self, None, Kind.MATERIAL, MaterialHandle)

    @property
    def lights(self) -> Parts[LightHandle]:
        return list_parts(self, None, Kind.LIGHT, LightHandle)

    @property
    def id_names(self) -> dict[int, str]:
        """The name behind each value of the `id` pass: the object's own, or else its model's."""
        with self._lock:
            return dict(enumerate(_native.list_id_names(self._scene), 1))

    @property
    def cameras(self) -> list[str]:
        """The names of the file's cameras, which may be empty strings."""
        return list(self._cameras)

    @property
    def duration(self) -> float:
        """The time of the last key frame, in seconds. After it, everything stays as it is."""
        with self._lock:
            return _native.scene_duration(self._scene)

    @lets_go_on_error
    def bounds(self, time: float = 0.0) -> NDArray[np.float64]:
        """The least and the greatest corner at a time in seconds, of shape (2, 3)."""
        if not math.isfinite(time):
            raise ValueError(f"time must be finite, not {time}")
        with self._lock:
            return np.frombuffer(_native.scene_bounds(self._scene, time)).reshape(2, 3)

    @lets_go_on_error
    def triangles(self, time: float = 0.0) -> _mesh.Triangles:
        """The triangles of the visible meshes, as they are posed at a time in seconds."""
        with self._lock:
            return _mesh.unpack_triangles(*_native.get_triangles(self._scene, None, time))

    @lets_go_on_error
    def add_model(
        self,
        path: Path | Model,
        transform: ArrayLike | None = None,
        *,
        material: Material | MaterialHandle | None = None,
        name: str | None = None,
        up_axis: Axis | None = None,
        **options: Unpack[LoadOptions],
    ) -> ObjectHandle:
        """Places a file's objects and lights, with their animation, but not its cameras.

        A file that has not changed is read once, and its meshes and images are stored once, in
        however many scenes it is placed. `material` replaces all of the model's own.
        `up_axis` says which of the model's axes points up, if not the one that its format implies.
        """
        up = 0 if up_axis is None else 1 + choose("up_axis", up_axis, get_args(Axis))
        matrix = _mesh.pack_placement(transform)
        shown = None if material is None else pack_to_show(material)
        if isinstance(path, Model):
            if options:
                raise TypeError(f"a Model has been read already; give {min(options)} to Model()")
            model = path
        else:
            model = find_model(path, parse(options, LoadOptions).settings if options else ())
            model._warn()
        with self._lock:
            key = _native.add_model(self._scene, model._model, up, matrix)
            with finishing(ObjectHandle(self, key), name) as handle:
                if shown is not None:
                    show_material(handle, shown)
            self._note_placement(key, model)
        self._expect_build()
        return handle

    @lets_go_on_error
    def add_mesh(
        self,
        positions: ArrayLike,
        indices: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        transform: ArrayLike | None = None,
        material: Material | MaterialHandle | None = None,
        name: str | None = None,
    ) -> ObjectHandle:
        """Copies a triangle mesh into the scene, as its next object.

        Args:
            positions: Of shape (vertices, 3).
            indices: Of shape (triangles, 3), counted from 0, anticlockwise from the front.
            normals: Of shape (vertices, 3). Without them, shading is flat.
            uvs: Of shape (vertices, 2). (0, 0) is the top left of the texture.
            colors: Of shape (vertices, 3 or 4). They multiply the material's colour.
            transform: A 4x4 matrix that places the mesh, with the translation in its last column.
            material: Plastic, unless given. A handle shares one of the scene's materials.
            name: For `objects` and `id_names`.
        """
        points = numbers("positions", positions, ("vertices", 3))
        vertices = _mesh.pack_vertices(len(points), points, normals, uvs, colors)
        triangles = _mesh.pack_indices(indices, len(points))
        matrix = _mesh.pack_placement(transform)
        add = partial(_native.add_mesh, self._scene, vertices, triangles, matrix)
        self._expect_build()
        return self._add_object(add, material, name, colors is not None, uvs is not None)

    @lets_go_on_error
    def add_shape(
        self,
        shape: ShapeName,
        transform: ArrayLike | None = None,
        *,
        material: Material | MaterialHandle | None = None,
        name: str | None = None,
    ) -> ObjectHandle:
        """Adds a shape that is centred on the origin and one unit across. Flat ones face +Y."""
        kind = choose("shape", shape, get_args(ShapeName))
        add = partial(_native.add_shape, self._scene, kind, _mesh.pack_placement(transform))
        return self._add_object(add, material, name)

    def _add_object(
        self,
        add: Callable[[_native.Material], bytes],
        material: Material | MaterialHandle | None,
        name: str | None,
        has_colors: bool = False,
        has_uvs: bool = True,
    ) -> ObjectHandle:
        if material is None or isinstance(material, MaterialHandle):
            packed = pack_material(Material(), True) if has_colors else _PLASTIC
        else:
            packed = pack_material(material, has_colors)
        if packed.textures and not has_uvs:
            raise ValueError("a mesh with a texture needs uvs")
        with self._lock, finishing(ObjectHandle(self, add(packed.basics)), name) as handle:
            own = MaterialHandle(self, _native.list_parts(self._scene, handle, Kind.MATERIAL))
            packed.finish(own)
            if isinstance(material, MaterialHandle):
                show_material(handle, material)
                _native.release_material(own)
        return handle

    @lets_go_on_error
    def add_light(
        self, type: LightType = "point", *, name: str | None = None, **options: Unpack[LightOptions]
    ) -> LightHandle:
        """Adds a light, which is white, of intensity 1, at the origin and aimed down by default.

        A "rectangle" (or "area"), a "disc" or a "sphere" is a surface, which the camera sees.
        """
        kind, changes = pack_light(type, options)
        with self._lock:
            key = _native.add_light(self._scene, kind)
            with finishing(LightHandle(self, key), name) as handle:
                for row, values in changes:
                    row.store(handle, values)
        return handle

    @lets_go_on_error
    def add_material(self, material: Material) -> MaterialHandle:
        """Adds a material that many objects can share. It stays until it is removed."""
        packed = pack_material(material)
        with self._lock:
            return make_material(self, packed)

    @lets_go_on_error
    def remove(self, handle: Handle) -> None:
        """Takes a model, an object, a light or an unused material out of the scene."""
        if not isinstance(handle, Handle):
            raise TypeError(f"a handle is needed, not {type(handle).__name__}")
        if handle.scene is not self:
            raise ValueError("this handle belongs to another scene")
        handle.remove()


@lets_go_on_error
def render(path: Path, **options: Unpack[FileOptions]) -> Result:
    """Loads a file in any supported format, and renders one picture of it."""
    parsed = parse(options, FileOptions)
    scene = Scene.__new__(Scene)
    scene._open(os.fspath(path), parsed.settings)
    return scene._render(parsed)
