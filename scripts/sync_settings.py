#!/usr/bin/python3
"""Remakes the files that repeat the table of settings, from a built heliograph program.

They are docs/command-line.md, the settings in docs/scene.schema.json, docs/recipe.schema.json, and
Python's keywords.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recipe_schema import make_recipe_schema

ROOT = Path(__file__).resolve().parents[1]
HEADER = (ROOT / "include/heliograph/settings.h").read_text("utf-8")
GROUPS = re.findall(r"^    HELIO_GROUP_(\w+),", HEADER, re.MULTILINE)
TYPES = re.findall(r"^    HELIO_TYPE_(\w+),", HEADER, re.MULTILINE)
FLAGS = {name: int(bit) for name, bit in re.findall(r"HELIO_SETTING_(\w+) = (\d+),", HEADER)}

# These agree with src/import/native/settings.c, as tests/import/test_scene_schema.py checks.
SECTIONS = {
    "render": ("PICTURE", "VIEWPOINT", "LENS", "SEQUENCE"),
    "world": ("WORLD",),
    "finish": ("FINISH",),
    "techniques": ("TECHNIQUES",),
}
# These keywords take more than their settings do, such as a value for each view.
PYTHON_TYPES = dict.fromkeys(
    ("seed", "fov", "time", "env_strength", "env_rotation"), "ArrayLike"
) | {
    "env": "Light | Sequence[Light | None]",
    "exposure": 'Literal["auto"] | float',
}
# batch() takes these itself, or has no use for them.
NOT_BATCH_KEYWORDS = ("output", "events", "help")
BATCH_TYPES = {
    "recipe": "Path | Mapping[str, Any]",
    "lights": "Path | Mapping[str, Any] | Sequence[Mapping[str, Any]]",
    "env": "Path | ArrayLike",
    "list": "Path",
    "stats": "Path",
}
SECOND_KEYS = {"env": "environment", "env_strength": "strength", "env_rotation": "rotation"}
AMBIENT = {"$ref": "#/$defs/color", "description": "The Whitted integrator's ambient light."}

Rule = dict[str, Any]


@dataclass
class Setting:
    name: str
    form: str
    group: str
    type: str
    count: int
    flags: set[str]
    help: str
    low: float
    high: float | None  # None is no limit.

    @property
    def key(self) -> str:
        return self.name.replace("-", "_")

    @property
    def words(self) -> list[str]:
        return [word for word in self.form.split("|") if word[0].islower()]

    @property
    def takes_numbers(self) -> bool:
        return self.type == "UINT64" or self.low != self.high


def ask(program: Path, *words: str) -> str:
    return subprocess.run([program, *words], capture_output=True, text=True, check=True).stdout


def read_settings(program: Path, *command: str) -> list[Setting]:
    """The library's table, or the options of a command, whose own rows are in the group NONE."""
    return [
        Setting(
            row["name"],
            row["form"] or "on|off",
            GROUPS[row["group"]],
            TYPES[row["type"]],
            row["count"],
            {name for name, bit in FLAGS.items() if row["flags"] & bit},
            row["help"],
            row["low"],
            row["high"],
        )
        for row in json.loads(ask(program, "--help=json", *command))
    ]


def is_in_scene_files(setting: Setting) -> bool:
    names_a_file = setting.type == "TEXT" and "PATH" in setting.flags
    has_section = any(setting.group in groups for groups in SECTIONS.values())
    return has_section and "MACHINE" not in setting.flags and not names_a_file


def number_rules(setting: Setting) -> list[Rule]:
    if setting.type == "UINT64":
        return [{"type": "integer", "minimum": 0, "maximum": 2**53 - 1}]
    number: Rule = {"type": "integer" if setting.type == "UINT32" else "number"}
    for name, limit in (
        ("exclusiveMinimum" if "ABOVE" in setting.flags else "minimum", setting.low),
        ("exclusiveMaximum" if "BELOW" in setting.flags else "maximum", setting.high),
    ):
        if limit is not None:
            number[name] = int(limit) if limit % 1 == 0 and abs(limit) < 1e9 else limit
    if setting.count == 1:
        return [number]
    array = {"type": "array", "items": number, "minItems": setting.count, "maxItems": setting.count}
    return [number, array, {"$ref": "#/$defs/hex"}] if "R,G,B" in setting.form else [array]


def schema_rule(setting: Setting, passes: list[str]) -> Rule:
    rules: list[Rule] = []
    if setting.type == "TEXT":
        rules.append({"type": "string", "minLength": 1})
        rules.append({"type": "integer", "minimum": 0, "maximum": 2**32 - 1})
    elif setting.type == "PASSES":
        rules.append({"type": "array", "items": {"enum": passes}})
    elif words := setting.words:
        switches = [True, False] if "on" in words else []
        rules.append({"enum": [*switches, *words, *(["environment"] if "env" in words else [])]})
    if setting.takes_numbers:
        rules += number_rules(setting)
    if setting.form.endswith("|FILE"):
        rules.append({"type": "string", "pattern": "^[^#]"})
    return (rules[0] if len(rules) == 1 else {"anyOf": rules}) | {"description": setting.help}


def make_schema(schema: str, settings: list[Setting], passes: list[str]) -> str:
    """The definitions of the sections are replaced, and the rest is kept as it was written."""
    text = ""
    for section, groups in SECTIONS.items():
        rules = {
            setting.key: schema_rule(setting, passes)
            for setting in settings
            if setting.group in groups and is_in_scene_files(setting)
        }
        for key in [key for key in SECOND_KEYS if key in rules]:
            rules[SECOND_KEYS[key]] = {"$ref": f"#/$defs/{section}/properties/{key}"}
        if section == "world":
            rules["ambient"] = AMBIENT
        lines = "".join(f'        "{key}": {json.dumps(rule)},\n' for key, rule in rules.items())
        text += (
            f'    "{section}": {{\n      "type": "object",\n      "properties": {{\n{lines}'
            '        "comment": true\n      },\n      "additionalProperties": false\n    },\n'
        )
    start, end = schema.index('    "render": {\n'), schema.index('    "camera": {\n')
    return schema[:start] + text + schema[end:]


def recipe_rules(options: list[Setting], passes: list[str]) -> dict[str, Rule]:
    rules = {
        option.name: schema_rule(option, passes)
        for option in options
        if option.flags & {"SAMPLES", "OUTPUT"} or option.name in ("views", "distance", "poses")
    }
    rules["background"]["anyOf"][0]["enum"].remove("environment")  # Only scene files say so.
    size = rules["resolution"]
    rules["resolution"] = {"anyOf": [size["items"], size], "description": size.pop("description")}
    return rules


def annotation(setting: Setting, special_types: dict[str, str]) -> str:
    if setting.key in special_types:
        return special_types[setting.key]
    whole_types = {"BOOL": "bool", "PASSES": "Iterable[str]", "DEVICE": "str"}
    if setting.type in whole_types:
        return whole_types[setting.type]
    if setting.type == "TEXT":
        return "Path" if "PATH" in setting.flags else "int | str"
    parts = ["bool"] if "on" in setting.words else []
    if "PATH" in setting.flags:
        parts.append("Path")
    elif setting.words:
        parts.append(f"Literal[{', '.join(map(json.dumps, setting.words))}]")
    if setting.takes_numbers:
        number = "float" if setting.type in ("FLOAT", "DOUBLE") else "int"
        parts.append(number if setting.count == 1 else "ArrayLike")
    return " | ".join(parts)


def declare(settings: Iterable[Setting], special_types: dict[str, str]) -> str:
    return "".join(f"    {row.key}: {annotation(row, special_types)} | None\n" for row in settings)


def make_batch_keywords(options: list[Setting]) -> str:
    options = [row for row in options if row.name not in NOT_BATCH_KEYWORDS]
    keys = "".join(f'    "{row.name}",\n' for row in options if row.group == "TECHNIQUES")
    pairs = "".join(f'    "{row.name}": "{row.form[1]}",\n' for row in options if row.count == 2)
    return f'''"""Made from the options of batch by scripts/sync_settings.py. Do not edit it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from ._keywords import Path

# The options that follow --set.
SET_KEYS = (
{keys})
# What stands between the two numbers of an option. Three have commas.
SEPARATORS = {{
{pairs}}}


class BatchOptions(TypedDict, total=False):
    """The options of `heliograph batch`. One that is None is left out."""

{declare(options, BATCH_TYPES)}'''


def make_keywords(settings: list[Setting]) -> str:
    def members(*groups: str) -> str:
        return declare((row for row in settings if row.group in groups), PYTHON_TYPES)

    device = "".join(f'    "{row.name}",\n' for row in settings if "MACHINE" in row.flags)
    text = "".join(f'    "{row.name}",\n' for row in settings if row.type == "TEXT")
    of_a_render = set(GROUPS) - {"NONE", "MODEL", "SEQUENCE"}
    return f'''"""Made from the table of settings by scripts/sync_settings.py. Do not edit it."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._environment import Environment

Path: TypeAlias = str | os.PathLike[str]
Light: TypeAlias = Path | ArrayLike | Environment

DEVICE_SETTINGS = (
{device})
TEXT_SETTINGS = (
{text})


class ModelKeywords(TypedDict, total=False):
{members("MODEL")}

class RenderKeywords(TypedDict, total=False):
{members(*of_a_render)}'''


def make_files(program: Path) -> dict[Path, str]:
    settings = read_settings(program)
    batch_options = read_settings(program, "batch")
    passes = ask(program, "--complete", "render", "--passes", "").split()
    schema = ROOT / "docs/scene.schema.json"
    return {
        ROOT / "docs/command-line.md": ask(program, "--help=markdown"),
        schema: make_schema(schema.read_text("utf-8"), settings, passes),
        ROOT / "python/heliograph/_keywords.py": make_keywords(settings),
        ROOT / "python/heliograph/_batch_keywords.py": make_batch_keywords(batch_options),
        ROOT / "docs/recipe.schema.json": make_recipe_schema(recipe_rules(batch_options, passes)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/heliograph")
    parser.add_argument("--check", action="store_true", help="only fail if a file is out of date")
    arguments = parser.parse_args()
    for path, text in make_files(arguments.program).items():
        if path.exists() and path.read_text("utf-8") == text:
            continue
        if arguments.check:
            sys.exit(f"{path} is out of date; build, and run scripts/sync_settings.py")
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
