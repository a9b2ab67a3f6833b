"""gpucheck merge and gpucheck diff."""

import json
import random
import shutil

from support.building import ROOT
from support.declarative import gpucheck
from support.reports import MIXED, ODD_NAME, ODD_TEXT, ReportCase
from support.running import run

STORED = ROOT / "tests" / "reports" / "version-1.json"


class Merge(ReportCase):
    def shard(self, name: str, part: str, plan: str = MIXED, *flags: str, **more: str) -> str:
        self.play(plan, f"--shard={part}", f"--json={name}", "--seed=1", *flags, **more)
        return name

    def test_shards_make_the_whole_run(self) -> None:
        plan, more = f"{MIXED} {ODD_NAME}=say", {"SCRIPTED_DRIVERS": "a2", "TEXT": ODD_TEXT}
        self.shard("whole", "1/1", plan, "--junit=whole.xml", "--write-baseline=whole.csv", **more)
        shards = [self.shard(k, f"{k}/6", plan, **more) for k in "362514"]
        self.expect(self.command("merge", *shards, "--json=all", "--junit=all.xml", "--write-baseline=all.csv"),
                    status=1, passed=2, failed=5, skipped=2)
        whole, merged = ([result | {"seconds": 0} for result in self.json(name)["results"]]
                         for name in ("whole", "all"))
        self.assertEqual(merged, whole)
        self.assertEqual(self.cases("all.xml"), self.cases("whole.xml"))
        self.assertEqual(self.lines("all.csv"), self.lines("whole.csv"))

    def test_it_exits_as_the_run_would_have(self) -> None:
        for plan, fault, code in [("a.x@pass a.y@skip", "", 0), ("a.x=pass a.y@skip", "", 77),
                                  ("a.x=pass a.y@pass", "exit:crash", 1)]:
            self.expect(self.command("merge", *(self.shard(k, f"{k}/2", plan, SCRIPTED_FAULT=fault) for k in "12")),
                        status=code)

    def test_a_missing_repeated_or_foreign_shard_is_refused(self) -> None:
        first = self.shard("1", "1/2")
        for others, text in [(["--"], "shard 2 of 2 is missing"), ([first, self.shard("2", "2/2")], "both shard 1"),
                             ([self.shard("a", "2/2", MIXED, "--filter=a.*")], "other tests"),
                             ([self.shard("b", "2/3")], "number of shards"),
                             ([self.shard("c", "2/2", SCRIPTED_VERSION="2")], "other devices"),
                             ([self.shard("d", "2/2", NO_SCRIPTED_BACKEND="1")], "other devices"),
                             (["2", "--json=1"], "looks like an input"), (["2", "--filter=a.*"], "does not take"),
                             (["3"], "cannot read 3")]:
            with self.subTest(text):
                self.play("a.x=pass", "--junit=r.xml")
                self.expect(self.command("merge", "--junit=r.xml", first, *others), status=2, says=text)
                self.assertEqual(self.lines("r.xml"), [])

    def test_a_shard_from_another_build_is_refused(self) -> None:
        shards = [self.shard(k, f"{k}/3", "a.x=pass a.y=pass a.z=pass") for k in "123"]
        copy = self.folder / "copy"
        shutil.copy(self.program, copy)
        self.program = copy
        self.shard("3", "3/3", "a.x=pass a.y=pass a.z=pass")
        self.expect(self.command("merge", *shards), status=0, passed=3)
        copy.write_bytes(copy.read_bytes().replace(b"as planned", b"as plotted"))
        self.shard("3", "3/3", "a.x=pass a.y=pass a.z=pass")
        for unmarked, code in ("1", 2), ("3", 0):
            self.write(unmarked,
                       json.dumps({key: value for key, value in self.json(unmarked).items() if key != "build"}))
            self.expect(self.command("merge", *shards), status=code, says="2 and 3 are not of one run" if code else "")

    def test_a_shard_from_other_test_files_is_refused(self) -> None:
        for name in "ab":
            self.write(f"{name}.cl", "kernel void k(void) {}\n")
        for shard, edit, code in ("1", "", 2), ("2", "", 0), ("2", "// edited", 2):
            self.write("a.cl", "kernel void k(void) {}\n" + edit)
            run(gpucheck(), "a.cl", "b.cl", f"--shard={shard}/2", f"--json={shard}", cwd=self.folder)
            self.expect(self.command("merge", "1", "2"), status=code, says="other test files" if edit else "")

    def test_version_1_still_opens_and_keeps_members_that_are_new(self) -> None:
        self.expect(self.command("merge", str(STORED), "--json=r.json"), status=1, passed=2, failed=3, skipped=1,
                    says="1 flaky, 1 known failure")
        report = json.loads(STORED.read_text())
        self.assertEqual(self.json("r.json")["results"], report["results"])
        report["results"][0]["later"] = {"figures": [1.5e-9, None, True], "words": "</script> é \U0001f600"}
        self.command("merge", self.write("saved", "\ufeff" + json.dumps(report, indent=1, sort_keys=True)),
                     "--json=r.json")
        self.assertEqual(self.json("r.json")["results"], report["results"])

    def test_a_damaged_report_is_refused(self) -> None:
        text = STORED.read_text()
        for damaged, reason in [(text[:-9], "not JSON"), ("[" * 99, "nesting"), ("[]", "format"),
                                (text + text, "end of the file"),
                                (text.replace('"version":1', '"version":2'), "newer gpucheck"),
                                (text.replace('"verdict":"failed"', '"verdict":"passed"'), "does not agree")]:
            self.expect(self.command("merge", self.write("r", damaged)), status=2, says=reason)
        chance = random.Random(1)
        for _ in range(100):
            at = chance.randrange(len(text))
            self.write("r", text[:at] + chance.choice('"\\{[,-9\0') + text[at + chance.randrange(9):])
            self.assertIn(self.command("merge", "r", "--junit=x", "--write-baseline=b").code, (1, 2))


class Diff(ReportCase):
    def test_it_shows_what_changed(self) -> None:
        self.play("a.same@fail a.broke@pass a.fixed@fail a.kind@fail a.skips@pass a.gone@pass", "--json=old",
                  SCRIPTED_VERSION="1")
        self.play("a.same@fail a.broke@fail a.fixed@pass a.kind@segv a.skips@skip a.new@pass", "--json=new",
                  SCRIPTED_VERSION="2",
                  SCRIPTED_MODEL="Other")
        self.expect(self.command("diff", "old", "new"), status=1, says=["driver 1\n", "driver 2\n", "as planned",
                    "WORSE   a.broke on fake (Other a0): passed -> failed", "BETTER  a.fixed", "CHANGED a.kind",
                    "WORSE   a.skips", "passed -> absent", "\n3 worse, 1 better, 2 changed, 1 the same\n"])
        self.expect(self.command("diff", "new", "new"), status=0, says="\n0 worse, 0 better, 0 changed, 6 the same\n")
        self.expect(self.command("diff", "old"), status=2)

    def test_devices_are_paired_by_name(self) -> None:
        for name, drivers in ("old", "a1 b1"), ("moved", "b1 a1"), ("lost", "a1"):
            self.play("a.x@?b0,fail", f"--json={name}", SCRIPTED_DRIVERS=drivers)
        self.expect(self.command("diff", "old", "moved"), status=0, says="2 the same")
        self.expect(self.command("diff", "old", "lost"), status=1, says="failed -> absent")
