"""Declarative test files on an NVIDIA GPU."""

import unittest

from support.building import ROOT
from support.declarative import FILES, assert_as_commented, gpucheck
from support.running import run


class Declarative(unittest.TestCase):
    def test_the_example_passes_on_opencl_and_cuda(self) -> None:
        done = run(gpucheck(), "--device=cuda:0,NVIDIA", ROOT / "examples" / "global_offsets.cl", env={})
        self.assertEqual(done.counts(), (8, 0, 0), done.output)

    def test_on_cuda(self) -> None:
        for name in ("values.cl", "reverse.cu"):
            with self.subTest(name):
                assert_as_commented(run(gpucheck(), "--device=cuda:0", FILES / name, env={}), FILES / name)
