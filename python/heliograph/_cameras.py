"""The keywords that describe cameras."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import numbers

# The entries of a matrix of intrinsics that are not fx, fy, cx or cy.
_REST = np.array([0.0, 0.0, 0.0, 0.0, 1.0])
_REST_TOLERANCE = 1e-8 + 1e-5 * _REST


def refuse_together(given: Collection[str], keyword: str, *others: str) -> None:
    for other in others:
        if other in given:
            raise ValueError(f"{keyword} and {other} say the same thing; give one of them")


def _read_poses(keyword: str, matrices: Any) -> NDArray[np.float64]:
    """Gives one matrix, or a stack. The library checks that they are poses."""
    poses = numbers(keyword, matrices, (4, 4), ("views", 4, 4), (3, 4), ("views", 3, 4))
    if poses.size == 0:
        raise ValueError(f"{keyword} holds no poses")
    return poses.astype(float, copy=False)


def take_poses(given: dict[str, Any]) -> NDArray[np.float64]:
    refuse_together(given, "camera_to_world", "eye", "look_at", "up")
    return _read_poses("camera_to_world", given.pop("camera_to_world"))


def take_next_poses(given: dict[str, Any], count: int) -> bytes:
    """Gives the pose that each view's flow leads to. The scene stands still, unless it is told."""
    if "views" in given:
        raise ValueError("the flow of views leads to the next view; leave out next_camera_to_world")
    if "time" in given and "flow_interval" not in given:
        raise ValueError(
            "with time and next_camera_to_world, give flow_interval too: the seconds until that "
            "pose, or 0 if the scene stands still"
        )
    given.setdefault("flow_interval", 0)
    poses = _read_poses("next_camera_to_world", given.pop("next_camera_to_world"))
    if poses.ndim == 2:
        return poses.tobytes() * count
    if len(poses) != count:
        raise ValueError(f"next_camera_to_world must be one pose or {count}, not {len(poses)}")
    return poses.tobytes()


@np.errstate(all="ignore")
def aim_for_checkpoint(poses: NDArray[np.float64]) -> bytes:
    """The eye, look_at and up. Checkpoints hold these to the last bit, as NumPy rounds them."""
    axes = poses[..., :3, :3] / np.cbrt(np.linalg.det(poses[..., :3, :3]))[..., None, None]
    eye = poses[..., :3, 3]
    return np.concatenate([eye, eye - axes[..., 2], axes[..., 1]], axis=-1).tobytes()


def take_intrinsics(given: dict[str, Any]) -> NDArray[Any]:
    """Gives fx, fy, cx and cy, once or for each view."""
    refuse_together(given, "intrinsics", "fov")
    if "resolution" not in given:
        raise ValueError("intrinsics are in pixels, so they need resolution too")
    lenses = given.pop("intrinsics")
    values = numbers("intrinsics", lenses, (4,), (3, 3), ("views", 4), ("views", 3, 3))
    if values.shape[-1] == 4:
        return values
    if not (abs(values[..., (0, 1, 2, 2, 2), (1, 0, 0, 1, 2)] - _REST) <= _REST_TOLERANCE).all():
        raise ValueError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
    return values[..., (0, 1, 0, 1), (0, 1, 2, 2)]
