"""Buffers on drivers that need more than PoCL's plain memory, or that are at fault."""

import unittest

from support.building import program
from support.level_zero import intel_without_hardware
from support.offload import SOURCE as OFFLOAD
from support.opencl import faulty_driver, scratch_folder
from support.running import run
from support.runtimes import OPENCL
from support.suites import broken


class Buffers(unittest.TestCase):
    def test_indirect_access_to_shared_memory_is_declared(self) -> None:
        for name in ["pocl", "pocl7", "intel"]:
            with self.subTest(name):
                done = run(program("tests/programs/indirect.c"), "--jobs=1", env=OPENCL[name])
                self.assertEqual(done.counts(), (2, 0, 0), done.output)

    def test_a_slices_aligned_copy_is_never_silent(self) -> None:
        done = run(broken(), "--filter=sound.slice_has_its_parents_neighbours/*", env=OPENCL["rusticl"])
        done.assert_passed()
        self.assertEqual(done.output.count("difference gets an aligned copy"), 2, done.output)

    def test_a_driver_that_runs_nothing_is_named(self) -> None:
        done = run(broken(), "--filter=sound.range_too_long:sound.far_past_a_large_buffer", env=intel_without_hardware(),
                   cwd=scratch_folder(self))
        self.assertEqual(done.counts(), (0, 2, 0), done.output)
        self.assertNotRegex(done.output, "before its start|past its end")
        self.assertIn("the driver report", done.output)

    def test_a_refusal_of_gpuchecks_own_kernels_gets_a_note(self) -> None:
        env = {"OCL_ICD_VENDORS": str(faulty_driver()), "FAULTY_OPTIONS": "-Dscreen=1 -Ddraw=1"}
        done = run(program(OFFLOAD), "--offload=always", "--filter=plants.are_put_back:random.fills/2", env=env)
        done.assert_passed()
        for work in ["a comparison", "a random fill"]:
            self.assertIn(f"own check of {work}, so the host did it", done.output)
