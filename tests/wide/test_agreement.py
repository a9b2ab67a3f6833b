"""GPUC_EXPECT_AGREE among real runtimes and across backends, and what it costs the supervisor."""

import os
import re
import subprocess
import time
import unittest
from pathlib import Path

from support import level_zero
from support.building import program
from support.opencl import faulty_driver, scratch_folder
from support.running import Counts, environment, run
from support.runtimes import POCL

PROGRAM = "tests/programs/agree.c"


class Agreement(unittest.TestCase):
    def test_across_backends(self) -> None:
        vendors = scratch_folder(self)
        (vendors / "a.icd").write_text(Path(POCL["OCL_ICD_VENDORS"]).read_text())
        (vendors / "b.icd").write_text(f"{faulty_driver()}\n")
        env = level_zero.stand_in() | {"OCL_ICD_VENDORS": str(vendors), "FAULTY_NAME": "faulty"}
        command = (program(PROGRAM), "--device=opencl,level-zero", "--filter=sound.exact/0")
        self.assertEqual(run(*command, env=env).counts(), Counts(passed=3))
        done = run(*command, env=env | {"FAULTY_WRONG_ELEMENT": "1"})
        self.assertEqual(done.counts(), Counts(passed=2, failed=1), done.output)
        self.assertRegex(done.output, r"odd one out is opencl:1 \(faulty, .*\n.*opencl:0.*\n.*majority: level-zero:0")

    def test_the_supervisor_holds_no_whole_output(self) -> None:
        """Each of two devices gives 64 MiB, twice."""
        command = [str(program(PROGRAM)), "--device=opencl", "--filter=large.*", "--repeat=2"]
        env = environment(POCL | {"POCL_DEVICES": "pthread pthread"})
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as child:
            peak = 0
            while os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
                found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{child.pid}/status").read_text())
                peak = int(found[1]) if found else peak
                time.sleep(0.02)
            output = child.communicate()[0]
        self.assertIn("4 passed, 0 failed, 0 skipped", output)
        self.assertTrue(0 < peak < 32 << 10, f"{peak} KiB")
