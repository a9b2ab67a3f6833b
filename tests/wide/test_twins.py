"""Mirrored ids and filled local memory, on each runtime that makes adverse runs."""

import unittest

from support.building import program
from support.running import run
from support.runtimes import OPENCL


class TwinsEverywhere(unittest.TestCase):
    def test_they_keep_meaning_and_find_faults(self) -> None:
        for name in ("pocl7", "intel", "rusticl", "clover"):
            with self.subTest(name):
                # Clover lays a kernel's `local` arguments over its own arrays.
                tests = "right.ids*" if name == "clover" else "right.*"
                done = run(program("tests/programs/twins.c"), "--jobs=1", f"--filter={tests}:wrong.unset/1",
                           env=OPENCL[name])
                self.assertEqual(list(done.reports("FAIL")), ["wrong.unset/1"], done.output)
                self.assertIn("what local memory held", done.output)
                self.assertNotIn("as written", done.output)
