"""What every OpenCL runtime must do, and the faulty driver."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from support.building import library, program
from support.running import Counts, Run, run
from support.runtimes import OPENCL, Variables

VICTIM = "tests/programs/opencl_victim.c"
TIMES = "kernel void times(global int *values, int factor) { values[get_global_id(0)] *= factor; }"


def faulty_driver(prefix: str = "FAULTY_") -> Path:
    return library("libfaulty_opencl.so", ["tests/drivers/faulty_opencl.c", "tests/drivers/regressions.c"],
                   f'-DPREFIX="{prefix}"')


def run_victim(*flags: str, prefix: str = "FAULTY_", **settings: str) -> Run:
    """Runs sound tests with the faulty driver as the only one. Settings are its variables, less the prefix."""
    variables = {prefix + name: value for name, value in settings.items()}
    return run(program(VICTIM), "--device=opencl", "--jobs=1", *flags,
               env={"OCL_ICD_VENDORS": str(faulty_driver(prefix))} | variables, timeout=120)


def read_calls(log: Path) -> list[list[str]]:
    """From the faulty driver's log: the process, the call, and "loader" if that made it."""
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def scratch_folder(test: unittest.TestCase) -> Path:
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


def run_features(runtime: str, tests: str, variables: Variables | None = None) -> Run:
    return run(program("tests/programs/opencl_features.c"), "--device=opencl", "--jobs=1", f"--filter={tests}",
               env=OPENCL[runtime] | (variables or {}))


def check_parameters(test: unittest.TestCase, runtime: str) -> None:
    wanted = {"double_for_real": "4 bytes", "int_for_real": "a real number", "short_struct": "12 bytes",
              "buffer_for_local": "parameter 5", "kernel_name": "mix_up"}
    if runtime == "clover":  # OpenCL 1.1 tells sizes and not kinds
        del wanted["int_for_real"]
    done = run_features(runtime, ":".join(["parameters.*", *(f"refused.{name}" for name in wanted)]))
    test.assertEqual(done.counts(), Counts(passed=1, failed=len(wanted)), done.output)
    for name, words in wanted.items():
        test.assertIn(words, done.reports("FAIL")[f"refused.{name}"])


def check_includes(test: unittest.TestCase, runtime: str) -> None:
    home = scratch_folder(test) / "a b é"
    (home / "far off").mkdir(parents=True)
    (home / "sum.cl").write_text('#include "near.h"\n#include "far.h"\n'
                                 "kernel void sum(global int *out) { *out = NEAR + FAR; }\n")
    (home / "far off" / "far.h").write_text("#define FAR 2\n")
    variables = {"KERNEL_FILE": str(home / "sum.cl"), "KERNEL_OPTIONS": f'-I "{home}/far off"'}

    def run_with(header: str) -> Run:
        (home / "near.h").write_text(header)
        return run_features(runtime, "includes.*", variables)

    run_with("#define NEAR 1\n").assert_passed()
    test.assertIn("got 7", run_with("#define NEAR 5\n").output, "a driver's cache must not hide the change")
    test.assertIn(f"{home}/near.h:2", run_with("#define NEAR 1\nno_such_type x(void);\n").output)


def check_working_folder_hides_nothing(test: unittest.TestCase, runtime: str) -> None:
    top = scratch_folder(test)
    kernel = "kernel void sum(global int *out) { *out = NEAR + FAR; }\n"
    for name, text in {"a b/plain.cl": '#include "near.h"\n#include <far.h>\n' + kernel,
                       "a b/macro.cl": '#define NAME "near.h"\n#include NAME\n#define FAR 2\n' + kernel,
                       "a b/nested.cl": '#include "inner/outer.h"\n#include "inner/outer.h"\n' + kernel,
                       "a b/inner/outer.h": '#pragma once\n#include <far.h>\n#include "near.h"\nstruct once { int a; };\n'
                                            '#if !__has_include("outer.h") || __has_include("absent.h")\n#error\n#endif\n',
                       "a b/spelled.cl": "#define TEXT(x) #x\n#include TEXT(near.h)\n#include FAR_H\n" + kernel,
                       "a b/angled.cl": "#define NAME(x) <x.h>\n#include NAME(wrong)\n",
                       "a b/continued.cl": "#define TEXT(x) #x\n#define NAME(near) \\\nTEXT(near.h)\n#include NAME(wrong)\n",
                       "a b/wrong.cl": '#include "wrong.h"\n', "a b/wrong.h": "\nno_such_type x(void);\n", "wrong.h": "",
                       "a b/absent.cl": '#include "absent.h"\n', "absent.h": "#define NEAR 1\n#define FAR 2\n" + kernel,
                       "a b/linked.cl": '#include "inner/link.h"\n#include <far.h>\n' + kernel,
                       "a b/target.h": '#include "beside.h"\n', "a b/beside.h": "#define NEAR 10\n",
                       "a b/inner/beside.h": "#define NEAR 1\n",
                       "a b/deep.cl": '#define NAME "beside.h"\n#include "inner/named.h"\n#include <far.h>\n' + kernel,
                       "a b/inner/named.h": "#include NAME\n", "a b/same.h": "#define FAR 2\n",
                       "a b/same.cl": '#define NAME "beside.h"\n#include "inner/named.h"\n#include "same.h"\n' + kernel,
                       "a b/near.h": "#define NEAR 1\n", "near.h": "#define NEAR 10\n",
                       "more/far.h": "#define FAR 2\n", "far.h": "#define FAR 20\n"}.items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_text(text)
    (top / "a b/inner/link.h").symlink_to("../target.h")
    (top / "same.h").symlink_to("a b/same.h")

    def run_with(source: str, options: str = "-I more -DFAR_H=<far.h>") -> Run:
        return run(program("tests/programs/opencl_features.c"), "--device=opencl", "--filter=includes.*", cwd=top,
                   env=OPENCL[runtime] | {"KERNEL_FILE": str(top / "a b" / source),
                                          "KERNEL_OPTIONS": options})

    for source in ("plain.cl", "macro.cl", "nested.cl", "spelled.cl", "linked.cl"):
        run_with(source).assert_passed()
    for source in ("angled.cl", "continued.cl"):
        test.assertIn("would take the working folder's", run_with(source).output)
    run_with("same.cl", "").assert_passed()  # a link to the same file hides nothing
    test.assertIn("inner/named.h names a header by a macro", run_with("deep.cl").output)
    test.assertIn(f"{top}/a b/wrong.h:2", run_with("wrong.cl").output)
    test.assertIn("absent.h' file not found", run_with("absent.cl").output)


def check_variables(test: unittest.TestCase, runtime: str) -> None:
    done = run(program("tests/programs/opencl_variables.c"), "--device=opencl", "--jobs=1", "--repeat=2",
               env=OPENCL[runtime])
    expected = {"rusticl": (0, 0, 16), "clover": (0, 0, 16)}.get(runtime, (12, 4, 0))
    is_old_pocl = "driver 3." in run(program("tests/programs/opencl_variables.c"), "--list-devices", env=OPENCL[runtime]).output
    if is_old_pocl:  # its kernels do not share variables, and it cannot reset a function's statics
        expected = (8, 6, 2)
        report = done.reports("FAIL")["variables.are_as_the_driver_keeps_them_if_never_named"]
        test.assertIn("got 5, want 7", report)
        test.assertNotIn("emulates", report)
    test.assertEqual((done.counts(), "emulates shared ones" in done.output), (expected, is_old_pocl), done.output)
    if expected[1]:
        test.assertRegex(done.reports("FAIL")["refused.name"], "named countr; the program has:.* counter")
        test.assertIn("4000 bytes, not 3996", done.reports("FAIL")["refused.size"])


def write_spirv(path: Path, source: str = TIMES, *flags: str) -> None:
    bitcode = subprocess.check_output("clang-15 -c -x cl -cl-std=CL1.2 -target spir64 -O0 -emit-llvm -o - -".split(),
                                      input=source.encode())
    subprocess.run(["llvm-spirv-15", "--spirv-max-version=1.0", *flags, "-o", str(path)], input=bitcode, check=True)
