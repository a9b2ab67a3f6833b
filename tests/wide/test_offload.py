"""Comparisons and random fills on the device: on a sound driver, and on one that spoils each call in turn."""

import unittest

from support.building import program
from support.offload import SOURCE, assert_offload_changes_nothing
from support.opencl import faulty_driver, read_calls, scratch_folder
from support.running import Counts, Run, run
from support.runtimes import OPENCL


class SoundDrivers(unittest.TestCase):
    def test_the_device_agrees_with_the_host(self) -> None:
        for runtime in ("pocl", "intel"):
            with self.subTest(runtime):
                assert_offload_changes_nothing(OPENCL[runtime], "--repeat=4")


class FaultyDriver(unittest.TestCase):
    def run_test(self, name: str, **fault: str) -> Run:
        variables = {f"FAULTY_{key}": value for key, value in fault.items()}
        return run(program(SOURCE), "--offload=always", "--seed=1", "--device=opencl", f"--filter={name}",
                   env={"OCL_ICD_VENDORS": str(faulty_driver())} | variables)

    def calls_of(self, name: str) -> list[str]:
        log = scratch_folder(self) / "log"
        for _ in range(3):  # until the caches are full, and each run makes the same calls
            self.run_test(name)
        self.run_test(name, LOG=str(log))
        return [call for _, call, *_ in read_calls(log)]

    def test_no_fault_hides_a_mismatch(self) -> None:
        calls = self.calls_of("plants.hide_no_mismatch")
        self.assertIn("clEnqueueNDRangeKernel", calls)
        for number, call in enumerate(calls, 1):
            for mode in ("nothing", "error", "crash") if call.startswith(("clEnqueue", "clFinish", "clSet")) else ():
                done = self.run_test("plants.hide_no_mismatch", MODE=mode, AT=str(number))
                self.assertEqual((done.code, done.counts()), (1, Counts(failed=1)), f"{mode} {call}\n{done.output}")

    def test_the_host_takes_over_from_a_kernel_that_did_nothing(self) -> None:
        for name, work in [("plants.are_put_back", "a comparison"), ("random.fills/2", "a random fill")]:
            done = self.run_test(name, HOLLOW="1")
            done.assert_passed()
            self.assertIn(f"own check of {work}", done.output)

    def test_a_miscompiled_screen_is_found_out(self) -> None:
        done = self.run_test("plants.hide_no_mismatch", OPTIONS="-DLOAD(x)=0")
        self.assertIn("at 12345: got 12346", done.reports("FAIL")["plants.hide_no_mismatch"])
        self.assertIn("own check of a comparison", done.output)
