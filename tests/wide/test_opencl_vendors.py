"""What other vendors' OpenCL drivers do, on the faulty driver."""

import unittest

from support import opencl
from support.building import compile_c, program
from support.cache import KERNELS, Project
from support.running import Counts, Run, run
from support.suites import conformance


def run_as(tests: str, **settings: str) -> Run:
    """Under another name PoCL is an ordinary OpenCL 3.0 device."""
    variables = {f"FAULTY_{name}": value for name, value in ({"NAME": "Plain"} | settings).items()}
    return opencl.run_features("pocl", tests, {"OCL_ICD_VENDORS": str(opencl.faulty_driver())} | variables)


class Builds(unittest.TestCase):
    def test_an_older_version_does_not_hide_a_broken_compiler(self) -> None:
        done = run_as("build.takes_a_sound_source:build.log*", REFUSE="-cl-std=CL3.0")
        self.assertEqual(done.counts(), Counts(failed=2), done.output)
        self.assertIn("even an empty kernel with -cl-std=CL3.0", done.output)

    def test_a_broken_version_that_the_test_chose_is_no_build_error(self) -> None:
        for version, refused, failures in ("3.0", "3.0", 1), ("1.2", "1.2", 1), ("1.2", "3.0", 0), ("9.9", "9.9", 0):
            variables = {"OCL_ICD_VENDORS": str(opencl.faulty_driver()), "FAULTY_NAME": "Plain",
                         "FAULTY_REFUSE": f"CL{refused}", "KERNEL_OPTIONS": f"-cl-std=CL{version}"}
            done = opencl.run_features("pocl", "build.refuses_under*", variables)
            self.assertEqual(done.counts(), Counts(passed=1 - failures, failed=failures), done.output)

    def test_an_older_version_gets_a_note_after_a_cache_hit_too(self) -> None:
        variables = {"GPUCHECK_CACHE_DIR": str(opencl.scratch_folder(self))}
        for _ in ("miss", "hit"):
            done = opencl.run_features("intel", "build.takes*", variables)
            done.assert_passed()
            self.assertRegex(done.output, "note: .* one: built with -cl-std=CL1.2, since .*CL3.0: one:1")
            self.assertEqual(done.output.count("  note:"), 1, done.output)
            self.assertRegex(done.output, "a workaround on .* under a second -cl-std")

    def test_each_vendors_error_for_a_refusal(self) -> None:
        for error in "-66", "-42":
            run_as("build.log*", REFUSAL=error).assert_passed()
        self.assertEqual(run_as("build.log*", REFUSAL="-5").counts(), Counts(failed=1))

    def test_a_log_that_ignores_line_directives(self) -> None:
        run_as("build.log*", NAME="rusticl", NO_LINES="1").assert_passed()

    def test_a_driver_that_refuses_its_own_binary_gets_a_note(self) -> None:
        flags = "--filter=small.checked", f"--cache-dir={opencl.scratch_folder(self)}"
        for refuses in False, False, True:
            done = opencl.run_victim(*flags, prefix="CI_FAULTY_", **({"NO_BINARIES": "1"} if refuses else {}))
            done.assert_passed()
            self.assertEqual("the driver refuses a binary" in done.output, refuses, done.output)


class Nvidia(unittest.TestCase):
    def settings(self, scalar: str) -> dict[str, str]:
        ptx = (".version 8.0\n.target sm_90\n.address_size 64\n.entry k(\n"
               f".param .u64 .ptr .global .align 4 k_param_0,\n.param {scalar} k_param_1\n)\n{{\nret;\n}}\n")
        return {"OCL_ICD_VENDORS": str(opencl.faulty_driver()), "FAULTY_NAME": "NVIDIA CUDA", "FAULTY_BINARY": ptx}

    def test_parameters_are_read_from_its_ptx(self) -> None:
        Project(self, env=self.settings(".f32")).run("--no-cache").assert_passed()
        done = Project(self, env=self.settings(".f64")).run("--no-cache")
        self.assertEqual(done.counts(), Counts(failed=1), done.output)
        self.assertIn("8 bytes", done.output)

    def test_cuda_reaches_its_compiler_without_the_opencl_backend(self) -> None:
        folder = opencl.scratch_folder(self)
        (folder / "libnvidia-opencl.so.1").symlink_to(opencl.faulty_driver())
        (folder / "k.cl").write_text(KERNELS["cl"])
        tool = compile_c("inspect", ["tests/programs/cuda/inspect.c", "tests/drivers/internals.c"], ["-DGPUCHECK_NO_OPENCL"])
        done = run(tool, "sm_90", "1300", str(folder / "k.cl"), '-D "VALUE=1 + 2"', str(folder / "code"),
                   env=self.settings(".f32") | {"LD_LIBRARY_PATH": str(folder), "DEVICE_NAME": "NVIDIA CUDA"})
        self.assertEqual((done.code, done.output), (0, "kernel k(buffer:8 out, real:4 zero)\n"))


class Devices(unittest.TestCase):
    def test_sides_may_exceed_the_limit_on_a_group(self) -> None:
        run(conformance(), "--device=opencl", "--filter=device.*:opencl_c.*group*:opencl_c.kernel_attributes",
            env={"OCL_ICD_VENDORS": str(opencl.faulty_driver()), "FAULTY_SMALL_GROUPS": "1"}).assert_passed()

    def test_a_device_that_is_not_available_is_a_skip(self) -> None:
        done = run(program(opencl.VICTIM), "--filter=small.*",
                   env={"OCL_ICD_VENDORS": str(opencl.faulty_driver()), "FAULTY_UNAVAILABLE": "1", "FAULTY_NAME": "Asleep"})
        self.assertEqual(done.code, 77, done.output)
        self.assertIn("Asleep is not available", done.output)

    def test_a_device_that_is_not_available_is_named_beside_one_that_is(self) -> None:
        done = run(program(opencl.VICTIM), "--filter=small.*",
                   env={"OCL_ICD_VENDORS": str(opencl.faulty_driver()), "FAULTY_SPARE": "1"})
        done.assert_passed()
        self.assertIn("Spare is not available", done.output)

    def test_spirv_that_is_later_than_the_device_takes_is_a_skip(self) -> None:
        path = opencl.scratch_folder(self) / "times.spv"
        opencl.write_spirv(path)
        module = bytearray(path.read_bytes())
        for minor, counts in (3, (0, 0, 1)), (2, (0, 1, 0)):  # this driver builds no SPIR-V at all
            module[5] = minor
            path.write_bytes(module)
            done = opencl.run_features("pocl", "spirv.*", {"OCL_ICD_VENDORS": str(opencl.faulty_driver()),
                                                           "FAULTY_IL": "SPIR-V_1.2 SPIR-V_1.0", "SPIRV_FILE": str(path)})
            self.assertEqual(done.counts(), counts, done.output)
            self.assertIn("1.3" if minor == 3 else "empty kernel from SPIR-V", done.output)
