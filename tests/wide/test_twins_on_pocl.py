"""Mirrored ids and filled local memory, on PoCL."""

import tempfile
import unittest
from pathlib import Path

from support.building import program
from support.running import Counts, run


class Twins(unittest.TestCase):
    def test_they_keep_what_a_sound_kernel_means(self) -> None:
        done = run(program("tests/programs/twins.c"), "--filter=right.*")
        self.assertEqual(done.counts(), Counts(passed=5), done.output)
        self.assertNotIn("as written", done.output)

    def test_a_kernel_that_cannot_be_altered_runs_as_written(self) -> None:
        done = run(program("tests/programs/twins.c"), "--filter=fallback.*")
        done.assert_passed()
        self.assertIn("ran the kernel partly_hidden as written", done.output)

    def test_they_find_faults(self) -> None:
        for name in ("order_in_a_kernel_that_another_calls", "order_beside_a_comment", "order_before_a_late_array",
                     "unset/0", "unset/1", "unset/2", "unset_late/sign_0", "unset_late/sign_1"):
            done = run(program("tests/programs/twins.c"), f"--filter=wrong.{name}")
            self.assertEqual(done.counts(), Counts(failed=1), done.output)
            self.assertIn("order of work-items" if "order" in name else "local memory", done.output)

    def test_one_serves_any_number_of_groups(self) -> None:
        cache = Path(self.enterContext(tempfile.TemporaryDirectory()))
        run(program("tests/programs/twins.c"), "--filter=right.arguments*", "--jobs=1",
            f"--cache-dir={cache}").assert_passed()
        self.assertEqual(len(list(cache.rglob("swap"))), 2)  # PoCL has such a folder for each build

    def test_other_modes_build_none(self) -> None:
        for flag, builds in [("--jobs=1", 2), ("--quick", 1), ("--verbatim", 1)]:
            done = run(program("tests/programs/twins.c"), "--filter=right.arguments_k*", "--in-process", "--trace", flag)
            self.assertEqual(done.output.count(": build code"), builds, done.output)
