"""PTX with gpucheck's waits and fills, as far as ptxas can judge it."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.building import DEPS, ROOT, compile_c
from support.cuda import internals

TOOLS = DEPS / "nvcc" / "bin"


class DisturbedPtx(unittest.TestCase):
    def setUp(self) -> None:
        self.file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "code.ptx"

    def disturb(self, kernels: str) -> tuple[int, str]:
        tool = compile_c("disturb_ptx", ["tests/programs/cuda/disturb_ptx.c", internals()])
        done = subprocess.run([tool, self.file, kernels], capture_output=True, text=True)
        self.file.write_text(done.stdout)
        return done.returncode, done.stdout

    def assemble(self) -> str:
        done = subprocess.run([TOOLS / "ptxas", "-arch=sm_90", "-o", self.file.with_suffix(".cubin"), self.file],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def fills(self, ptx: str) -> list[list[int]]:
        return [sorted(map(int, re.findall(r"mov\.u32 gpuc_size, (\d+);", entry))) for entry in ptx.split(".entry")[1:]]

    def test_each_barrier_and_each_array_that_a_kernel_names(self) -> None:
        subprocess.run([TOOLS / "nvcc", "-ptx", "-lineinfo", "-arch=sm_90", "-o", self.file,
                        ROOT / "tests/programs/cuda/barriers.cu"], check=True)
        barriers, ptx = self.disturb("spellings second")
        self.assertEqual((barriers, self.fills(ptx)), (6, [[30, 80], [28, 80], []]))
        self.assertEqual(ptx.count("@gpuc_if trap;"), 2)
        self.assertEqual(self.assemble(), "")

    def test_a_grid_sync_sees_its_workspace_only_in_a_cooperative_launch(self) -> None:
        self.file.write_text(""".version 8.0 .target sm_90 .address_size 64
.entry k { .reg .b32 low; mov.u32 low, %envreg2; mov.u32 low, %envreg20; ret; }""")
        self.assertEqual(self.disturb("k")[1].count("and.b32 low, low, gpuc_a;"), 1)
        self.assemble()

    def test_ptx_as_people_write_it(self) -> None:
        self.file.write_text(""".version 6.0 .target sm_50 .address_size 64
.shared .b32 a[100]; // bar.sync 0;
.extern .shared .align 128 .b8 wide[]; .extern .shared .b8 narrow[];
.entry bare { ret; }
.entry k(.param .u64 .ptr .shared p) .maxntid 64 {
 .reg .b32 r; .shared .align 8 .u16 a[2][0x10]; .shared .b8 less[8-1]; .shared .f64 one;
 top: mov.u32 r, a; mov.u32 r, less; mov.u32 r, one; bar.sync 0; bra top;
}""")
        barriers, ptx = self.disturb("bare k")
        self.assertEqual((barriers, self.fills(ptx)), (1, [[], [8, 64]]))
        self.assertIn(".align 128 .b8 gpuc_dynamic[]", ptx)
        self.assertLess(ptx.rindex("gpuc_filled:"), ptx.index("top:"))
        self.file.write_text(ptx.replace("8-1", "7"))
        self.assemble()
