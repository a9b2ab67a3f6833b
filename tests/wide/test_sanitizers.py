"""The interface's own tests, the conformance suite and the device's screen on PoCL, under each sanitizer."""

import re
import tempfile
import unittest
from pathlib import Path

from support.annotations import assert_as_annotated
from support.building import compile_c, program
from support.running import Counts, Run, run
from support.runtimes import POCL
from support.suites import sources_of

# PoCL and its LLVM leak, and are not built for ThreadSanitizer.
SUPPRESSIONS = {"LSAN_OPTIONS": "leak:libpocl\nleak:libLLVM\nleak:libclang\nleak:libhwloc\n",
                "TSAN_OPTIONS": "race:libpocl\nrace:libLLVM\nrace:libclang\ndeadlock:libpocl\nmutex:libpocl\n"}


def run_cleanly(*command: str | Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in SUPPRESSIONS.items():
            (Path(folder) / name).write_text(text)
        done = run(*command, "--verbose", env=POCL | {name: f"suppressions={folder}/{name}" for name in SUPPRESSIONS})
    assert not re.search(r"Sanitizer|runtime error|^ERROR", done.output, re.M), done.output
    return done


class AddressAndUndefined(unittest.TestCase):
    FLAGS = ["-g", "-fsanitize=address,undefined"]

    def test_the_interface(self) -> None:
        sources = sources_of("programs/api")
        assert_as_annotated(run_cleanly(compile_c("api", sources, self.FLAGS), "--jobs=1"), *sources)

    def test_conformance(self) -> None:
        run_cleanly(compile_c("conformance", sources_of("conformance"), self.FLAGS), "--jobs=1").assert_passed()

    def test_offload(self) -> None:
        done = run_cleanly(program("tests/programs/offload.c", *self.FLAGS), "--offload=always", "--jobs=1")
        self.assertEqual(done.counts().passed, 9, done.output)


class Threads(unittest.TestCase):
    FLAGS = ["-g", "-fsanitize=thread"]

    def test_threads_in_a_test(self) -> None:
        sources = ["tests/programs/api/main.c", "tests/programs/api/objects.cpp"]
        assert_as_annotated(run_cleanly(compile_c("threads", sources, self.FLAGS, "g++"), "--jobs=1"), sources[1])

    def test_callbacks_and_threads_that_check_while_the_test_waits(self) -> None:
        done = run_cleanly(program("tests/programs/callbacks.c", *self.FLAGS), "--filter=callback.*")
        self.assertEqual(done.counts(), Counts(passed=2, failed=1), done.output)

    def test_our_own_threads(self) -> None:
        done = run_cleanly(program("tests/programs/offload.c", *self.FLAGS), "--offload=always", "--filter=threads.*")
        self.assertIn("at 4194303: got nan", done.output)
        self.assertIn("5000000 of 5000000 elements differ", done.output)
