"""The gpucheck program, piglit's corpus and its baselines."""

import re
import tempfile
import unittest
from pathlib import Path

from support.annotations import holds_in_order
from support.building import DEPS, ROOT, compile_c
from support.running import Run

CLI = sorted((ROOT / "cli").glob("*.c"))
FILES = ROOT / "tests" / "programs" / "clfile"
PIGLIT = DEPS / "piglit"
CORPUS = [PIGLIT / "tests" / "cl" / "program", PIGLIT / "generated_tests" / "cl"]


def gpucheck() -> Path:
    return compile_c("gpucheck", CLI)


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
    """Pass, Fail or Skip by test, for a run on one device."""
    return {name: word.title() for word, name in re.findall(r"^(PASS|FAIL|SKIP) (\S+)", run.output, re.M)}


def baseline(runtime: str) -> Path:
    return ROOT / "tests" / "baselines" / f"piglit-{runtime}.csv"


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
