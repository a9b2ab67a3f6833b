"""The CUDA and HIP backends with no GPU: real headers, libraries and compilers, and a driver that runs nothing."""

import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.building import DEPS, ROOT, compile_c
from support.cuda import (HEADERS, TOOLKIT_LIBRARIES, cuda_program, dry_cuda, dry_hip, first_on_library_path,
                          hip_stand_in, internals)
from support.cuda_mistakes import CPP, assert_fails_with
from support.running import Counts, Run, run
from support.runtimes import NO_OPENCL, Variables
from support.suites import conformance

HIP_6 = DEPS / "hip" / "lib"
ONLY_CPP = "--filter=" + ":".join(CPP)
VARIED = ROOT / "tests" / "programs" / "cuda" / "varied.cl"
SUITE = ROOT / "tests" / "conformance" / "kernels"
ABSENT, REJECTED, BROKEN = 1, 2, 3


def inspect(*words: str | Path, rocm: Path | None = None) -> Run:
    tool = compile_c("inspect", ["tests/programs/cuda/inspect.c", internals()])
    return run(tool, *words, env={"ROCM_PATH": str(rocm)} if rocm else {})


def real_hiprtc() -> list[tuple[str, Variables]]:
    """The flag and variables that put ROCm 5's compiler, then 6's, under a runtime that runs nothing."""
    return [(f"--library=hip={dry_hip('-Wl,--no-as-needed', '-l:libamdhip64.so.5')}", NO_OPENCL),
            (f"--library=hip={dry_hip('-DVERSION=60300000')}", NO_OPENCL | {"ROCM_PATH": str(HIP_6.parent)})]


def stub_driver(test: unittest.TestCase) -> Path:
    """A folder in which the toolkit's stub has the driver's name."""
    folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
    (folder / "libcuda.so.1").symlink_to(TOOLKIT_LIBRARIES / "stubs" / "libcuda.so")
    return folder


class Declarations(unittest.TestCase):
    def test_match_the_headers(self) -> None:
        compile_c("declarations", ["tests/programs/cuda/declarations.cpp"], HEADERS, "g++")

    def test_the_stand_in_matches_them_too(self) -> None:
        env = NO_OPENCL | first_on_library_path(hip_stand_in(), stub_driver(self))
        done = run(cuda_program("signatures"), "--list-devices", env=env)
        self.assertIn("hipInit: hipErrorUnknown (34)", done.output)


class Drivers(unittest.TestCase):
    def test_libraries_with_no_hardware_have_every_symbol_and_no_device(self) -> None:
        for env, words in [(first_on_library_path(stub_driver(self)), r"cuInit: .*\(34\)"),
                           (NO_OPENCL, "hipInit: hipErrorInvalidDevice"),
                           ({"ROCM_PATH": str(HIP_6.parent)}, "hipInit: hipErrorNoDevice")]:
            with self.subTest(words):
                done = run(cuda_program("signatures"), env=NO_OPENCL | env)
                self.assertEqual(done.code, 77, done.output)
                self.assertRegex(done.output, words)

    def test_a_library_that_is_not_the_driver_is_an_error(self) -> None:
        done = run(cuda_program("signatures"), "--library=cuda=libc.so.6", env=NO_OPENCL)
        self.assertEqual(done.code, 1, done.output)
        self.assertIn("libc.so.6 lacks cuInit", done.output)

    def test_nvrtc(self) -> None:
        done = run(cuda_program("signatures"), "--in-process", "--quick", env=dry_cuda())
        self.assertEqual(done.counts(), Counts(passed=13), done.output)
        self.assertIn("set attribute 8 to 98304\nlaunched _Z4take6__half in 2x3x1 groups of 7x1x1 with 98304",
                      done.output)
        self.assertNotIn("loaded PTX", done.output)
        assert_fails_with(run(cuda_program("mistakes"), ONLY_CPP, env=dry_cuda()), CPP)

    def test_a_kernel_with_built_in_types_takes_one_compile(self) -> None:
        done = run(cuda_program("signatures"), "--in-process", "--trace", "--filter=cpp.signatures/8", env=dry_cuda())
        done.assert_passed()
        self.assertEqual(len(re.findall(r"cache \w+: CUDA C", done.output)), 1, done.output)

    def test_a_device_newer_than_nvrtc_gets_ptx(self) -> None:
        done = run(cuda_program("signatures"), "--in-process", "--filter=cpp.signatures*",
                   env=dry_cuda() | {"DRY_CUDA_MAJOR": "99"})
        self.assertEqual(done.counts(), Counts(passed=11), done.output)
        self.assertIn("loaded PTX", done.output)

    def test_a_twin_gets_a_version_of_ptx_that_the_driver_knows(self) -> None:
        done = run(cuda_program("signatures"), "--in-process", "--filter=cuda.takes_halves*",
                   env=dry_cuda() | {"DRY_CUDA_VERSION": "13000"})
        self.assertIn("loaded PTX for sm_90", done.output)

    def test_verbatim_rewrites_no_opencl_c(self) -> None:
        done = run(cuda_program("mistakes"), "--filter=right.after_mismatches", "--verbatim", env=dry_cuda())
        self.assertIn("which --verbatim forbids", done.reports("SKIP")["right.after_mismatches"])

    def test_a_device_older_than_nvrtc_skips_even_expected_errors(self) -> None:
        done = run(cuda_program("signatures"), env=dry_cuda() | {"DRY_CUDA_MAJOR": "3"})
        self.assertEqual(done.code, 77, done.output)
        self.assertIn("libnvrtc.so.13 cannot build for sm_30", done.output)

    def test_hiprtc(self) -> None:
        for flag, env in real_hiprtc():
            with self.subTest(flag):
                done = run(cuda_program("signatures"), flag, env=env)
                self.assertEqual(done.counts(), Counts(passed=12, skipped=1), done.output)
                assert_fails_with(run(cuda_program("mistakes"), ONLY_CPP, flag, env=env), CPP)

    def test_the_working_folder_hides_no_header(self) -> None:
        top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in {"a b/k.cu": '#include "near.h"\n#include <far.h>\n__global__ void k() {}\n',
                           "a b/near.h": "\n", "near.h": "#error hidden\n",
                           "more/far.h": "\n", "far.h": "#error hidden\n"}.items():
            (top / name).parent.mkdir(exist_ok=True)
            (top / name).write_text(text)
        variables = {"KERNEL_FILE": str(top / "a b" / "k.cu"), "KERNEL_NAME": "k", "KERNEL_OPTIONS": "-I more"}
        for flag, env in [("--device=cuda", dry_cuda()), *real_hiprtc()]:
            with self.subTest(flag):
                run(cuda_program("build_file"), flag, env=env | variables, cwd=top).assert_passed()

    def test_hiprtc_compiles_the_conformance_suite(self) -> None:
        for flag, env in real_hiprtc():
            with self.subTest(flag):
                done = run(conformance(), flag, "--filter=cuda_cpp.parameters", env=env)
                self.assertEqual(done.counts(), Counts(passed=1), done.output)
                for file, name in [("core.cu", "outer::scale<float,3>"), ("globals.cu", "bump"), ("options.cu", "value")]:
                    variables = {"KERNEL_FILE": str(SUITE / file), "KERNEL_NAME": name, "KERNEL_OPTIONS": "-DVALUE=1"}
                    run(cuda_program("build_file"), flag, env=env | variables).assert_passed()

    def test_a_route_that_gives_wrong_results_fails(self) -> None:
        done = run(cuda_program("mistakes"), "--filter=right.after_mismatches", env=dry_cuda())
        assert_fails_with(done, {"right.after_mismatches": "clang and libclc failed its self-test"})

    def test_a_route_whose_code_the_driver_refuses_fails(self) -> None:
        done = run(cuda_program("mistakes"), "--filter=right.after_mismatches", env=dry_cuda() | {"DRY_CUDA_NO_PTX": "1"})
        assert_fails_with(done, {"right.after_mismatches": "clang and libclc failed its self-test"})

    def test_no_opencl_compiler_is_a_skip(self) -> None:
        done = run(cuda_program("mistakes"), "--filter=right.*", env=dry_cuda() | {"PATH": "/nonexistent"})
        self.assertEqual(done.code, 77, done.output)
        self.assertRegex(done.output, r"libnvidia-opencl.so.1.*\n.*install clang")


class Code(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.code = self.folder / "code"

    def file(self, text: str) -> Path:
        path = self.folder / "input"
        path.write_text(text)
        return path

    def assert_lists_varied(self, done: Run, local_size: int) -> None:
        self.assertEqual(done.code, 0, done.output)
        for line in ["kernel values(buffer:8 out, integer:1 c, integer:8 l, real:4 f, bytes:16 v, "
                     "bytes:12 m, constant:8 in)",
                     f"kernel locals(buffer:8 out, local:{local_size} a, constant:8 in, bytes:12 m) 4x2x1",
                     "kernel nothing()", "variable counter", "variable table", "writable"]:
            self.assertIn(line, done.output.splitlines())

    def test_clang_and_libclc(self) -> None:
        self.assert_lists_varied(inspect("sm_90", "1300", VARIED, "-D STEP=1", self.code), 8)
        adapted = inspect("adapt", self.code).output
        self.assertEqual(adapted.count("gpuc_local;"), 1)
        self.assertNotRegex(adapted, r"\.ptr \.shared|\.const|\.weak")
        for source, status, words in [("kernel void k(global int *v) { *v = x; }", REJECTED, "undeclared"),
                                      ("int f(void); kernel void k(global int *v) { *v = f(); }", REJECTED,
                                       "undefined function f"),
                                      ("kernel void k(read_only image2d_t v) {}", ABSENT, "images"),
                                      ("kernel void k(global long *v) { atom_inc(v); }", ABSENT, "libclc has no")]:
            done = inspect("sm_90", "1300", self.file(source), "", self.code)
            self.assertEqual((done.code, words in done.output), (status, True), done.output)

    def test_comgr(self) -> None:
        # conda-forge's comgr has a precompiled header that refers to a file of the machine that built it.
        base = next(Path("/usr/lib/llvm-15/lib/clang").glob("*/include/opencl-c-base.h"))
        no_header = f'-Xclang -include-pch -Xclang "" -Xclang -fdeclare-opencl-builtins -include {base}'
        for target, version, options, rocm in [("gfx90a:sramecc+:xnack-", "502", "", None),
                                               ("gfx1100", "603", no_header, HIP_6.parent)]:
            with self.subTest(version):
                done = inspect(target, version, VARIED, f"-DSTEP=1 {options}", self.code, rocm=rocm)
                self.assert_lists_varied(done, 4)
                listing = subprocess.check_output(["llvm-readelf-15", "--notes", "--dyn-syms", self.code], text=True)
                wrapper = next(part for part in listing.split("\n  - ") if re.search(r"name: +gpuc_with_", part))
                passed = re.findall(r"\.size: +(\d+)(?:\n.*){0,2}\n.*\.value_kind: +(?!hidden| )(\w+)", wrapper)
                self.assertEqual(passed, [("8", "global_buffer"), ("4", "by_value"), ("8", "global_buffer"),
                                          ("12", "by_value")])
                self.assertRegex(listing, r"80 OBJECT +WEAK +PROTECTED +\d+ gpuc_launch\n")
                self.assertRegex(listing, r"4 OBJECT +GLOBAL +PROTECTED +\d+ counter\n")
        done = inspect("gfx90a", "502", VARIED, "", self.code)
        self.assertEqual((done.code, "STEP" in done.output), (REJECTED, True), done.output)

    def test_comgr_compiles_the_conformance_suite(self) -> None:
        listing = ""
        builds = [(source, "VALUE") for source in sorted(SUITE.glob("*.cl"))]
        builds += [(SUITE / "capabilities.cl", claim) for claim in ("FP16", "FP64", "INT64_ATOMICS", "LINEAR_IDS")]
        for source, macro in builds:
            done = inspect("gfx90a", "502", source, f'-D{macro} -I "{SUITE}"', self.code)
            self.assertEqual(done.code, 0, done.output)
            listing += done.output
        scalars = re.findall(r"^kernel scalars\((.*)\)", listing, re.M)[0]
        self.assertEqual(re.findall(r"(\w)\w+:(\d+)", scalars), list(zip("ibiiriiii", "181242414")))

    def test_what_we_add_to_a_source_builds_as_opencl_c_1_1(self) -> None:
        source = self.file("kernel void k(global int *v, local int *w) { v[get_global_id(0)] = w[get_work_dim()]; }")
        for target, version in [("gfx90a", "502"), ("sm_90", "1300")]:
            for options in ("-cl-std=CL1.1 -Werror", "-cl-std=CL1.1 -cl-opt-disable"):
                done = inspect(target, version, source, options, self.code)
                self.assertEqual(done.code, 0, done.output)

    def test_damaged_code_objects_are_refused_or_read(self) -> None:
        inspect("gfx90a", "502", VARIED, "-DSTEP=1", self.code)
        whole, generator = self.code.read_bytes(), random.Random(1)
        self.code.write_bytes(b"__CLANG_OFFLOAD_BUNDLE__" + bytes(100) + whole)
        self.assert_lists_varied(inspect("read", self.code), 4)
        for size in (0, 4, 63, 1000, len(whole) - 1):
            self.code.write_bytes(whole[:size])
            self.assertEqual(inspect("read", self.code).code, REJECTED, size)
        for _ in range(200):
            damaged = bytearray(whole)
            for _ in range(8):
                damaged[generator.randrange(-1000, 4000)] = generator.randrange(256)
            self.code.write_bytes(damaged)
            self.assertIn(inspect("read", self.code).code, (0, REJECTED))

    HEAD = ".version 8.0\n.target sm_90, texmode_independent\n.address_size 64\n"

    def test_ptx_for_opencl_is_adapted(self) -> None:
        ptx = self.file(self.HEAD + """.func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.global .samplerref near = { filter_mode = nearest };
.entry paint(.param .surfref s) { { ret; } }
// mov.b32 %r, %envreg31;
.entry k(.param .u64 .ptr .shared .align 4 k_1, .param .u64 k_10) {
 mov.b32 %r, %envreg9;
 ld.param.u64 %a, [k_1];
 ld.param.u64 %b, [k_10];
}
.metadata_section { "%envreg1" }""")
        self.assertEqual(inspect("adapt", ptx).output, self.HEAD[:-1] + """ \
.extern .shared .align 128 .b8 gpuc_local[]; .const .align 8 .b8 gpuc_launch[80];
.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);


// mov.b32 %r, %envreg31;
.entry k(.param .u64 k_1, .param .u64 k_10) {
 ld.const.b32 %r, [gpuc_launch+72];
 ld.param.u64 %a, [k_1]; { .reg .b64 %gpuc; mov.u64 %gpuc, gpuc_local; add.u64 %a, %a, %gpuc; }
 ld.param.u64 %b, [k_10];
}
""")

    def test_what_cannot_be_adapted_is_refused(self) -> None:
        for use in ("mov.b32 %r, %envreg10;", "cvt.u64.u32 %a, %envreg3;", "mov.u64 %a, p;", "ld.param.u32 %r, [p+4];"):
            done = inspect("adapt", self.file(self.HEAD + ".entry k(.param .u64 .ptr .shared p) { " + use + " }"))
            self.assertEqual((done.code, "cannot be adapted" in done.output), (BROKEN, True), use)

    def test_ptx_as_people_write_it(self) -> None:
        ptx = """/* .entry ghost() {} */\r\n.version 7.0\r\n.visible .const .u32 _ZN2ns5tableE[2];\r
.extern .entry declared(.param .u32 a);\r
.visible .entry k(.param.u64 a, .param .b32 b, .param .s16 c, .param .f64 d, .param .align 4 .u32 e[3]) .reqntid 8, 2\r
{ ld.global.u32 %r, [%a]; }\r\n.entry bare { ret; }"""
        self.assertEqual(inspect("read", self.file(ptx)).output.splitlines(),
                         ["kernel k(unknown:8, unknown:4, integer:2, real:8, bytes:12) 8x2x1", "kernel bare()",
                          "variable ns::table"])
        for size in range(len(ptx)):
            self.assertIn(inspect("read", self.file(ptx[:size])).code, (0, REJECTED), size)
