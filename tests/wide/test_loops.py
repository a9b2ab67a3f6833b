"""Work that is repeated many times stays in proportion, and misses nothing for that."""

import re
import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.running import run
from support.scripted import ScriptedCase

SOURCE = "tests/programs/loops.c"


class Loops(unittest.TestCase):
    def test_no_fault_is_missed(self) -> None:
        assert_as_annotated(run(program(SOURCE), "--jobs=1", "--quick"), SOURCE)

    def test_the_driver_moves_little(self) -> None:
        """Each loop has 100 rounds: over the rows of 4 MB, and over buffers of 8 kB with their guards."""
        for name, most in [("rows.sound", 350_000_000), ("rows.written_and_checked_twice", 350_000_000),
                           ("rounds.share_a_large_input", 300_000_000), ("natives.sound", 10_000_000)]:
            done = run(program(SOURCE), "--in-process", "--quick", "--trace", f"--filter={name}")
            done.assert_passed()
            moved = sum(map(int, re.findall(r": (?:read|copy) (\d+) bytes", done.output)))
            self.assertIn(moved, range(most // 10, most), name)


class Patterns(ScriptedCase):
    def test_among_many_names_a_pattern_finds_all_that_it_matches(self) -> None:
        names = [f"{suite}.case_{number}" for suite in ("blas", "conv", "scan") for number in range(17)]
        plan = " ".join(f"{name}=pass" for name in names)
        for line in ["conv.case_1$", "blasx?.case", r"convx*\.case_2", "conv{0,1}.case_3", "blas.case_4|scan.case_5",
                     "(other)?scan.case_16", "(blas|conv).case_7", "[(]blas|scan", r"co\w\w\.case_8", "sca[mn].case_9"]:
            with self.subTest(line):
                matched = sum(bool(re.search(line, name)) for name in names)
                (self.folder / "f").write_text(f'"{line}"')
                self.expect(self.play(plan, "--skips", "f"), status=0, skipped=matched, passed=len(names) - matched)
