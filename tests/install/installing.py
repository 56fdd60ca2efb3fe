"""Installs from the build folder that holds $HELIOGRAPH, and uses what was installed."""

import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from harness import ENVIRONMENT, PROGRAM, REPOSITORY, CommandTest

BUILD = PROGRAM.parent
EXAMPLE = REPOSITORY / "examples/c"
COLLADA_MODEL = REPOSITORY / "tests/import/square.dae"
HAS_VIEWER = PROGRAM.with_name("heliograph-view").exists()
HAS_MPI = PROGRAM.with_name("heliograph-mpi").exists()

unless_sanitized = unittest.skipIf(
    re.search("lib[at]san", subprocess.check_output(["ldd", PROGRAM], text=True)),
    "a sanitized build is not one to ship, and no plain program can link it",
)


class InstallTest(CommandTest):
    def output_of(self, *command, **variables):
        return self.run_command(command, 0, ENVIRONMENT | variables).stdout

    def install(self):
        """Returns the prefix, which has been moved since."""
        self.output_of("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def find(self, prefix, name):
        (path,) = prefix.rglob(name)
        return path

    def libraries_of(self, program):
        found = re.findall(r"(\S+) => (.*) \(0x", self.output_of("ldd", program))
        return {name: Path(path).resolve() for name, path in found}

    def assert_renders(self, *command):
        """The command must turn ball.json into actual.png, as the build's own program would."""
        self.call("render", self.write_scene(), "-o", "expected.png")
        self.output_of(*command)
        self.assertEqual(self.read("actual.png"), self.read("expected.png"))
        (self.folder / "actual.png").unlink()

    def assert_commands_work(self, prefix):
        program = prefix / "bin/heliograph"
        self.assert_renders(program, "render", "ball.json", "-o", "actual.png")
        self.assertRegex(self.output_of(program, "info", COLLADA_MODEL), r"triangles +2\n")
        library = self.find(prefix, "libheliograph.so").resolve()
        self.assertEqual(self.libraries_of(program)[library.name], library)
        if HAS_VIEWER:
            refusal = self.run_command([program, "view", "absent.glb"], 1)
            self.assertIn("absent.glb: cannot open", refusal.stderr)

    def assert_find_package_works(self, prefix):
        self.output_of("cmake", "-S", EXAMPLE, "-B", "example", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn(
            f"Heliograph_DIR:PATH={prefix}/", self.read("example/CMakeCache.txt").decode()
        )
        self.output_of("cmake", "--build", "example")
        self.assert_renders("example/render", "ball.json", "actual.png")

    def assert_pkg_config_works(self, prefix):
        path = {"PKG_CONFIG_LIBDIR": str(self.find(prefix, "heliograph.pc").parent)}
        flags = shlex.split(
            self.output_of("pkg-config", "--cflags", "--libs", "heliograph", **path)
        )
        folder = self.output_of("pkg-config", "--variable=libdir", "heliograph", **path).strip()
        self.output_of("cc", EXAMPLE / "render.c", *flags, f"-Wl,-rpath,{folder}", "-o", "render")
        self.assert_renders("./render", "ball.json", "actual.png")
