"""A real `pip install git+file://...` into a fresh environment, used from outside the checkout."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from support import BALL, IS_SANITIZED, PROGRAM, REPOSITORY, PackageTest, heliograph

USE = """
import importlib.metadata, heliograph
heliograph.render("ball.json", device="cpu").save("package.pfm")
print(importlib.metadata.version("heliograph"), heliograph.__file__)
"""


class Install(PackageTest):
    def run_program(self, *arguments):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        result = subprocess.run(
            arguments, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, 0, result.stdout[-4000:] + result.stderr[-4000:])
        return result.stdout

    def commit_the_checkout(self):
        """A repository of its own holds the files as they are now, committed or not."""
        repository = self.folder / "source"
        self.run_program("git", "init", repository)
        git = ["git", f"--git-dir={repository}/.git", f"--work-tree={REPOSITORY}"]
        git += ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        self.run_program(*git, "add", "--all")
        self.run_program(*git, "commit", "--message=The checkout")
        return f"git+{repository.as_uri()}"

    @unittest.skipIf(IS_SANITIZED, "it costs a whole build, and the ordinary run has made it")
    def test_pip_installs_the_package_and_the_command(self):
        programs = self.folder / "venv/bin"
        self.run_program(sys.executable, "-m", "venv", "venv")
        fetch = [programs / "pip", "install", "--retries=1", "numpy"]
        if subprocess.run(fetch, capture_output=True, check=False).returncode != 0:
            self.skipTest("pip cannot fetch NumPy")
        without_cuda = "--config-settings=cmake.define.HELIO_CUDA=OFF"
        # A newer compiler may find something to warn of, as these flags make any do.
        warns = "--config-settings=cmake.define.CMAKE_C_FLAGS=-DTWICE=1 -DTWICE=2"
        # The other tests run the optimised code, which takes four times as long to compile.
        quickly = "--config-settings=cmake.define.CMAKE_C_FLAGS_RELEASE=-O0 -DNDEBUG"
        self.run_program(
            programs / "pip", "install", without_cuda, warns, quickly, self.commit_the_checkout()
        )

        self.write("ball.json", BALL)
        version, module = self.run_program(programs / "python", "-c", USE).split()
        self.assertEqual(version, heliograph.__version__)
        model = REPOSITORY / "tests/import/square.dae"  # It takes the helper program.
        self.assertRegex(self.run_program(programs / "heliograph", "info", model), "triangles +2")
        package = Path(module).parent
        self.assertTrue(package.is_relative_to(programs.parent), package)
        for name in ("py.typed", "_native.pyi", "_native.abi3.so"):
            self.assertTrue((package / name).exists(), name)

        self.run_program(programs / "heliograph", "render", "ball.json", "-o", "command.pfm")
        self.assertEqual(Path("package.pfm").read_bytes(), Path("command.pfm").read_bytes())
        if PROGRAM.with_name("heliograph-view").exists():
            view = [programs / "heliograph", "view", "absent.glb"]
            refusal = subprocess.run(view, capture_output=True, text=True, check=False)
            self.assertIn("absent.glb: cannot open", refusal.stderr)
