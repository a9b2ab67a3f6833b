"""The OpenCL backend on each real runtime."""

import unittest

from support import opencl
from support.running import Counts
from support.runtimes import OPENCL

# Rows of `claims`: 0 half, 1 double, 2 long, 3 its atomics, 4 denormals, 5 linear ids, 6 sub-groups.
LACKS = {
    "intel": "",
    "pocl7": "hold/0 uneven_groups",
    "pocl": "hold/0 hold/6 uneven_groups runs",
    "oclgrind": "hold/0 hold/6 uneven_groups is_shared_with_the_host runs",
    "rusticl": "hold/0 hold/1 hold/3 hold/4 hold/6 uneven_groups is_shared_with_the_host runs",
    "clover": "hold/3 hold/4 hold/5 hold/6 uneven_groups is_shared_with_the_host holds_images",
}


class Runtimes(unittest.TestCase):
    def test_what_is_claimed_works_and_nothing_else_skips(self) -> None:
        spirv = opencl.scratch_folder(self) / "times.spv"
        opencl.write_spirv(spirv)
        for runtime in OPENCL:
            with self.subTest(runtime):
                done = opencl.run_features(runtime, "build.*:claims.*:memory.*:spirv.*", {"SPIRV_FILE": str(spirv)})
                done.assert_passed()
                skipped = {name.partition(".")[2] for name in done.reports("SKIP")}
                self.assertEqual(skipped, set(LACKS[runtime].split()), done.output)

    def test_includes(self) -> None:
        for runtime in OPENCL:
            with self.subTest(runtime):
                opencl.check_includes(self, runtime)

    def test_the_working_folder_hides_no_header(self) -> None:
        for runtime in OPENCL:
            with self.subTest(runtime):
                opencl.check_working_folder_hides_nothing(self, runtime)

    def test_parameters_and_variables(self) -> None:
        for runtime in OPENCL.keys() - {"pocl"}:
            with self.subTest(runtime):
                opencl.check_parameters(self, runtime)
                opencl.check_variables(self, runtime)

    def test_oclgrind_quotes_the_line_that_it_names(self) -> None:
        cache = {"GPUCHECK_CACHE_DIR": str(opencl.scratch_folder(self))}
        for _ in ("miss", "hit"):
            reports = opencl.run_features("oclgrind", "stray.*:quoted.*", cache).reports("FAIL")
            self.assertRegex(reports["stray.read"], r"line 1 .* of stray:\n\s*kernel void peek\(")
            self.assertRegex(reports["quoted.on_a_later_line"], r"line 3 .* of stray:\n\s*\*out = out\[far \+ 1")

    def test_an_entry_in_oclgrinds_log_fails_its_test_alone(self) -> None:
        done = opencl.run_features("oclgrind", "stray.*:parameters.*", {"GPUCHECK_REPEAT": "2"})
        self.assertEqual(done.counts(), Counts(passed=2, failed=2), done.output)
        self.assertIn("Invalid read", done.reports("FAIL")["stray.read"])
