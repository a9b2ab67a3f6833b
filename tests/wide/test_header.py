"""gpucheck.h beside each vendor's header, in each language standard, and under nvcc."""

import tempfile
import unittest
from pathlib import Path

from support.building import DEPS, ROOT, WARNINGS
from support.running import Counts, run
from support.slips import assert_only_slips_are_refused
from support.runtimes import POCL
from support.windows import MINGW

CUDA = DEPS / "nvcc/targets/x86_64-linux"
VENDORS = ["CL/opencl.h", "level_zero/ze_api.h", "cuda.h", "cuda_runtime_api.h", "nvrtc.h", "hip/hip_runtime_api.h"]
VENDOR_FLAGS = ["-DCL_TARGET_OPENCL_VERSION=300", "-D__HIP_PLATFORM_AMD__", "-isystem", f"{CUDA}/include",
                "-isystem", f"{DEPS}/cuda/targets/x86_64-linux/include"]
MAIN, OURS = "#define GPUCHECK_MAIN\n", '#include "gpucheck.h"\n'
TESTS = (ROOT / "examples/scale.c").read_text().partition(OURS)[2]

DEVICE_CODE = """
__global__ void twice(float *v) { v[threadIdx.x] *= 2; }
GPUC_FIXTURE(NAME) { gpuc_buffer *v; };
GPUC_SETUP(NAME) { self->v = GPUC_BUFFER(float, 32); }
GPUC_TEST(NAME, takes_arrays_at_any_address)
{
    alignas(32) static float values[65];
    gpuc_buffer *wide = GPUC_BUFFER_FROM(double, values + 1, 64), *same = GPUC_BUFFER_FROM(float, values + 1, 64);
    GPUC_EXPECT_ARRAY(wide, values + 1, 64, gpuc_ulp(1));
    GPUC_EXPECT_ARRAY(same, values + 1, 64, gpuc_ulp(1));
}
GPUC_TEST_F(NAME, launched_by_the_runtime)
{
    GPUC_NEEDS_BACKEND("cuda");
    GPUC_FILL(self->v, i, i);
    twice<<<1, 32>>>((float *)gpuc_native_buffer(self->v));
    GPUC_EXPECT_EACH(self->v, i, 2 * i);
}
"""


def includes(*headers: str) -> str:
    return "".join(f"#include <{header}>\n" for header in headers)


class Header(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def expect_quiet(self, text: str, compiler: str, standard: str, *flags: str) -> None:
        source = self.folder / ("test.cpp" if "++" in standard else "test.c")
        source.write_text(text + TESTS)
        result = run(compiler, f"-std={standard}", *WARNINGS, f"-I{ROOT}", *flags, "-fsyntax-only", source)
        self.assertTrue(result.code == 0 and not result.output, f"{compiler} -std={standard}\n{text}{result.output}")

    def expect_either_order(self, headers: str, compiler: str, standard: str, *flags: str) -> None:
        for main in ["", MAIN]:
            self.expect_quiet(main + headers + OURS, compiler, standard, *flags)
            self.expect_quiet(main + OURS + headers, compiler, standard, *flags)

    def test_beside_each_vendors_header(self) -> None:
        # CUDA's runtime header and HIP's both define dim3.
        for left_out in ["cuda_runtime_api.h", "hip/hip_runtime_api.h"]:
            headers = includes(*(header for header in VENDORS if header != left_out))
            self.expect_either_order(headers, "gcc", "c11", *VENDOR_FLAGS)
            self.expect_either_order(headers, "g++", "c++17", *VENDOR_FLAGS)

    def test_beside_windows_h(self) -> None:
        self.expect_either_order(includes("windows.h"), f"{MINGW}-gcc", "gnu17")
        headers = includes("winsock2.h", "windows.h", "algorithm")
        self.expect_quiet(MAIN + headers + OURS, f"{MINGW}-g++", "c++20")
        self.expect_quiet(MAIN + OURS + headers, f"{MINGW}-g++", "c++17")

    def test_each_standard_after_a_libc_header(self) -> None:
        for standard in ["c11", "gnu17", "c2x", "c++17", "c++20"]:
            for compiler in ["g++", "clang++"] if "++" in standard else ["gcc", "clang"]:
                self.expect_quiet(MAIN + includes("stdio.h") + OURS, compiler, standard)

    def test_clang_refuses_slips_in_a_macros_arguments(self) -> None:
        for compiler in "clang", "clang++":
            with self.subTest(compiler):
                assert_only_slips_are_refused(compiler)

    def test_without_exceptions(self) -> None:
        self.expect_quiet(MAIN + OURS, "g++", "c++17", "-fno-exceptions")

    def test_release_sanitizer_and_coverage_builds(self) -> None:
        """Most of the implementation is held at -O0, which must suit other flags and leave the user's code alone."""
        (self.folder / "test.c").write_text(MAIN + OURS + TESTS + "#ifndef __OPTIMIZE__\n#error\n#endif\n"
                                            "int folded(void);\nint folded(void) { int one = 1; return __builtin_constant_p(one); }\n"
                                            "GPUC_HOST_TEST(own_code, is_optimised) { GPUC_EXPECT(folded()); }\n")
        for compiler, flags in [("gcc", "-O2 -D_FORTIFY_SOURCE=2"), ("clang", "-O2 -D_FORTIFY_SOURCE=2"),
                                ("gcc", "-O2 -flto=auto --coverage -fsanitize=address,undefined"),
                                ("gcc", "-O1 -DGPUCHECK_OPTIMIZE")]:
            with self.subTest(compiler=compiler, flags=flags):
                built = run(compiler, *WARNINGS, *flags.split(), f"-I{ROOT}", "test.c", "-o", "test", cwd=self.folder)
                self.assertEqual((built.code, built.output), (0, ""))
                done = run(self.folder / "test", "--device=opencl", env=POCL | {"ASAN_OPTIONS": "detect_leaks=0"})
                self.assertEqual((done.code, done.counts()), (0, Counts(passed=2)), done.output)
        self.assertTrue(list(self.folder.glob("*.gcda")))

    def test_a_debug_build_stays_one_for_later_headers(self) -> None:
        self.expect_quiet(MAIN + OURS + "#ifdef __OPTIMIZE__\n#error\n#endif\n", "gcc", "c11")

    def test_under_nvcc_with_and_without_main(self) -> None:
        (self.folder / "main.cu").write_text(MAIN + OURS + DEVICE_CODE.replace("NAME", "first"))
        (self.folder / "other.cu").write_text(OURS + TESTS + DEVICE_CODE.replace("NAME", "second").replace("twice", "again"))
        built = run(DEPS / "nvcc/bin/nvcc", "-std=c++17", "-ccbin=g++", f"-I{ROOT}", f"-I{CUDA}/include", f"-L{CUDA}/lib",
                    "main.cu", "other.cu", "-o", "test", cwd=self.folder)
        self.assertEqual((built.code, built.output), (0, ""))
        result = run(self.folder / "test", "--device=opencl")
        self.assertEqual((result.code, result.counts()), (0, Counts(passed=3, skipped=2)), result.output)
