"""Drawn sizes and their shrinking, and gpuc_parallel_for."""

import json
import re
import shlex
import unittest
from pathlib import Path

from support.annotations import assert_as_annotated
from support.building import compile_c, main_in_c
from support.opencl import faulty_driver, scratch_folder
from support.running import Counts, Run, run
from support.runtimes import POCL

# The one shape of each bug at which no axis can be lowered, where there is just one.
LEAST = {"tail_of_three": {"n": 3}, "full_last_tile": {"n": 256}, "size_between_two_paths": {"n": 2048},
         "crash_past_a_limit": {"n": 3001}, "unused_read_past_the_end": {"n": 65},
         "swapped_bound": {"rows": 2, "columns": 1}, "at_most_1024_columns": {"rows": 1, "columns": 1025},
         "one_long_row": {"rows": 1, "columns": 601}, "tail_in_the_fast_path": {"m": 16, "n": 33, "k": 1}}


def drawn() -> Path:
    return compile_c("drawn", ["tests/programs/drawn/bugs.c", "tests/programs/drawn/search.c"])


def replayed_sizes(report: str) -> dict[str, int]:
    words = shlex.split(report.split("replay: ")[1].splitlines()[0])
    return {name: int(size) for name, size in re.findall(r"(\w+)=(-?\d+)", words[-1].removeprefix("--sizes="))}


def failing_sizes(done: Run) -> dict[str, dict[str, int]]:
    return {name.split("/")[0].split(".")[1]: replayed_sizes(report) for name, report in done.reports("FAIL").items()}


class Bugs(unittest.TestCase):
    def test_ten_are_found_and_shrunk(self) -> None:
        done = run(drawn(), "--filter=bug.*:sound.*", "--device=opencl")
        self.assertEqual(done.counts(), Counts(passed=3, failed=10), done.output)
        found = failing_sizes(done)
        rows, columns = found.pop("index_of_16_bits").values()
        self.assertTrue(max((rows - 2) * columns, (rows - 1) * (columns - 1)) < 65536 <= (rows - 1) * columns, done.output)
        self.assertEqual(found, LEAST, done.output)
        for name, words in ("crash_past_a_limit", "SIGSEGV"), ("unused_read_past_the_end", "past its end"):
            report = done.reports("FAIL")[f"bug.{name}/n_any"]
            again = run(*shlex.split(report.split("replay: ")[1]))
            self.assertIn(words, report)
            self.assertIn(words, again.output)
            self.assertEqual(failing_sizes(again), {name: LEAST[name]})

    def test_each_axis_adds_draws(self) -> None:
        done = run(drawn(), "--filter=sound.outer_sum*", "--device=opencl", "--draws=4", "--verbose")
        self.assertIn("of its draws, 12 ran and 0 skipped", done.output)

    def test_the_shrunk_case_is_captured(self) -> None:
        folder = scratch_folder(self)
        done = run(drawn(), "--filter=bug.tail_of_three*", "--device=opencl", f"--capture={folder}")
        (capture,) = folder.glob("*.cl")
        self.assertRegex(capture.read_text(), r"arg_in: *2 int 3\b", done.output)


class Agreement(unittest.TestCase):
    def agree(self, names: list[str], *flags: str) -> Run:
        vendors = scratch_folder(self)
        env = {"OCL_ICD_VENDORS": str(vendors)}
        for prefix, name in zip("ABC", names):
            (vendors / f"{prefix}.icd").write_text(f"{faulty_driver(f'{prefix}_')}\n")
            env[f"{prefix}_NAME"] = name
        return run(drawn(), "--filter=agree.*", "--device=opencl", "--quick", "--draws=20", *flags, env=env)

    def test_a_device_that_skips_some_sizes_stays_in_step(self) -> None:
        self.assertEqual(self.agree(["A", "Skipping", "C"]).counts(), Counts(passed=3))

    def test_a_disagreement_is_shrunk_and_captured(self) -> None:
        folder = scratch_folder(self)
        done = self.agree(["A", "Wrong", "C"], f"--capture={folder}")
        self.assertEqual((done.counts(), failing_sizes(done)), (Counts(2, 1), {"add_one": {"n": 701}}), done.output)
        self.assertIn("the odd one out is opencl:1", done.output)
        self.assertEqual(len(list(folder.glob("*.cl"))), 1, done.output)

    def test_in_one_process(self) -> None:
        done = run(drawn(), "--filter=agree.*", "--quick", "--in-process", env=POCL | {"POCL_DEVICES": "pthread basic"})
        self.assertEqual(done.output.count("note: this is at n = 701, shrunk"), 2, done.output)


class Search(unittest.TestCase):
    def logged(self, *flags: str) -> tuple[Run, list[int]]:
        log = scratch_folder(self) / "log"
        log.touch()
        return run(drawn(), *flags, env=POCL | {"LOG": str(log)}), [int(size) for size in log.read_text().split()]

    def test_draws_are_seeded_and_hold_every_edge(self) -> None:
        first, again, other = (self.logged("--filter=passes.wide*", f"--seed={seed}")[1] for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(set(first), set(other))
        edges = {1, 5000} | {2**power + step for power in range(1, 13) for step in (-1, 0, 1)}
        for sizes in first, other:
            self.assertEqual((len(sizes), len(set(sizes)), min(sizes), max(sizes)), (100, 100, 1, 5000))
            self.assertLessEqual(edges, set(sizes))
            self.assertTrue(any(n > 300 and all(n % k for k in range(2, n)) for n in set(sizes) - edges))
        self.assertEqual(self.logged("--filter=passes.wide*", "--seed=1", "--repeat=2", "--jobs=1", "--draws=2")[1].count(5000), 2)
        self.assertEqual(len(self.logged("--filter=passes.wide*", "--draws=300")[1]), 300)
        self.assertEqual(sorted(self.logged("--filter=passes.narrow*")[1]), list(range(3, 10)))

    def test_names_depend_on_no_seed(self) -> None:
        for flag in "--seed=1", "--draws=5":
            self.assertEqual(run(drawn(), "--list", "--filter=fails.limit*:plain.*", flag).output.split(), [
                "plain.votes/vote_any/width_32", "plain.votes/vote_all/width_32",
                "fails.limit/n_7", "fails.limit/n_2000", "fails.limit/n_any"])

    def test_limits_are_found_exactly(self) -> None:
        for flag in "--retries=0", "--retries=1", "--in-process":
            done = run(drawn(), "--filter=fails.*/n_any:skips.some*", flag)
            self.assertEqual(failing_sizes(done), {"limit": {"n": 1001}, "negative": {"n": -699}, "some": {"n": 1504},
                                                   "all_ints": {"n": 1234567891}, "beside_a_mistake": {"n": 101}})
            self.assertRegex(done.reports("FAIL")["fails.limit/n_any"],
                             r"(?s)1001.*\n  note: this is at n = 1001, shrunk from the drawn n = 5000\n  replay")

    def test_a_time_out_is_shrunk(self) -> None:
        done = run(drawn(), "--filter=slow.*", "--timeout=1")
        self.assertEqual(failing_sizes(done), {"hangs": {"n": 65}}, done.output)

    def test_sizes_runs_just_that_case(self) -> None:
        done, sizes = self.logged("--filter=fails.limit/n_any", "--sizes=n = 3000")
        self.assertEqual((sizes, failing_sizes(done)), ([3000], {"limit": {"n": 3000}}))
        for sizes_flag, words in {"n=0": "from 1 to 5000", "m=3": "names m, which none", "17": "expects a list",
                                  "n=": "expects a list", "n=1,000": "expects a list", "n=3x": "expects a list"}.items():
            done = run(drawn(), "--filter=fails.limit/n_any", f"--sizes={sizes_flag}")
            self.assertEqual(done.code, 2, done.output)
            self.assertIn(words, done.output)

    def test_a_test_that_always_skips_is_a_skip(self) -> None:
        done, sizes = self.logged("--filter=skips.all*")
        self.assertEqual((done.counts(), len(sizes)), (Counts(skipped=1), 100))

    def test_draws_that_skipped_are_counted(self) -> None:
        done = run(drawn(), "--filter=skips.large*")
        self.assertRegex(done.output, r"of its draws, 100 ran and [1-9]\d* skipped")

    def test_a_flaky_draw_is_not_forgotten(self) -> None:
        report = scratch_folder(self) / "r.json"
        done, sizes = self.logged("--filter=flaky.*", "--retries=1", f"--json={report}")
        (result,) = json.loads(report.read_text())["results"]
        self.assertEqual((done.code, len(sizes), result["replay"][-6:]), (0, 101, "n=5000"), done.output)
        self.assertIn("FLAKY", done.output)

    def test_a_baseline_holds_for_any_seed(self) -> None:
        baseline = scratch_folder(self) / "known.csv"
        run(drawn(), "--filter=fails.limit*", f"--write-baseline={baseline}")
        done, sizes = self.logged("--filter=fails.limit/n_any", f"--baseline={baseline}", "--seed=9")
        self.assertEqual((done.code, sizes), (0, [1, 5000]), done.output)

    def test_malformed_axes_fail(self) -> None:
        reports = run(drawn(), "--filter=malformed.*").reports("FAIL")
        self.assertEqual(len(reports), 11)
        special = {"malformed.thousands": "has a comma after", "malformed.many": "2^64 combinations"}
        for name, report in reports.items():
            self.assertIn(special.get(name, 'like "n = any 1..5000"'), report)


class ParallelFor(unittest.TestCase):
    def test_as_annotated(self) -> None:
        source = "tests/programs/parallel.cpp"
        assert_as_annotated(run(compile_c("parallel", [source, *main_in_c()], compiler="c++")), source)
