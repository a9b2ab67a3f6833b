"""Runs folders of tests: python3 tests/run.py quick|wide|gpu [PART_OF_A_NAME...]"""

import multiprocessing
import os
import sys
import time
import unittest
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent


@dataclass
class Outcome:
    name: str
    passed: int
    problems: list[str]
    seconds: float


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def find_classes(folder: str, wanted: list[str]) -> dict[str, list[unittest.TestCase]]:
    classes = defaultdict(list)
    for test in flatten(unittest.TestLoader().discover(str(TESTS / folder), top_level_dir=str(TESTS))):
        if not wanted or any(part in test.id() for part in wanted):
            classes[test.id().rpartition(".")[0]].append(test)
    return classes


def run_class(name: str) -> Outcome:
    start = time.monotonic()
    result = unittest.TestResult()
    unittest.TestSuite(CLASSES[name]).run(result)
    # A skip is a failure: what a test needs is installed by `make setup` or `make setup-all`.
    bad = result.errors + result.failures + result.skipped
    failed = {test.id().split()[0] for test, _ in bad}
    problems = [f"FAIL {test.id()}\n{text}" for test, text in bad]
    return Outcome(name, max(result.testsRun - len(failed), 0), problems, time.monotonic() - start)


def main() -> int:
    passed = failed = 0
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 8), multiprocessing.get_context("fork")) as pool:
        for outcome in pool.map(run_class, CLASSES):
            passed += outcome.passed
            failed += len(outcome.problems)
            verdict = "FAIL" if outcome.problems else "ok  "
            print(f"{verdict} {outcome.name} ({outcome.seconds:.1f} s)", *outcome.problems, sep="\n", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    CLASSES = find_classes(sys.argv[1], sys.argv[2:])
    sys.exit(main())
