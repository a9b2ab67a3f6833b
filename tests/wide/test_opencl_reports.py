"""What the OpenCL backend tells of pointers, what Oclgrind reports, and fences."""

import unittest

from support import opencl
from support.building import program
from support.running import Counts, Run, run
from support.runtimes import OPENCL


def run_reports(runtime: str, tests: str, **variables: str) -> Run:
    return run(program("tests/programs/opencl_reports.c"), "--device=opencl", "--jobs=1", f"--filter={tests}",
               env=OPENCL[runtime] | variables)


class Pointees(unittest.TestCase):
    def test_from_argument_info_and_from_the_cache(self) -> None:
        for runtime in OPENCL.keys() - {"clover"}:  # OpenCL 1.1 has no argument info
            with self.subTest(runtime):
                for _ in ("miss", "hit"):
                    run_reports(runtime, "pointees.of_source").assert_passed()

    def test_from_spirv(self) -> None:
        module = opencl.scratch_folder(self) / "k.spv"
        opencl.write_spirv(module, "kernel void k(global const float4 *a, global ushort *b, const int c) {}",
                           "--preserve-ocl-kernel-arg-type-metadata-through-string")
        run_reports("pocl7", "pointees.of_spirv", SPIRV_FILE=str(module)).assert_passed()


class Races(unittest.TestCase):
    def test_oclgrind_finds_them_unless_the_test_allows_them(self) -> None:
        done = run_reports("oclgrind", "allowed.*:found.*")
        self.assertEqual(done.counts(), Counts(passed=1, failed=2), done.output)
        self.assertRegex(done.reports("FAIL")["found.race"], r"(?s)data race.*line 2 .* of racy")
        report = done.reports("FAIL")["found.stray_write_after_allowed_races"]
        self.assertIn("Invalid write", report)
        self.assertNotIn("data race", report)

    def test_the_users_variables_win(self) -> None:
        run_reports("oclgrind", "found.race", OCLGRIND_DATA_RACES="0").assert_passed()
        self.assertIn("has stopped checking", run_reports("oclgrind", "allowed.*", OCLGRIND_MAX_ERRORS="5").output)


class Fences(unittest.TestCase):
    def test_runtimes_for_cpus_use_fenced_memory_in_place(self) -> None:
        for runtime, variables in OPENCL.items():
            with self.subTest(runtime):
                done = run(program("tests/programs/opencl_fences.c"), env=variables)
                self.assertEqual(done.output, "0 fences\n" if runtime == "oclgrind" else "1024 fences, in place\n")

    def test_they_get_narrower_where_addresses_are_scarce(self) -> None:
        done = run("prlimit", f"--as={4 << 30}", program("tests/programs/opencl_fences.c"))
        self.assertRegex(done.output, r"^\d{3,} fences, in place\n")
