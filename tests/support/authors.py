"""The program in tests/programs/authors, which runs on every backend."""

import re
from pathlib import Path

from support.annotations import assert_as_annotated
from support.building import ROOT, compile_c
from support.running import Run

SOURCES = sorted(str(path.relative_to(ROOT)) for path in (ROOT / "tests/programs/authors").glob("*.c"))


def authors(compiler: str = "cc") -> Path:
    return compile_c("authors", SOURCES, ["-lm"], compiler)


def assert_features_work(run: Run) -> None:
    """For a run of all of it on one device."""
    assert_as_annotated(run, *SOURCES)
    blind = re.findall(r"(\S+) on .*\n.*does not check them", run.output)
    assert {name.split("/")[0] for name in blind} == {
        "nmse.says_that_values_of_every_size_blind_it", "nmse.passes_what_cancellation_leaves",
        "nmse.takes_no_peaks_for_a_mask"}, run.output
    assert sum(name.startswith("masked.fails_the_wrong_sign/") for name in run.reports("FAIL")) == 13, run.output
    notes = {name: (float(time) * (1000 if unit == "ms" else 1), clock) for name, time, unit, clock in
             re.findall(r"note: (.*): ([\d.e]+) (us|ms).* runs by the (\w+)'s clock", run.output)}
    assert list(notes) == ["brief", 'slow "one"', "elsewhere"], run.output
    assert [clock for _, clock in notes.values()] == ["device", "device", "host"], notes
    # No processor does a million dependent multiplications in 100 us.
    assert notes['slow "one"'][0] > 100, notes
