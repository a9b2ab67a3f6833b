"""Faults that leave the right answer behind, on an NVIDIA GPU, against the manual's tables."""

import re
import sys
import unittest

from support.hidden import assert_as_tabled, column
from support.running import run

FLAGS = ["--device=cuda:0", "--jobs=4"]


class OpenClC(unittest.TestCase):
    def test_by_default(self) -> None:
        assert_as_tabled("CUDA", FLAGS, {}, may_skip=["sound.sub_groups/*", "*.own_launch_*", "*.order_relied_on/*"])


class CudaCpp(unittest.TestCase):
    def test_by_default(self) -> None:
        assert_as_tabled("CUDA", FLAGS, {}, language="cuda_cpp")


class ComputeSanitizer(unittest.TestCase):
    def test_its_score(self) -> None:
        done = run(sys.executable, "bench/table.py", "--gpu", "score", env={})
        self.assertEqual(done.code, 0, done.output)
        found = {name: "no" if tools == "no" else "yes"
                 for name, tools in re.findall(r"^\| `(\w+)` \| \w+ \| (.*) \|$", done.output, re.M)}
        tabled = {name: cell for name, cell in column("compute-sanitizer").items() if cell in ("yes", "no")}
        self.assertEqual({name: found.get(name) for name in tabled}, tabled, done.output)
