"""Models, meshes and shapes in a scene."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._handles import AnyHandle, Kind, Parts, Placed, finishing, list_parts, split_keys
from ._job import lets_go_on_error
from ._lights import LightHandle
from ._material_handle import MaterialHandle, PackedMaterial, pack_material
from ._materials import Material
from ._mesh import Triangles, pack_vertices, unpack_triangles

if TYPE_CHECKING:
    from ._scene import Scene


def make_material(scene: Scene, material: PackedMaterial) -> MaterialHandle:
    """The caller holds the scene's lock."""
    key = _native.add_material(scene._scene, material.basics)
    with finishing(MaterialHandle(scene, key)) as handle:
        material.finish(handle)
    return handle


def pack_to_show(material: Material | MaterialHandle) -> PackedMaterial | MaterialHandle:
    return material if isinstance(material, MaterialHandle) else pack_material(material)


def show_material(handle: ObjectHandle, material: PackedMaterial | MaterialHandle) -> None:
    """One that is made for the purpose lasts as long as it is shown. The caller holds the lock."""
    if isinstance(material, MaterialHandle):
        _native.assign_material(handle, material)
        return
    made = make_material(handle._scene, material)
    try:
        _native.assign_material(handle, made)
    finally:
        _native.release_material(made)


class _VertexArray:
    """Reading one gives a copy, or None if the mesh has no such array."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @lets_go_on_error
    def __get__(self, handle: ObjectHandle | None, owner: type) -> Any:
        if handle is None:
            return self
        count, origin, rows = handle._read_mesh(self.name)
        if rows is None:
            return None
        array = np.frombuffer(rows, np.float32).reshape(count, -1)
        if self.name == "positions" and any(origin):
            array = array + origin
            array.flags.writeable = False
        return array

    @lets_go_on_error
    def __set__(self, handle: ObjectHandle, values: ArrayLike) -> None:
        if values is None:
            raise TypeError(f"{self.name} must be an array, not None")
        handle.set_vertices(**{self.name: values})


class ObjectHandle(Placed):
    """A mesh or a shape in a scene, or a model, which is a group of them."""

    __slots__ = ()

    positions = _VertexArray()
    """In the mesh's own space, before any skin or morph. Normals follow, until they are set."""
    normals = _VertexArray()
    uvs = _VertexArray()
    colors = _VertexArray()

    @property
    @lets_go_on_error
    def objects(self) -> Parts[ObjectHandle]:
        """A model's meshes and shapes. Any other object has only itself."""
        return list_parts(self._scene, self, Kind.OBJECT, ObjectHandle)

    @property
    @lets_go_on_error
    def lights(self) -> Parts[LightHandle]:
        return list_parts(self._scene, self, Kind.LIGHT, LightHandle)

    @property
    @lets_go_on_error
    def materials(self) -> Parts[MaterialHandle]:
        """Those that it shows, in its file's order. Each placement of a model has its own."""
        scene = self._scene
        with scene._lock:
            keys = _native.list_parts(scene._scene, self, Kind.MATERIAL)
            of_objects = _native.list_shown_materials(self)
        if of_objects != keys:
            own, shown = split_keys(keys), split_keys(of_objects)
            if not shown.keys() <= own.keys():  # Some of its own have been replaced.
                keys = b"".join(key for key in own | shown if key in shown)
        return Parts(scene, keys, MaterialHandle)

    @property
    @lets_go_on_error
    def material(self) -> MaterialHandle:
        """Its only material. Setting it gives one material to all of a model's objects."""
        return _only(self.materials, "materials")

    @material.setter
    @lets_go_on_error
    def material(self, material: Material | MaterialHandle) -> None:
        shown = pack_to_show(material)
        with self._scene._lock:
            show_material(self, shown)

    @property
    @lets_go_on_error
    def indices(self) -> NDArray[np.int32]:
        return np.frombuffer(self._read_mesh("indices")[2] or b"", np.int32).reshape(-1, 3)

    def _read_mesh(self, name: str) -> tuple[int, _native.Point, bytes | None]:
        mesh = _only(self.objects, "objects")
        with self._scene._lock:
            return _native.get_mesh(mesh, name)

    @lets_go_on_error
    def set_vertices(
        self,
        positions: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        """Changes several arrays at once, for a mesh and its instances. Their length stays."""
        mesh = _only(self.objects, "objects")
        with self._scene._lock:
            count = _native.get_mesh(mesh)[0]
        vertices = pack_vertices(count, positions, normals, uvs, colors)
        with self._scene._lock:
            _native.set_vertices(mesh, vertices)

    @lets_go_on_error
    def triangles(self, time: float = 0.0) -> Triangles:
        """Its triangles as they are placed, skinned and morphed at a time in seconds."""
        with self._scene._lock:
            return unpack_triangles(*_native.get_triangles(self._scene._scene, self, time))


def _only(parts: Parts[AnyHandle], name: str) -> AnyHandle:
    if len(parts) != 1:
        raise ValueError(f"this model has {len(parts)} {name}; choose one with .{name}[index]")
    return parts[0]
