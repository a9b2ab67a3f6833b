"""The two suites that run on every backend: tests/conformance and tests/broken."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from support.building import ROOT, compile_c
from support.running import Run


def sources_of(suite: str) -> list[str]:
    return sorted(str(path.relative_to(ROOT)) for path in (ROOT / "tests" / suite).glob("*.c"))


def conformance() -> Path:
    return compile_c("conformance", sources_of("conformance"))


def assert_conforms(run: Run, may_skip: Iterable[str]) -> None:
    """For a run on one device. `may_skip` holds names with wildcards."""
    run.assert_passed()
    patterns = list(may_skip)
    skips = run.reports("SKIP")
    assert len(skips) == run.counts()[2], run.output
    wrong = [report for name, report in skips.items() if not any(fnmatchcase(name, allowed) for allowed in patterns)]
    assert not wrong, "these may not skip here:\n" + "".join(wrong)
