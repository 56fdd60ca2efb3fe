"""The published schema and the reader must agree on what a scene is."""

import functools
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from jsonschema import Draft202012Validator

READER = Path(os.environ["HELIOGRAPH"]).parent / "tests/scene_diagnostics"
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
SCENE_TEXT = json.dumps(SCENE)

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
    scene = json.loads(SCENE_TEXT)
    site = scene
    for step in path:
        site = site[step]
    site[key] = value
    return scene


def schema_faults(path, key, value):
    """The paths at which the schema refuses the changed scene.

    The schema judges each section, and each entry of a collection, on its own, and SCENE is valid.
    So only the changed part is validated, which is many times as fast.
    """
    scene = changed(path, key, value)
    section, entry = (*path, None, None)[:2]
    kept = {"heliograph", section or key}
    scene = {name: part for name, part in scene.items() if name in kept}
    if isinstance(entry, int):
        scene[section] = [scene[section][entry]]
    elif entry is not None:
        scene[section] = {entry: scene[section][entry]}
    faults = {tuple(error.path) for error in VALIDATOR.iter_errors(scene)}
    return faults if entry is None else {(section, entry, *fault[2:]) for fault in faults}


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
        self.reader = subprocess.Popen(
            [READER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def tearDown(self):
        self.reader.communicate()
        self.assertEqual(self.reader.returncode, 0)  # A sanitizer reports leaks as it ends.

    def diagnostics(self, path):
        """The reader's error or warnings, as one text."""
        print(path, file=self.reader.stdin, flush=True)
        lines = []
        while (line := self.reader.stdout.readline()) != "\n":
            self.assertTrue(line, f"the reader died on {path.read_text()}")
            lines.append(line.rstrip("\n"))
        return "\n".join(lines)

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
                # The schema must refuse the key itself, not only this value of it.
                self.assertTrue(schema_faults(path, key, None) - {(*path, key)}, key)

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
        diagnostics = self.diagnostics_of(changed(path, key, value))
        if "nothing to show" in diagnostics or "are the same point" in diagnostics:
            return
        with self.subTest(path=path, key=key, value=value):
            self.assertEqual(not schema_faults(path, key, value), not diagnostics, diagnostics)
            listed = re.search(rf"\b{re.escape(key)}: must be one of (.*)", diagnostics)
            for choice in listed[1].split(", ") if listed else []:
                self.assertNotIn((*path, key), schema_faults(path, key, choice), choice)
