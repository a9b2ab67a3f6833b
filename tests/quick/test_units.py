"""Each file in tests/unit is a gpucheck program of host tests on the implementation's own functions."""

import unittest

from support.building import ROOT, program
from support.running import run


class Units(unittest.TestCase):
    def test_each_passes(self) -> None:
        sources = sorted((ROOT / "tests" / "unit").glob("*.c"))
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(source.name):
                run(program(str(source))).assert_passed()
