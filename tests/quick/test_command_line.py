"""Flags, variables, the choice of tests and devices, exit codes and the console's text."""

import os
import pty
import re
import shutil
import subprocess

from support.building import ROOT, library
from support.running import Run, run
from support.runtimes import POCL
from support.scripted import ScriptedCase, notes, order, plugin

FOUR = "a.x=pass a.slow=pass b.c=pass b.d-e:f*=pass"


class Flags(ScriptedCase):
    def listed(self, *flags: str) -> list[str]:
        return self.play(FOUR, "--list", *flags).output.split()

    def test_filters(self) -> None:
        self.assertEqual(self.listed("--filter=a.*:b.c-*.slow"), ["a.x", "b.c"])
        self.assertEqual(self.listed("--filter", "-a.*:*f*"), ["b.c"])
        self.assertEqual(self.listed("--filter=?.?"), ["a.x", "b.c"])
        self.assertEqual(self.listed("--filter=b.d-e:f*"), ["b.d-e:f*"])

    def test_a_filter_that_matches_nothing_is_refused(self) -> None:
        self.expect(self.play(FOUR, "--filter=a.y"), status=2, says='"a.y"')
        self.expect(self.play(FOUR, GPUCHECK_FILTER="a.y"), status=2, says=['"a.y"', "GPUCHECK_FILTER=a.y"])

    def test_each_pattern_that_chooses_must_match(self) -> None:
        for flags, text in [(["--filter=a.*:c.*"], '"c.*"'), (["--filter=a.*: b.*"], '" b.*"'),
                            (["--filter=a.*:b.d-e"], '"b.d"'), (["--gtest_filter=b.z:a.x"], '"b.z"'),
                            (["--filter=a.y", "--filter=b.c"], '"a.y"'), (["--list", "--filter=a.*:c.*"], '"c.*"')]:
            self.expect(self.play(FOUR, *flags), status=2, says=text)
        self.expect(self.play(FOUR, GTEST_FILTER="a.*:c.*"), status=2, says='"c.*"')

    def test_the_filters_that_tools_pass(self) -> None:
        self.expect(self.play(FOUR, "--gtest_filter=-*DISABLED_*"), status=0, passed=4)
        self.expect(self.play(FOUR, "--gtest_filter=a.x:b.c:", "--shard=2/2"), status=0, passed=1)
        self.expect(self.play(FOUR, "--gtest_filter=a.x:a/*.x:*/a.x/*:*/a/*.x"), status=0, passed=1)
        self.expect(self.play(FOUR, TESTBRIDGE_TEST_ONLY="a.*:other.*"), status=0, passed=2,
                    says='"other.*" matches no test')

    def test_filters_add_up(self) -> None:
        self.assertEqual(self.listed("--filter=a.*", "--filter=b.d-e:f*", "--filter=-*.slow"), ["a.x", "b.d-e:f*"])
        self.expect(self.play("a.x=fail b.y=pass", "--gtest_filter=a.*", "--filter=b.*"), status=1, passed=1, failed=1)
        self.expect(self.play("a.x=fail b.y=pass", "--filter=b.*-a.*", "--filter=a.x"), status=0, passed=1,
                    says='every test that "a.x" matches is left out')

    def test_no_setting_is_dropped_in_silence(self) -> None:
        for flags in ["--shard=1/2", "--shard=2/2"], ["--junit=a.xml", "--junit=b.xml"]:
            self.expect(self.play(FOUR, *flags), status=2, says="is given twice")
        self.expect(self.play(FOUR, "--library=fake@a=/dev/null", "--library=fake@a=/dev/zero"), status=2, says="one file")
        for typed, meant in ("DEVICES", "DEVICE"), ("FLITER", "FILTER"), ("INPROCESS", "IN_PROCESS"), ("json", "JSON"):
            self.expect(self.play(FOUR, **{f"GPUCHECK_{typed}": "1"}), status=2,
                        says=f"the nearest is GPUCHECK_{meant}")
        result = self.play(FOUR, "--timeout=9", "--timeout=30", "--filter=a.*", "--shard=1/1", "--shard=1/1",
                           GPUCHECK_FILTER="b.*", GPUCHECK_DEVICE="", GPUCHECK_DIR="x", GPUCHECK_TAG="v1")
        self.expect(result, status=0, passed=2, says=['--timeout=9 is overridden by "30"', "GPUCHECK_DEVICE is empty",
                    'GPUCHECK_FILTER=b.* is overridden by "a.*"'])

    def test_the_flags_that_wrappers_give_every_googletest_program(self) -> None:
        flags = ["print_utf8=0", "death_test_style=threadsafe", "throw_on_failure", "stack_trace_depth=10",
                 "fail_if_no_test_linked", "fail_if_no_test_selected", "recreate_environments_when_repeating"]
        self.expect(self.play(FOUR, *(f"--gtest_{flag}" for flag in flags)), status=0, passed=4,
                    says="[       OK ] a.x")

    def test_a_file_of_flags(self) -> None:
        (self.folder / "good").write_bytes(b"--gtest_filter=a.*\r\n\r\n--gtest_print_utf8=0\r\n--gtest_repeat=2")
        (self.folder / "bad").write_text("--gtest_brief\n--gtest_fliter=a.*\n")
        self.expect(self.play(FOUR, "--gtest_flagfile=good"), status=0, passed=4, says="2 tests, 2 times")
        self.expect(self.play(FOUR, "--gtest_flagfile=bad"), status=2, says=["--gtest_fliter", "bad:2"])
        self.expect(self.play(FOUR, "--gtest_flagfile=absent"), status=2, says="cannot read absent")

    def test_shards_cover_each_test_once_and_may_be_empty(self) -> None:
        self.assertCountEqual([name for k in "123" for name in self.listed(f"--shard={k}/3")], self.listed())
        self.expect(self.play(FOUR, "--filter=a.x", "--shard=2/2"), status=0, passed=0)

    def test_bad_input_is_refused(self) -> None:
        for flag, text in [("--fliter=x", "nearest is --filter"), ("--list-dev", "nearest is --list-devices"),
                           ("-jobs=2", "nearest is --jobs"), ("--jobs=0", '"0"'), ("--jobs", "needs a value"),
                           ("--timeout=0,5", '"0,5"'), ("--timeout=-1", '"-1"'), ("--shard=0/2", "K/N"),
                           ("--shard=3/2", "K/N"), ("--seed=18446744073709551616", "whole number"),
                           ("--filter=", "a value"), ("--color=red", "never"), ("--library=x", "BACKEND=FILE"),
                           ("a.x", '"a.x"'), ("--repeat=10000000", "at most")]:
            with self.subTest(flag):
                self.expect(self.play(FOUR, flag), status=2, says=text)
        self.expect(self.play(FOUR, GPUCHECK_SHUFFLE="maybe"), status=2, says="GPUCHECK_SHUFFLE expects")
        self.expect(self.play("a.x=pass a.y=pass a.x=pass", "--filter=a.y"), status=2, says="two tests are named a.x")

    def test_variables_are_shown_and_yield_to_flags(self) -> None:
        result = self.play(FOUR, "--seed=4", GPUCHECK_FILTER="a.*", GPUCHECK_SEED="5", GPUCHECK_VERSION="9",
                           GPUCHECK_EACH_FAILURE="")
        self.expect(result, status=0, passed=2, says="seed 4\nfrom the environment: GPUCHECK_FILTER='a.*'\n")
        self.expect(self.play(FOUR, GPUCHECK_LIST="1"), status=0, says="GPUCHECK_LIST=1")

    def test_the_manual_names_every_flag(self) -> None:
        flags = re.findall(r"^  (--[a-z-]+)", self.play("", "--help").output, re.M)
        self.assertIn("--in-process", flags)
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        self.assertEqual([flag for flag in flags if f"`{flag}" not in manual], [])
        self.assertRegex(self.play("", "--version").output, r"^gpucheck \d+\.\d+\.\d+\n$")

    def test_listing_loads_no_driver(self) -> None:
        result = self.play("a.x@pass", "--list", f"--plugin={plugin()}", SCRIPTED_FAULT="open:crash")
        self.assertEqual((result.code, result.output, self.lines("log")), (0, "a.x\n", []))

    def test_repetitions_have_seeds_that_replay(self) -> None:
        result = self.play("a.x=seed,fail", "--repeat=3", "--seed=7")
        self.assertEqual(re.findall(r"--seed=(\d+)", result.output), ["7", "8", "9"])
        self.assertEqual(len(set(notes(result, "seed"))), 3)
        self.assertEqual(notes(self.play("a.x=seed", "--seed=9"), "seed"), notes(result, "seed")[2:])

    def test_shuffling_follows_the_seed_and_keeps_suites_together(self) -> None:
        plan = " ".join(f"{suite}.t{i}=pass" for suite in "abc" for i in range(5))
        first, again, other = (order(self.play(plan, "--shuffle", f"--seed={seed}")) for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assertCountEqual(first, order(self.play(plan)))
        self.assertRegex("".join(name[0] for name in first), r"^(?:(.)\1{4}){3}$")


class ExitCodes(ScriptedCase):
    def test_each_verdict_counts_and_a_failure_outranks_a_skip(self) -> None:
        self.expect(self.play("a.p@pass a.s@skip a.f@fail,skip"), status=1, passed=1, failed=1, skipped=1,
                    says=["SKIP a.s on fake:0 (Card a0)\n  not today\n",
                    "fake:0 (Card a0): 1 passed, 1 failed, 1 skipped"])

    def test_nothing_ran(self) -> None:
        self.expect(self.play("a.s@skip"), status=77, skipped=1)
        self.expect(self.play("a.s@skip a.h=pass"), status=77, passed=1, skipped=1, says="every device test skipped")
        self.expect(self.play(""), status=77, passed=0, says="--whole-archive")
        self.expect(self.play("", "--gtest_list_tests"), status=2, says="--whole-archive")
        self.expect(self.play("a.d@pass a.h=pass", SCRIPTED_DRIVERS="a0"), status=77, passed=1, skipped=1,
                    says=["Tried:", "opencl", "a0"])
        self.expect(self.play("", "--list-devices", SCRIPTED_DRIVERS="a0"), status=77, says="0 devices")

    def test_a_preference_for_googletest_programs_keeps_the_exit_code(self) -> None:
        for name in "COLOR", "BRIEF", "PRINT_TIME", "BREAK_ON_FAILURE", "SHUFFLE", "REPEAT", "RANDOM_SEED", "FAIL_FAST":
            self.expect(self.play("a.s@skip", **{f"GTEST_{name}": "1"}), status=77)

    def test_a_device_that_was_named_must_pass_something(self) -> None:
        def play(*flags: str) -> Run:
            return self.play("a.x@?a0,skip a.y@?a0,skip", *flags, SCRIPTED_DRIVERS="a2")

        for choice in "fake:0,fake:1", "fake:0-1", "Card a1,Card a0", "fake,fake:0":
            self.expect(play(f"--device={choice}"), status=77, passed=2, skipped=2,
                        says="nothing ran on fake:0: every test skipped")
        for mode in "--tap", "--gtest_color=no":
            self.expect(play("--device=fake:0-1", mode), status=1, says="--device names fake:0")
        for flags in "", "--device=fake", "--device=fake:0-1 --gtest_filter=a.x":
            self.expect(play(*flags.split()), status=0)
        self.expect(self.play("a.x@pass", "--device=fake:0-1", "--spread", SCRIPTED_DRIVERS="a2", SCRIPTED_TWINS="1"),
                    status=0)

    def test_host_tests_need_no_driver(self) -> None:
        self.expect(self.play("a.h=pass"), status=0, passed=1)
        self.assertEqual(self.lines("log"), [])


class Devices(ScriptedCase):
    def chosen(self, *flags: str, **more: str) -> list[str]:
        result = self.play("a.x@name", *flags, SCRIPTED_DRIVERS="a1 z0 b2", **more)
        result.assert_passed()
        return notes(result, "fake:")

    def test_choices(self) -> None:
        everything = ["0 is Card a0", "1 is Card b0", "2 is Card b1"]
        self.assertEqual(self.chosen(), everything)
        self.assertEqual(self.chosen("--device=fake:1-2"), everything[1:])
        self.assertEqual(self.chosen("--device=CARD B1, fake:0"), everything[::2])
        self.assertEqual(self.chosen("--device=make-believe"), everything)
        self.assertEqual(self.chosen(GPUCHECK_DEVICE="fake:1"), everything[1:2])
        self.assertEqual(self.chosen("--in-process"), everything)
        self.assertEqual(self.chosen("--in-process", "--device=fake:2"), everything[2:])

    def test_lists_of_devices_add_up(self) -> None:
        self.assertEqual(self.chosen("--device=fake:0", "--device=fake:2"), ["0 is Card a0", "2 is Card b1"])
        self.assertEqual(self.chosen("--device=fake", "--device=fake:2"), ["2 is Card b1"])

    def test_a_name_does_not_bring_a_longer_one_along(self) -> None:
        def chosen(choice: str) -> list[str]:
            names = "NVIDIA A100,NVIDIA A10,NVIDIA A10 Ti"
            return notes(self.play("a.x@name", f"--device={choice}", SCRIPTED_DRIVERS="a3", SCRIPTED_NAMES=names), "fake:")

        self.assertEqual(chosen("nvidia a10"), ["1 is NVIDIA A10"])
        self.assertEqual(chosen("A10"), ["1 is NVIDIA A10", "2 is NVIDIA A10 Ti"])
        self.assertEqual([len(chosen(choice)) for choice in ("A1", "NVIDIA")], [3, 3])

    def test_an_installed_driver_that_gives_no_device_is_named(self) -> None:
        (self.folder / "gone.icd").write_text("/nowhere/libgone.so\n")
        self.expect(self.play("a.x@pass", OCL_ICD_VENDORS=str(self.folder)), status=0, passed=1,
                    says=["no device from:", "libgone.so"])
        self.assertNotIn("no device from", self.play("a.x@pass", **POCL).output)

    def test_an_installed_driver_that_does_not_load_is_an_error(self) -> None:
        (self.folder / "libcut.so").write_bytes(plugin().read_bytes()[:40])
        (self.folder / "cut.icd").write_text(f"{self.folder}/libcut.so\n")
        for drivers in "a0", "a1":
            result = self.play("a.x@pass", OCL_ICD_VENDORS=str(self.folder), SCRIPTED_DRIVERS=drivers)
            self.expect(result, status=1, says=f"ERROR opencl driver {self.folder}/libcut.so failed at discovery")

    def test_each_part_must_match(self) -> None:
        for choice in ["fake:9", "fake:0-1", "fake,opencl", "fake,", "Card q"]:
            with self.subTest(choice):
                self.expect(self.play("a.x@pass", f"--device={choice}"), status=2, says=["--device", "fake:0  Card a0"])

    def test_a_backend_that_is_ruled_out_is_not_opened(self) -> None:
        self.expect(self.play("a.x@pass", "--device=opencl:0", **POCL), status=0, passed=1)
        self.assertEqual(self.lines("log"), [])

    def test_a_broken_driver_fails_the_run_and_spares_the_others(self) -> None:
        for fault, text in [("b:open:crash", "SIGSEGV"), ("b:open:error", "scripted trouble in open")]:
            more = {"SCRIPTED_DRIVERS": "a1 b1", "SCRIPTED_FAULT": fault}
            self.expect(self.play("a.x@pass", **more), status=1, passed=1, says=["b1 failed at discovery", text,
                        "last words"])
            self.expect(self.play("", "--list-devices", **more), status=1, says=["fake:0  Card a0", text])
            self.expect(self.play("a.x@pass", "--device=fake:0", **more), status=0, passed=1)
            self.expect(self.play("a.x@pass", "--device=fake:1", **more), status=1)
        self.expect(self.play("a.x@pass", SCRIPTED_FAULT="describe:error"), status=1, failed=1,
                    says="trouble in describe")

    def test_a_broken_driver_may_have_shifted_the_ids_after_it(self) -> None:
        self.expect(self.play("a.x@pass", "--device=fake:0", SCRIPTED_DRIVERS="a1 b1", SCRIPTED_FAULT="a:open:crash"),
                    status=1)

    def test_plugins_load_in_workers_only(self) -> None:
        process = self.start("a.x@name", f"--plugin={plugin()}", "--device=plugged", more={"SCRIPTED_DRIVERS": "a1 b1"})
        self.expect(self.finish(process), status=0, passed=2, says="plugged:1 is Card b0")
        self.assertNotIn(str(process.pid), [line.split()[2] for line in self.lines("log")])
        shutil.copy(plugin(), self.folder)
        self.expect(self.play("a.x@pass", "--plugin=plugged.so", "--in-process"), status=0, passed=2)

    def test_bad_backends_are_refused(self) -> None:
        flag = f"--plugin={plugin()}"
        for flaw, text in [("version", "of the backend interface"), ("slot", "lacks required slots: launch")]:
            self.expect(self.play("a.x@pass", flag, SCRIPTED_FLAW=flaw, NO_SCRIPTED_BACKEND="1"), status=2, says=text)
            self.expect(self.play("a.x@pass", SCRIPTED_FLAW=flaw), status=2, says=[text, "gpuc_add_backend"])
        self.expect(self.play("a.x@pass", flag, flag), status=2, says="two backends are named plugged")
        self.expect(self.play("a.x@pass", "--plugin=missing.so"), status=2, says="missing.so")
        other = library("divider.so", ["tests/programs/divider.c"])
        self.expect(self.play("a.x@pass", f"--plugin={other}"), status=2, says="no gpuc_plugin_backend")

    def test_library_and_validate_reach_the_backend(self) -> None:
        self.expect(self.play("a.x@fail", "--library=fake=/dev/null", "--validate"), status=1, failed=1,
                    says="--library=fake=/dev/null --validate\n")
        self.assertEqual(self.lines("log")[0].split()[:2], ["validated-open", "all"])
        self.expect(self.play("a.x@pass", "--library=fake=/missing", **POCL), status=2, says="/missing")
        self.expect(self.play("a.x@pass", "--library=fak=/dev/null"), status=2, says='"fak"')


class Console(ScriptedCase):
    def on_terminal(self, plan: str, **more: str) -> str:
        ours, theirs = pty.openpty()
        process = self.start(plan, more={"TERM": "xterm", "NO_COLOR": ""} | more, stdout=theirs)
        os.close(theirs)
        seen = b""
        with open(ours, "rb", buffering=0) as terminal, self.assertRaises(OSError):
            while True:
                seen += terminal.read(4096)
        process.wait()
        return seen.decode()

    def test_a_terminal_gets_colour_and_progress(self) -> None:
        seen = self.on_terminal("a.p=pass a.f=fail")
        self.assertIn("[0/2]", seen)
        self.assertIn("\r\033[K\033[1;31mFAIL\033[0m a.f", seen)
        self.assertNotIn("PASS", seen)
        self.assertNotRegex(self.on_terminal("a.f=fail", NO_COLOR="1"), r"\033\[[\d;]*m")
        self.assertNotIn("\033", self.on_terminal("a.f=fail", TERM="dumb"))
        self.assertIn("\033[1;31m", self.play("a.f=fail", "--color").output)

    def test_output_goes_with_its_own_test(self) -> None:
        plan = " ".join(f"a.t{i}={'print' if i % 2 else 'fail'}" for i in range(50)) + " a.last=print,fail"
        result = self.play(plan)
        self.assertEqual(result.output.count("some output"), 1)
        self.assertIn("  output:\n    some output\n  replay: ", result.reports("FAIL")["a.last"])
        self.assertEqual(self.play(plan, "--verbose").output.count("some output"), 26)

    def test_a_test_cannot_steer_the_terminal_or_forge_a_line(self) -> None:
        result = self.play("a.x=escapes")
        self.expect(result, status=1, failed=1, says=[r"\x1b[2J\x0d", r"\xff\xc2\x9b é", r"bell\x07"])
        self.assertEqual(order(result), ["a.x on host"])

    def test_the_replay_line_pastes_into_a_shell(self) -> None:
        home = self.folder / "a b'é $x"
        home.mkdir()
        program, added = shutil.copy(self.program, home), shutil.copy(plugin(), home)
        variables = self.variables("a.ok@pass b.it's-$(odd)*@seed,fail", {"GPUCHECK_SHARD": "2/2"})
        first = run(program, f"--plugin={added}", "--device=plugged", env=variables)
        line = re.findall(r"^  replay: (.*)", first.output, re.M)[0]
        again = run("sh", "-c", line, env=variables)
        self.expect(again, status=1, failed=1)
        self.assertEqual(notes(again, "seed"), notes(first, "seed"))

    def test_output_that_cannot_be_written_is_exit_2(self) -> None:
        with open("/dev/full", "w") as full:
            for flag in ["--verbose", "--list"]:
                result = self.finish(self.start("a.x=pass", flag, stdout=full, stderr=subprocess.PIPE))
                self.expect(result, status=2, says="No space left")
        reader, writer = os.pipe()
        os.close(reader)
        self.expect(self.finish(self.start("a.x=pass", stdout=writer, stderr=subprocess.PIPE)), status=2,
                    says="Broken pipe")
        os.close(writer)

    def test_closed_streams_leave_the_verdict_alone(self) -> None:
        for closing in ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"]:
            for plan, code in [("a.x@print", 0), ("a.x@print,fail", 1)]:
                self.expect(run("sh", "-c", f'"$0" {closing}', self.program, env=self.variables(plan, {})), status=code)
