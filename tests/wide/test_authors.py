"""What kernel authors use, on further runtimes and compilers, against NumPy, and against planted bugs."""

import unittest

from support.authors import assert_features_work, authors
from support.building import ROOT, program
from support.cuda import cuda_program, dry_cuda, dry_hip
from support.level_zero import stand_in
from support.planted import BUGS, assert_caught
from support.running import run
from support.runtimes import NO_OPENCL, OPENCL, POCL


class Elsewhere(unittest.TestCase):
    def test_on_intels_opencl(self) -> None:
        assert_features_work(run(authors(), env=OPENCL["intel"]))

    def test_on_level_zero(self) -> None:
        assert_features_work(run(authors(), env=stand_in()))

    def test_events_of_cuda_and_hip(self) -> None:
        for flag, env in (("--device=cuda", dry_cuda()), (f"--library=hip={dry_hip('-DVERSION=60300000')}", NO_OPENCL)):
            self.assertIn("idle: 1.5 ms, 2 GB/s (median of 31 runs by the device's clock",
                          run(cuda_program("timed"), flag, env=env).output)

    def test_in_cpp(self) -> None:
        assert_features_work(run(authors("g++")))

    def test_draws_do_not_depend_on_compiler_flags(self) -> None:
        flags = ["-O1", "-ffast-math", "-ffp-contract=fast", "-march=native"]
        run(program("tests/unit/draws.c", *flags, compiler="clang")).assert_passed()


class NumPy(unittest.TestCase):
    def test_with_debians_python(self) -> None:
        done = run("/usr/bin/python3", "-m", "unittest", "with_numpy", cwd=ROOT / "tests")
        self.assertEqual(done.code, 0, done.output)


class PlantedBugs(unittest.TestCase):
    def test_each_is_caught(self) -> None:
        for name in BUGS:
            with self.subTest(name):
                assert_caught(name, "opencl", POCL)
