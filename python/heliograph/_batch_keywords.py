"""Made from the options of batch by scripts/sync_settings.py. Do not edit it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from ._keywords import Path

# The options that follow --set.
SET_KEYS = (
    "accel",
    "spatial-splits",
    "bvh-builder",
    "isa",
    "schedule",
    "compaction",
    "material-sort",
    "first-bounce-cache",
    "light-sampling",
    "light-samples",
    "lobe",
    "roulette",
    "antialias",
    "culling",
    "glass-alpha",
    "deformation-blur",
)
# What stands between the two numbers of an option. Three have commas.
SEPARATORS = {
    "shard": "/",
    "frames": ":",
    "resolution": "x",
    "block": "x",
}


class BatchOptions(TypedDict, total=False):
    """The options of `heliograph batch`. One that is None is left out."""

    recipe: Path | Mapping[str, Any] | None
    list: Path | None
    shard: ArrayLike | None
    no_normalize: bool | None
    plain_color: ArrayLike | None
    asset_timeout: float | None
    asset_memory: float | None
    views: int | None
    layout: Literal["ring", "sphere", "random", "cube", "trellis"] | None
    elevation: float | None
    azimuth: float | None
    jitter: float | None
    above_horizon: bool | None
    distance: float | None
    fit_radius: float | None
    ortho_height: float | None
    poses: Path | None
    fov: float | None
    aperture: float | None
    focus_distance: float | None
    time: float | None
    shutter: float | None
    frames: ArrayLike | None
    fps: float | None
    resolution: ArrayLike | None
    spp: int | None
    time_limit: float | None
    noise: float | None
    max_bounces: int | None
    free_refractions: int | None
    seed: int | None
    filter: Literal["blackman-harris", "box"] | None
    integrator: Literal["path", "whitted", "normals"] | None
    scene: int | str | None
    animation: int | str | None
    variant: int | str | None
    point_radius: float | None
    asset_root: Path | None
    device: str | None
    threads: int | None
    block: ArrayLike | None
    unified_film: bool | None
    up_axis: Literal["auto", "x", "y", "z"] | None
    env: Path | ArrayLike | None
    env_strength: float | None
    env_rotation: float | None
    background: Literal["env", "transparent"] | ArrayLike | None
    ground: bool | None
    clay: ArrayLike | None
    env_per: Literal["asset", "view"] | None
    lights: Path | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
    punctual_lights: bool | None
    tonemap: Literal["neutral", "agx", "aces", "reinhard", "none", "filmic"] | None
    exposure: float | None
    gamma: Literal["srgb"] | float | None
    denoise: bool | Literal["off", "oidn", "builtin", "on"] | None
    radiance_cache: bool | None
    clamp: float | None
    passes: Iterable[str] | None
    pass_format: Literal["exr", "png", "npy"] | None
    max_depth: float | None
    flow_interval: float | None
    pose_format: Literal["nerfstudio", "nerf", "trellis", "colmap", "npy"] | None
    holdout: int | None
    export_mesh: bool | None
    metadata: bool | None
    pack: Literal["none", "tar"] | None
    replace: bool | None
    dry_run: bool | None
    stats: Path | None
    quiet: bool | None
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
