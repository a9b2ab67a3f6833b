"""Native calls beside gpucheck's checks, and the launch macros under other compilers, on PoCL."""

import unittest

from support.annotations import assert_as_annotated
from support.building import compile_c, program
from support.running import run
from support.runtimes import OPENCL

NATIVE = "tests/programs/native_calls.c"


class NativeCalls(unittest.TestCase):
    def test_in_c(self) -> None:
        assert_as_annotated(run(compile_c("native_calls", [NATIVE]), "--jobs=1"), NATIVE)

    def test_in_cpp(self) -> None:
        sources = [NATIVE, "tests/programs/launches/arguments.c"]
        assert_as_annotated(run(compile_c("native_calls", sources, compiler="g++"), "--jobs=1"), *sources)

    def test_a_callback_that_fails_after_the_last_test(self) -> None:
        done = run(program("tests/programs/callbacks.c"), "--filter=late.*", "--quick", env=OPENCL["pocl7"] | {"LATE": "1"})
        self.assertEqual(done.code, 1, done.output)
        self.assertIn("too late" if done.reports("FAIL") else "while no test was running", done.output)
