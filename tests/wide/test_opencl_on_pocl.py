"""The OpenCL backend on PoCL, and how it finds drivers."""

import re
import subprocess
import unittest
from pathlib import Path

from support import opencl
from support.building import compile_c, program
from support.running import Counts, run
from support.runtimes import POCL, Variables

POCL_LIBRARY = Path(POCL["OCL_ICD_VENDORS"]).read_text().strip()


class OnPocl(unittest.TestCase):
    def test_parameters_are_checked_through_typedefs(self) -> None:
        opencl.check_parameters(self, "pocl")

    def test_trial_builds_leave_no_noise_in_a_report(self) -> None:
        done = run(program("tests/programs/opencl_variables.c"), "--device=opencl", "--no-cache", "--filter=refused.name")
        self.assertNotIn("generated.", done.reports("FAIL")["refused.name"])

    def test_swapped_or_null_arguments_are_named(self) -> None:
        reports = opencl.run_features("pocl", "refused.swapped_options:refused.null_source").reports("FAIL")
        self.assertIn("are not build options", reports["refused.swapped_options"])
        self.assertIn("the source is NULL", reports["refused.null_source"])

    def test_variables_are_shared_and_reset(self) -> None:
        opencl.check_variables(self, "pocl")


class Discovery(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = opencl.scratch_folder(self)

    def list_devices(self, variables: Variables, *flags: str) -> str:
        return run(program(opencl.VICTIM), "--list-devices", *flags, env=variables, cwd=self.folder).output

    def assert_devices(self, count: int, variables: Variables, *flags: str) -> None:
        listing = self.list_devices(variables, *flags)
        self.assertEqual(len(re.findall(r"^opencl:\d", listing, re.M)), count, listing)

    def test_declarations_match_the_khronos_headers(self) -> None:
        built = compile_c("declarations.o", ["tests/programs/opencl_declarations.cpp"],
                          ["-c", "-Wno-ignored-attributes"], "g++")
        self.assertTrue(built.exists())

    def test_each_way_to_name_a_driver(self) -> None:
        (self.folder / "own.icd").write_bytes(f"\ufeff{POCL_LIBRARY} \r\n".encode())
        (self.folder / "other.txt").write_text("libnone.so\n")
        for variables in [{"OCL_ICD_VENDORS": str(self.folder)},
                          {"OCL_ICD_VENDORS": str(self.folder / "own.icd")},
                          {"OCL_ICD_VENDORS": "pocl.icd"},
                          {"OCL_ICD_VENDORS": POCL_LIBRARY},
                          {"OCL_ICD_VENDORS": "", "OPENCL_VENDOR_PATH": str(self.folder)},
                          {"OCL_ICD_VENDORS": "none.icd", "OCL_ICD_FILENAMES": f"libnone.so:{POCL_LIBRARY}"},
                          {"OCL_ICD_VENDORS": str(self.folder), "OCL_ICD_FILENAMES": POCL_LIBRARY}]:
            with self.subTest(variables):
                self.assert_devices(1, variables)

    def test_a_driver_that_does_not_load_says_why(self) -> None:
        self.assertRegex(self.list_devices({"OCL_ICD_VENDORS": "libnone.so"}), "libnone.so.*No such file")

    def test_a_driver_that_is_there_and_does_not_load_is_an_error(self) -> None:
        def link(name: str, code: str, *flags: str) -> None:
            subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", name, *flags], input=code.encode(),
                           cwd=self.folder, check=True)

        link("libundefined.so", "int gone(void); int f(void) { return gone(); }")
        link("libgone.so", "int gone(void) { return 0; }")
        link("libneedy.so", "int gone(void); int f(void) { return gone(); }", "-L.", "-lgone")
        (self.folder / "libgone.so").unlink()
        (self.folder / "libempty.so").touch()
        (self.folder / "lib32.so").write_bytes((self.folder / "libneedy.so").read_bytes().replace(b"ELF\2", b"ELF\1", 1))
        (self.folder / "a.icd").write_text(POCL_LIBRARY)
        for name, code in {"libundefined.so": 1, "libneedy.so": 1, "libempty.so": 1, "libgone.so": 0, "lib32.so": 0}.items():
            for library in (name, str(self.folder / name)):
                with self.subTest(library):
                    (self.folder / "b.icd").write_text(library)
                    done = run(program(opencl.VICTIM), "--device=opencl", "--filter=small.unchecked",
                               env={"OCL_ICD_VENDORS": str(self.folder), "LD_LIBRARY_PATH": str(self.folder)})
                    self.assertEqual((done.code, done.counts(), "ERROR" in done.output), (code, Counts(passed=1), code == 1),
                                     done.output)
                    self.assertIn(name, done.output)

    def test_own_library_is_an_icd_or_a_loader(self) -> None:
        self.assert_devices(1, {"OCL_ICD_VENDORS": str(self.folder)}, f"--library=opencl={POCL_LIBRARY}")
        self.assert_devices(1, POCL, "--library=opencl=libOpenCL.so.1")
        self.assertIn("lacks clGetPlatformIDs", self.list_devices(POCL, "--library=opencl=libc.so.6"))

    def test_tests_see_the_variables_as_the_user_set_them(self) -> None:
        run(program(opencl.VICTIM), "--device=opencl", "--filter=environment.*").assert_passed()
