"""Declarative test files on an NVIDIA GPU."""

import unittest

from support.building import ROOT
from support.declarative import FILES, assert_as_commented, folder_with, gpucheck
from support.running import Counts, run


class Declarative(unittest.TestCase):
    def test_the_example_passes_on_opencl_and_cuda(self) -> None:
        done = run(gpucheck(), "--device=cuda:0,NVIDIA", ROOT / "examples" / "global_offsets.cl", env={})
        self.assertEqual(done.counts(), Counts(passed=8), done.output)

    def test_on_cuda(self) -> None:
        for name in ("values.cl", "reverse.cu"):
            with self.subTest(name):
                assert_as_commented(run(gpucheck(), "--device=cuda:0", FILES / name, env={}), FILES / name)

    def test_warning_options_end_with_their_build(self) -> None:
        warns = "kernel void k(global int *out) { *out == 2; }"
        builds = [("-w", False, warns), ("-Werror", True, warns), ("-DPLAIN", False, warns),
                  ("-Werror", False, "kernel void k(void) {}"), ("-Werror -w", False, warns)]
        folder = folder_with(self, {
            f"build{number}.cl": f"/*!\n[config]\nbuild_options: {options}\nexpect_build_fail: {fails}\n!*/\n{source}\n"
            for number, (options, fails, source) in enumerate(builds)})
        done = run(gpucheck(), "--device=NVIDIA", "--jobs=1", "--no-cache", folder, env={})
        self.assertEqual(done.counts(), Counts(passed=2 * len(builds)), done.output)
