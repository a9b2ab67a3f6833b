"""Sound tests on a driver that errs, crashes, hangs or lies."""

import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.building import program
from support.opencl import VICTIM, faulty_driver, read_calls, run_features, run_victim, scratch_folder
from support.running import Counts, Run, run
from support.runtimes import POCL, Variables

NOISE = "CI_FAULTY_"
SMALL_RUN = "--filter=small.*"
# Leaving out one of these leaves no work undone: a release only leaks, and events are waited for as well.
NEEDLESS = re.compile(r"clRelease|clFinish|clGetEventInfo")


def is_running(process: str) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class EveryCall(unittest.TestCase):
    """Spoils the first call of a whole run, then the second, and so on to the last."""

    def judge(self, mode: str, done: Run, calls: list[list[str]], number: int) -> None:
        _, call, *by_loader = calls[number - 1]
        told = f"{mode} in call {number}, {call}:\n{done.output}"
        passed, failed, skipped = done.counts()
        self.assertEqual(passed + failed + skipped, 2, told)
        self.assertEqual([process for process, *_ in calls if is_running(process)], [], told)
        # The loader's questions to a driver serve only its own list, which gpucheck does not use.
        survivable = mode in ("error", "nothing") and by_loader or mode == "nothing" and NEEDLESS.match(call)
        if mode in ("crash", "hang") and call == "clGetProgramInfo":  # only the cache wants the binary
            self.assertEqual((done.code, "a binary for the cache" in done.output), (0, True), told)
            return
        self.assertIn(done.code, (0, 1) if survivable else (1,), told)
        if "at discovery" not in done.output:
            self.assertEqual(skipped, 0, told)
            self.assertLessEqual(failed, 1, f"one fault costs one test\n{told}")
        if call.startswith("clEnqueue"):
            self.assertEqual(failed, 1, told)

    def step(self, mode: str, at_once: int = 2, timeout: int = 60, prefix: str = "FAULTY_") -> None:
        """The variables differ in each run, so each compiles, unless the cache takes them for noise."""
        folder = scratch_folder(self)
        for _ in range(2):  # fills the caches, so that later runs make the same calls
            run_victim(SMALL_RUN, "--quick", prefix=prefix).assert_passed()
        run_victim(SMALL_RUN, "--quick", prefix=prefix, LOG=str(folder / "sound")).assert_passed()
        self.assertEqual("clCreateProgramWithBinary" in (folder / "sound").read_text(), prefix == NOISE)
        numbers = range(2, len(read_calls(folder / "sound")) + 1)  # the first line is the loading
        self.assertGreater(len(numbers), 50)

        def spoil(number: int) -> tuple[Run, list[list[str]]]:
            log = folder / str(number)
            done = run_victim(SMALL_RUN, "--quick", f"--timeout={timeout}",
                              prefix=prefix, MODE=mode, AT=str(number), LOG=str(log))
            return done, read_calls(log)

        with ThreadPoolExecutor(at_once) as pool:
            for number, (done, calls) in zip(numbers, pool.map(spoil, numbers)):
                with self.subTest(number):
                    self.judge(mode, done, calls, number)

    def test_error(self) -> None:
        self.step("error")

    def test_crash(self) -> None:
        self.step("crash")

    def test_success_with_nothing_done(self) -> None:
        self.step("nothing")

    def test_error_or_nothing_done_with_a_cached_program(self) -> None:
        self.step("error", prefix=NOISE)
        self.step("nothing", prefix=NOISE)

    def test_hang(self) -> None:
        self.step("hang", at_once=18, timeout=4)


class AdverseRuns(unittest.TestCase):
    def test_a_fault_that_comes_once_is_not_taken_for_misalignment(self) -> None:
        """Spoils the launch of each adverse run."""
        log = scratch_folder(self) / "log"
        flags = ["--filter=small.checked", "--timeout=4"]
        for _ in range(3):  # fills the caches, so that later runs make the same calls
            log.unlink(missing_ok=True)
            run_victim(*flags, prefix=NOISE, LOG=str(log)).assert_passed()
        launches = [number for number, (_, call, *_) in enumerate(read_calls(log), 1) if call == "clEnqueueNDRangeKernel"]
        for number in launches[-2:]:
            for mode, words in [("crash", "its process"), ("sticky", "CL_OUT_OF_RESOURCES"), ("hang", "timed out")]:
                with self.subTest(mode=mode, number=number):
                    log.unlink()
                    done = run_victim(*flags, prefix=NOISE, MODE=mode, AT=str(number), LOG=str(log))
                    if mode == "hang" and "did not end with its work-groups in the reverse order" in done.output:
                        continue
                    self.assertEqual(done.counts(), Counts(failed=1), done.output)
                    self.assertIn("passed when they were tried once more", done.output)
                    self.assertRegex(done.output, f"at first, under adverse conditions: .*{words}")


class Faults(unittest.TestCase):
    def test_a_fault_on_the_device_fails_the_test_that_launched_it(self) -> None:
        for mode, words in [("sticky", "clFinish: CL_OUT_OF_RESOURCES"), ("late", "failed after it was queued"),
                            ("hang", "timed out")]:
            with self.subTest(mode):
                done = run_victim("--filter=small.unchecked:then.*", "--timeout=4", MODE=mode, KERNEL="trap")
                self.assertEqual((done.code, done.counts()), (1, Counts(passed=10, failed=1)), done.output)
                self.assertIn(words, done.reports("FAIL")["small.unchecked"])

    def test_a_finish_that_returns_early_is_excused_only_on_rusticl(self) -> None:
        self.assertIn("is not reported done", run_victim("--filter=small.checked", EARLY_FINISH="1").output)
        run_victim("--filter=small.checked", EARLY_FINISH="1", NAME="rusticl").assert_passed()

    def test_a_kernel_that_never_ran_is_no_pass(self) -> None:
        self.assertEqual(run_victim("--filter=small.checked", HOLLOW="1").counts(), Counts(failed=1))

    def test_a_device_that_never_works_fails_every_test(self) -> None:
        done = run_victim("--filter=then.*", MODE="crash", AT="clCreateContext")
        self.assertEqual((done.code, done.counts()), (1, Counts(failed=10)), done.output)

    def test_a_driver_error_is_not_the_build_error_that_a_test_expects(self) -> None:
        for fault, words in [({"FAULTY_MODE": "error", "FAULTY_AT": "clBuildProgram"}, "CL_OUT_OF_RESOURCES"),
                             ({"FAULTY_NO_BUILDS": "1"}, "even an empty kernel")]:
            done = run_features("pocl", "build.log*", {"OCL_ICD_VENDORS": str(faulty_driver())} | fault)
            self.assertIn(words, done.reports("FAIL")["build.log_names_the_line"])

    def test_zero_devices_is_no_success(self) -> None:
        variables = {"OCL_ICD_VENDORS": str(faulty_driver()), "FAULTY_NO_DEVICES": "1"}
        for tests in ["small.*", "small.*:host.*"]:
            done = run(program(VICTIM), f"--filter={tests}", env=variables)
            self.assertEqual(done.code, 77, done.output)
            self.assertIn("libfaulty_opencl.so has no device", done.output)

    def test_listing_loads_nothing(self) -> None:
        log = scratch_folder(self) / "log"
        done = run_victim("--list", ABORT_ON_LOAD="1", LOG=str(log))
        self.assertEqual((done.code, read_calls(log)), (0, []), done.output)
        self.assertIn("small.unchecked", done.output)

    def test_only_workers_load_the_driver_and_each_loads_it_afresh(self) -> None:
        log = scratch_folder(self) / "log"
        done = run("sh", "-c", 'echo $$; exec "$@"', "sh", program(VICTIM), "--device=opencl", "--jobs=1",
                   "--filter=small.unchecked:then.*",
                   env={"OCL_ICD_VENDORS": str(faulty_driver()), "FAULTY_LOG": str(log), "FAULTY_MODE": "crash",
                        "FAULTY_KERNEL": "trap"})
        self.assertEqual(done.counts(), Counts(passed=10, failed=1), done.output)
        loaders = {process for process, call, *_ in read_calls(log) if call == "load"}
        self.assertEqual({process for process, *_ in read_calls(log)}, loaders)
        self.assertEqual(len(loaders), 2)
        self.assertNotIn(done.output.split()[0], loaders)


class TwoDrivers(unittest.TestCase):
    def run_on(self, libraries: list[Path | str], *flags: str, **variables: str) -> Run:
        folder = scratch_folder(self)
        for number, library in enumerate(libraries):
            (folder / f"{number}.icd").write_text(f"{library}\n")
        return run(program(VICTIM), "--filter=small.checked", *flags, env={"OCL_ICD_VENDORS": str(folder)} | variables)

    def choose(self, *flags: str, **variables: str) -> Run:
        names: Variables = {"FAULTY_NAME": "Honest", "SECOND_NAME": "Liar", "SECOND_WRONG_ELEMENT": "1"}
        return self.run_on([faulty_driver(), faulty_driver("SECOND_")], *flags, **names, **variables)

    def test_only_the_chosen_device_runs(self) -> None:
        for choices, name, counts in [(["opencl:0", "Honest"], "Honest", (1, 0, 0)), (["opencl:1", "Liar"], "Liar", (0, 1, 0))]:
            for choice in choices:
                for done in [self.choose(f"--device={choice}"), self.choose(GPUCHECK_DEVICE=choice)]:
                    self.assertEqual(done.counts(), counts, done.output)
                    self.assertIn(f"({name})", done.output)
        self.assertEqual(self.choose().counts(), Counts(passed=1, failed=1))

    def test_a_device_that_is_not_there_has_no_fallback(self) -> None:
        done = self.choose("--device=opencl:9")
        self.assertEqual(done.code, 2, done.output)
        self.assertNotIn("PASS", done.output)

    def test_a_crashing_driver_spares_a_sound_one(self) -> None:
        pocl = Path(POCL["OCL_ICD_VENDORS"]).read_text().strip()
        done = self.run_on([faulty_driver(), pocl], FAULTY_ABORT_ON_LOAD="1")
        self.assertEqual((done.code, done.counts()), (1, Counts(passed=1)), done.output)
        self.assertIn("SIGABRT", done.output)
