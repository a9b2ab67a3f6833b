"""A kernel file and a cache of its own, to see what is compiled when."""

import re
import time
import unittest
from pathlib import Path

from support.declarative import folder_with, gpucheck
from support.running import Run, run
from support.runtimes import POCL, Variables

BLOCK = "/*!\n[config]\nkernel_name: k\n{}\n[test]\narg_out: 0 buffer int[1] 1\narg_in: 1 float 0\n!*/\n"
KERNELS = {"cl": "typedef float real;\nkernel void k(global int *out, real zero) { *out = VALUE + zero; }\n",
           "cu": "__global__ void k(int *out, float zero) { *out = VALUE + zero; }\n"}


def look_ups(done: Run) -> set[str]:
    return set(re.findall(r" cache (\w+):", done.output))


class Project:
    """Its one test passes if VALUE is 1."""

    def __init__(self, test: unittest.TestCase, head: str = "#define VALUE 1", env: Variables = POCL,
                 flags: tuple[str, ...] = ("--device=opencl",), ending: str = "cl") -> None:
        self.test, self.env, self.flags, self.ending = test, env, flags, ending
        self.folder = folder_with(test, {f"k/k.{ending}": ""})
        self.cache = self.folder / "the cache"
        self.write_kernel(head)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def write_kernel(self, head: str, options: str = "") -> None:
        block = BLOCK.format(f"build_options: {options}" if options else "")
        self.write(f"k/k.{self.ending}", f"{block}{head}\n{KERNELS[self.ending]}")

    def run(self, *flags: str, **variables: str) -> Run:
        program = gpucheck()
        time.sleep(0.03)  # nothing is kept by a process whose libraries are younger than that
        return run(program, "--trace", "--verbose", f"--cache-dir={self.cache}", *self.flags, *flags,
                   f"k/k.{self.ending}", env=self.env | variables, cwd=self.folder)

    def expect(self, value: int, outcome: str, *flags: str, **variables: str) -> Run:
        """A hit means that every look-up was one. Any other outcome need only be among them."""
        done = self.run(*flags, **variables)
        if value == 1:
            done.assert_passed()
        else:
            self.test.assertIn(f"got {value}, want 1", done.output)
        self.test.assertTrue(look_ups(done) == {"hit"} if outcome == "hit" else outcome in look_ups(done), done.output)
        return done

    def entries(self) -> list[Path]:
        return sorted(path for path in self.cache.glob("*/*") if len(path.name) == 32)


def check_edits(test: unittest.TestCase, env: Variables, *flags: str, ending: str = "cl") -> Project:
    """What every backend must do. The project is left passing, with its entries in the cache."""
    project = Project(test, '#include "value.h"', env, flags, ending)
    project.write("k/value.h", "#define VALUE 2\n")
    project.expect(2, "miss")
    project.expect(2, "hit")
    project.write("k/value.h", "#define VALUE 1\n")
    project.expect(1, "miss")
    project.expect(1, "hit")
    return project
