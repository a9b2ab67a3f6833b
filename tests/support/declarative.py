"""The gpucheck program, piglit's corpus, and baselines in deqp-runner's form."""

import re
import tempfile
import unittest
from pathlib import Path

from support.annotations import holds_in_order
from support.building import DEPS, ROOT, compile_c
from support.running import Run

FILES = ROOT / "tests" / "programs" / "clfile"
PIGLIT = DEPS / "piglit"
CORPUS = [PIGLIT / "tests" / "cl" / "program", PIGLIT / "generated_tests" / "cl"]


def gpucheck() -> Path:
    return compile_c("gpucheck", ["cli/main.c"])


def folder_with(test: unittest.TestCase, files: dict[str, str] | dict[str, bytes]) -> Path:
    """A scratch folder that lasts as long as the test."""
    scratch = tempfile.TemporaryDirectory(prefix="a b é")
    test.addCleanup(scratch.cleanup)
    for name, contents in files.items():
        path = Path(scratch.name) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return Path(scratch.name).resolve()


def statuses(run: Run) -> dict[str, str]:
    """By test, in deqp-runner's words, for a run on one device."""
    found = {name: "Pass" for name in re.findall(r"^PASS (\S+)", run.output, re.M)}
    found |= {name: "Skip" for name in run.reports("SKIP")}
    for name, report in run.reports("FAIL").items():
        found[name] = "Timeout" if "timed out after" in report else "Crash" if "  its process " in report else "Fail"
    return found


def read_baseline(runtime: str) -> str:
    return (ROOT / "tests" / "baselines" / f"piglit-{runtime}.csv").read_text()


def differences(run: Run, baseline: str) -> list[str]:
    """Each test of the run that failed and is not listed so, or is listed and did not."""
    rows = [line.split(",") for line in baseline.splitlines() if line and not line.startswith("#")]
    known = {row[0]: row[1] for row in rows}
    return [f"{name}: {status}, not {known.get(name, 'Pass')}" for name, status in statuses(run).items()
            if status != known.get(name, status if status in ("Pass", "Skip") else None)]


def assert_as_commented(run: Run, path: Path) -> None:
    """For a run on one device. Each test passes, unless `# fails: PHRASE ... PHRASE` or `# skips: …` follows its
    name. `@` stands for the place of the test's last line."""
    text = path.read_text()
    tests = list(re.finditer(r"^\[test\]\nname: [^#\n]*(?:# (fails|skips): (.*))?(?:\n[a-z ].*)*", text, re.M))
    reports = re.findall(rf"^((PASS|FAIL|SKIP) {path.stem}(?:_cu)?\..*\n(?:  .*\n)*)", run.output, re.M)
    assert len(reports) == len(tests) > 0, run.output
    problems = []
    for test, (report, verdict) in zip(tests, reports):
        last_line = text.count("\n", 0, test.end()) + 1
        phrases = (test[2] or "").replace("@", f"{path.name}:{last_line}:").split(" ... ")
        if verdict != (test[1] or "pass")[:4].upper() or not holds_in_order(report, phrases):
            problems.append(f"{test[0]}\n{report}")
    assert not problems, "\n".join(problems)
