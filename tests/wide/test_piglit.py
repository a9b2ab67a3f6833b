"""piglit's own corpus and runner. `make corpus` runs all of the files; this runs a slice."""

import re
import subprocess
import unittest

from support import level_zero
from support.building import ROOT, program
from support.declarative import (CORPUS, FILES, PIGLIT, assert_as_commented, baseline, folder_with, gpucheck,
                                 statuses)
from support.running import Counts, run
from support.runtimes import OPENCL, POCL

# Each has a feature or a known failure that the others lack.
SLICE = ":".join([
    "global_offset.*", "sampler.*", "image_write_2d.*", "atomic_add_local.threads_int", "store_int4_global.*",
    "builtin_float_copysign_1_0_generated.copysign_float1", "builtin_float_cos_1_0_generated.cos_float1",
    "constant_load.*", "include_directories.*", "warnings_as_errors.*", "program_tester_check_*",
])


class Corpus(unittest.TestCase):
    def test_every_file_parses(self) -> None:
        names = run(gpucheck(), "--list", *CORPUS).output.split()
        self.assertEqual([name for name in names if name.endswith(".malformed")], [])
        self.assertEqual([name for name in names if not re.fullmatch(r"\w+\.\w+", name, re.A)], [])
        self.assertEqual(len({name.split(".")[0] for name in names}), 661)
        self.assertEqual(len([name for name in names if not name.endswith(".build")]), 4080)
        for path in (ROOT / "tests" / "baselines").glob("piglit-*.csv"):
            rows = [line for line in path.read_text().splitlines() if line and not line.startswith(("#", "["))]
            self.assertEqual({row.split(",")[0] for row in rows} - set(names), set(), path)

    def test_a_slice_agrees_with_the_baseline(self) -> None:
        done = run(gpucheck(), "--device=opencl", f"--filter={SLICE}", f"--baseline={baseline('pocl')}", *CORPUS)
        self.assertEqual((done.code, done.counts().passed, len(done.reports("KNOWN"))), (0, 20, 3), done.output)

    def test_a_stray_read_fails_only_in_an_adverse_run(self) -> None:
        flags = "--device=opencl", "--no-cache", "--filter=*_offset_int3", CORPUS[1] / "vload" / "vload-int-private.cl"
        run(gpucheck(), "--quick", *flags).assert_passed()
        self.assertEqual(len(run(gpucheck(), f"--baseline={baseline('overreads')}", *flags).reports("KNOWN")), 1)

    def test_piglits_runner_takes_our_program(self) -> None:
        tree = folder_with(self, {"bin/.keep": ""})
        (tree / "bin" / "cl-program-tester").symlink_to(gpucheck())
        for name in ("tests", "generated_tests"):
            (tree / name).symlink_to(PIGLIT / name)
        # Debian's own Python, for which its python3-mako is installed.
        piglit = ["/usr/bin/python3", "-B", str(PIGLIT / "piglit")]
        chosen = "@(global-offset|constant-load|include-directories|warnings-as-errors|load-hi16-generic)$"
        ran = run(*piglit, "run", "cl", "-t", chosen, tree / "results", env=POCL | {"PIGLIT_BUILD_DIR": str(tree)}, cwd=tree)
        self.assertEqual(ran.code, 0, ran.output)
        summary = run(*piglit, "summary", "console", tree / "results", cwd=tree).output
        for line in ("program/execute/constant-load/constant load global write int: fail",
                     "program/build/include-directories: fail", "program/build/fail/warnings-as-errors: pass",
                     "program/execute/load-hi16-generic: skip"):
            self.assertIn(line + "\n", summary)
        counts = dict(re.findall(r"^ *(pass|fail|skip|crash|warn): +(\d+)$", summary, re.M))
        self.assertEqual(counts, {"pass": "10", "fail": "2", "skip": "1", "crash": "0", "warn": "0"}, summary)


class OtherRuntimes(unittest.TestCase):
    def test_the_example_and_the_values(self) -> None:
        for device, variables in (("opencl", OPENCL["intel"]), ("level-zero", level_zero.stand_in())):
            with self.subTest(device):
                example = run(gpucheck(), f"--device={device}", ROOT / "examples" / "global_offsets.cl", env=variables)
                self.assertEqual(example.counts(), Counts(passed=4), example.output)
                values = FILES / "values.cl"
                assert_as_commented(run(gpucheck(), f"--device={device}", values, env=variables), values)

    def test_a_device_with_opencl_c_3_builds_as_that(self) -> None:
        folder = folder_with(self, {f"{version}.cl": f"#if __OPENCL_C_VERSION__ != {version}\n#error\n#endif\nkernel void k() {{}}"
                                    for version in (200, 300)})
        for words in ("300.cl", "300.cl --piglit -version 3.0", "200.cl --piglit -version 2.2"):
            done = run(gpucheck(), "--device=opencl", *words.split(), env=OPENCL["intel"], cwd=folder)
            self.assertEqual((done.code, list(statuses(done).values())), (0, ["Pass"]), done.output)

    def test_binaries(self) -> None:
        tests = "kernel_name: k\n[test]\nname: seven\narg_out: 0 buffer int[1] 7\n"
        folder = folder_with(self, {"named.program_test": f"[config]\nprogram_binary_file: k.bin\n{tests}",
                                    "beside.program_test": f"[config]\n{tests}"})
        subprocess.run("clang-15 -c -x cl -cl-std=CL1.2 -target spir64 -O0 -emit-llvm -o - - | llvm-spirv-15 -o k.bin",
                       input=b"kernel void k(global int *out) { *out = 7; }", shell=True, check=True, cwd=folder)
        for words in (["named.program_test"], ["--piglit", "-config", "beside.program_test", "k.bin"]):
            done = run(gpucheck(), "--device=opencl", *words, env=OPENCL["intel"], cwd=folder)
            self.assertEqual((done.code, list(statuses(done).values())), (0, ["Pass"]), done.output)

    def test_a_drivers_own_binary(self) -> None:
        test = "[test]\narg_in: 1 buffer int[4] NULL\narg_in: 2 int 7\narg_out: 0 buffer int[1] 7\n"
        config = "[config]\nkernel_name: k\nprogram_binary_file: k.bin\n"
        for runtime in ("pocl", "pocl7", "intel"):
            with self.subTest(runtime):
                folder = folder_with(self, {"k.program_test": config + test + test + test.replace("] 7", "] 8")})
                words = ("--device=opencl", "--jobs=1")
                run(program("tests/programs/clfile/save_binary.c"), *words, env=OPENCL[runtime], cwd=folder).assert_passed()
                done = run(gpucheck(), *words, folder, env=OPENCL[runtime])
                self.assertEqual(list(statuses(done).values()), ["Pass", "Pass", "Fail"], done.output)
                (folder / "k.bin").write_text("not a binary of any driver")
                self.assertEqual(run(gpucheck(), *words, folder, env=OPENCL[runtime]).counts(), Counts(failed=3))

    def test_a_decimal_comma_changes_nothing(self) -> None:
        locales = folder_with(self, {".keep": ""})
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", str(locales / "de_DE")], check=True)
        done = run(program("tests/programs/clfile/registered.c"), "--device=opencl", "--filter=own.*:values.*",
                   env=POCL | {"LOCPATH": str(locales), "LC_ALL": "de_DE"})
        self.assertEqual(statuses(done)["own.decimal_comma"], "Pass", done.output)
        assert_as_commented(done, FILES / "values.cl")
