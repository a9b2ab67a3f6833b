"""Held queues, printed output and native calls on an NVIDIA GPU."""

import unittest

from support.building import compile_c
from support.cuda import HEADERS, cuda_program
from support.running import Counts, run
from support.suites import sources_of


class Launches(unittest.TestCase):
    def test_cudas_own_calls(self) -> None:
        done = run(cuda_program("native_calls", *HEADERS), "--device=cuda:0")
        self.assertEqual(done.counts(), Counts(passed=6), done.output)

    def test_queues_and_printed_output(self) -> None:
        launches = compile_c("launches", sources_of("programs/launches"))
        done = run(launches, "--device=cuda:0", "--filter=queues.*:printed.*")
        self.assertEqual(done.counts(), Counts(passed=6, failed=7), done.output)
