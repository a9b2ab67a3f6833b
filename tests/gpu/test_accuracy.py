"""Every float on an NVIDIA GPU, with the reference on the device."""

import re
import unittest

from support.building import program
from support.declarative import gpucheck
from support.faults import assert_all_fail
from support.running import Counts, run

ALL = "tried all 4294967296 values of float; the device's reference cleared"


class EveryFloat(unittest.TestCase):
    def test_sine_and_exponential_are_within_their_limits(self) -> None:
        done = run(program("examples/accuracy/math.c", "-lm"), "--device=cuda:0", "--filter=float.sin:float.exp", env={})
        self.assertEqual((done.code, done.counts(), done.output.count(ALL)), (0, Counts(passed=2), 2), done.output)

    def test_one_wrong_result_is_found(self) -> None:
        done = run(program("tests/programs/accuracy.c"), "--device=cuda:0", "--filter=whole.*:*.in_both_precisions", env={})
        reports = done.reports("FAIL")
        for words in [ALL, "(0xf191a2b4)", "outside the tolerance: 1\n"]:
            self.assertIn(words, reports["whole.one_wrong"])
        self.assertIn("outside the tolerance: 2049\n", reports["wrong.in_both_precisions"])


class DriverFaults(unittest.TestCase):
    def test_the_listed_ones_show(self) -> None:
        listing = run(gpucheck(), "--list-devices", env={}).output
        assert_all_fail("NVIDIA", "--device=" + re.findall(r"^(opencl:\d+) +NVIDIA", listing, re.M)[0], {})
