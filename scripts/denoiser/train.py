#!/usr/bin/env python3
"""Trains the built-in denoiser on scenes that it makes itself, and writes its weights.

It needs PyTorch, CuPy and the heliograph package. Build again afterwards, to take the weights in.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import network
import numpy as np
import torch
from network import ALBEDO, ALPHA, COLOR, LAYERS, NORMAL, SAMPLES, SEEN, Kind, Weights
from renders import NOISY_RENDERS, Examples
from torch import Tensor
from torch.nn import functional

WEIGHTS_FILE = Path(__file__).resolve().parents[2] / "src/denoise/weights.bin"

MUON_RATE = 4e-3
ADAM_RATE = 3e-3
WEIGHT_DECAY = 0.015
WARM_UP_STEPS = 200
CONTINUING_PACE = 0.2  # The share of those rates for weights that are trained already.
LOSS_SCALE = 256  # It keeps gradients within the range of 16-bit floats.
SHORTCUT = 0.7  # The share of its input that a 3x3 layer passes on, besides what it learns.
TARGET_STEP = 0.35  # See `find_errors`.
ERROR_FLOOR = 1e-4  # At one sample. An error far below this is not worth lowering.
BRIGHTNESS_WEIGHT = 4
BRIGHTNESS_SAMPLES = 32  # With fewer samples, brightness counts for less.
GLINT = 32  # After exposure. What is brighter than this is left out of a view's brightness.
MOST_SHIFT = 7
HELD_OUT_SHARE = 40  # One scene in so many is kept out of training, to measure on.


def shortcut_matrices() -> Tensor:
    """They are added to the trained matrices, so a finished network needs no shortcuts."""
    matrices = Weights.zeros().matrices
    for matrix, layer in zip(matrices, LAYERS, strict=True):
        if layer.kind == Kind.CONVOLVE and layer.inputs == layer.outputs:
            matrix[:, 4 * layer.inputs : 5 * layer.inputs].fill_diagonal_(SHORTCUT)
    return matrices


def initial_weights() -> Weights:
    weights = Weights.zeros()
    for index, (layer, shortcut) in enumerate(zip(LAYERS, shortcut_matrices(), strict=True)):
        gains = {Kind.HEAD: 0.01, Kind.ASCEND: 0.5}
        gain = 0.25 if shortcut.any() else gains.get(layer.kind, 1.5)
        weights.of_layer(index)[0].normal_(0, (gain / layer.fan_in) ** 0.5)
        if layer.kind == Kind.HEAD:  # The surface's filter starts by changing almost nothing.
            weights.biases[index, 18 + 4] = 6
    return weights


def tone_curve(color: Tensor) -> Tensor:
    return (color / (1 + color) + 1e-3) ** (1 / 2.2)


def find_target(guides: Tensor, sums: Tensor) -> Tensor:
    """Where the denoiser keeps the noisy alpha, the target's colour is scaled to that alpha."""
    samples = guides[:, SAMPLES]
    target = (sums[:, :4] - samples * guides[:, :4]).clamp(min=0) / (sums[:, 4:] - samples)
    rescaled = target * guides[:, ALPHA] / target[:, ALPHA].clamp(min=1e-3)
    return torch.where(guides[:, network.JITTER] == network.BLURRED, target, rescaled)


def find_errors(picture: Tensor, target: Tensor, gain: Tensor, step: float = 1) -> Tensor:
    """Each view's mean squared error, after the tone curve.

    The curve makes a noisy target darker on average. With a `step` below 1 it is followed only that
    far toward the target, and then extended in a straight line, which lessens that bias.
    """
    color = picture[:, COLOR] * gain
    start = color.detach()
    rise = tone_curve(torch.lerp(start, target[:, COLOR] * gain, step)) - tone_curve(start)
    difference = tone_curve(color) - tone_curve(start) - rise / step
    return (difference**2 + 0.25 * (picture[:, ALPHA] - target[:, ALPHA]) ** 2).mean((1, 2, 3))


def find_brightness_errors(picture: Tensor, target: Tensor, gain: Tensor) -> Tensor:
    """The logarithm of the ratio of each view's means."""
    own, right = (
        (each[:, COLOR] * gain).clamp(max=GLINT).mean((1, 2, 3)) for each in (picture, target)
    )
    return torch.log((own + 1e-3) / (right + 1e-3))


def find_loss(
    weights: Weights,
    guides: Tensor,
    sums: Tensor,
    stops: Tensor,
    add: network.AddTaps = network.add_taps,
) -> Tensor:
    """A view may be a dark or a bright part of a picture, so `stops` vary its exposure."""
    target = find_target(guides, sums)
    gain = network.exposure_gain(target[:, COLOR], target[:, ALPHA]) * torch.exp2(stops[0])
    own_gain = network.exposure_gain(network.scattered_light(guides), guides[:, network.COVERAGE])
    own_gain = own_gain * torch.exp2(stops[1])
    features = network.make_features(guides, own_gain)
    heads = network.run_layers(weights, features.half() if features.is_cuda else features)
    picture = network.apply_filters(guides, own_gain, heads, add)
    samples = guides[:, SAMPLES].mean((1, 2, 3))
    error = find_errors(picture, target, gain, TARGET_STEP) + ERROR_FLOOR * samples**-0.7 + 2e-6
    shift = (find_brightness_errors(picture, target, gain) ** 2 + 4e-6).sqrt()
    return (
        error.log() + BRIGHTNESS_WEIGHT * (samples / BRIGHTNESS_SAMPLES).clamp(max=1) * shift
    ).mean()


def draw_batch(guides: Tensor, sums: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Random noisy views and their sums, each shifted, flipped and with its colours swapped."""
    device, side = guides.device, guides.shape[-1]

    def draw(limit: int, *shape: int) -> Tensor:
        return torch.randint(limit, (*shape, count, 1, 1, 1), device=device)

    # What a shift uncovers is mirrored, as it is where a picture does not fill its sheet.
    (flips_x, flips_y, transposes), places = draw(2, 3).bool(), torch.arange(side, device=device)
    across, down = places + draw(MOST_SHIFT + 1), places[:, None] + draw(MOST_SHIFT + 1)
    across, down = (torch.minimum(each, 2 * side - 1 - each) for each in (across, down))
    x, y = torch.where(transposes, down, across), torch.where(transposes, across, down)
    pixels = torch.where(flips_y, side - 1 - y, y) * side + torch.where(flips_x, side - 1 - x, x)

    order = torch.arange(guides.shape[2], device=device)[:, None, None].repeat(count, 1, 1, 1)
    hues = torch.rand(count, 3, 1, 1, device=device).argsort(1)
    for channels in COLOR, ALBEDO, SEEN:
        order[:, channels] = channels.start + hues
    sideways = slice(NORMAL.start, NORMAL.start + 2)
    order[:, sideways] = torch.where(transposes, order[:, sideways].flip(1), order[:, sideways])

    views = draw(len(sums))
    batch = guides.flatten(-2)[views, draw(NOISY_RENDERS), order, pixels]
    signs = 1 - 2.0 * torch.cat([flips_x, flips_y], 1)
    batch[:, sideways] *= torch.where(transposes, -signs.flip(1), signs)
    sum_order = torch.cat([order[:, :4], order[:, 3:4] + 1], 1)
    return batch, sums.flatten(-2)[views, sum_order, pixels]


def orthogonalise(matrices: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Muon (Jordan et al. 2024)."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x  # Most CPUs are far slower with it.
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x.float()


class Trainer:
    """Muon trains the hidden layers' matrices, and Adam the heads and the biases."""

    def __init__(self, batch: int, device: torch.device) -> None:
        self.batch, self.device = batch, device
        self.weights = Weights(*(part.to(device).requires_grad_() for part in initial_weights()))
        self.shortcuts = shortcut_matrices().to(device)
        self.means = [torch.zeros_like(part) for part in self.weights]
        self.squares = [torch.zeros_like(part) for part in self.weights]
        self.is_head = torch.tensor([layer.kind == Kind.HEAD for layer in LAYERS], device=device)
        self.pace = torch.zeros((), device=device)
        """The share of the full learning rates."""
        self.top_pace = 1.0
        self.mean_loss = torch.zeros((), device=device)
        self.find_loss: Callable[..., Tensor] = find_loss
        if device.type == "cuda":
            import gpu_taps  # It needs CuPy, which the CPU does not.

            # Compiling overlaps with rendering, which would spoil any timing of kernels.
            options = {"unroll_reductions_threshold": 9, "triton.autotune_pointwise": False}
            compiled = torch.compile(find_loss, options=options, dynamic=False)
            self.find_loss = partial(compiled, add=gpu_taps.add_taps)

    def start_from(self, weights: Weights) -> None:
        matrices, biases = (part.detach() for part in self.weights)
        matrices.copy_(weights.matrices.to(self.device) - self.shortcuts)
        biases.copy_(weights.biases)
        self.top_pace = CONTINUING_PACE

    def whole_weights(self) -> Weights:
        return Weights(self.weights.matrices + self.shortcuts, self.weights.biases)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def update(self, gradients: tuple[Tensor, ...]) -> None:
        finite = [torch.nan_to_num(each / LOSS_SCALE, 0, 0, 0) for each in gradients]
        clipped = [each / finite[0].norm().clamp(min=1) for each in finite]
        adam_steps = []
        for mean, square, gradient in zip(self.means, self.squares, clipped, strict=True):
            mean.lerp_(gradient, 0.05)
            square.lerp_(gradient**2, 0.01)
            adam_steps.append(ADAM_RATE * mean / (square.sqrt() + 1e-9))
        matrices, biases = self.weights
        direction = orthogonalise(torch.lerp(self.means[0], clipped[0], 0.05))
        muon_step = MUON_RATE * (direction + WEIGHT_DECAY * matrices)
        matrices -= self.pace * torch.where(self.is_head[:, None, None], adam_steps[0], muon_step)
        biases -= self.pace * adam_steps[1]

    def step(self, guides: Tensor, sums: Tensor) -> None:
        stops = torch.randn(2, self.batch, 1, 1, 1, device=self.device)
        loss = self.find_loss(self.whole_weights(), *draw_batch(guides, sums, self.batch), stops)
        self.update(torch.autograd.grad(LOSS_SCALE * loss, tuple(self.weights)))
        self.mean_loss.lerp_(loss.detach(), 0.002)

    def compile(self, guides: Tensor, sums: Tensor) -> None:
        """Takes a step that changes no weight. It may run while the GPU is busy rendering."""
        # cuDNN remembers its choices apart for this flag, so it will time the real ones later.
        torch.backends.cudnn.deterministic = True
        self.step(guides, sums)
        torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark = False, True

    def prepare_step(self, guides: Tensor, sums: Tensor) -> Callable[[], None]:
        """On a GPU it is a CUDA graph, since launching its kernels takes longer than they do."""
        if self.device.type != "cuda":
            return lambda: self.step(guides, sums)
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step(guides, sums)
        with torch.cuda.graph(graph, stream=stream):
            self.step(guides, sums)
        return lambda: graph.replay()

    def run(self, step: Callable[[], None], count: int) -> None:
        for done in range(count):
            self.pace.fill_(self.top_pace * min((done + 1) / WARM_UP_STEPS, 1 - done / count))
            step()
            if (done + 1) % 5000 == 0:
                print(f"step {done + 1}: loss {self.mean_loss.item():.3f}", flush=True)


def upload(examples: Examples, scenes: slice, device: torch.device) -> tuple[Tensor, Tensor]:
    """By view, and with the channels before the rows."""
    uploaded = []
    for array in examples.guides[scenes], examples.sums[scenes]:
        tensor = torch.empty(np.moveaxis(array, -1, -3).shape, device=device)
        for place, scene in zip(tensor, array, strict=True):
            place.copy_(torch.from_numpy(scene).to(device).movedim(-1, -3))
        uploaded.append(tensor.flatten(0, 1))
    return uploaded[0], uploaded[1]


def report(weights: Weights, guides: Tensor, sums: Tensor) -> None:
    """The targets' own noise is in these figures, so they serve only to compare networks."""
    for render in range(NOISY_RENDERS):
        noisy = guides[:, render]
        target = find_target(noisy, sums)
        gain = network.exposure_gain(target[:, COLOR], target[:, ALPHA])
        with torch.no_grad():
            pictures = noisy, network.denoise(weights, noisy)
        raw, clean = (
            -10 * (find_errors(each, target, gain) + 1e-6).log10().mean() for each in pictures
        )
        samples = functional.adaptive_max_pool2d(noisy[:, SAMPLES], 1).median()
        print(f"held out, at about {samples:.0f} samples: {raw:.2f} dB raw, {clean:.2f} denoised")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS_FILE)
    parser.add_argument("--start-from", type=Path, help="weights to go on training")
    parser.add_argument("--scenes", type=int, default=1300, help="each takes 27 MB on the device")
    parser.add_argument("--steps", type=int, default=68_000)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--workers", type=int, default=11, help="processes that render")
    return parser.parse_args()


def main() -> None:
    arguments, start = parse_arguments(), time.monotonic()
    examples = Examples(arguments.scenes, arguments.seed, arguments.device)
    finished = examples.start(arguments.workers)
    torch.manual_seed(arguments.seed)
    device = torch.device(arguments.device)
    trainer = Trainer(arguments.batch, device)
    if arguments.start_from:
        trainer.start_from(Weights.load(arguments.start_from))
    held_out = max(arguments.scenes // HELD_OUT_SHARE, 1)
    next(finished)
    trainer.compile(*upload(examples, slice(1), device))
    list(finished)
    print(f"rendered after {time.monotonic() - start:.0f} s", flush=True)
    data = upload(examples, slice(held_out, None), device)
    trainer.run(trainer.prepare_step(*data), arguments.steps)
    trainer.whole_weights().save(arguments.output)
    print(f"trained after {time.monotonic() - start:.0f} s")
    report(
        Weights(*(part.to(device) for part in Weights.load(arguments.output))),
        *upload(examples, slice(held_out), device),
    )


if __name__ == "__main__":
    main()
