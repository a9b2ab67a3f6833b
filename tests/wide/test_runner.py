"""The runner's slower cases: hung drivers, stopped readers, sanitizers, locales and several real drivers."""

import os
import random
import re
import shutil
import signal
import subprocess
import time

from support.building import ROOT, compile_c
from support.running import Counts, Run, run
from support.runtimes import OPENCL
from support.scripted import ScriptedCase, is_running, notes, order, plugin, scripted_program


class Hangs(ScriptedCase):
    def test_a_driver_that_hangs_anywhere_is_timed_out(self) -> None:
        places = {"open": Counts(passed=1), "context": Counts(passed=1, failed=1), "finish": Counts(passed=1, failed=1),
                  "release": Counts(passed=2), "exit": Counts(passed=2)}
        started = {place: self.start("a.x@transfer", "--timeout=2",
                                     more={"SCRIPTED_DRIVERS": "a1 b1", "SCRIPTED_FAULT": f"b:{place}:hang"})
                   for place in places}
        for place, counts in places.items():
            with self.subTest(place):
                self.expect(self.finish(started[place]), status=1, says=["timed out after", "last words"],
                            **counts._asdict())
        self.assertFalse([line for line in self.lines("log") if is_running(int(line.split()[2]))])

    def test_a_thread_that_never_ends_does_not_hold_up_the_run(self) -> None:
        self.expect(self.play("a.x=endless-thread", "--timeout=2"), status=0, passed=1)

    def test_a_thread_that_polls_is_waited_for_except_beside_a_gpu_driver(self) -> None:
        self.expect(self.play("a.x@polling-thread", SCRIPTED_GPU="1"), status=0, passed=1)
        self.assertEqual(self.lines("marks"), [])
        self.expect(self.play("a.x@polling-thread"), status=0, passed=1)
        self.assertEqual(len(self.lines("marks")), 1)
        self.expect(self.play("a.x@late-thread", SCRIPTED_GPU="1"), status=1, passed=1,
                    says="by a thread that outlived it")

    def test_an_interruption_during_discovery(self) -> None:
        process = self.start("a.x@pass", more={"SCRIPTED_FAULT": "open:hang"})
        self.wait_until(lambda: bool(self.lines("log")))
        process.send_signal(signal.SIGINT)
        self.expect(self.finish(process), status=130, passed=0, says="interrupted")

    def test_time_stands_still_while_the_supervisor_is_stopped(self) -> None:
        process = self.start("a.x=mark,nap,flood", "--timeout=2")
        self.wait_until(lambda: bool(self.lines("marks")))
        process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        process.send_signal(signal.SIGCONT)
        self.expect(self.finish(process), status=0, passed=1)

    def test_a_slow_reader_of_a_non_blocking_pipe_gets_everything(self) -> None:
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        process = self.start("", "--timeout=1", more={"MANY": "20000"}, stdout=writer)
        os.close(writer)
        time.sleep(2)
        with open(reader) as pipe:
            self.assertEqual(pipe.read().count("PASS "), 20000)
        self.assertEqual(process.wait(), 0)


class Sanitizers(ScriptedCase):
    MIXED = "a.p@transfer a.f@escapes a.c@_exit a.s@skip a.n@fresh a.l@alone a.b@flood a.h=hasty,hang"

    def expect_clean_runs(self) -> None:
        result = self.play(self.MIXED, f"--plugin={plugin()}", "--device=plugged", "--shuffle", "--verbose")
        self.expect(result, status=1, passed=4, failed=3, skipped=1)
        self.assertNotRegex(result.output, "Sanitizer|runtime error|ERROR")
        for flags, code in [(["--in-process"], 0), (["--list-devices"], 0), (["--device=none"], 2), (["--lst"], 2)]:
            result = self.play("a.p@transfer", *flags)
            self.expect(result, status=code)
            self.assertNotRegex(result.output, "Sanitizer|runtime error")

    def test_address_and_undefined(self) -> None:
        self.program = scripted_program("-g", "-fsanitize=address,undefined")
        self.expect_clean_runs()
        self.expect(self.play("a.x=leak"), status=1, passed=1, says=["shutting down", "LeakSanitizer"])
        self.expect(self.play("a.x=overflow a.y=pass"), status=1, passed=1, failed=1, says="signed integer overflow")
        self.expect(self.play("a.x=segv a.y=pass"), status=1, passed=1, failed=1, says="AddressSanitizer")

    def test_reports_that_end_no_process(self) -> None:
        self.program = scripted_program("-g", "-fsanitize=address,undefined")
        self.expect(self.play("a.x=flood,overflow,flood a.y=flood"), status=1, passed=1, failed=1,
                    says="a sanitizer reported a fault")
        self.expect(self.play("a.x=pass", IN_MAIN="overflow"), status=1, passed=1, says="as it started")
        self.expect(self.play("a.x=leak", ASAN_OPTIONS="exitcode=0"), status=1, passed=1, says="LeakSanitizer")

    def test_threads(self) -> None:
        self.program = scripted_program("-g", "-fsanitize=thread")
        self.expect_clean_runs()


class Valgrind(ScriptedCase):
    def check(self, plan: str, options: list[str], *flags: str, **more: str) -> Run:
        return run("valgrind", "-q", *options, self.program, *flags, env=self.variables(plan, more), cwd=self.folder)

    def test_an_error_fails_the_test_that_made_it(self) -> None:
        plan = "a.x@transfer a.y@over-read a.z@transfer"
        for option, flag in ("--error-exitcode=9", "--jobs=1"), ("-q", "--isolate"), ("-q", "--in-process"):
            result = self.check(plan, [option], "--device=fake", flag)
            self.expect(result, status=1, passed=2, failed=1, says="Invalid read of size 1")
            self.assertEqual(list(result.reports("FAIL")), ["a.y"])

    def test_a_leak_fails_the_run_and_a_sound_run_passes(self) -> None:
        options = ["--error-exitcode=9", "--leak-check=full"]
        self.expect(self.check("a.x=leak", options), status=1, passed=1, says="definitely lost")
        self.expect(self.check("a.x@transfer a.y=pass", options, "--device=fake"), status=0, passed=2)

    def test_an_error_before_the_first_test_is_shown(self) -> None:
        result = self.check("a.x=pass", ["--error-exitcode=9"], IN_MAIN="over-read")
        self.expect(result, status=9)
        self.assertRegex(result.output, r"(?s)ERROR a worker on host.*Invalid read")


class Mixtures(ScriptedCase):
    VERDICTS = {"pass": "PASS", "print": "PASS", "fresh": "PASS", "alone": "PASS", "nap": "PASS", "skip": "SKIP",
                "fail": "FAIL", "segv": "FAIL", "exit": "FAIL", "hasty,hang": "FAIL", "fresh,segv": "FAIL"}
    WEIGHTS = [200, 20, 4, 1, 2, 10, 10, 6, 3, 1, 2]

    def test_every_test_gets_its_own_verdict_once(self) -> None:
        for seed in range(6):
            chance = random.Random(seed)
            actions = chance.choices(list(self.VERDICTS), self.WEIGHTS, k=150)
            tests = [(f"s{i // 20}.t{i}", chance.choice("@@="), action) for i, action in enumerate(actions)]
            result = self.play(" ".join(map("".join, tests)), f"--jobs={1 + seed}", SCRIPTED_DRIVERS="a1 b1")
            wanted = [(self.VERDICTS[action], f"{name} on {place}") for name, sign, action in tests
                      for place in (["fake:0", "fake:1"] if sign == "@" else ["host"])]
            verdicts = re.findall(r"^(PASS|FAIL|SKIP) ", result.output, re.M)
            self.assertEqual(list(zip(verdicts, order(result))), wanted)
            self.assertNotIn("ERROR", result.output)


class Environments(ScriptedCase):
    def test_a_library_that_holds_a_second_copy_of_gpucheck(self) -> None:
        copy = compile_c("copy.so", [], ["-shared", "-fPIC", "-DGPUCHECK_IMPLEMENTATION", "-xc", str(ROOT / "gpucheck.h")])
        self.expect(self.play("a.x=pass", IN_MAIN="few-processes", LD_PRELOAD=str(copy)), status=0, passed=1)
        self.assertEqual(len(self.lines("marks")), 2)

    def test_a_test_may_run_another_test_program(self) -> None:
        self.expect(self.play("a.x=nested", NESTED=f"PLAN=b.y=mark {self.program}"), status=0, passed=1)
        self.assertEqual(len(self.lines("marks")), 1)

    def test_a_decimal_comma(self) -> None:
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"], check=True)
        result = self.play("a.x=nap a.y=hang", "--timeout=0.75", "--verbose", IN_MAIN="locale",
                           LOCPATH=str(self.folder), LC_ALL="de_DE.UTF-8")
        self.expect(result, status=1, passed=1, failed=1, says="after 0.75 s")
        self.assertRegex(result.output, r"PASS a.x on host in \d+\.\d\d ms")

    def test_ids_of_two_real_drivers_are_the_same_in_process(self) -> None:
        for name in ["pocl", "rusticl"]:
            shutil.copy(OPENCL[name]["OCL_ICD_VENDORS"], self.folder)
        both = OPENCL["rusticl"] | {"OCL_ICD_VENDORS": str(self.folder)}
        usual, here = (notes(self.play("a.x@name,transfer", "--device=opencl", flag, **both), "opencl:")
                       for flag in ("--in-process=0", "--in-process"))
        self.assertEqual(len(usual), 2)
        self.assertEqual(here, usual)

    def test_pocl_7_hides_no_host_fault(self) -> None:
        result = self.play(f"a.k@divide-kernel a.x@divide a.y@divide-kernel,raise{signal.SIGQUIT:d}", "--device=opencl",
                           **OPENCL["pocl7"])
        self.expect(result, status=1, passed=1, failed=2, says=["SIGFPE", "SIGQUIT"])
