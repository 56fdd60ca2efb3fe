"""Each row of the table means the same as an option, as a keyword and in a scene file."""

import json
import math
from pathlib import Path

from support import REPOSITORY, PackageTest, heliograph

SCHEMA = REPOSITORY / "docs/scene.schema.json"
SECTIONS = ("render", "world", "finish", "techniques")
OUTPUTS = ("-o", "theirs.exr", "-o", "theirs.png")
SCENE = {
    "heliograph": 1,
    "render": {"resolution": [8, 6], "spp": 2},
    "cameras": [{"eye": [0, 1, 3]}, {"eye": [3, 1, 0]}],
    "objects": [{"shape": "box", "keys": [{"time": 0}, {"time": 9, "position": [0, 4, 0]}]}],
    "lights": [{"type": "point", "position": [2, 3, 2], "intensity": 9}],
    "world": {"env": "studio"},
}
# These are not keywords, as Python renders one picture at a time.
OF_A_SEQUENCE = {"frames", "fps", "temporal"}
# The general rule gives these no value, or one that depends on the machine.
CHOSEN = {"denoise": "builtin", "camera": 1, "passes": ["depth"], "time_limit": 900.5}


def other_value(row):
    """One that is in the range and is not the default. A real one needs all its digits."""
    if row["low"] == row["high"] and row["form"] != "N":
        words = (row["form"] or "on|off").split("|")
        word = next(word for word in words if word != row["default"])
        return {"on": True, "off": False}.get(word, word)
    is_whole = row["form"] == "N" or row["count"] == 2
    numbers = [max(row["low"], 0) + (i + 1) / 7 for i in range(row["count"])]
    numbers = [math.ceil(number) + 2 for number in numbers] if is_whole else numbers
    return numbers if len(numbers) > 1 else numbers[0]


def as_option(row, section, value):
    if isinstance(value, list):
        value = (row["form"][1] if row["count"] == 2 else ",").join(map(str, value))
    text = ("on" if value else "off") if isinstance(value, bool) else value
    return f"{'--set=' if section == 'techniques' else '--'}{row['name']}={text}"


class EveryRow(PackageTest):
    def assert_is_what_the_command_wrote(self, result):
        """The EXR file holds the radiance and the passes, and the PNG file shows the tone curve."""
        for extension in ("exr", "png"):
            result.save(f"ours.{extension}")
            ours, theirs = Path(f"ours.{extension}"), Path(f"theirs.{extension}")
            self.assertTrue(ours.read_bytes() == theirs.read_bytes(), extension)

    def test_an_option_a_keyword_and_a_key_give_the_same_files(self):
        definitions = json.loads(SCHEMA.read_text())["$defs"]
        sections = {key: name for name in SECTIONS for key in definitions[name]["properties"]}
        plain = self.write("plain.json", SCENE)
        unchanged = heliograph.render(plain, device="cpu").color
        changers = 0
        for row in json.loads(self.command("--help=json")):
            key = row["name"].replace("-", "_")
            if key not in sections or key in OF_A_SEQUENCE:
                continue
            value = CHOSEN[key] if key in CHOSEN else other_value(row)
            section = sections[key]
            asking = SCENE | {section: SCENE.get(section, {}) | {key: value}}
            option = as_option(row, section, value)
            with self.subTest(option):
                self.command("render", plain, "--device=cpu", option, *OUTPUTS)
                by_keyword = heliograph.render(plain, device="cpu", **{key: value})
                by_key = heliograph.render(self.write("asking.json", asking), device="cpu")
                self.assert_is_what_the_command_wrote(by_keyword)
                self.assert_is_what_the_command_wrote(by_key)
                changers += by_key.color.tobytes() != unchanged.tobytes()
        self.assertGreater(changers, 20)
