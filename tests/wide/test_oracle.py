"""The comparator agrees with MPFR, however it is compiled and whatever the rounding mode."""

import re
import subprocess
import unittest
from collections.abc import Sequence
from pathlib import Path

from support.building import ROOT, compile_c, is_current
from support.running import run

PARTS = [*sorted(str(path) for path in ROOT.glob("src/verify/*.c") if path.stem not in ("npy", "screen")),
         "src/os/float_mode.c", "src/base/text.c", "src/base/memory.c", "src/base/hash.c"]


class Oracle(unittest.TestCase):
    cases: Path

    @classmethod
    def setUpClass(cls) -> None:
        judge = compile_c("judge", ["tests/programs/oracle/judge.c"], ["-O2", "-lmpfr"])
        cls.cases = judge.with_name("cases")
        if not is_current(cls.cases, [judge]):
            cls.cases.write_bytes(subprocess.run([judge], check=True, capture_output=True).stdout)

    def agrees(self, compiler: str, *flags: str, emulator: Sequence[str] = ()) -> None:
        check = compile_c("check", ["tests/programs/oracle/check.c", *PARTS], [*flags, "-lm"], compiler)
        done = run(*emulator, check, self.cases)
        self.assertEqual(done.code, 0, done.output)
        cases, passing, filtered, faults = map(int, re.findall(r"\d+", done.output))
        self.assertEqual(faults, 0)
        self.assertGreater(min(passing, cases - passing), 1_000_000, done.output)
        self.assertEqual(filtered > 1_000_000, "-DGPUCHECK_NO_VECTORS" not in flags, done.output)

    def test_each_compiler_and_optimisation(self) -> None:
        for compiler in ("gcc", "clang"):
            for flags in (["-O0"], ["-O2"], ["-O2", "-ffast-math", "-ffp-contract=fast", "-march=native"]):
                with self.subTest(compiler=compiler, flags=flags):
                    self.agrees(compiler, *flags)

    def test_without_vectors(self) -> None:
        self.agrees("gcc", "-O1", "-DGPUCHECK_NO_VECTORS")

    def test_without_avx2(self) -> None:
        self.agrees("gcc", "-O1", emulator=["qemu-x86_64", "-cpu", "Nehalem"])

    def test_on_aarch64(self) -> None:
        self.agrees("aarch64-linux-gnu-gcc", "-O2", "-static", emulator=["qemu-aarch64"])

    def test_under_sanitizers(self) -> None:
        self.agrees("clang", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
