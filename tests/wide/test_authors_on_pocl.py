"""Grids, further tolerances and inputs, and timing, on PoCL."""

import json
import re
import tempfile
import unittest

from support.authors import assert_features_work, authors
from support.running import Counts, run


class Authors(unittest.TestCase):
    def test_features(self) -> None:
        assert_features_work(run(authors()))

    def test_a_tolerance_that_a_constant_meets_gets_a_note_wherever_the_work_is_done(self) -> None:
        for when in "always", "never":
            done = run(authors(), f"--offload={when}", "--filter=zeros.*:constant.*:narrow.*")
            notes = re.findall(r"^PASS (\w+)\..*\n  note: .* so wide that a (?:result of all )?(\w+)", done.output, re.M)
            self.assertEqual(done.counts(), Counts(passed=21), done.output)
            self.assertEqual(sorted(notes), 10 * [("constant", "constant")] + 5 * [("zeros", "zeros")], done.output)
            self.assertEqual(done.output.count("note:"), 15, done.output)

    def test_every_relative_tolerance_of_one_or_more_fails(self) -> None:
        self.assertEqual(run(authors(), "--filter=relative.*").counts(), Counts(failed=6))

    def test_cases_are_named_by_their_values(self) -> None:
        def listed(pattern: str) -> list[str]:
            return [name for name in run(authors(), "--list", f"--filter={pattern}").output.split() if "/" in name]

        self.assertEqual(listed("*/type_float/*/rows_3/*"), [
            "grid.builds/type_float/options_none/rows_3/columns_2",
            "grid.builds/type_float/options_cl_opt_disable_DX_1/rows_3/columns_2"])
        self.assertEqual([name.split("/x_")[1] for name in listed("grid.numbers/*")],
                         ["minus1", "0", "1", "0p5", "minus2p5eminus3", "minusinf", "inf"])
        self.assertEqual([name.split("/op_")[1] for name in listed("grid.signs/*")], ["plus", "minus", "over", "ltlt"])

    def test_only_a_pass_has_timings_in_the_json(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            run(authors(), "--filter=timed.starts*:timed.wrong*", f"--json={folder}/r.json")
            with open(f"{folder}/r.json") as file:
                passed, failed = json.load(file)["results"]
        self.assertNotIn("timings", failed)
        brief, slow = passed["timings"]
        self.assertEqual((brief["name"], brief["bytes"], slow["name"], slow["flops"]), ("brief", 32, 'slow "one"', 8e6))
        self.assertTrue(0 < slow["least_ns"] <= slow["median_ns"] <= slow["most_ns"] and slow["runs"] >= 5, slow)
