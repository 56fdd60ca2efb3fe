#!/usr/bin/python3
"""Checks that includes run one way, as docs/architecture.md describes."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include/heliograph.h"
SERVICES = (PUBLIC, "src/base", "src/image")
PROGRAM = (PUBLIC, "apps/common")

# Data flows through these in order, and each may include those before it.
FLOW = (
    "settings",
    "scene",
    "import",
    "bvh",
    "compile",
    "device",
    "film",
    "denoise",
    "render",
    "dataset",
)

# What each folder may include besides itself. Tests and benchmarks may include anything.
ALLOWED = {
    "include": (),
    "src/kernel": (),
    "src/base": (PUBLIC,),
    "src/image": (PUBLIC, "src/base", "src/kernel/util"),
    **{
        f"src/{folder}": (*SERVICES, "src/kernel", *(f"src/{above}" for above in FLOW[:place]))
        for place, folder in enumerate(FLOW)
    },
    "src/settings": SERVICES,
    "apps/common": (PUBLIC,),
    "apps/cli": PROGRAM,
    "apps/batch": PROGRAM,
    "apps/viewer": PROGRAM,
    "apps/mpi": PROGRAM,
    "python": (PUBLIC,),
    "examples": (PUBLIC,),
}

# Where any target looks for a header, after the folder of the file that includes it.
SEARCH_PATH = ("include", "src", "apps/common")
SUFFIXES = {".c", ".h", ".cpp", ".cu", ".cuh"}
DIRECTIVE = re.compile(r'\s*#\s*include\b\s*(?:["<](?P<name>[^">]+)[">])?')


def list_sources(root: Path) -> list[Path]:
    """Relative to the root. A folder that has no rule yet is among them."""
    tops = {Path(folder).parts[0] for folder in ALLOWED}
    paths = (path for top in tops for path in (root / top).rglob("*"))
    return sorted(path.relative_to(root) for path in paths if path.suffix in SUFFIXES)


def find_header(root: Path, source: Path, name: str) -> Path | None:
    """None for a header of the system or of another library."""
    candidates = (Path(folder, name) for folder in (source.parent, *SEARCH_PATH))
    return next((path for path in candidates if (root / path).is_file()), None)


def judge(root: Path, source: Path, folder: str, name: str | None) -> str | None:
    """What is wrong with including `name`, if anything."""
    if name is None:
        return "name the header itself, not a macro"
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return f'name {name} from a folder on the include path, without ".." or a leading "/"'
    header = find_header(root, source, name)
    allowed = (folder, *ALLOWED[folder])
    if header is None or any(header.is_relative_to(place) for place in allowed):
        return None
    return f"{folder} may not include {header}, only {', '.join(allowed)}"


def find_faults(root: Path, source: Path) -> Iterator[str]:
    folder = next((folder for folder in ALLOWED if source.is_relative_to(folder)), None)
    if folder is None:
        yield f"{source}: its folder has no place in the flow; give it one in {Path(__file__).name}"
        return
    for number, line in enumerate((root / source).read_text("utf-8").splitlines(), start=1):
        directive = DIRECTIVE.match(line)
        if directive and (fault := judge(root, source, folder, directive["name"])):
            yield f"{source}:{number}: {fault}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the top of the repository")
    root = parser.parse_args().root
    sources = list_sources(root)
    if not sources:
        sys.exit(f"{root}: no sources found; give the top of the repository")
    if faults := [fault for source in sources for fault in find_faults(root, source)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
