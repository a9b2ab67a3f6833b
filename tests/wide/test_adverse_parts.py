"""What declarative files, captures and accuracy sweeps make of adverse runs and of element types."""

import unittest

from support.building import program
from support.declarative import folder_with, gpucheck
from support.running import run

FILES = {
    "overread.cl": "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer int[1] 7\narg_in: 1 buffer int[4] 1 2 3 4\n!*/\n"
                   "kernel void k(global int *out, volatile global int *in) { *out = 7 + 0 * in[4]; }\n",
    "mixed.cl": "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer uint[1] 0x3f800000\n!*/\n"
                "kernel void k(global float *out) { *out = 1; }\n",
}


class Files(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = folder_with(self, FILES)

    def test_they_get_adverse_runs_except_under_piglit(self) -> None:
        path = self.folder / "overread.cl"
        self.assertRegex(run(gpucheck(), path).output, "argument 1 was read or written .* past its end")
        self.assertIn('PIGLIT: {"result": "pass" }', run(gpucheck(), "--piglit", path).output)

    def test_they_mix_types(self) -> None:
        run(gpucheck(), self.folder / "mixed.cl").assert_passed()

    def test_an_adverse_failure_is_not_captured(self) -> None:
        done = run(gpucheck(), f"--capture={self.folder / 'captures'}", self.folder / "overread.cl")
        self.assertRegex(done.output, "(?s)past its end.*not captured: it passed .* no adverse conditions")
        self.assertEqual(list((self.folder / "captures").iterdir()), [])


class Sweeps(unittest.TestCase):
    def test_they_run_once_and_leave_the_rest_of_a_test_its_adverse_runs(self) -> None:
        done = run(program("tests/programs/sweep_once.c"), "--device=opencl")
        self.assertEqual(list(done.reports("FAIL")), ["sweep.beside_a_stray_read"], done.output)
        self.assertRegex(done.output, "was read or written .* past its end")
