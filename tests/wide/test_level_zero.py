"""The Level Zero backend: on the stand-in under both real loaders, and on Intel's driver with no hardware."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.annotations import assert_as_annotated
from support.building import ROOT, program
from support.level_zero import LOADERS, intel_without_hardware, stand_in, stand_in_library
from support.running import Counts, Run, run
from support.runtimes import NO_OPENCL, Variables
from support.suites import assert_conforms, conformance

SOURCE = "tests/programs/level_zero.c"
SLOTS = "tests/programs/level_zero_slots.c"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_tests(self, env: Variables, *flags: str) -> Run:
        return run(program(SOURCE), *flags, env=env, cwd=self.folder)


class StandIn(InFolder):
    def setUp(self) -> None:
        super().setUp()
        kernel = "kernel void answer(global int *out) { *out = %s; }"
        for name, text in {"a b/kernel.cl": '#include "answer.h"\n#include <more.h>\n' + kernel % "ANSWER + MORE",
                           "a b/answer.h": "#define ANSWER 40", "answer.h": "#define ANSWER 0",
                           "more here/more.h": "#define MORE 2", "plain.cl": kernel % "42",
                           "unlinked.cl": "int absent(void);\n" + kernel % "absent()"}.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)
        for source, module in [("plain.cl", "a b/kernel.spv"), ("unlinked.cl", "unlinked.spv")]:
            subprocess.check_call(f"clang-15 -c -target spir64 -emit-llvm -o - {source} | "
                                  f"llvm-spirv-15 --spirv-max-version=1.2 -o '{module}'", shell=True, cwd=self.folder)
        plain = (self.folder / "a b" / "kernel.spv").read_bytes()
        (self.folder / "later.spv").write_bytes(plain[:5] + b"\x06" + plain[6:])

    def test_current_loader_and_clang(self) -> None:
        assert_as_annotated(self.run_tests(stand_in("current"), "--jobs=1"), SOURCE)

    def test_debians_loader_and_ocloc(self) -> None:
        without_clang = stand_in("debian", ocloc=True) | {"PATH": ""}
        assert_as_annotated(self.run_tests(without_clang, "--jobs=1"), SOURCE)

    def test_clang_takes_over_from_an_ocloc_that_does_not_know_the_device(self) -> None:
        for _ in ("compiled", "cached"):
            done = self.run_tests(stand_in(ocloc=True) | {"STAND_IN_DEVICE_ID": "0x1"}, "--filter=good.options")
            done.assert_passed()
            self.assertIn("built by clang, since libocloc cannot", done.output)

    def test_a_refusal_has_its_log_whatever_its_code(self) -> None:
        for code in ("0x78000004", "0x7800000f"):
            self.run_tests(stand_in() | {"STAND_IN_REFUSAL": code}, "--filter=good.missing_function").assert_passed()
        lost = self.run_tests(stand_in() | {"STAND_IN_REFUSAL": "0x70000001"}, "--filter=good.missing_function")
        self.assertIn("DEVICE_LOST", lost.reports("FAIL")["good.missing_function"])

    def test_a_driver_that_refuses_every_module_shows_with_no_compiler_installed(self) -> None:
        self.run_tests(stand_in() | {"PATH": ""}, "--filter=good.refused_module").assert_passed()
        done = self.run_tests(stand_in() | {"PATH": "", "STAND_IN_NO_COMPILER": "1"}, "--filter=good.refused_module")
        self.assertIn("cannot build even an empty kernel", done.reports("FAIL")["good.refused_module"])

    def test_a_driver_with_nothing_optional_skips_what_needs_more(self) -> None:
        done = self.run_tests(stand_in() | {"STAND_IN_BARE": "1"}, "--filter=good.*")
        done.assert_passed()
        skipped = done.reports("SKIP")
        self.assertEqual({name.split("/")[0] for name in skipped}, {"good.offset", "good.addressing", "good.cache_preference"})
        self.assertIn("takes no cache preference", skipped["good.cache_preference"])
        self.assertIn("ZE_experimental_global_offset", skipped["good.offset"])

    def test_features_follow_the_device(self) -> None:
        optional = {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_int64_base_atomics", "__opencl_c_images", "cl_khr_subgroups"}
        full, bare = (set(run(program(SLOTS), "features", env=env).output.split())
                      for env in (stand_in(), stand_in() | {"STAND_IN_BARE": "1"}))
        self.assertEqual(optional & full, optional)
        self.assertEqual(optional & bare, set())
        self.assertIn("__opencl_c_int64", bare)
        self.assertNotIn("cl_intel_subgroups", full)


class Conformance(unittest.TestCase):
    NEVER = ["cuda_cpp.*", "native.vendor_calls_reach_buffers", "*.uneven_groups"]

    def test_current_loader_and_clang(self) -> None:
        assert_conforms(run(conformance(), "--jobs=1", env=stand_in("current")), self.NEVER)

    def test_debians_loader_and_ocloc(self) -> None:
        """The GPU that the stand-in claims to be has no doubles."""
        assert_conforms(run(conformance(), "--jobs=1", env=stand_in("debian", ocloc=True)), [*self.NEVER, "*.fp64"])

    def test_the_examples_of_globals_and_the_cache_preference(self) -> None:
        for name in ("device_global", "cache_preference"):
            assert_conforms(run(program(f"examples/{name}.c"), "--jobs=1", env=stand_in()), [])


class Loading(InFolder):
    def test_no_driver_is_no_device(self) -> None:
        for folder in LOADERS.values():
            done = self.run_tests(NO_OPENCL | {"LD_LIBRARY_PATH": folder, "ZE_ENABLE_ALT_DRIVERS": "/nonexistent"})
            self.assertEqual(done.code, 77, done.output)
            self.assertIn("found no driver with a device", done.output)

    def test_an_installed_library_that_does_not_load_fails_the_run(self) -> None:
        for name in ("libze_intel_gpu.so.1", "libze_loader.so.1"):
            (self.folder / name).write_text("This is too short for a library.")
            done = self.run_tests(NO_OPENCL | {"LD_LIBRARY_PATH": f"{self.folder}:{LOADERS['current']}"})
            self.assertEqual(done.code, 1, done.output)
            self.assertIn(f"cannot load {name}", done.output)

    def test_library_takes_a_driver_or_a_loader(self) -> None:
        driverless = {name: value for name, value in stand_in().items() if name != "ZE_ENABLE_ALT_DRIVERS"}
        loader = f"{LOADERS['debian']}/libze_loader.so.1"
        for env, library in [(driverless, stand_in_library()), (stand_in("debian"), loader)]:
            self.run_tests(env, f"--library=level-zero={library}", "--filter=good.offset").assert_passed()

    def test_a_wrong_library_fails_the_run(self) -> None:
        for library, reason in [("libm.so.6", "is not a Level Zero loader"), ("/nonexistent.so", "/nonexistent.so")]:
            done = self.run_tests(stand_in(), f"--library=level-zero={library}", "--filter=good.offset")
            self.assertIn(done.code, (1, 2), done.output)
            self.assertIn(reason, done.output)

    def test_validate_turns_the_layer_on(self) -> None:
        plain = {name: value for name, value in stand_in().items() if "VALIDATION" not in name}
        self.assertIn("SIGABRT", self.run_tests(plain, "--filter=bad.null_handle").output)
        self.assertIn("INVALID_NULL_HANDLE", self.run_tests(plain, "--filter=bad.null_handle", "--validate").output)


class Compilers(InFolder):
    """A compiler that is missing or broken never satisfies an expected build error."""

    def expect_error_with(self, **scripts: str) -> Run:
        for name, script in scripts.items():
            tool = self.folder / name.replace("_", "-")
            tool.write_text(f"#!/bin/sh\n{script}\n")
            tool.chmod(0o755)
        return self.run_tests(stand_in() | {"PATH": str(self.folder)}, "--filter=good.missing_function")

    def test_missing(self) -> None:
        done = self.expect_error_with(clang_15="exit 1", llvm_spirv_14="exit 1")
        self.assertEqual(done.code, 77, done.output)
        self.assertIn("llvm-spirv of the same version", done.output)

    def test_refusing_everything(self) -> None:
        done = self.expect_error_with(clang="echo absent >&2; exit 1", llvm_spirv="exit 1")
        self.assertEqual(done.code, 77, done.output)
        self.assertIn("cannot build for this device", done.output)

    def test_older_than_opencl_c_3(self) -> None:
        done = self.expect_error_with(clang=f"""case "$*" in *CL3.0*) echo "error: invalid value 'CL3.0'" >&2; exit 1; esac
                                                exec {shutil.which("clang-15")} "$@" """,
                                      llvm_spirv=f'exec {shutil.which("llvm-spirv-15")} "$@"')
        self.assertEqual(done.code, 77, done.output)
        self.assertIn("install a later clang", done.output)

    def test_crashing(self) -> None:
        done = self.expect_error_with(clang="echo absent >&2; kill -11 $$", llvm_spirv="exit 1")
        self.assertIn("signal 11", done.reports("FAIL")["good.missing_function"])

    def test_a_driver_that_refuses_every_module(self) -> None:
        done = self.run_tests(stand_in() | {"STAND_IN_NO_COMPILER": "1"}, "--filter=good.missing_function")
        self.assertIn("cannot build even an empty kernel", done.reports("FAIL")["good.missing_function"])

    def test_a_failing_translator(self) -> None:
        done = self.expect_error_with(clang=f'exec {shutil.which("clang-15")} "$@"', llvm_spirv="echo absent >&2; exit 1")
        self.assertIn("absent", done.reports("FAIL")["good.missing_function"])


class Faults(unittest.TestCase):
    def test_an_error_from_any_call_is_reported(self) -> None:
        calls = set(re.findall(r"X\((ze\w+),", (ROOT / "backends" / "level_zero" / "api.h").read_text()))
        # The loader drops a driver that fails these first calls; the scenario has no use for the others.
        calls -= {"zeInit", "zeDriverGet", "zeDriverGetExtensionFunctionAddress", "zeModuleBuildLogGetString"}
        self.assertGreater(len(calls), 40)
        env = stand_in("debian")
        for call in sorted(calls):
            with self.subTest(call):
                loader = stand_in("current") if call == "zeCommandListHostSynchronize" else env
                done = run(program(SLOTS), env=loader | {"STAND_IN_FAIL": call})
                self.assertRegex(done.output, rf"(?s){call}: ZE_RESULT_ERROR_DEVICE_LOST.*\w+: broken\n$")


class IntelDriver(InFolder):
    def assert_accepts_every_slot(self, env: Variables) -> str:
        """Returns the device's features."""
        self.assertIn("every slot succeeded", run(program(SLOTS), env=env, cwd=self.folder).output)
        return run(program(SLOTS), "features", env=env, cwd=self.folder).output

    def test_it_accepts_every_slot(self) -> None:
        for loader in LOADERS:
            features = self.assert_accepts_every_slot(intel_without_hardware(loader) | {"PATH": ""})
            self.assertRegex(features, "Intel.*cl_intel_subgroups")
            self.assertNotIn("cl_khr_fp64", features)

    def test_it_accepts_clangs_modules(self) -> None:
        (self.folder / "libocloc.so").write_text("This cannot be loaded, so clang is used.")
        env = intel_without_hardware()
        env["LD_LIBRARY_PATH"] = f"{self.folder}:{env['LD_LIBRARY_PATH']}"
        self.assertNotIn("cl_intel_subgroups", self.assert_accepts_every_slot(env))
        self.assertIn("built by clang", self.run_tests(env, "--filter=good.parameters").output)

    def test_it_builds_and_describes_kernels_and_refuses_bad_ones(self) -> None:
        done = self.run_tests(intel_without_hardware(), "--jobs=1", "--filter=*.parameters:*.missing_function:*_build")
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=3)), done.output)

    def test_a_kernel_that_never_ran_is_no_pass(self) -> None:
        done = self.run_tests(intel_without_hardware(), "--filter=good.offset")
        self.assertEqual((done.code, done.counts()), (1, Counts(failed=1)), done.output)
        self.assertRegex(done.output, "never written|did not deliver")
