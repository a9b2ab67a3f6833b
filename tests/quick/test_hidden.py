"""A few of the faults that leave the right answer behind. The wide tests run them all."""

import re
import unittest

from support.building import ROOT
from support.hidden import assert_as_tabled, column
from support.runtimes import POCL
from support.suites import sources_of

SOME = ["read_after_end", "local_leaves_unset", "table_read_early", "padding_in_minimum"]


class Hidden(unittest.TestCase):
    def test_they_are_caught_by_default(self) -> None:
        assert_as_tabled("PoCL", ["--device=opencl"], POCL, only=SOME)

    def test_quick_misses_them(self) -> None:
        assert_as_tabled("`--quick`", ["--device=opencl", "--quick"], POCL, only=SOME)

    def test_the_tables_list_every_pair(self) -> None:
        text = "".join((ROOT / source).read_text() for source in sources_of("hidden"))
        self.assertCountEqual(re.findall(r"^TWINS(?:_IN)?\((\w+)", text, re.M), column("PoCL"))
