"""Each peer's most efficient unbiased settings in each scene, from trying one at a time.

Cycles: the light tree, the sampling pattern, the bounces before roulette, the light threshold, path
guiding, spatial splits and the sampling of emissive meshes. Guiding lost at these sample counts.
Mitsuba: the variant (LLVM is twice as fast as scalar), all five samplers, the roulette depth, and
lights' weights as a power of their flux. OSPRay: the roulette depth and the light samples.
What is not named here was best as it ships.
"""

from typing import Any

EVERY_SCENE: dict[str, dict[str, Any]] = {
    "Cycles": {"use_light_tree": False, "emission_sampling": "FRONT"},
    "Mitsuba": {"integrator": "path", "rr_depth": 5, "power_exponent": 0.6},
    "OSPRay": {"lightSamples": 1},
}
ONE_SCENE: dict[tuple[str, str], dict[str, Any]] = {
    ("Cycles", "c_texture_alpha"): {"use_light_tree": True},
    ("Cycles", "d_small_opening"): {"min_light_bounces": 3},
    ("Cycles", "e_many_lights"): {"use_light_tree": True, "min_light_bounces": 3},
    ("Cycles", "f_hdri"): {"min_light_bounces": 3},
    ("Cycles", "helmet"): {"emission_sampling": "NONE"},
    # The shadow rays of "path" do not pass through holes.
    ("Mitsuba", "c_texture_alpha"): {"integrator": "volpath", "power_exponent": 0.5},
    ("Mitsuba", "d_small_opening"): {"rr_depth": 7},
    ("OSPRay", "c_texture_alpha"): {"lightSamples": 2},
    ("OSPRay", "e_many_lights"): {"lightSamples": 2},
    ("OSPRay", "f_hdri"): {"lightSamples": 2},
}


def best_settings(peer: str, scene: str) -> dict[str, Any]:
    return EVERY_SCENE[peer] | ONE_SCENE.get((peer, scene), {})
