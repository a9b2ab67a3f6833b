"""Arguments, ranges, queues and native calls, on PoCL."""

import re
import unittest

from support.annotations import assert_as_annotated
from support.building import compile_c
from support.running import run
from support.suites import sources_of

SOURCES = sources_of("programs/launches")


class Launches(unittest.TestCase):
    def test_in_c(self) -> None:
        assert_as_annotated(run(compile_c("launches", SOURCES), "--jobs=1"), *SOURCES)

    def test_native_handles_get_delays_in_place_of_held_launches(self) -> None:
        def delayed_queues(*flags: str) -> set[str]:
            done = run(compile_c("launches", SOURCES), "--filter=queues.native_*", "--in-process", "--trace", *flags)
            done.assert_passed()
            return set(re.findall(r"delay queue (\w+)", done.output))

        self.assertGreaterEqual(len(delayed_queues()), 3)
        self.assertEqual(delayed_queues("--quick"), set())
