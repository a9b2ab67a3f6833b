"""Baselines, skips and flakes files, retries, and spreading tests over identical devices."""

from support.building import program
from support.reports import MIXED, ODD_NAME, ReportCase
from support.running import Run, run
from support.scripted import order

KNOWN = "a.good,Pass\na.bad,Fail\nb.crash,Crash\nb.skip,Skip\n"


class Baselines(ReportCase):
    def against(self, baseline: str, plan: str, *flags: str, **more: str) -> Run:
        return self.play(plan, f"--baseline={self.write('b.csv', baseline)}", *flags, **more)

    def test_a_known_failure_is_green(self) -> None:
        result = self.against(KNOWN, MIXED, "--junit=r.xml", "--json=r.json")
        self.expect(result, status=0, passed=1, skipped=1, says=["KNOWN a.bad on", "b.csv:3: it crashed, as expected",
                    "2 known failures"])
        self.assertEqual(list(self.cases("r.xml").values()), ["", "skipped", "skipped", "skipped"])
        self.assertEqual(self.json("r.json")["results"][2]["observed"], "crashed")
        self.expect(self.against("a.x,Timeout", "a.x@hasty,hang", "--tap"), status=0,
                    says="not ok 1 - a.x on fake:0 # TODO")

    def test_any_other_change_is_red(self) -> None:
        for status, action in [("Fail", "pass"), ("Fail", "skip"), ("Fail", "segv"), ("Crash", "fail"),
                               ("Timeout", "fail"),
                               ("Pass", "skip"), ("UnexpectedImprovement(Pass)", "skip"), ("Skip", "fail"),
                               ("Flake", "fail")]:
            with self.subTest(status=status, action=action):
                self.expect(self.against(f"a.x,{status}", f"a.x@{action} a.y@pass"), status=1, passed=1, failed=1)
        self.expect(self.against("a.x,Skip", "a.x@pass a.y@skip"), status=0, passed=1, skipped=1)
        self.expect(self.against("a.x,Pass", "a.x@pass", NO_SCRIPTED_BACKEND="1"), status=1, failed=1)

    def test_a_test_that_never_ran_is_no_known_failure(self) -> None:
        for flag in "--in-process=0", "--in-process":
            # A worker that is refused waits its turn until the time limit.
            self.expect(self.against("a.x,Fail", "a.x@fail", flag, "--timeout=3", SCRIPTED_FAULT="context:refuse"),
                        status=1, failed=1, says="not run: ")

    def test_expected_fail_allows_a_failure_or_a_crash(self) -> None:
        rows = "a.x,ExpectedFail\na.y,ExpectedFail\na.z,ExpectedFail\n"
        self.expect(self.against(rows, "a.x@fail a.y@segv a.z@fail", "--write-baseline=b.csv"), status=0,
                    says="3 known")
        self.assertEqual(self.lines("b.csv"), rows.splitlines())
        self.expect(self.against(rows, "a.x@hasty,hang a.y@pass a.z@skip"), status=1, failed=3,
                    says="in the baseline it failed")

    def test_a_broken_set_up_is_no_known_failure(self) -> None:
        victim = program("tests/programs/known_failures.c")
        names = run(victim, "--list").output.split()
        self.write("b.csv", "".join(f"{name},Fail\n" for name in names))
        self.write("f", "\\.")
        broken = {name for name in names if name.startswith("broken.")}
        for flags in ["--baseline=b.csv"], ["--flakes=f"], ["--baseline=b.csv", "--in-process"]:
            result = run(victim, *flags, "--json=r.json", cwd=self.folder)
            self.assertEqual(set(result.reports("FAIL")), broken, result.output)
            self.assertEqual(set(result.reports("KNOWN")), set(names) - broken)
            self.assertEqual(result.output.count("does not excuse"), len(broken))
        self.command("merge", "r.json", "--write-baseline=new.csv")
        self.assertEqual(self.lines("new.csv"), [f"{name},Fail" for name in names if name not in broken])

    def test_a_broken_test_file_is_no_known_failure(self) -> None:
        head, kernel = "/*!\n[config]\nkernel_name: k\n[test]\n", "!*/\nkernel void k(global int *v) { *v = 1; }\n"
        out = "arg_out: 0 buffer int[1] 2\n"
        files = {"known.cl": head + out + kernel, "typo.cl": head + "arg_ot: 0\n" + kernel, "unset.cl": head + kernel,
                 "idle.cl": head + "expect_test_fail: true\narg_in: 0 buffer int[1] 2\n" + kernel,
                 "headless.cl": head + out + kernel + '#include "absent.h"\n',
                 "lost.program_test": "[config]\nprogram_source_file: absent.cl\n"}
        done = self.command("--device=opencl", "--flakes", self.write("f", ".+"), *(self.write(*f) for f in files.items()))
        self.assertEqual(set(done.reports("KNOWN")), {"known.unnamed"}, done.output)
        self.assertEqual(done.output.count("does not excuse"), len(files) - 1)

    def test_a_missing_test_is_red_unless_it_was_left_out(self) -> None:
        baseline, plan = "a.x,Pass\na.y,Pass\nb.gone,Fail\n[backend=other]\na.elsewhere,Fail", "a.x@pass a.y@pass"
        for flag in "--shard=1/1", "--shard=2/2", "--shard=3/3", "--filter=-a.y":
            self.expect(self.against(baseline, plan, flag), status=1, says=["b.csv:3: b.gone is missing", ": 1 error "])
        self.expect(self.against(baseline, plan, "--filter=a.*", "--shard=2/2"), status=0, passed=1)

    def test_sections_name_devices_and_drivers(self) -> None:
        plan, more = "a.x@?b0,fail h.x=pass", {"SCRIPTED_DRIVERS": "a1 b1", "SCRIPTED_VERSION": "550.1"}
        for section in "device=card B?", "device=fake:1", "backend=fake, device = *b0 driver=550.*":
            self.expect(self.against(f"a.x,Pass\n[{section}]\na.x,Fail\nh.x,Fail", plan, **more), status=0, passed=2)
        for section in "device=Card", "device=*b0 driver=560.*", "backend=cuda", "device=*":
            self.expect(self.against(f"[{section}]\na.x,Fail", plan, **more), status=1)
        self.expect(self.against("[device=host]\nh.x,Fail", "h.x=fail"), status=0)

    def test_a_run_is_green_against_its_own_baseline(self) -> None:
        self.expect(self.play(MIXED, "--write-baseline=b.csv"), status=1)
        self.expect(self.play("", "--write-baseline=b.csv"), status=2, says="b.csv is not written")
        self.assertEqual(self.lines("b.csv"), KNOWN.splitlines())
        plan, more = f"a.x@?b0,fail a.y@?a0,skip {ODD_NAME}@fail #h.x=fail", {"SCRIPTED_DRIVERS": "a1 b1",
                                                                              "SCRIPTED_MODEL": "é=[x]"}
        self.write("b.csv", "")
        self.expect(self.play(plan, "--baseline=b.csv", "--write-baseline=b.csv", **more), status=1)
        self.expect(self.play(plan, "--baseline=b.csv", **more), status=0, passed=2, skipped=1, says="4 known failures")
        self.expect(self.play(plan.replace("?a0,", ""), "--baseline=b.csv", **more), status=1, passed=1, failed=1,
                    skipped=1)

    def test_files_read_as_people_save_them(self) -> None:
        for text in ['"[device=card*]",,\n' + KNOWN, "\ufeff" + KNOWN.replace("\n", "\r\n"), KNOWN.replace("\n", "\r"),
                     KNOWN.replace(",", ";"), KNOWN.replace(",", "\t"),
                     KNOWN.lower().replace(",", " , ").replace("\n", ",0.5,\n,,\n # a, b\n\n "),
                     '"' + KNOWN.strip().replace(",", '","').replace("\n", '"\n"') + '"']:
            with self.subTest(text):
                self.expect(self.against(text, MIXED), status=0, passed=1, skipped=1)

    def test_titles_headers_and_comments_are_read(self) -> None:
        for text in ["Test,Status,Reason\n" + KNOWN, "name,state\n" + KNOWN, "Known failures, v1.2\n\n" + KNOWN,
                     "sep=;\n" + KNOWN.replace(",", ";"), KNOWN.replace("b.crash", "test,result\nb.crash"),
                     KNOWN.replace("Fail", 'Fail,"one\r\na.good,Fail\n""two"""'),
                     KNOWN.replace("Fail", "Fail # issue 12, or 13"), KNOWN.replace("Fail", '"Fail # issue 12"'),
                     KNOWN.replace("Fail", 'Fail,"never closed').replace("Skip", 'Skip,"closed"')]:
            with self.subTest(text):
                self.expect(self.against(text, MIXED), status=0, passed=1, skipped=1, says="2 known failures")
        for text, line in [("test,status\na.bad,Fial\n", 2), ("a.bad,Fial\na.good,Pass", 1),
                           ("a.b c,Fial\na.good,Pass", 1), ("a.bad\na.good,Pass", 1),
                           ("[cuda],,\n" + KNOWN, 1), ("some prose\n", 1), ('a.good,Pass,"x\ny"\na.bad,Fial', 3)]:
            with self.subTest(text):
                self.expect(self.against(text, MIXED), status=2, says=f"b.csv:{line}: ")

    def test_a_baseline_may_lose_its_last_row(self) -> None:
        self.expect(self.against("Known failures\nTest,Status\n", "a.x=pass"), status=0)

    def test_columns_may_come_in_another_order(self) -> None:
        for header, row in [("", "{1},{0}"), (",[backend=fake]\n", "why,{1},{0}"), (",test,status\n", "7,{0},{1}"),
                            ("Name;Note;Result\n", "{0};skip;{1}")]:
            text = header + "".join(row.format(*line.split(",")) + "\n" for line in KNOWN.splitlines()[:-1])
            with self.subTest(text):
                self.expect(self.against(text, MIXED + " c.new=fail", "--write-baseline=b.csv"), status=1, passed=1,
                            failed=1, skipped=1)
                self.expect(self.play(MIXED + " c.new=fail", "--baseline=b.csv"), status=0, passed=1, skipped=1)
        self.expect(self.against("a.bad,Fial,skip", MIXED), status=2)

    def test_a_bad_line_is_named(self) -> None:
        for line in "a.y,Fial", "a.y", ",Fail", "a.x,Fail", "[gpu=x]", "[device=]", "[x device=y]", "[device=x", "a\0":
            with self.subTest(line):
                self.expect(self.against(f"a.x,Pass\r\n\r\n{line}\n", "a.x=pass a.y=pass"), status=2, says="b.csv:3: ")
        self.expect(self.play("a.x=pass", f"--skips={self.write('s', '#' + chr(10) + 'a(')}"), status=2, says="s:2: ")

    def test_a_section_is_never_taken_for_a_pattern(self) -> None:
        for line, code in [("[cuda]", 2), ("b|", 2), ("[device=other] a", 2), ("[device=other] # why", 1),
                           ("[device=other],,", 1)]:
            for flag in "--flakes", "--skips":
                self.expect(self.play("a.x=fail b.y=pass", flag, self.write("f", f"{line}\na.x\n")), status=code)
        self.expect(self.play("a.x=fail", "--flakes", self.write("f", "[ab]\\.[xy]")), status=0)

    def test_patterns_read_as_people_and_deqp_runner_write_them(self) -> None:
        for line in ["conv.bad # why", "conv.bad\t# why", '"conv.bad"', "conv.bad,Flake", "conv.bad;too slow;",
                     '"conv.bad","a\nb"', "conv,reason\nconv.bad,why", "Flake,conv.bad", "bad,Flake,v1.2",
                     "conv.bad # a,Fail", r"bad[\d]", r"v\.[\w-]{3,4}\-", r"\Aconv.bad1-x\z", r"[\-\.]x", r"ba+?d",
                     r"d[^\s,]\D", r"b[[:alpha:]]d"]:
            for flag, skipped in ("--skips", 1), ("--flakes", 0):
                with self.subTest(line=line, flag=flag):
                    self.expect(self.play("conv.bad1-x=fail conv.bd=pass", flag, self.write("f", line)), status=0,
                                passed=1, skipped=skipped)
        for line, plan in [("a.x,Flake", "a.x=fail a.xy=pass"), ("a.x,[12]", "a.x,1=fail a.x,3=pass"),
                           ("a.x(+", "a.x(+=fail a.y=pass")]:
            self.expect(self.play(plan, "--skips", self.write("f", line)), status=0, passed=1, skipped=1)
        self.expect(self.play("a.x@fail a.y=pass", "--flakes", self.write("f", "[backend=fake]\n.*")), status=0)

    def test_a_pattern_that_would_be_misread_is_refused(self) -> None:
        for line in "x*", ".*", "(b)?", "^", r"\p{L}", r"[\D]", r"\x61", r"[a-z&&b]", "(?i)a", "[cuda] # why", ",Flake":
            with self.subTest(line):
                self.expect(self.play("a.y=fail", "--flakes", self.write("f", line)), status=2, says="f:1: ")

    def test_a_baseline_is_no_list_of_skips_or_flakes(self) -> None:
        for flag in "--flakes", "--skips":
            self.expect(self.play("a.x=fail a.y=fail a.z=pass", flag, self.write("f", "a.x,Fail\na.y,Pass\n")),
                        status=2, says=["f:2: ", "--baseline"])

    def test_a_skips_file_may_name_every_test(self) -> None:
        for line in ".*", "^.*$":
            self.expect(self.play("a.x=fail", "--skips", self.write("f", line)), status=77, skipped=1)
        self.expect(self.play("a.x=fail", "--skips", self.write("f", "x*")), status=2)

    def test_a_line_that_matches_no_test_is_named_when_all_tests_run(self) -> None:
        plan = "a.x=pass a.y=pass a.z(=pass"
        self.write("f", "a.x,Flake\na.z(\n^a.x\n'a.y'\ncnov\n")
        for flag in "--flakes=f", "--skips=f":
            self.expect(self.play(plan, flag), status=0, says="note: f:4: this line matches no test (2 such lines")
            for part in "--filter=a.y", "--shard=1/2":
                self.assertNotIn("matches no test", self.play(plan, flag, part).output)
        self.assertNotIn("matches no test", self.play(plan, "--flakes", self.write("f", "a.x")).output)

    def test_skips_are_not_run_and_flakes_may_fail(self) -> None:
        flags = ["--skips", self.write("s", "# why\r\n\r\n(?:t\\d+)$\n[device=*b0]\n^a\\.y\n"), "--flakes",
                 self.write("f", "shaky\n")]
        result = self.against("a.t12,Pass\nb.shaky2,Fail", "a.t12@mark a.y@?b0,mark b.shaky1@segv b.shaky2@pass",
                              *flags,
                              SCRIPTED_DRIVERS="a1 b1")
        self.expect(result, status=0, passed=3, skipped=3, says=["s:3: it is not to be run",
                    "f:1: it crashed, and is a known flake"])
        self.assertEqual(self.lines("marks"), [])
        self.expect(self.against("b.shaky,Pass", "b.shaky@skip", *flags), status=1)


class Updates(ReportCase):
    def update(self, old: str, plan: str, *flags: str, **more: str) -> str:
        """Also checks that the run is green against the result, and that a second update changes nothing."""
        self.play(plan, f"--write-baseline={self.write('b.csv', old)}", *flags, **more)
        new = (self.folder / "b.csv").read_bytes()
        self.expect(self.play(plan, "--baseline=b.csv", "--write-baseline=b.csv", *flags, **more), status=0)
        self.assertEqual((self.folder / "b.csv").read_bytes(), new)
        return new.decode()

    def test_only_the_status_changes(self) -> None:
        old = ('\ufeffTest;Status\r\n# why\r\na.x;Fail;"two\r\nlines"\r\n"a.y" ; "pass"\r\na.z;Pass # note\r\n'
               "b.out;Crash\r\nc.gone;Fail\r\n\r\n[backend=cuda]\r\na.x;Timeout;slow\r\n")
        new = self.update(old, "a.x@pass a.y@fail a.z@skip b.out@pass", "--filter=a.*")
        self.assertEqual(new, old.replace("x;Fail", "x;Pass").replace('"pass"', '"Fail"').replace("z;Pass", "z;Skip"))
        self.assertEqual(self.update("a.x;Pass\r\n# end", "a.x@pass a.y@fail"), "a.x;Pass\r\na.y;Fail\r\n# end\r\n")

    def test_the_row_that_applies_is_the_one_that_changes(self) -> None:
        old = "a.x,Pass\n[device=card*]\na.x,Fail,why\n[device=other]\na.x,Fail\n"
        self.assertEqual(self.update(old, "a.x@segv"), old.replace("Fail,why", "Crash,why"))

    def test_devices_that_differ_get_sections(self) -> None:
        two, own = {"SCRIPTED_DRIVERS": "a1 b1"}, "\n[backend=fake device=Card b0]\na.x,Fail\n"
        self.assertEqual(self.update("a.x,Pass\n", "a.x@?b0,fail", **two), "a.x,Pass\n" + own)
        self.assertEqual(self.update("a.x,Pass\n" + own, "a.x@?b0,fail a.y@?b0,segv a.z@pass", **two),
                         f"a.x,Pass\na.z,Pass\n{own}a.y,Crash\n\n[backend=fake device=Card a0]\na.y,Pass\n")
        later = own + "[device=*]\na.y,Pass\n"
        self.assertEqual(self.update(later, "a.x@?b0,fail a.y@?b0,fail", "--filter=a.y", **two),
                         later + own.replace("a.x", "a.y"))

    def test_new_rows_do_not_reach_another_machines_devices(self) -> None:
        old = "[device=H100]\na.y,Fail\n"
        self.assertEqual(self.update(old, "a.x@fail h.x=pass"),
                         f"h.x,Pass\n{old}\n[backend=fake device=Card a0]\na.x,Fail\n")

    def test_a_section_does_not_take_in_a_longer_name(self) -> None:
        self.update("", "a.x@?b0,fail", SCRIPTED_DRIVERS="a1 b1", SCRIPTED_MODEL="A10®")
        for model in "A100®", "A10® Pro":
            self.expect(self.play("a.x@pass", "--baseline=b.csv", SCRIPTED_DRIVERS="b1", SCRIPTED_MODEL=model),
                        status=0)

    def test_a_test_in_a_skips_file_keeps_its_row(self) -> None:
        old = "a.x,Crash,hangs the GPU\na.y,Pass\n"
        self.assertEqual(self.update(old, "a.x@pass a.y@pass", "--skips", self.write("s", "a.x")), old)

    def test_a_name_that_looks_like_an_escape_reads_back(self) -> None:
        plan = "a.\\x41=fail a.A=pass a.\\x00\x01=fail a.\\xc3\\xa9=fail a.b\\c=pass"
        new = self.update("", plan, "--json=r.json")
        self.assertIn("a.\\x5cx41,Fail\na.A,Pass\n", new)
        self.command("merge", "r.json", "--write-baseline=merged.csv")
        self.assertEqual(self.lines("merged.csv"), new.splitlines())


class Retries(ReportCase):
    def test_a_pass_on_retry_is_flaky_in_every_report(self) -> None:
        result = self.play("a.x@new?,mark,fail a.y@pass", "--retries=2", "--junit=r.xml", "--json=r.json",
                           "--gtest_output=json:g.json")
        self.expect(result, status=0, passed=1, says=["FLAKY a.x on", "2 attempts", "as planned",
                    "counted apart: 1 flaky"])
        self.assertEqual(self.cases("r.xml")["a.x on fake:0"], "flakyFailure")
        self.assertEqual(self.verdicts("r.json")[0][2], "flaky")
        self.assertEqual(self.json("g.json")["testsuites"][0]["testsuite"][0]["verdict"], "flaky")
        (self.folder / "marks").unlink()
        self.expect(self.play("a.x@new?,mark,segv,old?,alone", "--retries=1", "--tap"), status=0,
                    says=["ok 1 - a.x on fake:0 (flaky)", "SIGSEGV"])

    def test_each_attempt_has_a_process_of_its_own(self) -> None:
        self.expect(self.play("a.x@mark,fail a.y@mark,segv", "--retries=2", "--jobs=1"), status=1, failed=2,
                    says="3 attempts")
        self.assertEqual((len(self.lines("marks")), len(set(self.lines("marks")))), (6, 5))
        self.expect(self.play("a.x@pass", "--retries=1", "--in-process"), status=2)

    def test_a_retry_that_skips_leaves_the_failure(self) -> None:
        self.expect(self.play("a.x@old?,skip,new?,mark,fail", "--retries=1"), status=1, failed=1)

    def test_a_retry_that_ends_in_the_known_failure_is_no_flake(self) -> None:
        flags = "--retries=1", "--baseline", self.write("b.csv", "a.x,Fail")
        self.expect(self.play("a.x@old?,fail,new?,mark,segv", *flags), status=1, failed=1, says="the first one crashed")

    def test_a_known_failure_is_not_retried(self) -> None:
        self.expect(self.play("a.x@mark,fail", "--retries=3", "--baseline", self.write("b.csv", "a.x,Fail")), status=0)
        self.assertEqual(len(self.lines("marks")), 1)


class Spread(ReportCase):
    def test_identical_devices_share_the_tests_and_others_run_them_all(self) -> None:
        plan = "a.x@pass a.y@pass a.z@pass"
        result = self.play(plan, "--spread", SCRIPTED_DRIVERS="a2 b1", SCRIPTED_TWINS="1")
        self.assertEqual(order(result), [f"a.{at[0]} on fake:{at[1]}" for at in "x0 x2 y1 y2 z0 z2".split()])
        self.expect(self.play(plan, "--spread", SCRIPTED_DRIVERS="a2"), status=0, passed=6)
        self.expect(self.play(plan, "--spread", "--device=fake:1", SCRIPTED_DRIVERS="a2", SCRIPTED_TWINS="1"), status=0,
                    passed=3)
