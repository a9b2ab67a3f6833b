"""Reused and freed buffers, bad handles, NaNs from guards and unaligned slices, on PoCL."""

import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.running import run
from support.suites import assert_twins_differ, broken, reasons

SOURCE = "tests/programs/buffers.c"


class Buffers(unittest.TestCase):
    def test_poisoning_freeing_and_bad_handles(self) -> None:
        done = run(program(SOURCE), "--jobs=1")
        assert_as_annotated(done, SOURCE)
        self.assertEqual([name for name in done.reports("PASS") if name.startswith("handles.")], [])
        self.assertNotIn("SIG", done.output)

    def test_no_result_matches_for_a_wrong_reason(self) -> None:
        kinds = ("reused_", "nans_", "slice_")
        done = run(broken(), "--device=opencl", "--filter=" + ":".join(f"*.{kind}*" for kind in kinds))
        self.assertEqual(assert_twins_differ(done, []), {name for name in reasons() if name.startswith(kinds)})
