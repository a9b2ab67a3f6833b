"""Arguments, ranges, queues and printed output, on PoCL."""

import re
import subprocess
import unittest

from support.annotations import assert_as_annotated
from support.building import ROOT, compile_c
from support.running import Counts, run
from support.suites import sources_of

SOURCES = sources_of("programs/launches")


class Launches(unittest.TestCase):
    def test_in_c(self) -> None:
        assert_as_annotated(run(compile_c("launches", SOURCES), "--jobs=1"), *SOURCES)

    def test_native_handles_get_delays_in_place_of_held_launches(self) -> None:
        def delayed_queues(*flags: str) -> set[str]:
            done = run(compile_c("launches", SOURCES), "--filter=queues.with_native_*", "--in-process", "--trace", *flags)
            done.assert_passed()
            return set(re.findall(r"delay queue (\w+)", done.output))

        self.assertGreaterEqual(len(delayed_queues()), 3)
        self.assertEqual(delayed_queues("--quick"), set())

    def test_what_kernels_print_is_checked_and_still_shown_once(self) -> None:
        for mode in "--jobs=1", "--in-process":
            done = run(compile_c("launches", SOURCES), "--filter=printed.*", mode)
            self.assertEqual(done.counts(), Counts(passed=2, failed=4), done.output)
            self.assertEqual(done.output.count("n is 8"), 2, done.output)
            self.assertEqual(done.output.count("were expected to print"), 6, done.output)

    def test_too_many_arguments_are_one_error(self) -> None:
        source = f'#include "gpucheck.h"\nvoid f(gpuc_kernel *k) {{ GPUC_LAUNCH(k, gpuc_1d(1){", (int)1" * 65}); }}'
        errors = subprocess.run(["cc", f"-I{ROOT}", "-fsyntax-only", "-xc", "-"], input=source, text=True,
                                capture_output=True).stderr
        self.assertEqual(errors.count("error:"), 1, errors)
        self.assertIn("up to 64 arguments", errors)
