"""The broken kernels and the examples on an NVIDIA GPU, and the conformance suite on its OpenCL.

The tests of the CUDA and HIP backends run the conformance suite on those."""

import re
import unittest

from support.running import run
from support.suites import NOT_OPENCL, assert_all_twins_differ, assert_conforms, broken, conformance, examples


class Cuda(unittest.TestCase):
    def test_twins_differ(self) -> None:
        assert_all_twins_differ(run(broken(), "--device=cuda:0", "--jobs=3", env={}), ["*.image_*"])

    def test_examples_pass(self) -> None:
        for name, path in examples().items():
            with self.subTest(name):
                assert_conforms(run(path, "--device=cuda:0", env={}), [])


class NvidiaOpenCl(unittest.TestCase):
    def setUp(self) -> None:
        listing = run(conformance(), "--list-devices", env={}).output
        self.device = "--device=" + re.findall(r"^(opencl:\d+) +NVIDIA", listing, re.M)[0]

    def test_it_conforms(self) -> None:
        lacking = ["*.fp16", "*.sub_groups", "*.uneven_groups", "*.shared_memory"]
        assert_conforms(run(conformance(), self.device, env={}), NOT_OPENCL + lacking)

    def test_twins_differ(self) -> None:
        assert_all_twins_differ(run(broken(), self.device, "--jobs=3", env={}), [*NOT_OPENCL, "*_shared_memory"])

    def test_examples_pass(self) -> None:
        for name, path in examples().items():
            with self.subTest(name):
                assert_conforms(run(path, self.device, env={}), ["empty_kernel.can_prefer_l1"])
