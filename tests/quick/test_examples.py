"""The examples of the first release still pass, and today's examples catch a kernel that changes its input."""

import re
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from support.building import BUILD, ROOT, compile_c, main_in_c
from support.running import Counts, run
from support.suites import example

RELEASED = ROOT / "tests/released/0.1.0/examples"


def joined(name: str, sources: Sequence[Path]) -> Path:
    """One program of them all."""
    return compile_c(name, [*sources, *main_in_c()], ["-DGPUC_IMPLEMENTED", "-DGPUC_HAS_MAIN", "-lm"])


class ReleasedExamples(unittest.TestCase):
    def test_they_pass(self) -> None:
        files = BUILD / "released_files.c"
        files.parent.mkdir(parents=True, exist_ok=True)
        files.write_text(f'#include "gpucheck.h"\nGPUC_TEST_FILES(offsets, "{RELEASED}/global_offsets.cl");\n')
        program = joined("released", [files, *sorted(RELEASED.glob("*.c")), *sorted(RELEASED.glob("library/*.c"))])
        done = run(program, "--device=opencl")
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=65, skipped=1)), done.output)

    def test_those_of_accuracy_pass(self) -> None:
        done = run(joined("math", [RELEASED / "accuracy/math.c"]), "--filter=float.sin", "--inputs=10000")
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=1)), done.output)
        # With one device there is none to agree with.
        done = run(joined("agree", [RELEASED / "accuracy/agree.c"]), "--filter=long.rotate", "--device=opencl:0")
        self.assertEqual(done.counts(), Counts(skipped=1), done.output)


class Faults(unittest.TestCase):
    def test_only_a_plain_run_sees_the_race(self) -> None:
        program = example("race", "-DFORGET_BARRIER")
        run(program, "--device=opencl", "--quick").assert_passed()
        done = run(program, "--device=opencl")
        self.assertIn("missing barrier", done.reports("FAIL").get("race.differences", ""), done.output)
        self.assertIn("order of work-items", done.output)


class Inputs(unittest.TestCase):
    def test_a_kernel_that_zeroes_its_input_fails(self) -> None:
        manual = re.findall(r"^```c\n(.*?)^```", (ROOT / "docs/kernel-authors.md").read_text(), re.M | re.S)[0]
        zero_row = "for (int j = first; j < end; j += 64) ((global T *)x)[j] = 0;\n barrier(CLK_GLOBAL_MEM_FENCE);\n"
        plants = {  # a file's text, and the kernel's statement with what goes before it
            "relu.c": ('#include "gpucheck.h"\n' + manual, "y[at] =", "((global T *)x)[at] = 0;"),
            "reduction.c": ((ROOT / "examples/reduction.c").read_text(), "part[i] = in",
                            "((global int *)in)[get_global_id(0)] = 0;"),
            "kernels/softmax.cl": ((ROOT / "examples/kernels/softmax.cl").read_text(), "float top =", zero_row)}
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "kernels").mkdir()
            (folder / "softmax.c").write_text((ROOT / "examples/softmax.c").read_text())
            for file, (text, statement, plant) in plants.items():
                self.assertEqual(text.count(statement), 1, file)
                (folder / file).write_text(text.replace(statement, plant + statement))
            cases = ["nn.relu/type_float/rows_33/columns_65/pad_0", "reduction.sums_each_group/1",
                     "softmax.matches/type_float/rows_3/columns_63/pad_0/spread_1"]
            done = run(joined("zeroing", sorted(folder.glob("*.c"))), f"--filter={':'.join(cases)}")
        for case in cases:
            self.assertIn("elements differ", done.reports("FAIL").get(case, ""), done.output)
