"""Fences, const pointers and views on an NVIDIA GPU, and what compute-sanitizer gets to see."""

import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.running import run

PLACEMENT, VIEWS = (f"tests/programs/{name}.c" for name in ["placement", "views"])
FLAGS = ["--device=cuda:0", "--jobs=4"]


class Placement(unittest.TestCase):
    def test_fences_extreme_values_and_const_pointers(self) -> None:
        assert_as_annotated(run(program(PLACEMENT), *FLAGS, env={}), PLACEMENT)

    def test_views_and_own_memory(self) -> None:
        assert_as_annotated(run(program(VIEWS), *FLAGS, env={}), VIEWS)

    def test_compute_sanitizer_is_not_blinded(self) -> None:
        for tool, test, finding in [("memcheck", "fence.one_byte_past_an_odd_size", "Invalid __global__ read of size 1"),
                                    ("initcheck", "unwritten.*", "Uninitialized __global__ memory read"),
                                    ("initcheck", "constant.disjoint_slices", "ERROR SUMMARY: 0 errors")]:
            with self.subTest(test):
                done = run("compute-sanitizer", "--tool", tool, program(PLACEMENT), "--device=cuda:0", f"--filter={test}", env={})
                self.assertIn(finding, done.output)
