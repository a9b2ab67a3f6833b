"""Runs folders of tests: python3 tests/run.py quick|wide|gpu [PART_OF_A_NAME...]"""

import multiprocessing
import os
import sys
import time
import unittest
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
# These start first, so that none is left to run alone at the end.
LONGEST = ("quick.test_suites", "wide.test_faulty_driver", "wide.test_header", "wide.test_hidden", "wide.test_sanitizers",
           "wide.test_suites", "wide.test_tools", "wide.test_windows")


@dataclass
class Outcome:
    name: str
    passed: int
    problems: list[str]
    seconds: float
    cpu_seconds: float


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def find_classes(folder: str, wanted: list[str]) -> dict[str, list[unittest.TestCase]]:
    classes = defaultdict(list)
    for test in flatten(unittest.TestLoader().discover(str(TESTS / folder), top_level_dir=str(TESTS))):
        if not wanted or any(part in test.id() for part in wanted):
            classes[test.id().rpartition(".")[0]].append(test)
    return classes


def cpu_time() -> float:
    """With that of the programs which have ended. Unlike the time on the clock, it is the same on a busy machine."""
    return sum(os.times()[:4])


def run_class(name: str) -> Outcome:
    start, cpu_start = time.monotonic(), cpu_time()
    result = unittest.TestResult()
    unittest.TestSuite(CLASSES[name]).run(result)
    # A skip is a failure: what a test needs is installed by `make setup` or `make setup-all`.
    bad = result.errors + result.failures + result.skipped
    failed = {test.id().split()[0] for test, _ in bad}
    problems = [f"FAIL {test.id()}\n{text}" for test, text in bad]
    return Outcome(name, max(result.testsRun - len(failed), 0), problems, time.monotonic() - start,
                   cpu_time() - cpu_start)


def main() -> int:
    passed = failed = 0
    # One more than there are cores, since a class often waits: for a time limit, or for another's build.
    with ProcessPoolExecutor(min((os.cpu_count() or 1) + 1, 8), multiprocessing.get_context("fork")) as pool:
        names = sorted(CLASSES, key=lambda name: not name.startswith(LONGEST))
        for future in as_completed([pool.submit(run_class, name) for name in names]):
            outcome = future.result()
            passed += outcome.passed
            failed += len(outcome.problems)
            verdict = "FAIL" if outcome.problems else "ok  "
            times = f"{outcome.seconds:.1f} s, CPU {outcome.cpu_seconds:.1f} s"
            print(f"{verdict} {outcome.name} ({times})", *outcome.problems, sep="\n", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    CLASSES = find_classes(sys.argv[1], sys.argv[2:])
    sys.exit(main())
