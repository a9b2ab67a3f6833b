"""What the report of a stray access leaves out."""

import unittest

from support.building import program
from support.declarative import gpucheck
from support.opencl import scratch_folder
from support.running import run
from support.runtimes import OPENCL

STRAY = """/*!
[config]
kernel_name: k
[test]
arg_in: 0 buffer int[1] 1
arg_out: 1 buffer int[1] 1
!*/
kernel void k(global int *x, global int *y) { *y = x[1] == 12345 ? 0 : x[0]; }
"""


class FenceReports(unittest.TestCase):
    def test_a_driver_s_words_on_the_fault_are_not_shown(self) -> None:
        done = run(program("tests/programs/reruns.c"), "--filter=stray.after", env=OPENCL["intel"])
        self.assertIn("past its end", done.output)
        self.assertNotIn("bug report", done.output)

    def test_only_a_near_access_may_be_padding_and_the_place_stands_once(self) -> None:
        for test, is_near in ("stray.after", True), ("stray.far_after", False):
            done = run(program("tests/programs/reruns.c"), f"--filter={test}", env=OPENCL["pocl"])
            self.assertIn("past its end", done.output)
            self.assertEqual("gpuc_allow_overread" in done.output, is_near, done.output)
            self.assertEqual(done.output.count("reruns.c:"), 1, done.output)

    def test_a_declarative_test_is_not_told_to_opt_out(self) -> None:
        file = scratch_folder(self) / "stray.cl"
        file.write_text(STRAY)
        done = run(gpucheck(), "--device=opencl", file)
        self.assertIn("past its end", done.output)
        self.assertNotIn("gpuc_allow_overread", done.output)
