"""The built-in denoiser in PyTorch: its layers, and the steps before and after them.

`LAYERS` is the only description of the network. It is saved with the weights, and the C code runs
whatever list it finds there. The steps round it are those of src/kernel/filter/network_*.h.
Pictures here have the shape (views, channels, height, width), in multiples of 16 pixels.
"""

import enum
from collections.abc import Callable, Iterator
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

WIDTHS = (32, 48, 64, 96, 128)
FEATURES = 24
HEAD = 40
METER_BLOCK = 16
MIDDLE_GREY = 0.18
LOGIT_LIMIT = 40.0
TRUSTED_SAMPLES = 1024.0
FAINT_COVERAGE = 0.4
DIVISOR_FLOOR = 0.02
LONE_SAMPLE_LIMIT = 10.0
SUPPORT_FACTOR = 4.0

# The channels of a render's guides.
COLOR, ALPHA, ALBEDO, NOISE = slice(0, 3), slice(3, 4), slice(4, 7), slice(7, 8)
SEEN, COVERAGE, NORMAL, LOG_DEPTH = slice(8, 11), slice(11, 12), slice(12, 15), slice(15, 16)
MIRRORED, SAMPLES, JITTER = slice(16, 17), slice(18, 19), slice(19, 20)
DIRECT, OCCLUSION = slice(20, 21), slice(21, 22)
GUIDE_CHANNELS = 24
BLURRED = 2  # The largest jitter.

# The channels of a head: 18 logits for each of the two filters, and then these.
DIVISOR, GATE = slice(36, 39), slice(39, 40)


class Kind(enum.IntEnum):
    """As LayerKind in src/kernel/filter/network_data.h."""

    CONVOLVE = 0
    DESCEND = 1
    ASCEND = 2
    HEAD = 3


class Layer(NamedTuple):
    kind: Kind
    level: int
    inputs: int
    outputs: int

    @property
    def side(self) -> int:
        return {Kind.CONVOLVE: 3, Kind.DESCEND: 2}.get(self.kind, 1)

    @property
    def fan_in(self) -> int:
        return self.side**2 * self.inputs


def list_layers() -> Iterator[Layer]:
    """A U-Net, with a head at each level."""
    coarsest = len(WIDTHS) - 1
    yield Layer(Kind.CONVOLVE, 0, FEATURES, WIDTHS[0])
    for level in range(1, coarsest + 1):
        yield Layer(Kind.DESCEND, level, WIDTHS[level - 1], WIDTHS[level])
        yield Layer(Kind.CONVOLVE, level, WIDTHS[level], WIDTHS[level])
    for level in range(coarsest, -1, -1):
        width = WIDTHS[level]
        yield from [Layer(Kind.CONVOLVE, level, width, width)] * (2 if 0 < level < coarsest else 1)
        yield Layer(Kind.HEAD, level, width, HEAD)
        if level > 0:
            yield Layer(Kind.ASCEND, level, width, WIDTHS[level - 1])


LAYERS = tuple(list_layers())


class Weights(NamedTuple):
    """Every layer's, padded with zeroes to one size so that an optimiser treats all at once."""

    matrices: Tensor
    """Of shape (layers, outputs, fan-in). A row is ordered by y, x and input channel."""
    biases: Tensor

    @staticmethod
    def zeros() -> "Weights":
        shape = (len(LAYERS), max(WIDTHS), max(layer.fan_in for layer in LAYERS))
        return Weights(torch.zeros(shape), torch.zeros(shape[:2]))

    def of_layer(self, index: int) -> tuple[Tensor, Tensor]:
        layer = LAYERS[index]
        matrix = self.matrices[index, : layer.outputs, : layer.fan_in]
        return matrix, self.biases[index, : layer.outputs]

    def save(self, path: Path) -> None:
        """In the format that src/denoise/weights.h describes."""
        parts = [np.array([len(LAYERS), 0, 0, 0, *np.ravel(LAYERS)], "<u2").tobytes()]
        for index in range(len(LAYERS)):
            matrix, bias = (part.detach().cpu().numpy() for part in self.of_layer(index))
            # A scale with few bits comes out the same when loaded weights are saved again.
            scales = (np.abs(matrix).max(1) / 127).astype("<f2").astype("<f4")
            steps = np.round(matrix / np.maximum(scales, 1e-30)[:, None]).clip(-127, 127)
            parts += [scales.tobytes(), bias.astype("<f4").tobytes(), steps.astype("i1").tobytes()]
        path.write_bytes(b"".join(parts))

    @staticmethod
    def load(path: Path) -> "Weights":
        weights = Weights.zeros()
        with path.open("rb") as file:
            if not np.array_equal(
                np.fromfile(file, "<u2", 4 + 4 * len(LAYERS))[4:], np.ravel(LAYERS)
            ):
                raise ValueError(f"{path} is of another network")
            for index, layer in enumerate(LAYERS):
                matrix, bias = weights.of_layer(index)
                scales, biases = np.fromfile(file, "<f4", 2 * layer.outputs).reshape(2, -1)
                steps = np.fromfile(file, "i1", matrix.numel()).reshape(matrix.shape)
                matrix[:], bias[:] = torch.tensor(steps * scales[:, None]), torch.tensor(biases)
        return weights


def brightness(color: Tensor) -> Tensor:
    return color.mean(1, keepdim=True)


def scattered_light(guides: Tensor) -> Tensor:
    return (guides[:, COLOR] - guides[:, SEEN]).clamp(min=0)


def exposure_gain(light: Tensor, coverage: Tensor) -> Tensor:
    """It takes the geometric mean of each view's blocks to middle grey."""
    light, coverage = (
        functional.avg_pool2d(part, METER_BLOCK, divisor_override=1)
        for part in (brightness(light), coverage)
    )
    weight = torch.where(light > 0, coverage.ceil(), torch.zeros_like(light))
    logs = weight * torch.log2(light / coverage.clamp(min=1e-9)).clamp(-150, 150)
    total = weight.sum((2, 3), keepdim=True).clamp(min=1)
    return MIDDLE_GREY * torch.exp2(-logs.sum((2, 3), keepdim=True) / total)


def with_border(picture: Tensor) -> Tensor:
    """It repeats the outermost pixels."""
    picture = torch.cat([picture[..., :1], picture, picture[..., -1:]], -1)
    return torch.cat([picture[..., :1, :], picture, picture[..., -1:, :]], -2)


def four_beside(wide: Tensor) -> list[Tensor]:
    """`wide` is a picture with a border."""
    return [wide[..., 1:-1, :-2], wide[..., 1:-1, 2:], wide[..., :-2, 1:-1], wide[..., 2:, 1:-1]]


def share_of_light_kept(guides: Tensor, gain: Tensor) -> Tensor:
    own = brightness(scattered_light(guides))
    beside = four_beside(functional.pad(own, (1, 1, 1, 1)))
    allowed = LONE_SAMPLE_LIMIT / gain + SUPPORT_FACTOR * reduce(
        torch.maximum, beside, own - guides[:, NOISE]
    )
    return torch.where(own > allowed, allowed / own, 1)


def signed_log(values: Tensor) -> Tensor:
    return torch.sign(values) * torch.log2(1 + values.abs())


def light_feature(exposed: Tensor) -> Tensor:
    return 0.25 * torch.log2(exposed + 2**-7) + 0.625


def make_features(guides: Tensor, gain: Tensor) -> Tensor:
    light_gain = gain * share_of_light_kept(guides, gain)
    parts = scattered_light(guides), guides[:, DIRECT], guides[:, NOISE]
    light, direct, noise = ((part * light_gain).clamp(max=1e9) for part in parts)
    seen = (brightness(guides[:, SEEN]) * gain).clamp(max=1e9)
    own, coverage, depth = brightness(light), guides[:, COVERAGE], guides[:, LOG_DEPTH]
    beside = four_beside(with_border(torch.cat([own, direct, noise**2, coverage, depth], 1)))
    mean = (beside[0] + beside[1] + beside[2] + beside[3]) / 4
    bend = sum((other[:, 4:] - depth) * (other[:, 3:4] > 0) for other in beside) * (coverage > 0)
    difference = (own - mean[:, :1]) / (torch.sqrt(noise**2 + mean[:, 2:3] / 4) + 2**-10)
    around = 0.2 * torch.cat([own, direct], 1) + 0.8 * mean[:, :2]
    normal = guides[:, NORMAL]
    features = [
        *map(light_feature, (light, seen, direct, (own - direct).clamp(min=0), around)),
        0.35 * torch.log2(guides[:, ALBEDO].clamp(0, 4) + DIVISOR_FLOOR) + 0.75,
        2 * ((1 - normal.square().sum(1, keepdim=True)).clamp(min=0) + 1e-3).sqrt(),
        normal[:, :2],
        normal[:, 2:] - 0.5,
        0.25 * signed_log(64 * bend),
        0.25 * torch.log2(noise / (own + 2**-7) + 2**-8) + 1,
        0.5 * signed_log(difference),
        0.2 * torch.log2(guides[:, SAMPLES].clamp(max=TRUSTED_SAMPLES)) - 1,
        guides[:, JITTER] - 1,
        1 - coverage,
        1 - guides[:, ALPHA],
        guides[:, MIRRORED],
        3 * guides[:, OCCLUSION],
    ]
    return torch.cat(features, 1)


def upsample(picture: Tensor) -> Tensor:
    *rest, height, width = picture.shape
    spread = picture[..., None, :, None].expand(*rest, height, 2, width, 2)
    return spread.reshape(*rest, 2 * height, 2 * width)


def hard_swish(x: Tensor) -> Tensor:
    return x * (0.5 * x + 0.5).clamp(0, 1)


def run_layers(weights: Weights, features: Tensor) -> list[Tensor]:
    """Gives each level's head. It computes in the type of `features`."""
    maps = {0: features.contiguous(memory_format=torch.channels_last)}
    heads = {}
    for index, layer in enumerate(LAYERS):
        matrix, bias = (part.to(features.dtype) for part in weights.of_layer(index))
        kernel = matrix.reshape(layer.outputs, layer.side, layer.side, -1).permute(0, 3, 1, 2)
        descends = layer.kind == Kind.DESCEND
        padding = int(layer.kind == Kind.CONVOLVE)
        out = functional.conv2d(maps[layer.level - descends], kernel, bias, 1 + descends, padding)
        if layer.kind == Kind.HEAD:
            heads[layer.level] = out
        elif layer.kind == Kind.ASCEND:
            maps[layer.level - 1] = maps[layer.level - 1] + upsample(out)
        else:
            maps[layer.level] = hard_swish(out)
    return [heads[level] for level in range(len(WIDTHS))]


def add_quarters(picture: Tensor) -> Tensor:
    *rest, height, width = picture.shape
    return picture.reshape(*rest, height // 2, 2, width // 2, 2).sum((-3, -1))


def add_taps(signals: Tensor, coarser: Tensor | None, head: Tensor) -> Tensor:
    """A filter has nine taps at its own level, and nine in the result of the next coarser one."""
    height, width = signals.shape[-2:]
    sources = [(with_border(signals), 1)]
    if coarser is not None:
        sources.append((upsample(with_border(coarser)), 2))
    logits = head[:, :36].float().unflatten(1, (2, 18))[:, :, : 9 * len(sources)]
    weights = logits.clamp(-LOGIT_LIMIT, LOGIT_LIMIT).softmax(2).split(1, 2)
    taps = [
        wide[..., y * step : y * step + height, x * step : x * step + width]
        for wide, step in sources
        for y in range(3)
        for x in range(3)
    ]
    return sum(tap * weight for tap, weight in zip(taps, weights, strict=True))


AddTaps = Callable[[Tensor, Tensor | None, Tensor], Tensor]


def filter_level(signals: Tensor, heads: list[Tensor], add: AddTaps) -> Tensor:
    """`signals` has the shape (views, 2, 8, height, width), with one set for each filter."""
    if len(heads) == 1:
        return add(signals, None, heads[0])
    gate = heads[0][:, GATE].float().clamp(-LOGIT_LIMIT, LOGIT_LIMIT).exp()
    shares = torch.stack([gate / upsample(add_quarters(gate)), torch.full_like(gate, 0.25)], 1)
    return add(signals, filter_level(add_quarters(signals * shares), heads[1:], add), heads[0])


def apply_filters(
    guides: Tensor, gain: Tensor, heads: list[Tensor], add: AddTaps = add_taps
) -> Tensor:
    """The denoised colour and alpha."""
    coverage, jitter = guides[:, COVERAGE], guides[:, JITTER]
    change = heads[0][:, DIVISOR].float()
    factor = torch.exp(change / (1 + change.abs() / 3))
    divisor = (guides[:, ALBEDO].clamp(min=0) + DIVISOR_FLOOR * coverage) * factor
    light = [
        scattered_light(guides) * share_of_light_kept(guides, gain),
        coverage,
        divisor,
        coverage,
    ]
    surface = [divisor, coverage, guides[:, SEEN], guides[:, ALPHA]]
    signals = torch.cat(light + surface, 1).unflatten(1, (2, 8))
    light, clean = filter_level(signals, heads, add).unbind(1)
    rescaled = torch.cat([clean[:, :3] * coverage / (clean[:, 3:4] + 1e-12), coverage], 1)
    sharp = torch.cat([torch.where(jitter == 0, signals[:, 1, :4], rescaled), signals[:, 1, 4:]], 1)
    divisor, coverage, seen, alpha = torch.where(jitter == BLURRED, clean, sharp).split(
        (3, 1, 3, 1), 1
    )
    detail = (coverage.detach() / FAINT_COVERAGE).clamp(max=1) ** 2
    detailed, plain = divisor / (light[:, 4:7] + 1e-12), coverage / (light[:, 7:] + 1e-12)
    return torch.cat([seen + light[:, :3] * (detail * detailed + (1 - detail) * plain), alpha], 1)


def denoise(weights: Weights, guides: Tensor) -> Tensor:
    gain = exposure_gain(scattered_light(guides), guides[:, COVERAGE])
    return apply_filters(guides, gain, run_layers(weights, make_features(guides, gain)))
