"""The published schema and the reader must agree on what a scene is."""

import copy
import functools
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from jsonschema import Draft202012Validator

PROGRAM = os.environ["HELIOGRAPH"]
REPOSITORY = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((REPOSITORY / "docs/scene.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
DEFINITIONS = SCHEMA["$defs"]

IMAGE = "checker.png"
MODEL = "triangle.obj"
PART = {"material": {}, "weight": 1}

# One of everything, placed so that no probe below breaks a rule that a schema cannot state.
SCENE = {
    "heliograph": 1,
    "render": {},
    "world": {},
    "finish": {},
    "techniques": {},
    "cameras": [{"eye": [7, 8, 9], "look_at": [7, 8, 0], "keys": [{"time": 0}]}],
    "materials": {
        name: {"type": name} for name in DEFINITIONS["material"]["properties"]["type"]["enum"]
    }
    | {
        "mix": {"type": "mix", "parts": [dict(PART)]},
        "textured": {"textures": {"color": {"file": IMAGE}}},
    },
    "objects": [{"shape": "sphere", "keys": [{"time": 0}]}, {"shape": "box"}, {"model": MODEL}],
    "lights": [
        {"type": "point", "position": [7, 8, 9]},
        {"type": "spot", "position": [7, 8, 9], "outer_angle": 179},
        {"type": "directional"},
        {"type": "area"},
    ],
}

# Each object in that scene, with the definition that describes it.
SITES = [
    ((), SCHEMA),
    *(((name,), DEFINITIONS[name]) for name in ("render", "world", "finish", "techniques")),
    (("cameras", 0), DEFINITIONS["camera"]),
    (("cameras", 0, "keys", 0), DEFINITIONS["camera_key"]),
    *((("materials", name), DEFINITIONS["material"]) for name in SCENE["materials"]),
    (("materials", "mix", "parts", 0), DEFINITIONS["part"]),
    (("materials", "textured", "textures"), DEFINITIONS["textures"]),
    (("materials", "textured", "textures", "color"), DEFINITIONS["texture"]),
    *((("objects", index), DEFINITIONS["object"]) for index in range(3)),
    (("objects", 0, "keys", 0), DEFINITIONS["object_key"]),
    *((("lights", index), DEFINITIONS["light"]) for index in range(4)),
]

PROBES = [
    -1,
    0,
    0.5,
    2,
    200,
    1e13,
    True,
    "#102030",
    "#aBc",
    "#1234",
    [1, 1],
    [0, 0, 0],
    [2, 2, 2],
    [],
    {},
]
# The values of these keys name files and materials, which only the reader can look for.
NAMES = {"model": MODEL, "file": IMAGE, "material": "mirror"} | dict.fromkeys(
    DEFINITIONS["textures"]["properties"], IMAGE
)
OTHER_FORMS = [("ward", "roughness"), ("emitter", "color")]


def changed(path, key, value):
    scene = copy.deepcopy(SCENE)
    site = scene
    for step in path:
        site = site[step]
    site[key] = value
    return scene


def choices_in(rule):
    if "$ref" in rule:
        return choices_in(functools.reduce(dict.get, rule["$ref"].split("/")[1:], SCHEMA))
    return rule.get("enum", []) + [
        name for part in rule.get("anyOf", []) for name in choices_in(part)
    ]


def probes_for(key, rule):
    edges = [
        rule[limit] + step
        for limit in ("minimum", "maximum")
        if limit in rule
        for step in (-1, 0, 1)
    ]
    if key == "inner_angle":  # Its limit is another key's value.
        edges = []
    if key == "parts":
        return [[PART] * count for count in (0, 1, 4, 5)]
    if key in NAMES and rule.get("$ref") not in ("#/$defs/color", "#/$defs/tint", "#/$defs/share"):
        return [NAMES[key], *(probe for probe in PROBES if not isinstance(probe, str))]
    return PROBES + edges + choices_in(rule)


class SchemaTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / IMAGE).write_bytes((REPOSITORY / "examples/models" / IMAGE).read_bytes())
        (self.folder / MODEL).write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")

    def diagnostics(self, path):
        """The reader's error or warnings, as one text."""
        result = subprocess.run(
            [PROGRAM, "info", path, "--json"], capture_output=True, text=True, check=False
        )
        if result.returncode == 0:
            return "\n".join(json.loads(result.stdout)["warnings"])
        self.assertTrue(result.stderr.startswith("heliograph: error: "), result.stderr)
        return result.stderr

    def diagnostics_of(self, scene):
        path = self.folder / "scene.json"
        path.write_text(json.dumps(scene))
        return self.diagnostics(path)

    def reader_keys(self, path):
        listing = self.diagnostics_of(changed(path, "nonsense", 1)).split("the keys here are ")[1]
        return listing.split(", ")

    def test_the_schema_is_one(self):
        Draft202012Validator.check_schema(SCHEMA)

    def test_examples_satisfy_both(self):
        examples = sorted((REPOSITORY / "examples").glob("*.json"))
        self.assertGreater(len(examples), 5)
        for example in examples:
            with self.subTest(example.name):
                VALIDATOR.validate(json.loads(example.read_text()))
                self.assertEqual(self.diagnostics(example), "")

    def test_scenes_in_the_manual_satisfy_both(self):
        manual = (REPOSITORY / "docs/scene-format.md").read_text()
        scenes = [json.loads(text) for text in re.findall(r"```json\n(.*?)```", manual, re.DOTALL)]
        self.assertTrue(scenes)
        for scene in [*scenes, SCENE]:
            VALIDATOR.validate(scene)
            self.assertEqual(self.diagnostics_of(scene), "")

    def test_both_know_the_same_keys(self):
        for path, definition in SITES:
            known = self.reader_keys(path)
            self.assertLessEqual(set(known), set(definition["properties"]), path)
            for key in {*definition["properties"], "nonsense"} - {*known, "comment"}:
                errors = VALIDATOR.iter_errors(changed(path, key, None))
                # The schema must refuse the key itself, not only this value of it.
                self.assertTrue({tuple(error.path) for error in errors} - {(*path, key)}, key)

    def test_both_accept_the_same_values(self):
        tried = set()
        for path, definition in SITES:
            for key in self.reader_keys(path):
                # A key is tried at its first site, and again where a type gives it another form.
                form = path if (*path[1:], key) in OTHER_FORMS else None
                if (id(definition), key, form) in tried:
                    continue
                tried.add((id(definition), key, form))
                for value in probes_for(key, definition["properties"][key]):
                    self.check_agreement(path, key, value)

    def check_agreement(self, path, key, value):
        scene = changed(path, key, value)
        diagnostics = self.diagnostics_of(scene)
        if "nothing to show" in diagnostics or "are the same point" in diagnostics:
            return
        with self.subTest(path=path, key=key, value=value):
            self.assertEqual(VALIDATOR.is_valid(scene), not diagnostics, diagnostics)
            listed = re.search(rf"\b{re.escape(key)}: must be one of (.*)", diagnostics)
            for choice in listed[1].split(", ") if listed else []:
                errors = VALIDATOR.iter_errors(changed(path, key, choice))
                self.assertNotIn((*path, key), [tuple(error.path) for error in errors], choice)
