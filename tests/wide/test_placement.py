"""Where buffers lie, views and images on the other OpenCL runtimes, and what Oclgrind gets to see."""

import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.running import Counts, run
from support.runtimes import OPENCL

PLACEMENT, VIEWS, IMAGES = (f"tests/programs/{name}.c" for name in ["placement", "views", "image_shapes"])
FLAGS = ["--device=opencl", "--jobs=1"]


class Placement(unittest.TestCase):
    def test_other_runtimes(self) -> None:
        for name in "intel", "rusticl":
            for source in PLACEMENT, VIEWS, IMAGES:
                with self.subTest(f"{name} {source}"):
                    assert_as_annotated(run(program(source), *FLAGS, env=OPENCL[name]), source)

    def test_views_in_cpp(self) -> None:
        assert_as_annotated(run(program(VIEWS, compiler="g++"), *FLAGS), VIEWS)


class Oclgrind(unittest.TestCase):
    def test_it_sees_one_byte_outside_a_buffer(self) -> None:
        done = run(program(PLACEMENT), *FLAGS, "--filter=fence.*:overread.*-*.after_the_*", env=OPENCL["oclgrind"])
        self.assertEqual(done.counts(), Counts(passed=10, failed=7), done.output)
        self.assertEqual(done.output.count("Invalid read of size 1"), 7, done.output)

    def test_poison_hides_no_unwritten_memory(self) -> None:
        done = run(program(PLACEMENT), *FLAGS, "--filter=unwritten.*:values.results_*",
                   env=OPENCL["oclgrind"] | {"OCLGRIND_UNINITIALIZED": "1"})
        self.assertEqual(done.counts(), Counts(passed=1, failed=1), done.output)
        self.assertIn("depends on uninitialized value", done.output)
