"""The installed completion scripts, in their shells."""

import os
import re
import shutil
import subprocess
import unittest

from installing import ENVIRONMENT, InstallTest

# What is typed after "heliograph ", and the last word once Tab has finished it.
CASES = {
    "ren": "render",
    "--vers": "--version",
    "generate s": "spheres",
    "render ba": "ball.json",
    "render my\\ m": "my model.obj",
    "render ball.json --tonem": "--tonemap",
    "render my\\ model.obj --tonemap ag": "agx",
    "render --tonemap=rei": "--tonemap=reinhard",
    "render --denoise=b": "--denoise=builtin",
    "render --denoise ba": "ball.json",
    "render --device cu": "cuda",
    "render --set roul": "roulette=",
    "render --set accel=aa": "accel=aabb",
    "render --set=lobe=bl": "--set=lobe=blinn",
    "render --passes depth,cam": "depth,camera-normal",
    "render --env stu": "studio",
    "render --env sk": "sky.hdr",
    "render --env=sk": "--env=sky.hdr",
    "render -d 4 4 ba": "ball.json",
    "batch -o s": "set/",
    "batch one two --pose-format t": "trellis",
}
# Nothing finishes these.
DEAD_ENDS = ("render --spp ba", "render -d 4 ba", "info --tonem", "render -- --tonem", "absent ba")


class Completion(InstallTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        for name in ("ball.json", "my model.obj", "sky.hdr", "set/file"):
            self.write(name, "")
        self.variables = {
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "INPUTRC": os.devnull,
        }

    def test_bash(self):
        cases = CASES | {typed: typed.split()[-1] for typed in DEAD_ENDS}
        keys = f"source {self.prefix}/share/bash-completion/completions/heliograph\n"
        keys += 'last() { echo "${@: -1}"; }\n'
        # Ctrl-A goes to the start of the line.
        keys += "".join(f"heliograph {typed}\t\x01last \n" for typed in cases)
        result = subprocess.run(
            ["bash", "--norc", "-i"],
            input=keys,
            cwd=self.folder,
            env=ENVIRONMENT | self.variables | {"TERM": "dumb"},
            start_new_session=True,  # Or it would take over the terminal that runs the tests.
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertEqual(dict(zip(cases, result.stdout.splitlines(), strict=True)), cases)

    @unittest.skipUnless(shutil.which("fish"), "fish is not installed")
    def test_fish(self):
        script = self.prefix / "share/fish/vendor_completions.d/heliograph.fish"
        program = f"source {script}; for typed in $argv; complete -C $typed; echo END; end"
        lines = [f"heliograph {typed}" for typed in CASES]
        output = self.output_of("fish", "--no-config", "-c", program, *lines, **self.variables)
        offers = [re.split("[\t\n]", offer)[0] for offer in output.split("END\n")[:-1]]
        self.assertEqual(dict(zip(CASES, offers, strict=True)), CASES)

    @unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
    def test_zsh_reads_its_script(self):
        folder = self.prefix / "share/zsh/site-functions"
        program = f"fpath+=({folder}); autoload compinit; compinit -uD; "
        program += "autoload +X $_comps[heliograph] && functions $_comps[heliograph]"
        self.assertIn("--complete", self.output_of("zsh", "-fc", program))

    def test_the_options_offered_are_those_that_help_lists(self):
        def offers(*words):
            lines = self.call("--complete", *words).stdout.splitlines()
            return {line.split("\t")[0] for line in lines}

        self.assertEqual(len(offers("")), self.call("--help").stdout.count("\n  heliograph "))
        for command in offers(""):
            text = self.call(command, "--help").stdout
            names = re.findall(r"^  (?:(-\w), )?(-[\w-]+)", text, re.MULTILINE)
            self.assertEqual(
                offers(command, "-"), {name for pair in names for name in pair if name}
            )
            if keys := re.findall(r"^  --set ([\w-]+=)", text, re.MULTILINE):
                self.assertEqual(offers(command, "--set", ""), set(keys))
