"""Where buffers lie and what lies around them, const arguments, views and the test's own memory, on PoCL."""

import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.running import Counts, run

PLACEMENT, VIEWS, IMAGES = (f"tests/programs/{name}.c" for name in ["placement", "views", "image_shapes"])


class Placement(unittest.TestCase):
    def test_fences_extreme_values_and_const_pointers(self) -> None:
        done = run(program(PLACEMENT), "--jobs=1")
        assert_as_annotated(done, PLACEMENT)
        self.assertIn("1 byte past its end", done.reports("FAIL")["fence.one_byte_past_an_odd_size"])

    def test_a_quick_run_checks_const_pointers(self) -> None:
        for flag in "--offload=never", "--offload=always":
            done = run(program(PLACEMENT), "--jobs=1", "--quick", flag, "--filter=constant.*")
            self.assertEqual(done.counts(), Counts(passed=6, failed=7), done.output)

    def test_verbatim_buffers_are_the_tests_size_and_no_sub_buffers(self) -> None:
        done = run(program(PLACEMENT), "--in-process", "--verbatim", "--trace", "--filter=fence.kernel_may_*")
        self.assertEqual(done.output.count("allocate 4004 bytes\n"), 2, done.output)
        self.assertNotIn(": view ", done.output)
        done = run(program(PLACEMENT), "--verbatim", "--filter=fence.slice_may_*")
        self.assertIn("under --verbatim, a slice must start", done.output)


class Views(unittest.TestCase):
    def test_views_and_own_memory(self) -> None:
        assert_as_annotated(run(program(VIEWS), "--jobs=1"), VIEWS)

    def test_shapes_of_images(self) -> None:
        assert_as_annotated(run(program(IMAGES), "--jobs=1"), IMAGES)
