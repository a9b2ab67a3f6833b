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
                # In one worker, the wrong kernel could find what the others' adverse runs left in local memory.
                right, wrong = (run(program("tests/programs/twins.c"), "--jobs=1", f"--filter={chosen}", env=OPENCL[name])
                                for chosen in (tests, "wrong.unset/1"))
                right.assert_passed()
                self.assertEqual(list(wrong.reports("FAIL")), ["wrong.unset/1"], wrong.output)
                self.assertIn("what local memory held", wrong.output)
                self.assertNotIn("as written", right.output + wrong.output)
