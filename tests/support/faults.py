"""The faults that docs/driver-faults.md lists."""

import re
from collections.abc import Iterable
from pathlib import Path

from support.building import ROOT
from support.declarative import gpucheck
from support.running import Counts, run
from support.runtimes import Variables

FOLDER = ROOT / "docs" / "faults"
# What each fault's report has, unless a result is wrong.
SYMPTOMS = {"clover-atomic": "SIGABRT", "clover-half-sin": "Can't find clc function",
            "intel-shuffle-half": "Symbols not found", "rusticl-struct": "CL_INVALID_ARG_SIZE"}


def listed() -> dict[Path, list[str]]:
    """Each file, and the drivers that are said to fail it."""
    rows = [line.split(" | ") for line in (ROOT / "docs" / "driver-faults.md").read_text().splitlines()]
    return {FOLDER / name: row[0].removeprefix("| ").split(", ")
            for row in rows for name in re.findall(r"\(faults/([\w-]+\.cl)\)", row[-1])}


def assert_all_fail(driver: str, device: str, variables: Variables) -> None:
    files = [path for path, drivers in listed().items() if driver in drivers]
    done = run(gpucheck(), device, "--jobs=1", *files, env=variables)
    assert files and done.counts() == Counts(failed=len(files)), done.output
    reports = {name.split(".")[0]: report for name, report in done.reports("FAIL").items()}
    for path in files:
        assert SYMPTOMS.get(path.stem, "differ from arg_out") in reports[path.stem.replace("-", "_")], done.output


def assert_all_pass(files: Iterable[Path], variables: Variables) -> None:
    paths = list(files)
    done = run(gpucheck(), "--device=opencl", "--jobs=1", *paths, env=variables)
    assert paths and done.counts() == Counts(passed=len(paths)), done.output
