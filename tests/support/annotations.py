"""Checks a run against its source, where a comment above a test says how it must end.

    /* fails: first thing in the report ... a later thing */
    /* skips: the reason */

A test with no such comment must pass. `@` stands for FILE:LINE of the test's line that ends in `/* @ */`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from support.building import ROOT
from support.running import Run

TEST = re.compile(r"(?:/\* (fails|skips): ((?:(?!\*/).)*)\*/\n)?GPUC_(?:HOST_)?TEST(?:_F|_EACH|_GRID)?\((\w+), (\w+)", re.S)


@dataclass
class Expectation:
    verdict: str
    phrases: list[str]


def expectation_of(source: Path, text: str, test: re.Match[str]) -> Expectation:
    """The match's first two groups are the verdict and the comment's words."""
    words = " ".join(re.sub(r"\n \*", " ", test[2] or "").split())
    line = text.count("\n", 0, text.find("/* @ */", test.end())) + 1
    return Expectation(test[1] or "passes", words.replace("@", f"{source.name}:{line}").split(" ... "))


def expectations(source: Path) -> dict[str, Expectation]:
    text = source.read_text()
    return {f"{test[3]}.{test[4]}": expectation_of(source, text, test) for test in TEST.finditer(text)}


def holds_in_order(report: str, phrases: list[str]) -> bool:
    return re.search(".*".join(map(re.escape, phrases)), report, re.S) is not None


def assert_as_annotated(run: Run, *sources: str) -> None:
    """For a run of the whole program on one device."""
    expected = {name: value for source in sources for name, value in expectations(ROOT / source).items()}
    actual = {name: ("skips", report) for name, report in run.reports("SKIP").items()}
    actual |= {name: ("fails", report) for name, report in run.reports("FAIL").items()}
    by_test = {name.split("/")[0]: value for name, value in actual.items()}
    problems = [f"{name} is not in the source" for name in by_test.keys() - expected.keys()]
    for name, expectation in expected.items():
        verdict, report = by_test.get(name, ("passes", ""))
        if verdict != expectation.verdict or not holds_in_order(report, expectation.phrases):
            problems.append(f"{name} {verdict}, but should be {expectation}\n{report}")
    assert not problems, "\n".join(problems)
    assert sum(run.counts()) >= len(expected), run.output
    assert run.code == int(any(value.verdict == "fails" for value in expected.values())), run.output
