"""The benchmarks' cameras."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """In glTF's axes, with +Y up."""

    eye: tuple[float, ...]
    target: tuple[float, ...]
    fov: float  # Vertical, in degrees.

    def __str__(self) -> str:
        eye, target = (",".join(map(str, point)) for point in (self.eye, self.target))
        return f"--eye {eye} --look-at {target} --fov {self.fov}"


SPONZA_VIEW = View((-9, 2, 0), (5, 3, 0), 60)
DRAGON_VIEW = View((-0.05, 0.18, 0.28), (-0.006, 0.118, 0), 35)
HELMET_VIEW = View((1.5, 0.6, 2.4), (0, 0, -0.15), 32)
