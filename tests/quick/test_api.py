"""The public interface on PoCL, from C, from C++, and from both in one program."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from support.annotations import assert_as_annotated
from support.building import ROOT, compile_c, implementation, main_in_c
from support.running import Counts, run
from support.slips import assert_only_slips_are_refused
from support.suites import sources_of

SOURCES = sources_of("programs/api")


class Interface(unittest.TestCase):
    def test_in_c(self) -> None:
        assert_as_annotated(run(compile_c("api", SOURCES), "--jobs=1"), *SOURCES)

    def test_in_cpp(self) -> None:
        assert_as_annotated(run(compile_c("api", SOURCES, compiler="g++"), "--jobs=1"), *SOURCES)

    def test_cpp_tests_with_the_implementation_in_c(self) -> None:
        cpp = "tests/programs/api/objects.cpp"
        assert_as_annotated(run(compile_c("mixed", [cpp, *main_in_c()], compiler="g++")), cpp)

    def test_null_crashes_nothing(self) -> None:
        reports = run(compile_c("api", SOURCES), "--filter=slips.null_*").reports("FAIL")
        self.assertEqual(["cannot be NULL" in report for report in reports.values()], 12 * [True], reports)

    def test_a_test_added_at_run_time_runs(self) -> None:
        self.assertEqual(run(compile_c("api", SOURCES), "--filter=added.at_run_time").counts(), Counts(passed=1))

    def test_slips_in_a_macros_arguments_do_not_compile(self) -> None:
        for compiler in "gcc", "g++":
            with self.subTest(compiler):
                assert_only_slips_are_refused(compiler)


class SourceFiles(unittest.TestCase):
    PROGRAM = """#define GPUCHECK_MAIN
        #include "gpucheck.h"
        GPUC_SOURCE_FILE(k, "kernels/put.CL");
        GPUC_TEST(file, builds) {
            gpuc_buffer *v = GPUC_BUFFER(int, 1);
            GPUC_LAUNCH(GPUC_KERNEL(k, "put"), gpuc_1d(1), v);
            GPUC_EXPECT_EACH(v, i, 5);
        }"""
    KERNEL = '#include "five.h"\nkernel void put(global int *v) { *v = \\\nFIVE; }\n'

    def test_found_from_any_folder_however_they_were_saved(self) -> None:
        with tempfile.TemporaryDirectory(suffix="a b é") as name:
            top = Path(name)
            (top / "src/kernels").mkdir(parents=True)
            (top / "out").mkdir()
            (top / "src/test.c").write_text(self.PROGRAM)
            (top / "src/kernels/five.h").write_text("#define FIVE 5\n")
            subprocess.run(["cc", f"-I{ROOT}", "-DGPUC_IMPLEMENTED", "src/test.c", implementation(), "-o", "out/test"],
                           cwd=top, check=True)
            kernel = top / "src/kernels/put.CL"

            kernel.write_text(self.KERNEL, encoding="utf-8-sig", newline="\r\n")
            run(top / "out/test", cwd=Path("/")).assert_passed()
            kernel.write_text(self.KERNEL, encoding="utf-16")
            self.assertIn("save it as UTF-8", run(top / "out/test").reports("FAIL")["file.builds"])
