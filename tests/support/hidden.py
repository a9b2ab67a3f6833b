"""tests/hidden, and the manual's tables of where each of its faults is caught."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from support.building import ROOT, compile_c
from support.running import run
from support.runtimes import Variables
from support.suites import sources_of

PAGE = ROOT / "docs" / "guarantees.md"

LAUNCH = r", by launch 1, of \w+"
ITEMS = "order of work-items in a group: look for a missing barrier"
GROUPS = "order of work-groups"
LOCAL = "what local memory held"
AROUND = "what lies around a buffer, between its rows, or in one that was not filled"


def touched(buffer: str, distance: str, side: str) -> str:
    """A GPU does not tell how far."""
    return rf"{buffer} was read or written ({distance} bytes )?{side}"


CAUSES = {
    "read_after_end": touched("knots", r"\d", "past its end") + ".*" + LAUNCH,
    "edge_tile_loaded_whole": touched("x", r"\d+", "past its end") + ".*" + LAUNCH,
    "idle_items_add_zero": touched("totals", r"\d+", "past its end"),
    "write_far_away": touched("y", r"970\d\d", "past its end"),
    "read_before_start": touched("keys", "8", "before its start") + ".*" + LAUNCH,
    "local_set_not_cleared": LOCAL,
    "local_leaves_unset": LOCAL,
    "local_halo_overrun": "ILLEGAL_ADDRESS|local memory",
    "table_read_early": ITEMS,
    "peak_reset_late": ITEMS,
    "last_group_joins_early": GROUPS,
    "moved_in_place": GROUPS,
    "tile_reloaded_early": ITEMS,
    "cell_refilled_early": ITEMS,
    "warp_taken_as_in_step": ITEMS,
    "return_before_barrier": "written past its end|never written",
    "write_beyond_guard": touched("y", r"580\d", "past its end"),
    "padding_in_maximum": AROUND,
    "padding_in_minimum": AROUND,
    "maximum_into_unset_output": AROUND,
    "const_input_changed": "x: written, though it was passed to a const pointer.*launch 1",
    "wrong_element_type": "GPUC_VIEW_AS",
    "queues_not_ordered": "order of work in two queues",
    "scratch_shared_by_scans": ITEMS,
    "update_lost": ITEMS,
    "local_argument_too_small": "ILLEGAL_ADDRESS|local memory",
    "rows_misaligned": "MISALIGNED_ADDRESS",
    "slice_misaligned": "MISALIGNED_ADDRESS",
    "own_launch_reads_after_end": touched("", "4", "past its end") + ".*native handle",
    "overread_beyond_allowance": touched("x", r"\d+", "past its end") + ".*gpuc_allow_overread",
    "order_relied_on": "GPUC_ALLOW_RACES",
    "body_with_side_effect": "GPUC_RUN_ONCE",
}
# These can fail as written, and a wrong number is then all that there is to report.
BY_LUCK = r"elements differ|never written"
OCLGRIND = r"Oclgrind reports:.*At line \d+"


def hidden() -> Path:
    return compile_c("hidden", sources_of("hidden"))


def column(heading: str) -> dict[str, str]:
    """Yes, no, maybe or a dash, by the test's name."""
    rows = [line.strip("| ").split(" | ") for line in PAGE.read_text().splitlines() if line.startswith("| ")]
    headings = next(row for row in rows if "Test" in row)
    return {row[1].strip("`"): row[headings.index(heading)] for row in rows if len(row) == len(headings) and row[1].startswith("`")}


def assert_as_tabled(heading: str, flags: Sequence[str], env: Variables, language: str = "opencl_c",
                     only: Sequence[str] = (), may_skip: Sequence[str] = ()) -> None:
    """Runs the column's faults and all sound kernels, or only the named pairs. `may_skip` has wildcards."""
    cells = {name: cell for name, cell in column(heading).items() if cell in ("yes", "no") and name in (only or [name])}
    listed = run(hidden(), "--list").output
    cells = {name: cell for name, cell in cells.items() if f"broken.{name}/in_{language}" in listed or cell == "yes"
             and language == "opencl_c"}
    chosen = [f"broken.{name}" for name in cells] + [f"sound.{name}" for name in only or ["*"]]
    done = run(hidden(), *flags, "--verbose", "--filter=" + ":".join(f"{name}/in_{language}*" for name in chosen),
               env=env, timeout=3600)
    failed, passed = done.reports("FAIL"), done.reports("PASS")
    problems = [report for name, report in failed.items() if name.startswith("sound.")]
    problems += [report for name, report in done.reports("SKIP").items()
                 if not any(fnmatchcase(name, allowed) for allowed in may_skip)]
    for name, cell in cells.items():
        case = f"broken.{name}/in_{language}"
        # The heading and the replay line hold the test's name, which must not pass for a cause.
        report = re.sub(r"^(FAIL|  replay:) .*", "", failed.get(case, ""), flags=re.M)
        causes = [CAUSES[name]] if name in CAUSES else []
        if "--sanitize" in flags:
            causes = [OCLGRIND, *causes] if column("PoCL")[name] == "yes" else [OCLGRIND]
        if column("`--quick`")[name] == "maybe" or (heading == "CUDA" and causes == [ITEMS]):
            causes.append(BY_LUCK)
        if "the result depends on" in report and re.search("gets NaN|if its indices are right", report):
            problems.append(f"the report guesses beside a known cause:\n{failed[case]}")
        if cell == "no" and report:
            problems.append(f"the table says that this is not caught:\n{failed[case]}")
        elif cell == "yes" and report and not re.search("|".join(causes), report, re.S):
            problems.append(f"the report should match one of {causes}:\n{failed[case]}")
        elif cell == "yes" and not report and case in passed:
            problems.append(f"{case} passed")
    assert not problems, "\n".join(problems)
    assert failed and passed or "yes" not in cells.values(), done.output
