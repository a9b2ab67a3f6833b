"""OpenCL C through the real comgr, clang and ocloc, for the backends whose drivers do not compile it."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.building import DEPS, compile_c, library, program
from support.cuda import dry_cuda, dry_hip, internals
from support.level_zero import stand_in
from support.running import Counts, Run, run
from support.runtimes import NO_OPENCL, Variables

OLD_SOURCE = "any.source_that_only_1_2_takes"
NOTE = r"built with -cl-std=CL1\.2, since the compiler refuses it with -cl-std=CL[23]\.0: .*error: "


def builds(env: Variables, *flags: str) -> Run:
    return run(program("tests/programs/opencl_c_builds.c"), "--jobs=1", *flags, env=env | {"DRY_CUDA_PROOF": "1"})


def on_hip(pattern: str, env: Variables = NO_OPENCL, version: int = 50200000) -> Run:
    return builds(env, f"--library=hip={dry_hip(f'-DVERSION={version}')}", "--device=hip", f"--filter={pattern}")


def with_fault(fault: str) -> Variables:
    """Debian's comgr, behind a library that gives it a fault."""
    shim = library("libamd_comgr.so.2", ["tests/drivers/hip/faulty_comgr.c"],
                   "-Wl,--no-as-needed", "-l:libamd_comgr.so.2")
    link = shim.parent / "lib"
    if not link.is_symlink():
        link.symlink_to(".")
    return NO_OPENCL | {"ROCM_PATH": str(shim.parent), "COMGR_FAULT": fault}


class EveryCompiler(unittest.TestCase):
    def assert_builds(self, env: Variables, *flags: str) -> None:
        """Only the source that needs 1.2 has a note, and it has that from the cache too."""
        env = env | {"XDG_CACHE_HOME": self.enterContext(tempfile.TemporaryDirectory())}
        cold = builds(env, *flags, "--filter=any.*")
        self.assertEqual((cold.code, cold.counts()), (0, Counts(passed=6)), cold.output)
        self.assertEqual(cold.output.count("built with"), 1, cold.output)
        self.assertRegex(cold.output, NOTE)
        warm = builds(env, *flags, f"--filter={OLD_SOURCE}", "--trace")
        self.assertNotIn("cache miss", warm.output)
        self.assertRegex(warm.output, NOTE)

    def test_comgr(self) -> None:
        self.assert_builds(NO_OPENCL, f"--library=hip={dry_hip('-DVERSION=50200000')}", "--device=hip")

    def test_clang_and_libclc(self) -> None:
        self.assert_builds(dry_cuda(), "--device=cuda")

    def test_clang_and_llvm_spirv(self) -> None:
        self.assert_builds(stand_in())

    def test_ocloc(self) -> None:
        self.assert_builds(stand_in(ocloc=True) | {"PATH": ""})


class Comgr(unittest.TestCase):
    CONDA = NO_OPENCL | {"ROCM_PATH": str(DEPS / "hip")}

    def compile(self, source: str, version: str, env: Variables) -> Run:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "k.cl").write_text(source)
        tool = compile_c("inspect", ["tests/programs/cuda/inspect.c", internals()])
        return run(tool, "gfx90a", version, "k.cl", "", "code", env=env, cwd=self.folder)

    def test_with_no_header_opencl_c_skips_and_cuda_cpp_builds(self) -> None:
        done = on_hip("*", self.CONDA, 60300000)
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=1, skipped=9)), done.output)
        self.assertIn("comgr lacks opencl-c-base.h", done.reports("SKIP")["any.refusals_have_a_log"])

    def test_one_that_refuses_all_of_2_0_fails(self) -> None:
        done = on_hip("any.plain_source", with_fault("no-2.0"))
        self.assertIn("cannot build even an empty kernel with -cl-std=CL2.0", done.reports("FAIL")["any.plain_source"])

    def test_printf_skips_where_it_does_not_link(self) -> None:
        done = on_hip("hip.printf:any.plain_source", with_fault("no-printf"))
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=1, skipped=1)), done.output)
        self.assertIn("HIP cannot run printf", done.reports("SKIP")["hip.printf"])

    def test_printf_skips_where_it_needs_a_buffer(self) -> None:
        """conda-forge's comgr compiles these without its header, though it cannot pass the self-test."""
        self.assertEqual(self.compile("kernel void k(global int *x) { *x = 1; }", "603", self.CONDA).code, 0)
        done = self.compile('kernel void k(global int *x) { printf("%d", *x); }', "603", self.CONDA)
        self.assertEqual((done.code, "HIP cannot run printf" in done.output), (1, True), done.output)

    def test_the_kernel_that_passes_local_memory_takes_as_large_a_group(self) -> None:
        self.compile("kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void k(local int *x) {}", "502", {})
        notes = subprocess.check_output(["llvm-readelf-15", "--notes", self.folder / "code"], text=True)
        self.assertEqual(re.findall(r"max_flat_workgroup_size: (\d+)", notes), ["1024", "1024"])

    def test_a_kernel_reports_the_group_size_that_it_was_compiled_for(self) -> None:
        done = on_hip("hip.limits*:hip.too_large*")
        self.assertEqual(done.counts(), Counts(passed=1, failed=1), done.output)
        self.assertIn("k takes 256 items here", done.reports("FAIL")["hip.too_large_a_group"])
