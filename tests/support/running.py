"""Runs a test program as a user would, and reads its output."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from support.building import BUILD, ROOT
from support.runtimes import POCL, Variables

# Failures as users see them, with those that are alike folded into one.
FOLDING = {"GPUCHECK_EACH_FAILURE": "0"}


class Counts(NamedTuple):
    passed: int = 0
    failed: int = 0
    skipped: int = 0


@dataclass
class Run:
    code: int
    output: str

    def counts(self) -> Counts:
        """From the last line."""
        found = re.search(r"^(\d+) passed, (\d+) failed, (\d+) skipped\n\Z", self.output, re.M)
        assert found, f"no closing line in:\n{self.output}"
        return Counts(*map(int, found.groups()))

    def reports(self, verdict: str) -> dict[str, str]:
        """For FAIL or SKIP: each test's heading and the indented lines below it, by the test's name."""
        found: dict[str, str] = {}
        for report in re.finditer(rf"^{verdict} ([^\s:]+).*\n(?:  .*\n)*", self.output, re.M):
            found[report[1]] = found.get(report[1], "") + report[0]
        return found

    def assert_passed(self) -> None:
        assert self.code == 0 and self.counts().passed > 0 and self.counts().failed == 0, f"exit {self.code}:\n{self.output}"


def environment(variables: Variables) -> Variables:
    ours = ("GPUCHECK_", "GTEST_", "TEST_", "TESTBRIDGE_", "XML_OUTPUT_FILE")
    # gpucheck, PoCL and Mesa all keep their caches there.
    caches = {"XDG_CACHE_HOME": str(BUILD / "cache"), "CUDA_CACHE_PATH": str(BUILD / "cache" / "cuda")}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    # A verdict that depends on the seed must not come and go, and tests read the report of every case.
    return inherited | caches | {"GPUCHECK_SEED": "2027", "GPUCHECK_EACH_FAILURE": "1"} | variables


def run(*command: str | Path, env: Variables = POCL, cwd: Path = ROOT, timeout: float = 600) -> Run:
    """Standard output and error arrive together."""
    done = subprocess.run([str(word) for word in command], env=environment(env), cwd=cwd, timeout=timeout,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return Run(done.returncode, done.stdout.decode(errors="replace"))
