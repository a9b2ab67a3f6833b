"""Files that earlier releases wrote or read still mean the same. tests/released/README.md says how they were made."""

import shutil

from support.building import ROOT, library
from support.reports import ReportCase

PLAN = ("a.good@pass a.bad@fail a.split@?b0,fail a.odd,name@fail a.\\x41=fail b.crash=segv b.skip@skip "
        "c.slow12@hang c.only@?a0,hang c.shaky@fail")
DEVICES = {"SCRIPTED_DRIVERS": "a1 b1", "SCRIPTED_MODEL": "Card®", "SCRIPTED_VERSION": "5.1"}
RULES = ["--skips=skips.txt", "--flakes=flakes.txt", "--seed=1"]


class FirstRelease(ReportCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "tests/released/0.1.0", self.folder, dirs_exist_ok=True)

    def test_its_baseline_skips_and_flakes_give_its_verdicts(self) -> None:
        before = self.lines("baseline.csv")
        result = self.play(PLAN, *RULES, "--baseline=baseline.csv", "--write-baseline=baseline.csv", "--json=now.json",
                           **DEVICES)
        self.expect(result, status=0, passed=4, skipped=5, says="9 known failures")
        self.assertEqual(self.lines("baseline.csv"), before)
        self.expect(self.command("diff", "whole.json", "now.json"), status=0,
                    says="0 worse, 0 better, 0 changed, 18 the same")

    def test_its_shards_merge_with_each_other_and_with_todays(self) -> None:
        self.play(PLAN, *RULES, "--shard=2/2", "--json=now.json", **DEVICES)
        for second in "shard-2.json", "now.json":
            self.expect(self.command("merge", "shard-1.json", second, "--json=all.json"), status=1, passed=4, failed=7,
                        skipped=5)
            self.assertEqual(self.verdicts("all.json"), self.verdicts("whole.json"))

    def test_its_reports_may_be_replaced(self) -> None:
        self.expect(self.play("a.x=pass", "--json=whole.json", "--junit=whole.xml"), status=0)

    def test_a_plugin_written_for_it_compiles_and_runs_a_test(self) -> None:
        plugin = library("released.so", ["tests/released/0.1.0/plugin/scripted_backend.c"])
        self.expect(self.play("a.good@pass a.bad@fail", f"--plugin={plugin}", "--device=plugged"), status=1, passed=1,
                    failed=1, says="PASS a.good on plugged:0")
