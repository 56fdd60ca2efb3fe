"""Turns figures into the marked regions of docs/performance.md."""

import json
import re
import statistics
from collections.abc import Callable, Iterable
from pathlib import Path

from races.renderers import PEERS, US, BenchError, Figures

# Mrays/s of a bare OptiX 9 path tracer on an H100 80 GB. It is not run here.
OPTIX = {"sponza-clay": 737, "dragon-clay": 1132}


def number(value: float) -> str:
    """Three figures or more, without an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def times(ratio: float) -> str:
    """Bold where we lose."""
    return f"**{number(ratio)}**" if ratio < 1 else number(ratio)


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1), *lines[1:]])


def provenance(part: Figures) -> str:
    peers = [
        f"{name} {version}" for name, version in part.get("versions", {}).items() if name != US
    ]
    return f"On {part['device']}" + (f", with {', '.join(peers)}." if peers else ".")


def efficiency(result: Figures) -> float:
    return float(1 / (result["relmse"] * result["seconds"]))


def efficiency_ratios(truth: Figures, peer: str) -> dict[str, float]:
    """Ours over the peer's, in the scenes that it draws right."""
    return {
        name: efficiency(scene[US]) / efficiency(scene[peer])
        for name, scene in truth["scenes"].items()
        if scene[peer]["agrees"]
    }


def truth_region(truth: Figures) -> str:
    ratios = {peer: efficiency_ratios(truth, peer) for peer in PEERS}
    rows, notes = [], []
    for name, scene in truth["scenes"].items():
        values = [
            number(efficiency(scene[each])) if scene[each]["agrees"] else "wrong"
            for each in (US, *PEERS)
        ]
        gains = [times(ratios[peer][name]) if name in ratios[peer] else "" for peer in PEERS]
        rows.append([f"`{name}`", *values, *gains])
        notes += [
            f"{peer}'s `{name}` is wrong, and left out of its mean: the picture is off by "
            f"{scene[peer]['mean']:+.1%}, and its worst block by {scene[peer]['block']:.0%}."
            for peer in PEERS
            if name not in ratios[peer]
        ]
    means = [
        times(statistics.geometric_mean(each.values())) if each else "" for each in ratios.values()
    ]
    rows.append(["Geometric mean", *[""] * (1 + len(PEERS)), *means])
    header = ["Efficiency", "Ours", *PEERS, *(f"Times {peer}" for peer in PEERS)]
    plot = "![Our efficiency over each peer's, by scene](performance/truth.png)"
    return "\n\n".join([table(header, rows), "\n".join([provenance(truth), *notes]), plot])


def materials_region(materials: Figures) -> str:
    rows = []
    for name, scene in materials["scenes"].items():
        speeds = [scene[each]["msamples"] for each in (US, "Cycles")]
        row = [f"`{name}`", " / ".join(map(number, speeds))]
        for measure in ("trimmed_error_per_sample", "error_per_sample"):
            errors = [scene[each][measure] for each in (US, "Cycles")]
            gain = speeds[0] / speeds[1] * errors[1] / errors[0]
            row += [" / ".join(map(number, errors)), times(gain)]
        rows.append([*row, f"{scene['mean']:+.1%}, {scene['block']:.0%}"])
    header = [
        *("Ours / Cycles", "Msamples/s", "Error per sample, trimmed", "Times at equal error"),
        *("Untrimmed", "Times", "Difference: mean, worst block"),
    ]
    return f"{table(header, rows)}\n\n{provenance(materials)}"


def embree_region(embree: Figures) -> str:
    rows = []
    for name, scene in embree["scenes"].items():
        for quality, tree in scene.items():
            row = [f"`{name}`, {quality}"]
            for rays in (tree["diffuse"], tree["shadow"]):
                ours, theirs = rays["mrays"], rays["embree_mrays"]
                row += [f"{number(ours)} / {number(theirs)}", times(ours / theirs)]
            ours, theirs = tree["build_seconds"], tree["embree_build_seconds"]
            rows.append([*row, f"{number(ours)} / {number(theirs)}", times(theirs / ours)])
    header = ["Ours / Embree", "Diffuse, Mrays/s", "Times", "Shadow, Mrays/s", "Times"]
    return f"{table([*header, 'Build, s', 'Times'], rows)}\n\n{provenance(embree)}"


def threads_region(threads: Figures) -> str:
    gains = [threads["threads"], threads["processes"]]
    row = [str(threads["cores"]), *map(number, gains), f"{gains[0] / gains[1]:.0%}"]
    header = ["Cores", "Speed-up with threads", "With a process on each core", "Share reached"]
    return f"{table(header, [row])}\n\n{provenance(threads)}"


def gpu_region(gpu: Figures) -> str:
    ours, rows = gpu["ours"], []
    for name, optix in OPTIX.items():
        rate, mitsuba = ours[name]["mrays"], gpu.get("mitsuba", {}).get(name)
        if mitsuba is None or not mitsuba["agrees"]:
            against = ["not run" if mitsuba is None else "wrong", ""]
        else:
            against = [number(mitsuba["mrays"]), times(rate / mitsuba["mrays"])]
        # The quoted figures say nothing of another card.
        quoted = times(rate / optix) if "H100" in gpu["device"] else ""
        rows.append([f"`{name}`", number(rate), *against, number(optix), quoted])
    rows.append(["`sponza`", number(ours["sponza"]["mrays"]), *[""] * 4])
    header = ["Mrays/s", "Ours", "Mitsuba", "Times", "OptiX 9 on an H100, quoted", "Times"]
    helmet = ours["helmet"]
    return (
        f"{table(header, rows)}\n\n`helmet` takes {helmet['seconds']:.2f} s for the process, of "
        f"which {helmet['rendering']:.2f} s is rendering.\n{provenance(gpu)}\n\n"
        "![Rays a second in the clay scenes](performance/gpu.png)"
    )


REGIONS: dict[str, Callable[[Figures], str]] = {
    "truth": truth_region,
    "materials": materials_region,
    "embree": embree_region,
    "threads": threads_region,
    "gpu": gpu_region,
}


def replace_region(page: str, name: str, text: str) -> str:
    start, end = f"<!-- peers.py: {name} -->", "<!-- end -->"
    # A region holds no comment, so one that lacks its end cannot swallow the next.
    pattern = f"{re.escape(start)}((?!<!--).)*{re.escape(end)}"
    page, count = re.subn(pattern, lambda _: f"{start}\n\n{text}\n\n{end}", page, flags=re.DOTALL)
    if count != 1:
        raise BenchError(f"the page must have {start} once, with {end} after it")
    return page


def rounded(figures: Figures) -> Figures:
    short: Figures = json.loads(json.dumps(figures), parse_float=lambda x: float(f"{float(x):.4g}"))
    return short


def merge_into(path: Path, parts: Figures) -> Figures:
    """Replaces these parts in a file of figures, and returns all that it then holds."""
    figures: Figures = (json.loads(path.read_text()) if path.exists() else {}) | parts
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(figures, indent=1) + "\n")
    return figures


def publish(docs: Path, parts: Figures) -> None:
    if unknown := set(parts) - set(REGIONS):
        raise BenchError(f"these are not figures that --save wrote: {', '.join(sorted(unknown))}")
    figures = merge_into(docs / "performance/figures.json", parts)
    path = docs / "performance.md"
    page = path.read_text()
    for name, part in figures.items():
        page = replace_region(page, name, REGIONS[name](part))
    path.write_text(page)

    from races import plots  # Here, so that measuring needs no matplotlib.

    plots.draw(figures, docs / "performance")
