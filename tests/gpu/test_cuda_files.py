"""CUDA C++ that only nvcc can take, on an NVIDIA GPU."""

import unittest

from support.building import program
from support.cuda import cuda_program
from support.running import Counts, run


class Files(unittest.TestCase):
    def test_the_example(self) -> None:
        done = run(program("examples/library/row_max_test.c"), "--device=cuda:0", env={})
        self.assertEqual(done.counts(), Counts(passed=6), done.output)

    def test_a_kernel_that_launches_another(self) -> None:
        done = run(cuda_program("nested"), "--device=cuda:0", env={})
        self.assertEqual(done.counts(), Counts(passed=1, failed=2), done.output)
        self.assertIn("never written", done.output)
        self.assertIn("past its end", done.output)
