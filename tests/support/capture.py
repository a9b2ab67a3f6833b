"""Captures, and their replays under both programs."""

import re
from pathlib import Path

from support.building import program
from support.declarative import gpucheck
from support.running import Run, run
from support.runtimes import POCL, Variables

PROGRAM = "tests/programs/capture.c"


def capture(folder: Path, *flags: str) -> Run:
    return run(program(PROGRAM), "--device=opencl", f"--capture={folder}", "--seed=7", *flags,
               env=POCL | {"MARK": str(folder.parent / "mark")})


def captured(done: Run) -> dict[str, Path]:
    """By the test's name, for a run in which each test fails on one device."""
    found = re.finditer(r"^FAIL (.*) on \S+ \(.*\n(?:  .*\n)*?  note: captured as (.*)\n", done.output, re.M)
    return {report[1]: Path(report[2]) for report in found}


def mend(path: Path) -> None:
    text = path.read_text()
    assert text.count("#define MISTAKE 1") == 1, text
    path.write_text(text.replace("#define MISTAKE 1", "#define MISTAKE 0"))


def replay(*paths: Path, env: Variables = POCL) -> Run:
    """From a folder where no include can be found."""
    return run(gpucheck(), "--device=opencl", *paths, cwd=paths[0].parent, env=env)
