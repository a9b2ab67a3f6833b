"""A part of the two backend suites, on PoCL. The wide tests run all of both."""

import unittest

from support.running import run
from support.suites import NOT_OPENCL, assert_conforms, assert_twins_differ, broken, conformance


class Suites(unittest.TestCase):
    def test_memory_and_queues_conform(self) -> None:
        chosen = "--filter=device.*:memory.*:native.*:*_slices:*.second_queue:*.offsets"
        assert_conforms(run(conformance(), "--device=opencl", chosen), NOT_OPENCL)

    def test_twins_differ(self) -> None:
        pairs = {"one_for_two", "nan_for_a_number", "largest_number_for_infinity", "int64_that_a_double_rounds",
                 "range_too_short", "two_untouched_buffers", "range_too_long", "index_minus_one", "double_for_float"}
        chosen = ":".join(f"*.{pair}*" for pair in pairs)
        self.assertEqual(assert_twins_differ(run(broken(), "--device=opencl", f"--filter={chosen}"), []), pairs)
