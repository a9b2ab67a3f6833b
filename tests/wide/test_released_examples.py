"""The examples of the first release still pass."""

import unittest

from support.building import BUILD, ROOT
from support.running import Counts, run
from support.suites import joined

RELEASED = ROOT / "tests/released/0.1.0/examples"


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
