"""The console's sums of failures that are alike."""

import os
import pty
import re

from support.building import program
from support.reports import ReportCase
from support.running import FOLDING, Run, run
from support.runtimes import POCL

GRID = " ".join(f"a.g/t_{t}/pad_{pad}/n_{n}/k_1@{'fail' if pad and n > 1 else 'pass'}"
                for t in (1, 2, 3) for pad in (0, 3) for n in (1, 17))


def sums(done: Run) -> list[str]:
    return re.findall("^ALIKE (.*)", done.output, re.M)


class Alike(ReportCase):
    def test_a_sum_names_what_the_cases_share_and_hides_none(self) -> None:
        done = self.play(GRID + " b.other@fail", "--json=r.json", "--junit=r.xml", **FOLDING)
        self.expect(done, status=1, passed=9, failed=4,
                    says="FAIL a.g/t_3/pad_3/n_17/k_1 on fake:0: like a.g/t_1/pad_3/n_17/k_1\n")
        self.assertEqual(sums(done), ["a.g on fake:0: all 3 cases with pad_3 and n_17 failed like a.g/t_1/pad_3/n_17/k_1"])
        self.assertEqual((len(done.reports("FAIL")), done.output.count("as planned")), (4, 3))
        self.assertEqual(sum("replay" in result for result in self.json("r.json")["results"]), 4)
        self.assertEqual((self.folder / "r.xml").read_text().count("replay: "), 4)

    def test_flags_and_the_formats_of_tools_show_each(self) -> None:
        for flag in "--verbose", "--each-failure", "--tap", "--gtest_color=no":
            done = self.play(GRID, flag, **FOLDING)
            self.assertEqual(done.output.count("replay: "), 3, done.output)
            self.assertEqual("ALIKE" in done.output, flag in ("--verbose", "--each-failure"), done.output)

    def test_other_causes_notes_devices_and_tests_stay_apart(self) -> None:
        actions = ["fail", "fail", "?a0,fail", "wrong", "segv", "seed,fail", "skip", "pass"]
        plan = " ".join(f"a.g/{i}@{action}" for i, action in enumerate(actions)) + " a.gg/0@fail a.h@fail"
        done = self.play(plan, SCRIPTED_DRIVERS="a2", **FOLDING)
        self.assertEqual(sums(done), ["a.g on fake:0: 3 of the 7 cases failed like a.g/0"])
        self.assertEqual(done.output.count("replay: "), done.counts().failed - 1)

    def test_a_terminal_gets_only_the_sum(self) -> None:
        ours, theirs = pty.openpty()
        self.start(GRID, "--color=never", more=FOLDING | {"TERM": "xterm"}, stdout=theirs)
        os.close(theirs)
        seen = b""
        with open(ours, "rb", buffering=0) as terminal, self.assertRaises(OSError):
            while True:
                seen += terminal.read(4096)
        self.assertEqual((seen.count(b"FAIL "), seen.count(b"all 3 cases")), (2, 1), seen)

    def test_each_build_error_is_printed_once(self) -> None:
        done = run(program("tests/programs/unbuilt.c"), "--device=opencl", env=POCL | FOLDING)
        self.expect(done, status=1, failed=8,
                    says="FAIL typo.alone on opencl:0: the same build error as typo.in_a_grid/value_one/n_1\n")
        self.assertEqual(re.findall(r"undeclared identifier '(\w+)'", done.output), ["one", "two"])
        self.assertEqual(re.findall(r"all 3 cases with (\w+) failed", done.output), ["value_one", "value_two"])

    def test_no_build_error_is_forgotten_for_another(self) -> None:
        done = self.play(" ".join(f"a.t{i}@unbuilt" for i in range(200)), "--jobs=1", **FOLDING)
        self.assertEqual((done.output.count("does not build"), done.output.count("the same build error")), (100, 100))
