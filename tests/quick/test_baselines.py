"""Baselines, skips and flakes files, retries, and spreading tests over identical devices."""

from support.reports import MIXED, ODD_NAME, ReportCase
from support.running import Run
from support.scripted import order

KNOWN = "a.good,Pass\na.bad,Fail\nb.crash,Crash\nb.skip,Skip\n"


class Baselines(ReportCase):
    def against(self, baseline: str, plan: str, *flags: str, **more: str) -> Run:
        return self.play(plan, f"--baseline={self.write('b.csv', baseline)}", *flags, **more)

    def test_a_known_failure_is_green(self) -> None:
        result = self.against(KNOWN, MIXED, "--junit=r.xml", "--json=r.json")
        self.expect(result, 0, (1, 0, 1), "KNOWN a.bad on", "b.csv:3: it crashed, as expected", "2 known failures")
        self.assertEqual(list(self.cases("r.xml").values()), ["", "skipped", "skipped", "skipped"])
        self.assertEqual(self.json("r.json")["results"][2]["observed"], "crashed")
        self.expect(self.against("a.x,Timeout", "a.x@hasty,hang", "--tap"), 0, None, "not ok 1 - a.x on fake:0 # TODO")

    def test_any_other_change_is_red(self) -> None:
        for status, action in [("Fail", "pass"), ("Fail", "skip"), ("Fail", "segv"), ("Crash", "fail"),
                               ("Timeout", "fail"),
                               ("Pass", "skip"), ("UnexpectedImprovement(Pass)", "skip"), ("Skip", "fail"),
                               ("Flake", "fail")]:
            with self.subTest(status=status, action=action):
                self.expect(self.against(f"a.x,{status}", f"a.x@{action} a.y@pass"), 1, (1, 1, 0))
        self.expect(self.against("a.x,Skip", "a.x@pass a.y@skip"), 0, (1, 0, 1))
        self.expect(self.against("a.x,Pass", "a.x@pass", NO_SCRIPTED_BACKEND="1"), 1, (0, 1, 0))

    def test_a_test_that_never_ran_is_no_known_failure(self) -> None:
        for flag in "--in-process=0", "--in-process":
            self.expect(self.against("a.x,Fail", "a.x@fail", flag, SCRIPTED_FAULT="context:refuse"), 1, (0, 1, 0))

    def test_a_missing_test_is_red_unless_it_was_left_out(self) -> None:
        baseline, plan = "a.x,Pass\na.y,Pass\nb.gone,Fail\n[backend=other]\na.elsewhere,Fail", "a.x@pass a.y@pass"
        for flag in "--shard=1/1", "--shard=2/2", "--shard=3/3", "--filter=a.x:b.*":
            self.expect(self.against(baseline, plan, flag), 1, None, "b.csv:3: b.gone is missing", ": 1 error ")
        self.expect(self.against(baseline, plan, "--filter=a.*", "--shard=2/2"), 0, (1, 0, 0))

    def test_sections_name_devices_and_drivers(self) -> None:
        plan, more = "a.x@?b0,fail h.x=pass", {"SCRIPTED_DRIVERS": "a1 b1", "SCRIPTED_VERSION": "550.1"}
        for section in "device=card B?", "device=fake:1", "backend=fake, device = *b0 driver=550.*":
            self.expect(self.against(f"a.x,Pass\n[{section}]\na.x,Fail\nh.x,Fail", plan, **more), 0, (2, 0, 0))
        for section in "device=Card", "device=*b0 driver=560.*", "backend=cuda", "device=*":
            self.expect(self.against(f"[{section}]\na.x,Fail", plan, **more), 1, None)
        self.expect(self.against("[device=host]\nh.x,Fail", "h.x=fail"), 0)

    def test_a_run_is_green_against_its_own_baseline(self) -> None:
        self.expect(self.play(MIXED, "--write-baseline=b.csv"), 1)
        self.expect(self.play("", "--write-baseline=b.csv"), 2, None, "b.csv is not written")
        self.assertEqual(self.lines("b.csv"), KNOWN.splitlines())
        plan, more = f"a.x@?b0,fail a.y@?a0,skip {ODD_NAME}@fail #h.x=fail", {"SCRIPTED_DRIVERS": "a1 b1",
                                                                              "SCRIPTED_MODEL": "é=[x]"}
        self.expect(self.play(plan, "--baseline=b.csv", "--write-baseline=b.csv", **more), 1, None, "a.good is missing")
        self.expect(self.play(plan, "--baseline=b.csv", **more), 0, (2, 0, 1), "4 known failures")
        self.expect(self.play(plan.replace("?a0,", ""), "--baseline=b.csv", **more), 1, (1, 1, 1))

    def test_files_read_as_people_save_them(self) -> None:
        for text in ['"[device=card*]",,\n' + KNOWN, "\ufeff" + KNOWN.replace("\n", "\r\n"), KNOWN.replace("\n", "\r"),
                     KNOWN.replace(",", ";"), KNOWN.replace(",", "\t"),
                     KNOWN.lower().replace(",", " , ").replace("\n", ",0.5,\n,,\n # a, b\n\n "),
                     '"' + KNOWN.strip().replace(",", '","').replace("\n", '"\n"') + '"']:
            with self.subTest(text):
                self.expect(self.against(text, MIXED), 0, (1, 0, 1))

    def test_a_bad_line_is_named(self) -> None:
        for line in "a.y,Fial", "a.y", ",Fail", "a.x,Fail", "[gpu=x]", "[device=]", "[x device=y]", "[device=x", "a\0":
            with self.subTest(line):
                self.expect(self.against(f"a.x,Pass\r\n\r\n{line}\n", "a.x=pass a.y=pass"), 2, None, "b.csv:3: ")
        self.expect(self.play("a.x=pass", f"--skips={self.write('s', '#' + chr(10) + 'a(')}"), 2, None, "s:2: ")

    def test_a_section_is_never_taken_for_a_pattern(self) -> None:
        for line, code in ("[cuda]", 2), ("b|", 2), ("[device=other] a", 2), ("[device=other] # why", 1), ("[device=other],,", 1):
            for flag in "--flakes", "--skips":
                self.expect(self.play("a.x=fail b.y=pass", flag, self.write("f", f"{line}\na.x\n")), code)
        self.expect(self.play("a.x=fail", "--flakes", self.write("f", "[ab]\\.[xy]")), 0)

    def test_skips_are_not_run_and_flakes_may_fail(self) -> None:
        flags = ["--skips", self.write("s", "# why\r\n\r\n(?:t\\d+)$\n[device=*b0]\n^a\\.y\n"), "--flakes",
                 self.write("f", "shaky\n")]
        result = self.against("a.t12,Pass\nb.shaky2,Fail", "a.t12@mark a.y@?b0,mark b.shaky1@segv b.shaky2@pass",
                              *flags,
                              SCRIPTED_DRIVERS="a1 b1")
        self.expect(result, 0, (3, 0, 3), "s:3: it is not to be run", "f:1: it crashed, and is a known flake")
        self.assertEqual(self.lines("marks"), [])
        self.expect(self.against("b.shaky,Pass", "b.shaky@skip", *flags), 1)


class Retries(ReportCase):
    def test_a_pass_on_retry_is_flaky_in_every_report(self) -> None:
        result = self.play("a.x@new?,mark,fail a.y@pass", "--retries=2", "--junit=r.xml", "--json=r.json",
                           "--gtest_output=json:g.json")
        self.expect(result, 0, (1, 0, 0), "FLAKY a.x on", "2 attempts", "as planned", "counted apart: 1 flaky")
        self.assertEqual(self.cases("r.xml")["a.x on fake:0"], "flakyFailure")
        self.assertEqual(self.verdicts("r.json")[0][2], "flaky")
        self.assertEqual(self.json("g.json")["testsuites"][0]["testsuite"][0]["verdict"], "flaky")
        (self.folder / "marks").unlink()
        self.expect(self.play("a.x@new?,mark,segv,old?,alone", "--retries=1", "--tap"), 0, None,
                    "ok 1 - a.x on fake:0 (flaky)", "SIGSEGV")

    def test_each_attempt_has_a_process_of_its_own(self) -> None:
        self.expect(self.play("a.x@mark,fail a.y@mark,segv", "--retries=2", "--jobs=1"), 1, (0, 2, 0), "3 attempts")
        self.assertEqual((len(self.lines("marks")), len(set(self.lines("marks")))), (6, 5))
        self.expect(self.play("a.x@pass", "--retries=1", "--in-process"), 2)

    def test_a_retry_that_skips_leaves_the_failure(self) -> None:
        self.expect(self.play("a.x@old?,skip,new?,mark,fail", "--retries=1"), 1, (0, 1, 0))

    def test_a_known_failure_is_not_retried(self) -> None:
        self.expect(self.play("a.x@mark,fail", "--retries=3", "--baseline", self.write("b.csv", "a.x,Fail")), 0)
        self.assertEqual(len(self.lines("marks")), 1)


class Spread(ReportCase):
    def test_identical_devices_share_the_tests_and_others_run_them_all(self) -> None:
        plan = "a.x@pass a.y@pass a.z@pass"
        result = self.play(plan, "--spread", SCRIPTED_DRIVERS="a2 b1", SCRIPTED_TWINS="1")
        self.assertEqual(order(result), [f"a.{at[0]} on fake:{at[1]}" for at in "x0 x2 y1 y2 z0 z2".split()])
        self.expect(self.play(plan, "--spread", SCRIPTED_DRIVERS="a2"), 0, (6, 0, 0))
        self.expect(self.play(plan, "--spread", "--device=fake:1", SCRIPTED_DRIVERS="a2", SCRIPTED_TWINS="1"), 0,
                    (3, 0, 0))
