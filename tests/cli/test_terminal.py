"""No text of a user's can steer the terminal, through any command."""

import json
import os
import subprocess
import unicodedata

from harness import ENVIRONMENT, PROGRAM, TRIANGLE_OBJ, CommandTest

# Escape, bell, delete, the one-letter form of "escape [", and a change of writing direction.
HOSTILE = "a\x1b[31m\x07\x7f\x9b31m\u202eé"
RAW = os.fsdecode(b"a\x9b31m\xff")


class TerminalTest(CommandTest):
    def shown(self, *arguments):
        result = subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            timeout=120,
            check=False,
        )
        self.assertIn(result.returncode, (0, 1, 2), result.stderr)
        text = (result.stdout + result.stderr).decode()
        controls = {c for c in text if unicodedata.category(c) in ("Cc", "Cf")} - set("\n\t")
        self.assertEqual(controls, set(), arguments)
        return text

    def test_names_of_files_and_options(self):
        small = ["--resolution", "4x4", "--spp", "1"]
        for index, name in enumerate((HOSTILE, RAW)):
            good = self.write(f"in{index}/{name}.obj", "mtllib absent.mtl\n" + TRIANGLE_OBJ)
            bad = self.write(f"in{index}/{name}.glb", "damaged")
            for arguments in (
                [name],
                ["render", good, f"--{name}"],
                ["render", good, *small, "-o", f"{name}.png"],
                ["render", good, *small, "--camera", name],
                ["info", bad],
                ["compare", f"{name}.png", bad],
                ["batch", f"in{index}", "--dry-run", "-o", "unmade"],
                ["batch", f"in{index}", *small, "--views", "1", "-o", f"out{name}"],
            ):
                self.assertIn("31m", self.shown(*arguments), arguments)
            self.shown("--complete", "render", f"--passes={name},")
        self.assertIn("é", self.shown(HOSTILE))

    def test_names_within_a_file(self):
        camera = {"name": HOSTILE, "eye": [0, 0, 3], "look_at": [0, 0, 0]}
        scene = self.write_scene(cameras=[camera])
        self.assertIn("31m", self.shown("info", scene))
        self.assertIn("\u202eé", json.loads(self.shown("info", scene, "--json"))["cameras"][0])
