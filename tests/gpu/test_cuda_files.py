"""A CUDA file that only nvcc can take, on an NVIDIA GPU."""

import unittest

from support.building import program
from support.running import Counts, run


class Files(unittest.TestCase):
    def test_the_example(self) -> None:
        done = run(program("examples/library/row_max_test.c"), "--device=cuda:0", env={})
        self.assertEqual(done.counts(), Counts(passed=6), done.output)
