"""The two suites that run on every backend: tests/conformance and tests/broken."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from support.annotations import Expectation, expectation_of, holds_in_order
from support.building import ROOT, compile_c, main_in_c, program
from support.running import Run

# What no OpenCL device runs of the conformance suite, and of the twins.
NOT_OPENCL = ["cuda_cpp.*", "*.cache_preference", "native.level_zero_*", "*.cuda_cpp_*"]


def sources_of(suite: str) -> list[str]:
    return sorted(str(path.relative_to(ROOT)) for path in (ROOT / "tests" / suite).glob("*.c"))


def conformance() -> Path:
    return compile_c("conformance", sources_of("conformance"))


def broken(*flags: str) -> Path:
    return compile_c("broken", sources_of("broken"), flags)


def example(name: str, *flags: str) -> Path:
    return program(f"examples/{name}.c", *flags, "-lm")


def joined(name: str, sources: Sequence[Path]) -> Path:
    """One program of them all."""
    return compile_c(name, [*sources, *main_in_c()], ["-DGPUC_IMPLEMENTED", "-DGPUC_HAS_MAIN", "-lm"])


def examples() -> dict[str, Path]:
    """Those that need no other library."""
    built = {path.stem: example(path.stem) for path in ROOT.glob("examples/*.c")}
    return built | {"wipe": compile_c("wipe", ["examples/library/wipe_test.c", "examples/library/wipe.c"])}


def assert_skips_only(run: Run, may_skip: Iterable[str]) -> None:
    """`may_skip` holds names with wildcards."""
    patterns = list(may_skip)
    skips = run.reports("SKIP")
    assert len(skips) == run.counts().skipped, run.output
    wrong = [report for name, report in skips.items() if not any(fnmatchcase(name, allowed) for allowed in patterns)]
    assert not wrong, "these may not skip here:\n" + "".join(wrong)


def assert_conforms(run: Run, may_skip: Iterable[str], driver_faults: Mapping[str, str] | None = None) -> None:
    """For a run on one device. Each test in `driver_faults` must fail, with those words."""
    if driver_faults:
        failed = run.reports("FAIL")
        assert failed.keys() == driver_faults.keys() and run.counts().failed == len(failed), "".join(failed.values())
        assert all(words in failed[name] for name, words in driver_faults.items()), "".join(failed.values())
    else:
        run.assert_passed()
    assert_skips_only(run, may_skip)


def reasons() -> dict[str, Expectation]:
    """What each pair of twins says that its broken one reports."""
    twins = re.compile(r"/\* (fails): ((?:(?!\*/).)*)\*/\nTWINS(?:_EACH)?\((\w+)", re.S)
    texts = {ROOT / source: (ROOT / source).read_text() for source in sources_of("broken")}
    return {found[3]: expectation_of(path, text, found) for path, text in texts.items() for found in twins.finditer(text)}


def assert_twins_differ(run: Run, may_skip: Iterable[str]) -> set[str]:
    """For a run on one device: broken twins fail as they say, and sound ones pass. Returns the pairs that ran."""
    assert_skips_only(run, may_skip)
    expected, failed, passed = reasons(), run.reports("FAIL"), run.reports("PASS")
    problems = [f"{name} passed" for name in passed if not name.startswith("sound.")]
    pairs = set()
    for name, report in failed.items():
        suite, pair = name.split("/")[0].split(".")
        pairs.add(pair)
        # The heading and the replay line hold the test's name, which must not pass for a reason.
        body = "\n".join(line for line in report.splitlines()[1:] if not line.startswith("  replay: "))
        if suite != "broken":
            problems.append(report)
        # Under Oclgrind buffers have no guards, and the tool words a stray access itself.
        elif not holds_in_order(body, expected[pair].phrases) and "Oclgrind reports:" not in body:
            problems.append(f"the report should hold {expected[pair].phrases}:\n{report}")
    assert not problems, "\n".join(problems)
    assert {name.replace("broken.", "sound.", 1) for name in failed} == set(passed), run.output
    assert run.code == 1 and run.counts()[:2] == (len(passed), len(failed)), run.output
    return pairs


def assert_all_twins_differ(run: Run, may_skip: Iterable[str]) -> None:
    ran = assert_twins_differ(run, may_skip)
    skipped = {name.split("/")[0].split(".")[1] for name in run.reports("SKIP")}
    assert ran | skipped == reasons().keys() and len(ran) >= 60, run.output
