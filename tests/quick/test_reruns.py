"""The loop of adverse runs, callbacks and gates, and what a crash leaves behind."""

import re
import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.running import Counts, run

RERUNS = "tests/programs/reruns.c"
CALLBACKS = "tests/programs/callbacks.c"


class Reruns(unittest.TestCase):
    def test_each_ends_as_its_comment_says(self) -> None:
        assert_as_annotated(run(program(RERUNS)), RERUNS)

    def test_quick_makes_none(self) -> None:
        self.assertEqual(run(program(RERUNS), "--quick").counts(), Counts(passed=11))

    def test_output_and_notes_come_once(self) -> None:
        output = run(program(RERUNS), "--filter=shown.*", "--verbose").output
        self.assertEqual(sorted(re.findall(r"(\w+) by the body", output)), ["noted", "printed"], output)

    def test_a_retry_starts_from_the_first_run(self) -> None:
        done = run(program(RERUNS), "--filter=stray.after", "--retries=1")
        self.assertEqual(done.counts(), Counts(failed=1), done.output)


class Callbacks(unittest.TestCase):
    def test_each_ends_as_its_comment_says(self) -> None:
        done = run(program(CALLBACKS), "--timeout=30")
        assert_as_annotated(done, CALLBACKS)
        self.assertEqual(done.output.count("a handle is given before gpucheck's own commands have run"), 1, done.output)

    def test_making_an_image_waits_for_no_queue_of_the_test(self) -> None:
        done = run(program(CALLBACKS), "--filter=image.*", "--in-process", "--trace")
        done.assert_passed()
        self.assertLess(done.output.rindex("create queue"), done.output.index("watch queue"), done.output)
