"""--sanitize under the real Oclgrind, and under a stand-in for compute-sanitizer."""

import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support.building import ROOT, program
from support.cuda import cuda_program, dry_cuda
from support.running import Counts, Run, run
from support.runtimes import NO_OPENCL, POCL


def places(done: Run, verdict: str) -> set[str]:
    return set(re.findall(rf"^{verdict} (\S+ on \S+)", done.output, re.M))


class Oclgrind(unittest.TestCase):
    def setUp(self) -> None:
        self.program = program("tests/programs/sanitize.c")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def sanitize(self, *flags: str) -> Run:
        return run(self.program, "--sanitize", "--quick", "--device=opencl", *flags)

    def test_a_finding_fails_its_test_with_the_line_and_replays(self) -> None:
        done = self.sanitize("--filter=found.*:sound.*")
        self.assertEqual((done.code, done.counts()), (1, Counts(passed=4, failed=2)), done.output)
        self.assertRegex(done.reports("FAIL")["found.stray_read"], r"(?s)@oclgrind.*Invalid read.*ring\[i\] = ")
        self.assertIn("data race", done.reports("FAIL")["found.race"])
        again = run("sh", "-c", re.findall(r"replay: (.*)", done.output)[1], env={})
        self.assertEqual(again.counts(), Counts(failed=1), again.output)

    def test_what_it_cannot_run_is_a_skip_with_the_reason(self) -> None:
        done = self.sanitize("--filter=unfit.*:sound.*", "--retries=1")
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=4, skipped=2)), done.output)
        self.assertRegex(done.reports("SKIP")["unfit.crash"], "not checked.*SIGABRT")

    def test_checking_nothing_is_no_pass(self) -> None:
        self.assertEqual(self.sanitize("--filter=unfit.crash").code, 77)

    def test_with_no_other_device_every_failure_stands(self) -> None:
        done = run(self.program, "--sanitize", "--device=@oclgrind", "--filter=unfit.*", env=NO_OPENCL)
        self.assertEqual(done.counts(), Counts(failed=2), done.output)

    def test_it_has_no_vote(self) -> None:
        done = self.sanitize("--filter=other.agreement")
        self.assertEqual((done.code, places(done, "SKIP")), (77, {"other.agreement on opencl:0"}), done.output)

    def test_baselines_serve_with_and_without_it(self) -> None:
        path, chosen = self.folder / "base.csv", "--filter=found.race:unfit.crash:sound.*"
        run(self.program, "--quick", "--device=opencl", chosen, f"--write-baseline={path}").assert_passed()
        done = self.sanitize(chosen, f"--baseline={path}", f"--write-baseline={path}", f"--json={self.folder}/r.json")
        self.assertEqual(places(done, "FAIL"), {"found.race on opencl:0@oclgrind"}, done.output)
        self.assertEqual(json.loads((self.folder / "r.json").read_text())["devices"][1]["tool"], "oclgrind")
        self.sanitize(chosen, f"--baseline={path}").assert_passed()
        run(self.program, "--quick", "--device=opencl", chosen, f"--baseline={path}").assert_passed()

    def test_no_tool_is_refused(self) -> None:
        done = run(self.program, "--sanitize", env=POCL | {"PATH": "/nonexistent", "CUDA_HOME": "/nonexistent"})
        self.assertEqual(done.code, 2)
        self.assertRegex(done.output, "install oclgrind.*\n.*install .*compute-sanitizer")

    def test_the_users_own_command(self) -> None:
        done = run("oclgrind", self.program, "--device=opencl", "--filter=found.*:sound.*")
        self.assertEqual((done.code, done.counts()), (1, Counts(passed=1, failed=2)), done.output)


class ComputeSanitizer(unittest.TestCase):
    def setUp(self) -> None:
        self.program = cuda_program("sanitized")
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(ROOT / "tests/drivers/compute-sanitizer", folder)
        self.tool = folder / "compute-sanitizer"
        self.env = dry_cuda() | {"PATH": str(folder)}

    def test_findings_fail_their_own_tests_only(self) -> None:
        done = run(self.program, "--sanitize", "--device=cuda", env=self.env)
        failed = {place.replace(" on cuda:0", "") for place in places(done, "FAIL")}
        self.assertEqual(len(failed), 9, done.output)
        self.assertEqual({re.sub(r"race\W.*@", "race@", place) for place in failed},
                         {"found.stray_read@memcheck", "found.unset@initcheck", "found.race@racecheck",
                          "found.amid_a_flood@racecheck", "found.wrong_answer@synccheck"})
        self.assertIn("  compute-sanitizer reports: Invalid __global__ read of size 4 bytes\n"
                      "    at shift(int *)+0xc0 in shift.cu:10\n", done.output)
        self.assertEqual(places(done, "SKIP"),
                         {"sound.untracked on cuda:0@synccheck", "sound.allows_races on cuda:0@racecheck"})
        self.assertNotIn("\nERROR", done.output)

    def test_one_tool_can_be_named(self) -> None:
        done = run(self.program, "--sanitize", "--device=cuda:0@memcheck", "--filter=sound.*", env=self.env)
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=3)), done.output)

    def test_a_tool_that_refuses_the_device_is_red(self) -> None:
        done = run(self.program, "--sanitize", "--device=cuda", "--filter=sound.*",
                   env=self.env | {"STAND_IN_REFUSES": "1"})
        self.assertEqual(done.code, 1, done.output)
        self.assertIn("Device not supported", done.output)

    def test_the_users_own_command_is_told_what_it_cannot_see(self) -> None:
        done = run(self.tool, self.program, "--device=cuda", "--filter=sound.*",
                   env=self.env | {"PATH": os.environ["PATH"]})
        self.assertIn("--error-exitcode=1", done.output)
