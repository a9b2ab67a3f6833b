"""JUnit, JSON and TAP, the life of a report's file, and GoogleTest's and Bazel's conventions."""

import os
import random
import re
import resource
import signal
from collections import Counter
from xml.etree import ElementTree

from support.reports import MIXED, ODD_NAME, ODD_TEXT, SHOWN_NAME, SHOWN_TEXT, ReportCase
from support.running import Run

FILES = ["--junit=r.xml", "--json=r.json", "--html=r.html"]
GTEST = "--gtest_color=no"


def gtest_lines(result: Run) -> list[str]:
    """Each word in brackets that deqp-runner would see, up to the summary."""
    found = re.findall(r"\[\s*(\S*)\s*\][ \t](\S+)", result.output.split("[==========]")[0])
    return [" ".join(pair) for pair in found]


class Files(ReportCase):
    def test_each_verdict_is_in_each_report(self) -> None:
        result = self.play(MIXED + " c.late=hasty,hang", *FILES, "--seed=7", SCRIPTED_VERSION="5.1")
        self.expect(result, status=1, passed=1, failed=3, skipped=1)
        self.assertEqual(self.cases("r.xml"),
                         {"a.good on fake:0": "", "a.bad on fake:0": "failure", "c.late on host": "error",
                                               "b.crash on fake:0": "error", "b.skip on fake:0": "skipped"})
        report = self.json("r.json")
        self.assertEqual([row[2] for row in self.verdicts("r.json")],
                         ["passed", "failed", "crashed", "skipped", "timed out"])
        self.assertEqual([report[key] for key in ("version", "seed", "outcome")], [1, 7, "failed"])
        self.assertEqual([(each["id"], each["name"], each["driver"]) for each in report["devices"]],
                         [("fake:0", "Card a0", "5.1")])
        self.assertGreaterEqual(report["results"][4]["seconds"], 0.125)
        self.assertIn(report["results"][1]["replay"], result.output)
        self.assertRegex(report["results"][2]["output"], r"\Ano newline yet\nthe test had reached ")

    def test_an_error_outside_the_tests_is_in_each_report(self) -> None:
        result = self.play("a.x@pass", *FILES, "--tap", "--gtest_output=json:g.json", SCRIPTED_FAULT="exit:crash")
        self.expect(result, status=1, says=["\nnot ok 2 - gpucheck.run\n", "\n# 1 passed, 0 failed, 0 skipped\n"])
        self.assertEqual(self.cases("r.xml"), {"a.x on fake:0": "", "gpucheck.run": "error"})
        self.assertEqual((self.json("r.json")["outcome"], self.json("g.json")["failures"]), ("failed", 1))

    def test_text_stays_text(self) -> None:
        plan = f"{ODD_NAME}@say z.z@say-skip"
        result = self.play(plan, *FILES, "--tap", "--gtest_output=xml:g.xml", TEXT=ODD_TEXT, SCRIPTED_MODEL='<"\udcff')
        self.assertEqual(list(self.cases("r.xml"))[0], SHOWN_NAME.replace("\n", "\\x0a") + " on fake:0")
        for name in "r.xml", "g.xml":
            self.assertIn(SHOWN_TEXT, "".join(ElementTree.parse(self.folder / name).getroot().itertext()))
        first = self.json("r.json")["results"][0]
        self.assertEqual((first["test"], first["output"].splitlines()[0]), (SHOWN_NAME, SHOWN_TEXT))
        lines = [line for line in result.output.splitlines() if not line.startswith("# ")]
        self.assertEqual([(line.split(" - ")[0], line.count("#")) for line in lines],
                         [("TAP version 13", 0), ("1..2", 0), ("not ok 1", 0), ("ok 2", 1)])
        self.assertEqual((self.folder / "r.html").read_bytes().decode().count("</script"), 2)

    def test_no_old_report_outlives_the_start_of_a_run(self) -> None:
        for flag in "--filter=no.such", "--unknown", "--baseline=absent":
            self.play("a.x=pass", "--junit=r.xml")
            self.expect(self.play("a.x=pass", flag, "--junit=r.xml"), status=2)
            self.assertFalse((self.folder / "r.xml").exists())
        self.play("a.x=pass", "--junit=r.xml")
        self.expect(self.play("a.x=pass", "--list", "--junit=r.xml"), status=0)
        self.assertTrue(self.lines("r.xml"))
        process = self.start("a.x=mark,hang", "--junit=r.xml", cwd=self.folder)
        self.wait_until(lambda: bool(self.lines("marks")))
        process.kill()
        self.assertEqual([path.name for path in self.folder.iterdir()], ["marks"])

    def test_an_interrupted_run_reports_what_it_has(self) -> None:
        self.write("b.csv", "a.x,Pass\n")
        process = self.start("a.x=fail a.y=mark,hang a.z=pass", "--jobs=1", *FILES, "--write-baseline=b.csv", GTEST,
                             cwd=self.folder)
        self.wait_until(lambda: bool(self.lines("marks")))
        process.send_signal(signal.SIGINT)
        result = self.finish(process)
        self.expect(result, status=130, failed=1, says="b.csv is not written")
        self.assertEqual(gtest_lines(result)[1::2], ["FAILED a.x", "SKIPPED a.y", "FAILED a.z"])
        self.assertEqual([row[2] for row in self.verdicts("r.json")], ["failed", "not run", "not run"])
        self.assertEqual(list(self.cases("r.xml").values()), ["failure", "skipped", "skipped", "error"])
        self.assertEqual(self.lines("b.csv"), ["a.x,Pass"])

    def test_a_report_that_cannot_be_written_is_exit_2(self) -> None:
        self.write("a.cl", "kernel")
        for flags in ["--json=."], ["--json=a.cl/r"], ["--json", "a.cl"], ["--json=r",
                                                                           "--html=./r"], ["--junit=/dev/full"]:
            self.expect(self.play("a.x=pass", *flags), status=2, says="cannot write")
        process = self.start("a.x=pass", "--html=r.html", cwd=self.folder,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
        self.expect(self.finish(process), status=2, says="cannot write")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.cl"])
        self.expect(self.play("a.x=pass", "--junit=/dev/full", "--json=r.json"), status=2, passed=1)
        self.expect(self.command("merge", "r.json"), status=1, says="cannot write /dev/full")

    def test_a_report_never_replaces_a_file_that_the_run_reads(self) -> None:
        for read, written in ("baseline", "json"), ("skips", "write-baseline"), ("flakes", "junit"):
            self.expect(self.play("a.x=pass", f"--{read}", self.write("b", "# kept"), f"--{written}=./b"), status=2)
            self.assertEqual(self.lines("b"), ["# kept"])

    def test_reports_go_where_they_were_asked_for(self) -> None:
        self.expect(self.play("a.x=wander", "--in-process", "--json=a b é/new/r.json"), status=0)
        self.assertEqual(self.verdicts("a b é/new/r.json"), [("a.x", "host", "passed")])
        self.expect(self.play("a.x=pass", "--junit=/dev/stdout"), status=0, says="</testsuites>")
        self.finish(self.start("a.x=print", "--json=r.json", cwd=self.folder, preexec_fn=lambda: os.close(1)))
        self.assertEqual(self.verdicts("r.json"), [("a.x", "host", "passed")])

    def test_tap_exits_0_for_a_skip_and_1_for_no_device(self) -> None:
        self.expect(self.play("a.x@skip", "--tap"), status=0, says="\nok 1 - a.x on fake:0 # SKIP not today\n")
        self.expect(self.play("a.x@pass", "--tap", NO_SCRIPTED_BACKEND="1"), status=1, says="\nnot ok 1")
        self.expect(self.play("a.x@pass", "--tap", "--shard=2/2"), status=0, says="\n1..0 # SKIP")
        self.expect(self.play("", "--tap"), status=77, says="\nnot ok 1")


class Pictures(ReportCase):
    def test_the_console_draws_a_matrix(self) -> None:
        self.expect(self.play("a.x@wrong"), status=1, says=["in cells of 1 by 1", " 0 ......\n          1 ..####\n",
                    " 3 ##....\n"])

    def test_the_map_and_the_histogram_agree_with_a_plain_count(self) -> None:
        chance = random.Random(1)
        for _ in range(25):
            rows, columns = chance.choice([(0, chance.randint(1, 70000)),
                                           (chance.randint(2, 300), chance.randint(1, 300))])
            count, step = max(rows, 1) * columns, chance.choice([1, 1, 3, 101])
            first = chance.randrange(count) // step * step
            wrong = range(first, chance.randint(first + 1, count), step)
            shape = f"{rows} {columns} {first} {wrong.stop} {step}"
            self.expect(self.play("a.x@wrong,wrong", "--json=r.json", SHAPE=shape), status=1)
            picture = self.json("r.json")["results"][0]["picture"]
            high, wide, width = picture["cell_rows"], picture["cell_columns"], picture["width"]
            held, bad = (Counter(i // columns // high * width + i % columns // wide for i in indices)
                         for indices in (range(count), wrong))
            signs = "".join("#" if bad[k] == held[k] else "+" if 2 * bad[k] > held[k] else "-" if bad[k] else "."
                            for k in range(len(held)))
            self.assertEqual(picture["cells"], signs, shape)
            errors, shown = Counter((1 + i % 8).bit_length() - 1 for i in wrong), dict(picture["histogram"])
            self.assertEqual(sum(shown.values()), len(wrong), shape)
            for power, total in errors.items():
                self.assertAlmostEqual(shown[power], total, delta=picture["sampled"] * len(wrong) / 20, msg=shape)


class GoogleTest(ReportCase):
    def test_the_listing_is_bare_and_loads_no_driver(self) -> None:
        result = self.play(MIXED, "--gtest_list_tests", "--gtest_filter=-*crash", "--gtest_output=json:l.json",
                           GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX="1")
        self.assertEqual((result, self.lines("log")), (Run(0, "a.\n  good\n  bad\nb.\n  skip\n"), []))
        self.assertEqual([[test["name"] for test in suite["testsuite"]] for suite in self.json("l.json")["testsuites"]],
                         [["good", "bad"], ["skip"]])

    def test_a_listed_name_runs_that_test_alone(self) -> None:
        plan = "a.x=pass a.x#1=fail a.x*=pass"
        self.assertEqual(self.play(plan, "--gtest_list_tests").output.split(), ["a.", "x", "x_231", "x_2a"])
        self.expect(self.play(plan, "--gtest_filter=a.x_231"), status=1, failed=1)
        self.expect(self.play("a.x*=pass a.x_2a=pass", "--gtest_list_tests"), status=2, says="two tests are named")

    def test_a_test_has_one_verdict_over_all_devices_and_repetitions(self) -> None:
        plan = "a.half@?a0,skip a.worst@?a0,skip,?a1,fail b.crash@?a1,segv b.skip@skip c.later=old?,fail,new?,mark,skip"
        result = self.play(plan, "--gtest_repeat=2", "--gtest_output=xml:g.xml", "--jobs=1", SCRIPTED_DRIVERS="a2")
        names = ["a.half", "a.worst", "b.crash", "b.skip", "c.later"]
        self.assertEqual(gtest_lines(result),
                         [line for name, word in zip(names, ["OK", "FAILED", "FAILED", "SKIPPED", "FAILED"])
                                               for line in (f"RUN {name}", f"{word} {name}")])
        self.assertEqual(self.cases("g.xml"),
                         dict(zip(names, ["system-out", "failure", "failure", "skipped", "failure"])))

    def test_no_failure_comes_with_the_skip_line(self) -> None:
        for result in [self.play("a.x@say", GTEST, TEXT=ODD_TEXT), self.play("a.x@fail,skip", GTEST),
                       self.play("a.x@skip", GTEST, SCRIPTED_FAULT="exit:crash"),
                       self.play("a.x@skip", GTEST, "--json=/dev/full"),
                       self.play("a.x@pass", GTEST, NO_SCRIPTED_BACKEND="1")]:
            self.assertIn(result.code, (1, 2))
            self.assertNotIn("[  SKIPPED ]", result.output)
            self.assertEqual(gtest_lines(result), ["RUN a.x", "FAILED a.x"])
        self.assertNotIn("[  SKIPPED ]", self.play("a.x=pass", "--gtest_filter=[  SKIPPED ]").output)

    def test_a_skip_exits_0(self) -> None:
        self.expect(self.play("a.x@skip", GTEST), status=0, skipped=1, says="[  SKIPPED ] a.x (")
        self.expect(self.play("a.x@pass", GTEST, "--allow-no-device", NO_SCRIPTED_BACKEND="1"), status=0, skipped=1)

    def test_flags_and_variables(self) -> None:
        plan = "a.x=seed a.DISABLED_y=fail"
        self.expect(self.play(plan, GTEST, GPUCHECK_SEED=""), status=0, passed=1, skipped=1, says="seed 1\n")
        self.expect(self.play(plan, "--gtest_random_seed=9", GTEST_RANDOM_SEED="8", GPUCHECK_SEED="7"), status=0,
                    says="seed 9\n")
        self.expect(self.play(plan, "--gtest_also_run_disabled_tests", "--gtest_filter="), status=1, passed=1, failed=1)
        self.expect(self.play(plan, GTEST_FILTER="a.x", TESTBRIDGE_TEST_ONLY="a.D*"), status=0, passed=1)
        self.expect(self.play("a.x=fail a.y=hang", "--gtest_fail_fast"), status=1, failed=1, says="cut short")
        self.assertEqual(gtest_lines(self.play("a.x=pass a.y=fail", "--gtest_brief=1")), ["RUN a.y", "FAILED a.y"])
        for flag in "--gtest_filter=a.z", "--gtest_output=yaml:x", "--gtest_repeat=-1", "--gtest_fliter=a":
            self.expect(self.play(plan, flag), status=2)
        for variables in {"GTEST_SHARD_INDEX": "0"}, {"GTEST_TOTAL_SHARDS": "2"}, {"TEST_TOTAL_SHARDS": "2",
                                                                                   "TEST_SHARD_INDEX": "2"}:
            self.expect(self.play(plan, **variables), status=2, says="shard")
        for name in "a.x", "a.D*":
            self.play(plan, f"--gtest_filter={name}", GTEST_OUTPUT="xml:all/")
        self.assertEqual(len(list((self.folder / "all").glob("scripted_*.xml"))), 2)

    def test_bazels_environment(self) -> None:
        shard = {f"{prefix}TEST_{key}": value for prefix in ("", "G") for key,
                 value in [("TOTAL_SHARDS", "2"), ("SHARD_INDEX", "1")]}
        files = {"TEST_SHARD_STATUS_FILE": "status", "TEST_PREMATURE_EXIT_FILE": "early", "XML_OUTPUT_FILE": "r.xml"}
        self.expect(self.play(MIXED, **shard, **files), status=1, failed=1, skipped=1)
        self.assertEqual(list(self.cases("r.xml")), ["a.bad on fake:0", "b.skip on fake:0"])
        self.assertEqual([(self.folder / name).exists() for name in ("status", "early")], [True, False])
        self.expect(self.play("a.x=pass", **shard, **files), status=0, passed=0)
        self.assertEqual(self.cases("r.xml"), {})
        self.play("a.x=_exit", "--in-process", **files)
        self.assertTrue((self.folder / "early").exists())
