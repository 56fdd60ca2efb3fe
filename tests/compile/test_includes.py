"""scripts/check_includes.py, on small trees with planted faults."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_includes.py"

SOUND_TREE = {
    "include/heliograph.h": '#include "heliograph/scene.h"\n',
    "include/heliograph/scene.h": "#include <stdint.h>\n",
    "src/base/error.h": '#include "heliograph.h"\n',
    "src/image/image.h": '#include "base/error.h"\n',
    "src/image/tonemap.c": '#include "kernel/util/vec.h"\n',
    "src/kernel/util/vec.h": "#include <math.h>\n",
    "src/kernel/vec.h": "#include <math.h>\n",
    "src/kernel/film/film.h": '#include "kernel/vec.h"\n',
    "src/scene/scene.h": '#include "image/image.h"\n#include "kernel/vec.h"\n',
    "src/import/import.h": '#include "scene/scene.h"\n',
    "src/compile/compile.h": '#include "scene/scene.h"\n',
    "src/device/device.h": '#include "compile/compile.h"\n',
    "src/render/renderer.h": '#include "device/device.h"\n',
    "apps/common/options.h": '#include "heliograph.h"\n',
    "apps/viewer/viewer.h": '#include "options.h"\n',
    "apps/viewer/main.c": '#include "viewer.h"\n',
    "python/native/module.c": '#include "heliograph.h"\n#include <Python.h>\n',
    "examples/c/main.c": "#include <heliograph.h>\n",
    "tests/test_device.c": '#include "device/device.h"\n',
}

# A file, its one include, and what the diagnostic must say.
FAULTS = [
    ("src/kernel/new.h", '#include "base/error.h"', "may not include src/base/error.h"),
    ("src/kernel/film/new.h", '#include "heliograph.h"', "may not include include/heliograph.h"),
    ("src/base/new.c", '#include "image/image.h"', "may not include src/image/image.h"),
    ("src/image/new.cpp", '#include "kernel/vec.h"', "may not include src/kernel/vec.h"),
    ("src/scene/new.c", '#include "import/import.h"', "may not include src/import/import.h"),
    ("src/import/new.c", '#include "compile/compile.h"', "may not include src/compile/compile.h"),
    ("src/compile/new.c", "  #  include <device/device.h>", "may not include src/device/device.h"),
    ("src/device/new.cu", '#include"render/renderer.h"', "may not include src/render/renderer.h"),
    ("src/render/new.c", '#include "options.h"', "may not include apps/common/options.h"),
    ("include/new.h", '#include "base/error.h"', "may not include src/base/error.h"),
    ("apps/cli/new.c", '#include "base/error.h"', "may not include src/base/error.h"),
    ("apps/mpi/new.c", '#include "heliograph/scene.h"', "may not include include/heliograph/"),
    ("python/native/new.c", '#include "scene/scene.h"', "may not include src/scene/scene.h"),
    ("python/native/new.c", '#include "options.h"', "may not include apps/common/options.h"),
    ("examples/c/new.c", '#include "options.h"', "may not include apps/common/options.h"),
    ("apps/cli/new.c", '#include "../viewer/viewer.h"', 'without ".."'),
    ("src/kernel/new.h", '#include "kernel/../base/error.h"', 'without ".."'),
    ("src/kernel/new.h", '#include "/usr/include/stdio.h"', 'a leading "/"'),
    ("src/kernel/new.h", "#include SOME_HEADER", "not a macro"),
]


def check(files):
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        command = [sys.executable, "-I", "-S", SCRIPT, root]
        return subprocess.run(command, check=False, capture_output=True, text=True)


class Includes(unittest.TestCase):
    def test_a_sound_tree_passes(self):
        result = check(SOUND_TREE)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_fault_is_named_with_its_place(self):
        for name, line, diagnostic in FAULTS:
            with self.subTest(f"{name}: {line}"):
                result = check(SOUND_TREE | {name: f"#include <stddef.h>\n{line}\n"})
                self.assertEqual(result.returncode, 1)
                (message,) = result.stderr.splitlines()
                self.assertTrue(message.startswith(f"{name}:2: "), message)
                self.assertIn(diagnostic, message)

    def test_a_new_folder_needs_a_rule(self):
        result = check(SOUND_TREE | {"src/audio/audio.c": ""})
        self.assertEqual(result.returncode, 1)
        self.assertIn("src/audio/audio.c: its folder has no place", result.stderr)

    def test_an_empty_tree_does_not_pass(self):
        result = check({})
        self.assertEqual(result.returncode, 1)
        self.assertIn("no sources", result.stderr)
