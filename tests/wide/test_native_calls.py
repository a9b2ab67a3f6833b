"""Native calls beside gpucheck's checks, and the launch macros under other compilers, on PoCL."""

import unittest

from support.annotations import assert_as_annotated
from support.building import compile_c
from support.running import run

NATIVE = "tests/programs/native_calls.c"


class NativeCalls(unittest.TestCase):
    def test_in_c(self) -> None:
        assert_as_annotated(run(compile_c("native_calls", [NATIVE]), "--jobs=1"), NATIVE)

    def test_in_cpp(self) -> None:
        sources = [NATIVE, "tests/programs/launches/arguments.c"]
        assert_as_annotated(run(compile_c("native_calls", sources, compiler="g++"), "--jobs=1"), *sources)
