"""Runs tests/programs/scripted.c, whose tests and stand-in backend do what variables tell them."""

import re
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from support.building import compile_c, library
from support.running import Counts, Run, environment, run
from support.runtimes import NO_OPENCL, Variables

BACKEND = "tests/drivers/scripted_backend.c"


@cache
def scripted_program(*flags: str) -> Path:
    return compile_c("scripted", ["tests/programs/scripted.c", BACKEND], ['-DSCRIPTED_NAME="fake"', *flags])


def plugin() -> Path:
    return library("plugged.so", [BACKEND])


def notes(result: Run, start: str) -> list[str]:
    """What follows `start` in each note."""
    return re.findall(rf"^  note: \S+ {start} ?(.*)", result.output, re.M)


def order(result: Run) -> list[str]:
    return re.findall(r"^(?:PASS|FAIL|SKIP) (\S+ on \S+)", result.output, re.M)


def is_running(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ScriptedCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.program = scripted_program()

    def variables(self, plan: str, more: Variables) -> Variables:
        files = {"MARKS": str(self.folder / "marks"), "SCRIPTED_LOG": str(self.folder / "log")}
        # The machine's own GPUs stay out of it.
        hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
        return NO_OPENCL | hidden | files | {"PLAN": plan} | more

    def play(self, plan: str, *flags: str, **more: str) -> Run:
        return run(self.program, *flags, env=self.variables(plan, more), cwd=self.folder, timeout=120)

    def start(self, plan: str, *flags: str, more: Variables = {}, **how: Any) -> "subprocess.Popen[bytes]":
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | how
        process = subprocess.Popen([self.program, *flags], env=environment(self.variables(plan, more)), **how)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[bytes]") -> Run:
        output, errors = process.communicate(timeout=120)
        return Run(process.returncode, ((output or b"") + (errors or b"")).decode())

    def expect(self, result: Run, *, status: int, says: str | Iterable[str] = (), **counts: int) -> None:
        """Once one of passed, failed and skipped is given, the others must be 0."""
        self.assertEqual(result.code, status, result.output)
        if counts:
            self.assertEqual(result.counts(), Counts(**counts), result.output)
        for text in [says] if isinstance(says, str) else says:
            self.assertIn(text, result.output)

    def lines(self, name: str) -> list[str]:
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def trigger(self) -> str:
        (self.folder / "trigger").unlink(missing_ok=True)
        return str(self.folder / "trigger")

    def wait_until(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 30
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def expect_marked_processes_gone(self) -> None:
        self.assertTrue(self.lines("marks"))
        self.wait_until(lambda: not any(is_running(int(line)) for line in self.lines("marks")))
