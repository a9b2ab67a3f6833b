"""Faults that leave the right answer behind, on the CPU runtimes, against the manual's tables."""

import unittest

from support.hidden import assert_as_tabled
from support.runtimes import OPENCL, POCL

# No verdict here rests on the time limit, which a busy machine would reach under Oclgrind.
FLAGS = ["--device=opencl", "--jobs=1", "--timeout=600"]
# With its groups in reverse, that scan spins until gpucheck gives up on it, which takes seconds.
NO_SPINNING = [*FLAGS, "--filter=-*/by_ticket_0"]
SUB_GROUPS = ["sound.sub_groups/*"]


class OldPocl(unittest.TestCase):
    def test_by_default(self) -> None:
        assert_as_tabled("PoCL", FLAGS, POCL, may_skip=SUB_GROUPS)

    def test_quick(self) -> None:
        assert_as_tabled("`--quick`", [*FLAGS, "--quick"], POCL, may_skip=SUB_GROUPS)

    def test_sanitize(self) -> None:
        # A test that fails its own checks under the tool counts as unchecked there.
        assert_as_tabled("`--sanitize`", [*NO_SPINNING, "--sanitize"], POCL, may_skip=[*SUB_GROUPS, "broken.*"])


class NewerRuntimes(unittest.TestCase):
    def test_pocl(self) -> None:
        assert_as_tabled("PoCL", NO_SPINNING, OPENCL["pocl7"])

    def test_intel(self) -> None:
        assert_as_tabled("Intel", NO_SPINNING, OPENCL["intel"])
