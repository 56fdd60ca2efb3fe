"""Parsing, help and the reference page."""

import re
import sys

from harness import PROGRAM, REPOSITORY, CommandTest

# The scene is missing, so any attempt to load it would exit with 1.
WRONG_RENDER_OPTIONS = {
    "--resolutoin 8x8": "did you mean --resolution?",
    "--bounces 3": "did you mean --max-bounces?",
    "-spp 3": "did you mean --spp?",
    "--accel none": "did you mean --set accel?",
    "--zzz": "unknown option '--zzz'; see heliograph render --help",
    "--set rulette=on": "did you mean --set roulette?",
    "--set": "KEY=VALUE",
    "--set roulette": "--set roulette needs on|off",
    "--set=accel=kd": "bvh|aabb|none, not 'kd'",
    "--set roulette=yes": "on|off, not 'yes'",
    "--spp": "--spp needs a whole number",
    "--stats --quiet": "--stats needs FILE",
    "--stats=": "--stats takes FILE",
    "--spp 0": "from 1 to 1048576, not '0'",
    "--spp 1.5": "not '1.5'",
    "--spp 4294967297": "not '4294967297'",
    "--seed -1": "not '-1'",
    "--seed 18446744073709551616": "64 bits",
    "--quiet=1": "takes no value",
    "--resolution 8": "WxH",
    "--resolution 8x8x8": "WxH",
    "--resolution 32768x32768": "smaller picture",
    "-d 8": "-d needs two whole numbers",
    "-b 64 64": "1024 threads",
    "--fov 180": "--fov takes a number",
    "--exposure nan": "not 'nan'",
    "--gamma 0": "srgb or a number",
    "--eye 1,2": "X,Y,Z",
    "--eye 1,2,3 --look-at 1,2,3": "the same point",
    "--up 0,0,0": "--up is a direction",
    "--env 1,1": "R,G,B",
    "--env -1,0,0": "R,G,B",
    "--background red": "env, transparent or R,G,B",
    "--background": "without quotes, a shell takes # for a comment",
    "--background #12345": "takes '#rrggbb', env",
    "--background #12345g": "not '#12345g'",
    "--background #11223344": "not '#11223344'",
    "--clay #": "'#rrggbb' or R,G,B",
    "--eye #123": "X,Y,Z",
    "--clay 2,0,0": "from 0 to 1",
    "--device gpu": "auto|cpu|cuda[:N]",
    "--device cuda:": "auto|cpu|cuda[:N]",
    "--frames 3:2": "A no more than B",
    "--frames 0:1 --time 2": "leave out --time",
    "-o out.bmp": "out.bmp: unknown image format",
    "-o a.png -o ./a.png": "two outputs",
    "-o a.png --stats a.png": "two outputs",
    "-o a.png --frames 0:3 --stats a.0002.png": "two outputs",
    "-o a.png " * 17: "at most 16",
    "--ground=maybe": "--ground takes no value or on|off",
    "--set --spp=4": "unknown --set key",
    "another.json": "unexpected argument another.json",
}

OTHER_WRONG_CALLS = {
    "": "missing command",
    "rendr": "did you mean render?",
    "helmet.glb": "did you mean heliograph render helmet.glb?",
    "render": "usage: heliograph render SCENE",
    "info a.json --spp 4": "unknown option '--spp'",
    "info a.json --set accel=none": "unknown option '--set'",
    "devices cpu": "unexpected argument cpu",
    "compare a.png": "missing argument",
    "compare a.png b.png --tolerance -1": "--tolerance takes",
    "compare a.png b.png --diff d.gif": "unknown image format",
    "generate cubes --count 1 -o a.txt": "cannot generate 'cubes'",
    "generate spheres -o a.txt": "missing --count",
    "generate spheres --count 1": "missing --output",
}


class WrongCalls(CommandTest):
    def test_wrong_render_options_exit_2_before_loading(self):
        for options, message in WRONG_RENDER_OPTIONS.items():
            with self.subTest(options):
                self.assert_fails(["render", "missing.json", *options.split()], 2, message)

    def test_other_wrong_calls_exit_2(self):
        for call, message in OTHER_WRONG_CALLS.items():
            with self.subTest(call):
                self.assert_fails(call.split(), 2, message)

    def test_control_characters_do_not_break_the_message(self):
        self.assert_fails(["render", "a", "--spp", "%s\n\x1b[2J"], 2, "'%s??[2J'")


class Help(CommandTest):
    def test_version(self):
        self.assertRegex(self.call("--version").stdout, r"^heliograph \d+\.\d+\.\d+\n$")

    def test_every_command_has_help_that_fits_a_terminal(self):
        commands = re.findall(r"^  heliograph (\w+)", self.call("--help").stdout, re.MULTILINE)
        self.assertEqual(
            commands, ["render", "batch", "view", "info", "compare", "generate", "devices"]
        )
        for command in commands:
            text = self.call(command, "--help").stdout
            self.assertIn(f"Usage: heliograph {command}", text)
            self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_the_generated_files_are_current(self):
        script = REPOSITORY / "scripts/sync_settings.py"
        self.run_command([sys.executable, script, "--program", PROGRAM, "--check"], 0)

    def test_the_reference_names_each_option_under_its_command(self):
        sections = self.call("--help=markdown").stdout.split("\n## ")[1:]
        self.assertEqual(len(sections), 7)
        for section in sections:
            command = section.split()[0]
            text = self.call(command, "--help").stdout
            lists = re.findall(r"^(?:\| |`-).*", section.split("\n| Option", 1)[1], re.MULTILINE)
            named = re.findall(r"`(?:-\w, )?(-[\w-]+)", "".join(lists))
            offered = re.findall(r"^  (?:-\w, )?(-[\w-]+)", text, re.MULTILINE)
            self.assertEqual(set(named), set(offered), command)

    def test_the_documented_defaults_are_the_real_ones(self):
        page = self.call("--help=markdown").stdout.split("\n## render\n")[1].split("\n## ")[0]
        rows = re.findall(
            r"^\| `(?:-\w, )?(--set \S+?|--\S+)[ =]\S+` \| (\S+) \|", page, re.MULTILINE
        )
        defaults = [f"{name.replace(' ', '=')}={value}" for name, value in rows]
        self.assertEqual(defaults.count("--set=roulette=on"), 1)
        scene = self.write("plain.json", '{"heliograph": 1, "objects": [{"shape": "box"}]}')
        for extension in ("pfm", "png"):
            self.call("render", scene, "-d", "6", "4", "-o", f"implied.{extension}")
            self.call("render", scene, *defaults, "-d", "6", "4", "-o", f"given.{extension}")
            self.assertEqual(self.read(f"given.{extension}"), self.read(f"implied.{extension}"))
