"""Accuracy checks beyond PoCL, and the suites in examples/accuracy."""

import unittest
from pathlib import Path

from support.building import program
from support.declarative import gpucheck
from support.opencl import scratch_folder
from support.running import Counts, run
from support.runtimes import OPENCL

KNOWN = "tests/programs/accuracy.c"
MATH = "examples/accuracy/math.c"


class Checks(unittest.TestCase):
    def test_every_half(self) -> None:
        done = run(program(KNOWN), "--device=opencl", "--filter=halves.*", env=OPENCL["intel"])
        self.assertIn("tried all 65536 values", done.reports("PASS")["halves.right"])
        self.assertRegex(done.reports("FAIL")["halves.wrong"], r"at x = 77 .*\n.*\n *outside the tolerance: 1\n")

    def test_a_device_without_denormals_may_flush_them(self) -> None:
        done = run(program(KNOWN), "--device=opencl", "--filter=wrong.flushed", env=OPENCL["rusticl"])
        self.assertIn("allowed as flushed denormals", done.output)
        self.assertNotIn("outside the tolerance", done.output)

    def test_as_cpp_with_fast_math(self) -> None:
        chosen = "--filter=*.zero:*.overflow*:*.doubles:*.pairs:*.number_for_nan"
        done = run(program(KNOWN, "-ffast-math", compiler="c++"), "--device=opencl", "--jobs=1", chosen)
        self.assertEqual(done.counts(), Counts(passed=4, failed=6), done.output)
        self.assertTrue(all(name.startswith("right.") for name in done.reports("PASS")), done.output)


class Examples(unittest.TestCase):
    def test_the_references_agree_with_mpfr(self) -> None:
        done = run(program("tests/programs/references.c", "-lmpfr", "-lm"))
        self.assertEqual(done.counts(), Counts(passed=41), done.output)

    def test_intel_passes_a_slice(self) -> None:
        done = run(program(MATH, "-lm"), "--device=opencl", "--jobs=1", "--inputs=70000", "--seed=1", env=OPENCL["intel"])
        self.assertEqual(done.counts(), Counts(passed=135), done.output)

    def test_a_fault_is_found_and_captured(self) -> None:
        folder = scratch_folder(self)
        done = run(program(MATH, "-lm"), "--device=opencl", "--filter=float.sinpi", "--inputs=10000", f"--capture={folder}")
        self.assertIn("zeros of the wrong sign", done.reports("FAIL")["float.sinpi"])
        self.assertEqual(run(gpucheck(), "--device=opencl", folder).counts(), Counts(failed=1))
        run(gpucheck(), "--device=opencl", folder, env=OPENCL["intel"]).assert_passed()

    def test_agreement_names_the_odd_one_out(self) -> None:
        folder = scratch_folder(self)
        for runtime in ["intel", "pocl", "rusticl"]:
            path = Path(OPENCL[runtime]["OCL_ICD_VENDORS"])
            (folder / f"{runtime}.icd").write_text((next(path.glob("*.icd")) if path.is_dir() else path).read_text())
        done = run(program("examples/accuracy/agree.c"), "--device=opencl", "--filter=float.sin:long.rotate:int4.mad_sat",
                   env=OPENCL["rusticl"] | {"OCL_ICD_VENDORS": str(folder)})
        self.assertEqual(done.counts(), Counts(passed=8, failed=1), done.output)
        self.assertRegex(done.reports("FAIL")["int4.mad_sat"], r"the odd one out is .*driver 2026")
