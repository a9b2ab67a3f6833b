"""Isolation, recovery and scheduling: a bad test or driver costs what it should, and no more."""

import fcntl
import os
import resource
import shutil
import signal

from support.building import library
from support.running import Counts, Run
from support.runtimes import POCL
from support.scripted import ScriptedCase, notes, order


def passing(count: int, suite: str, action: str = "@transfer") -> str:
    return " ".join(f"{suite}.t{i}{action}" for i in range(count))


class BadTests(ScriptedCase):
    def blame(self, action: str, *flags: str) -> str:
        """The bad test is in the middle of a batch."""
        result = self.play(f"{passing(10, 'a')} b.bad@{action} {passing(10, 'c')}", *flags)
        self.expect(result, status=1, passed=20, failed=1)
        self.assertNotIn("ERROR", result.output)
        return result.reports("FAIL")["b.bad"]

    def test_a_crash_keeps_earlier_failures_and_output(self) -> None:
        self.assertRegex(self.blame("fail,segv"), r"(?s)as planned.*SIGSEGV.*no newline yet.*replay: ")

    def test_exits(self) -> None:
        for action in ["exit", "_exit", "quick_exit", "skip,exit"]:
            self.assertIn("exited with code 0", self.blame(action))

    def test_exit_in_process(self) -> None:
        for action in ["exit", "quick_exit"]:
            self.expect(self.play(f"a.x=pass a.y={action} a.z=pass", "--in-process"), status=1, passed=1, failed=1,
                        says="1 of 3 tests")

    def test_time_limits(self) -> None:
        self.assertIn("timed out after 1 s", self.blame("mark,hang", "--timeout=1"))
        self.expect_marked_processes_gone()
        self.assertIn("timed out after 0.125 s", self.blame("hasty,babble"))
        self.expect(self.play("a.x=patient,nap,nap,nap,nap a.y=hang", "--timeout=1"), status=1, passed=1, failed=1,
                    says="after 1 s")

    def test_each_run_for_poison_has_the_whole_time_limit(self) -> None:
        self.expect(self.play("a.x@nap,unwritten", "--timeout=1"), status=1, failed=1, says="never written")

    def test_a_flood_is_cut_in_the_middle(self) -> None:
        report = self.blame("flood,fail")
        self.assertRegex(report, r"(?s)the first line.*bytes left out.*the last line")
        self.assertLess(len(report), 40000)

    def test_descriptors(self) -> None:
        self.assertIn("were closed", self.blame("close-high"))
        self.blame("close-all")
        self.blame("scribble,fail")
        self.expect(self.play("a.x=scribble a.y=close-output a.z=print,fail"), status=1, passed=2, failed=1,
                    says="some output")

    def test_children(self) -> None:
        self.assertIn("exited", self.blame("child-returns"))
        self.assertIn("in the child", self.blame("child-fails"))
        self.assertIn("SIGSEGV", self.blame("child-hangs,segv"))
        self.expect(self.play("a.x=child-hangs,nap a.y=child-skips"), status=0, passed=2)
        self.expect_marked_processes_gone()

    def test_a_check_after_the_last_test_fails_the_run(self) -> None:
        self.expect(self.play("a.x=late"), status=1, passed=1, says="while no test ran")
        self.expect(self.play("a.x=late", "--in-process"), status=1, says="after the last test")
        self.expect(self.play("a.x=pass", AFTER_MAIN="fail"), status=1, says="after the last test")

    def test_a_thread_that_outlives_the_last_test_is_heard(self) -> None:
        for plan, flag in [("a.x=late-thread", "--jobs=1"), ("a.x@late-thread a.y@pass", "--isolate"),
                           ("a.x=late-thread a.y@pass", "--in-process"), ("a.x@late-thread", "--in-process")]:
            self.expect(self.play(plan, flag), status=1, says="by a thread that outlived it")
        self.expect(self.play("a.x=idle-thread a.y@idle-thread"), status=0, passed=2)

    def test_a_crash_and_then_the_known_failure_is_not_flaky(self) -> None:
        (self.folder / "known.csv").write_text("a.x,Fail\n")
        result = self.play("a.x@old?,fail,new?,mark,segv", "--retries=1", "--baseline=known.csv")
        self.expect(result, status=1, failed=1, says="the first one crashed")

    def test_many_bad_tests_do_not_retire_a_sound_device(self) -> None:
        self.expect(self.play(f"{passing(12, 'a', '@segv')} b.x@transfer"), status=1, passed=1, failed=12)


class BadDrivers(ScriptedCase):
    def test_a_device_that_keeps_dying_is_retired(self) -> None:
        for kind in ["error", "crash"]:
            result = self.play(f"a.x@transfer a.y@trigger {passing(30, 'b')} c.host=pass", "--jobs=1",
                               SCRIPTED_FAULT=f"finish:{kind}", SCRIPTED_TRIGGER=self.trigger())
            self.expect(result, status=1)
            self.assertRegex(result.reports("FAIL")["b.t29"], "retired: the health check")
            self.assertEqual(sum(result.counts()), 33)
            self.assertIn("PASS c.host", result.output)
        self.assertLessEqual(sum(line.startswith("context") for line in self.lines("log")), 10)

    def test_a_device_that_cannot_start_fails_its_tests(self) -> None:
        for kind, text in [("error", "trouble in context"), ("refuse", "trouble in context"), ("crash", "SIGSEGV")]:
            result = self.play(passing(3, "a"), "--timeout=3", SCRIPTED_DRIVERS="a1 b1", SCRIPTED_FAULT=f"b:context:{kind}")
            self.expect(result, status=1, passed=3, failed=3)
            self.assertIn(text, result.reports("FAIL")["a.t2"])

    def test_a_new_worker_must_see_the_same_device_and_tests(self) -> None:
        plan = "a.x@trigger,segv a.y@pass"
        self.expect(self.play(plan, SCRIPTED_FAULT="swap", SCRIPTED_TRIGGER=self.trigger()), status=1, failed=2,
                    says="Impostor")
        self.expect(self.play(plan, GROWS="1", SCRIPTED_TRIGGER=self.trigger()), status=1, failed=2, says="other tests")

    def test_trouble_at_shutdown_fails_the_run(self) -> None:
        for fault, text in [("release:crash", "SIGSEGV"), ("release:error", "trouble in release"),
                            ("exit:crash", "SIGSEGV"), ("exit:error", "code 9")]:
            self.expect(self.play("a.x@transfer", SCRIPTED_FAULT=fault), status=1, passed=1, says=["shutting down",
                        text])
        self.expect(self.play("a.x@transfer", "--in-process", SCRIPTED_FAULT="release:error"), status=1, passed=1)

    def test_a_refused_further_worker_is_no_error(self) -> None:
        result = self.play(f"a.x@trigger {passing(4, 'a', '@nap')}", "--jobs=4", SCRIPTED_FAULT="context:refuse",
                           SCRIPTED_TRIGGER=self.trigger())
        self.expect(result, status=0, passed=5, says="leave the tests to the others: scripted trouble")
        self.assertEqual(sum(line.startswith("context") for line in self.lines("log")), 2)

    def test_workers_take_turns_on_an_exclusive_device(self) -> None:
        plan = "a.x@nap a.y@segv a.z@fresh b.x@alone b.y@pass"
        result = self.play(plan, "--jobs=4", SCRIPTED_DRIVERS="a1 v2", SCRIPTED_LOCK="lock")
        self.expect(result, status=1, passed=12, failed=3,
                    says="had to wait its turn: another process holds the device")
        self.assertNotIn("ERROR", result.output)

    def test_a_worker_waits_for_another_program_to_leave_the_device(self) -> None:
        with open(self.folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            process = self.start("a.x@pass", more={"SCRIPTED_LOCK": lock.name})
            self.wait_until(lambda: sum(line.startswith("context") for line in self.lines("log")) >= 2)
        self.expect(self.finish(process), status=0, passed=1, says="wait its turn")


class Surroundings(ScriptedCase):
    def test_an_interruption_reports_what_finished(self) -> None:
        for number in [signal.SIGINT, signal.SIGTERM]:
            (self.folder / "marks").unlink(missing_ok=True)
            process = self.start("a.p=pass a.f=fail,mark,hang a.never=pass", "--jobs=1")
            self.wait_until(lambda: bool(self.lines("marks")))
            process.send_signal(number)
            self.expect(self.finish(process), status=128 + number, passed=1, failed=1, says=["interrupted: 1 of 3",
                        "as planned"])
            self.expect_marked_processes_gone()

    def test_nothing_outlives_a_killed_supervisor(self) -> None:
        process = self.start("a.x@child-hangs,mark,hang")
        self.wait_until(lambda: len(self.lines("marks")) == 2)
        process.kill()
        self.expect_marked_processes_gone()

    def test_signals_that_the_parent_ignored_or_blocked(self) -> None:
        def deafen() -> None:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGUSR1, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())

        process = self.start(f"a.p=pass a.x=raise{signal.SIGUSR1:d} a.y=raise{signal.SIGTERM:d}", preexec_fn=deafen)
        result = self.finish(process)
        self.expect(result, status=1, passed=1, failed=2, says="SIGTERM")
        self.assertNotIn("ERROR", result.output)

    def test_a_low_limit_on_descriptors(self) -> None:
        def limited(most: int) -> Run:
            return self.finish(self.start("a.x@transfer a.y@segv a.z@pass",
                                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))))

        for most in 32, 34:
            self.expect(limited(most), status=1, passed=2, failed=1, says="SIGSEGV")
        self.expect(limited(6), status=1, says="Too many open files")

    def test_a_new_worker_starts_where_the_program_did(self) -> None:
        self.assertEqual(notes(self.play("a.x=wander,segv a.y=place"), "in"), [f"{self.folder}, trail none"])
        self.assertEqual(notes(self.play("a.y=place", IN_MAIN="wander"), "in"), [f"{self.folder.parent}, trail once"])

    def test_a_test_that_runs_its_own_program_is_stopped(self) -> None:
        # The count of marks ends the chain even if gpucheck does not.
        result = self.play("a.x=mark,nested", NESTED=f'test $(wc -l < "$MARKS") -ge 6 || {self.program}')
        self.expect(result, status=1, failed=1, says="one may be running itself")
        self.assertEqual(len(self.lines("marks")), 4)

    def test_a_worker_without_its_pipes_starts_no_workers(self) -> None:
        self.expect(self.play("a.x=mark", GPUCHECK_WORKER_PIPES="97 98 99"), status=1, says="were closed")
        self.assertEqual(self.lines("marks"), [])

    def test_a_program_that_is_rebuilt_during_its_run(self) -> None:
        self.program = shutil.copy(self.program, self.folder / "copy")
        process = self.start("a.x=mark,hang a.y=pass", "--jobs=1")
        self.wait_until(lambda: bool(self.lines("marks")))
        self.program.unlink()
        os.kill(int(self.lines("marks")[0]), signal.SIGKILL)
        self.expect(self.finish(process), status=1, passed=1, failed=1, says="SIGKILL")

    def test_the_supervisor_opens_no_driver_and_the_worker_from_discovery_stays_to_work(self) -> None:
        process = self.start("a.x@pid a.y@pid")
        workers = set(notes(self.finish(process), "pid"))
        self.assertEqual({line.split()[2] for line in self.lines("log")}, workers)
        self.assertEqual(len(workers - {str(process.pid)}), 1)


class PoclSignals(ScriptedCase):
    def test_host_faults_fail_and_kernels_may_divide_by_zero(self) -> None:
        actions = ["divide", "divide-thread", "divide-library"]
        actions += [f"raise{number:d}" for number in (signal.SIGQUIT, signal.SIGXCPU, signal.SIGXFSZ, signal.SIGSEGV)]
        plan = "a.kernel@divide-kernel " + " ".join(f"b.t{i}@{action}" for i, action in enumerate(actions))
        divider = str(library("divider.so", ["tests/programs/divider.c"]))
        result = self.play(plan, "--device=opencl", DIVIDER=divider, **POCL)
        self.expect(result, status=1, passed=1, failed=7, says="PASS a.kernel")
        self.assertEqual(result.output.count("SIGFPE"), 3)
        # This device runs kernels on the test's thread. In PoCL 6, as cpu-minimal, it dies of a division in any program.
        result = self.play("a.x@divide-kernel", "--device=opencl", POCL_DEVICES="basic", **POCL)
        if "(basic-" in result.output:
            self.expect(result, status=0, passed=1)

    def test_a_driver_that_main_started(self) -> None:
        result = self.play("a.x@segv a.y@divide-kernel a.z=divide", "--device=opencl", IN_MAIN="opencl", **POCL)
        self.expect(result, status=1, passed=1, failed=2, says=["PASS a.y", "SIGFPE"])


class Scheduling(ScriptedCase):
    def test_slow_tests_get_more_workers_and_results_keep_their_order(self) -> None:
        result = self.play("a.w@pass a.x@meet a.y@meet a.z@pass", "--jobs=2", "--timeout=20")
        self.expect(result, status=0, passed=4)
        self.assertEqual([line[2] for line in order(result)], list("wxyz"))

    def test_one_job_means_one_test_at_a_time(self) -> None:
        self.expect(self.play("a.x@meet a.y=meet", "--jobs=1", "--timeout=0.5"), status=1, passed=1, failed=1)

    def test_isolation(self) -> None:
        self.assertEqual(len(set(notes(self.play(passing(5, "a", "@pid"), "--isolate"), "pid"))), 5)

    def test_a_fresh_process(self) -> None:
        result = self.play("a.w@pid a.x@pid,fresh a.y@pid,fresh a.z@pid", "--jobs=1")
        self.expect(result, status=0, passed=4)
        pids = notes(result, "pid")
        self.assertEqual((len(pids), len(set(pids)), pids[0]), (4, 3, pids[3]))
        self.expect(self.play("a.x@fresh", "--in-process"), status=0, passed=1)
        self.expect(self.play("a.w@pass a.x@fresh", "--in-process"), status=0, passed=1, skipped=1)

    def test_the_device_alone(self) -> None:
        result = self.play("a.x@alone a.y@share a.z@fresh,alone b.h=share", "--jobs=4", SCRIPTED_DRIVERS="a2")
        self.expect(result, status=0, passed=7)

    def test_100000_tests_in_flat_memory(self) -> None:
        result = self.play("", "--jobs=1", MANY="100000")
        self.assertEqual((result.code, result.counts()), (0, Counts(passed=100000)))
        early, late = map(int, notes(result, "resident"))
        self.assertLess(late - early, 512)
        self.assertEqual(len(self.play("", "--list", MANY="100000").output.split()), 100000)
