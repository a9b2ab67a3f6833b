"""Buffers on drivers that need more than PoCL's plain memory, or that are at fault."""

import unittest

from support.building import program
from support.offload import SOURCE as OFFLOAD
from support.opencl import faulty_driver
from support.running import Counts, run
from support.runtimes import OPENCL
from support.suites import broken

PATCHED = "tests/programs/patched_driver.c"


class Buffers(unittest.TestCase):
    def test_indirect_access_to_shared_memory_is_declared(self) -> None:
        for name in ["pocl", "pocl7", "intel"]:
            with self.subTest(name):
                done = run(program(PATCHED), "--filter=shared.*", "--jobs=1", env=OPENCL[name])
                self.assertEqual(done.counts(), Counts(passed=2), done.output)

    def test_a_slices_aligned_copy_is_never_silent(self) -> None:
        done = run(broken(), "--filter=sound.slice_has_its_parents_neighbours/*", env=OPENCL["rusticl"])
        done.assert_passed()
        self.assertEqual(done.output.count("difference gets an aligned copy"), 2, done.output)

    def test_a_driver_that_runs_nothing_is_named(self) -> None:
        report = run(program(PATCHED), "--filter=idle.driver").reports("FAIL")["idle.driver"]
        self.assertIn("the driver reports its commands as done, but does not run them", report)
        self.assertNotRegex(report, "before its start|past its end")

    def test_a_refusal_of_gpuchecks_own_kernels_gets_a_note(self) -> None:
        env = {"OCL_ICD_VENDORS": str(faulty_driver()), "FAULTY_OPTIONS": "-Dscreen=1 -Ddraw=1"}
        done = run(program(OFFLOAD), "--offload=always", "--filter=plants.are_put_back:random.fills/2", env=env)
        done.assert_passed()
        for work in ["a comparison", "a random fill"]:
            self.assertIn(f"own check of {work}, so the host did it", done.output)


class Probes(unittest.TestCase):
    def test_a_kernel_that_goes_astray_on_probes_passes(self) -> None:
        done = run(program("tests/programs/probes.c"), "--jobs=1")
        self.assertEqual(done.counts(), Counts(passed=3, failed=1), done.output)
        self.assertIn("hold an earlier launch's result", done.reports("FAIL")["broken.writes_nothing"])
        self.assertEqual(done.output.count("gpucheck could not tell"), 2, done.output)

    def test_no_indices_are_probed_where_a_crash_would_end_the_run(self) -> None:
        done = run(program("tests/programs/probes.c"), "--in-process", "--filter=sound.*")
        done.assert_passed()
        self.assertEqual(done.output.count("gpucheck could not tell"), 3, done.output)
