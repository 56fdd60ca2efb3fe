"""A small change to the kernel can stop gcc from vectorizing a lockstep stage. The picture stays
right, and only this would tell."""

import os
import re
import subprocess
import unittest
from pathlib import Path

BUILD = Path(os.environ["HELIOGRAPH"]).parent
SOURCE = Path(__file__).resolve().parents[2] / "src/device/cpu/lockstep.c"


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class VectorizedStages(unittest.TestCase):
    def check(self, instruction_set):
        found = list(BUILD.glob(f"src/**/cpu_lockstep_{instruction_set}.dir/**/lockstep.c.o"))
        if not found:
            self.skipTest("this build has no lockstep stages, which need x86 and gcc 12 or later")
        cache = (BUILD / "CMakeCache.txt").read_text()
        if re.search(r"HELIO_SANITIZE:\w+=(ON|thread)|CMAKE_BUILD_TYPE:STRING=Debug", cache):
            self.skipTest("this build is not meant to be fast")
        stages = re.findall(r"^DEFINE_STAGE\((\w+)\)", SOURCE.read_text(), re.MULTILINE)
        self.assertGreater(len(stages), 10)
        for stage in stages:
            with self.subTest(stage):
                code = output_of("objdump", f"--disassemble={stage}", found[0])
                in_lanes = re.findall(r"\sv(?:mul|fmadd\d+)ps .*ymm", code)
                singly = re.findall(r"\sv(?:mul|fmadd\d+)ss ", code)
                self.assertGreater(len(in_lanes), len(singly))

    def test_avx2(self):
        self.check("avx2")

    def test_avx512(self):
        self.check("avx512")
