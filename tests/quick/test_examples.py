"""The README's example fails as it shows, and the examples catch a race and a kernel that changes its input."""

import re
import tempfile
import unittest
from pathlib import Path

from support.building import ROOT
from support.running import FOLDING, Counts, run
from support.runtimes import POCL
from support.suites import example, joined


class Faults(unittest.TestCase):
    def test_the_readme_shows_the_real_report(self) -> None:
        readme = (ROOT / "README.md").read_text()
        source = Path(self.enterContext(tempfile.TemporaryDirectory())) / "scale.c"
        source.write_text(re.findall(r"^```c\n(.*?)^```", readme, re.M | re.S)[0].replace("gpuc_1d(N)", "gpuc_1d(976)"))
        indent, shown = re.findall(r"^( *)FAIL blas.scale\w* .*\n((?:\1  .*\n)+?)\1  replay: ", readme, re.M)[0]
        done = run(joined("scale", [source]), env=POCL | FOLDING)
        self.assertEqual((done.code, done.counts()), (1, Counts(failed=1)), done.output)
        self.assertIn(re.sub(f"(?m)^{indent}", "", shown) + "  replay: ", done.output.replace(f"{source.parent}/", ""))

    def test_only_a_plain_run_sees_the_race(self) -> None:
        program = example("race", "-DFORGET_BARRIER")
        run(program, "--device=opencl", "--quick").assert_passed()
        done = run(program, "--device=opencl", env=POCL | FOLDING)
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
            done = run(joined("zeroing", sorted(folder.glob("*.c"))), f"--filter={':'.join(cases)}", env=POCL | FOLDING)
        for case in cases:
            self.assertIn("elements differ", done.reports("FAIL").get(case, ""), done.output)
