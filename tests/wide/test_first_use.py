"""The first example, with only the header beside it and no -l flag."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.building import ROOT
from support.running import Counts, run
from support.runtimes import NO_OPENCL


class FirstUse(unittest.TestCase):
    def test_each_compiler_builds_it_without_a_warning(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            shutil.copy(ROOT / "gpucheck.h", folder)
            shutil.copy(ROOT / "examples/scale.c", folder)
            for compiler in [["gcc"], ["gcc", "-O2"], ["clang"], ["g++"], ["g++", "-O2"]]:
                with self.subTest(compiler):
                    built = subprocess.run([*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "scale.c"],
                                           cwd=folder, capture_output=True, text=True)
                    self.assertEqual((built.returncode, built.stderr), (0, ""))
                    run(folder / "a.out", cwd=folder).assert_passed()

            done = run(folder / "a.out", env=NO_OPENCL | {"CUDA_VISIBLE_DEVICES": ""})
            self.assertEqual((done.code, done.counts()), (77, Counts(skipped=1)), done.output)
            for backend in ("opencl", "cuda", "hip", "level-zero"):
                self.assertIn(backend, done.output)
