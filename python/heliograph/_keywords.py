"""Made from the table of settings by scripts/sync_settings.py. Do not edit it."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._environment import Environment

Path: TypeAlias = str | os.PathLike[str]
Light: TypeAlias = Path | ArrayLike | Environment

DEVICE_SETTINGS = (
    "device",
    "threads",
    "block",
    "unified-film",
    "isa",
)
TEXT_SETTINGS = (
    "scene",
    "animation",
    "variant",
    "asset-root",
    "camera",
    "checkpoint",
)


class ModelKeywords(TypedDict, total=False):
    scene: int | str | None
    animation: int | str | None
    variant: int | str | None
    point_radius: float | None
    asset_root: Path | None


class RenderKeywords(TypedDict, total=False):
    resolution: ArrayLike | None
    spp: int | None
    time_limit: float | None
    noise: float | None
    max_bounces: int | None
    free_refractions: int | None
    seed: ArrayLike | None
    filter: Literal["blackman-harris", "box"] | None
    integrator: Literal["path", "whitted", "normals"] | None
    device: str | None
    threads: int | None
    block: ArrayLike | None
    unified_film: bool | None
    camera: int | str | None
    eye: ArrayLike | None
    look_at: ArrayLike | None
    up: ArrayLike | None
    ortho_height: float | None
    fov: ArrayLike | None
    aperture: float | None
    focus_distance: float | None
    time: ArrayLike | None
    shutter: float | None
    up_axis: Literal["auto", "x", "y", "z"] | None
    env: Light | Sequence[Light | None] | None
    env_strength: ArrayLike | None
    env_rotation: ArrayLike | None
    background: Literal["env", "transparent"] | ArrayLike | None
    ground: bool | None
    clay: ArrayLike | None
    tonemap: Literal["neutral", "agx", "aces", "reinhard", "none", "filmic"] | None
    exposure: Literal["auto"] | float | None
    gamma: Literal["srgb"] | float | None
    denoise: bool | Literal["off", "oidn", "builtin", "on"] | None
    radiance_cache: bool | None
    clamp: float | None
    passes: Iterable[str] | None
    pass_format: Literal["exr", "png", "npy"] | None
    max_depth: float | None
    flow_interval: float | None
    checkpoint: Path | None
    checkpoint_interval: float | None
    accel: Literal["bvh", "aabb", "none"] | None
    spatial_splits: bool | Literal["auto", "on", "off"] | None
    bvh_builder: Literal["auto", "host", "device"] | None
    isa: Literal["auto", "portable", "avx2", "avx512"] | None
    schedule: Literal["auto", "megakernel", "wavefront"] | None
    compaction: bool | Literal["auto", "on", "off"] | None
    material_sort: bool | Literal["auto", "on", "off"] | None
    first_bounce_cache: bool | None
    light_sampling: Literal["tree", "power", "off"] | None
    light_samples: int | None
    lobe: Literal["phong", "blinn", "microfacet"] | None
    roulette: bool | None
    antialias: bool | None
    culling: bool | None
    glass_alpha: bool | None
    deformation_blur: bool | None
