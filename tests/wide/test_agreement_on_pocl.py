"""GPUC_EXPECT_AGREE, among three copies of the faulty driver."""

import re
import shlex
import unittest
from pathlib import Path

from support.annotations import holds_in_order
from support.building import ROOT, program
from support.capture import captured, replay
from support.opencl import faulty_driver, scratch_folder
from support.running import Counts, Run, run
from support.runtimes import POCL

PROGRAM = "tests/programs/agree.c"


def verdicts(done: Run, test: str) -> list[str]:
    return re.findall(rf"^([A-Z]+) {re.escape(test)} on ", done.output, re.M)


class Agreement(unittest.TestCase):
    def setUp(self) -> None:
        vendors = scratch_folder(self)
        self.env = {"OCL_ICD_VENDORS": str(vendors)}
        for name in "ABC":
            (vendors / f"{name}.icd").write_text(f"{faulty_driver(f'{name}_')}\n")
            self.env[f"{name}_NAME"] = name

    def agree(self, *flags: str, **variables: str) -> Run:
        return run(program(PROGRAM), "--device=opencl", *flags, env=self.env | variables)

    def test_names_the_driver_that_corrupts_an_element(self) -> None:
        self.agree("--filter=sound.*").assert_passed()
        done = self.agree("--filter=sound.exact/*", B_WRONG_ELEMENT="1")
        self.assertEqual(verdicts(done, "sound.exact/0"), ["PASS", "FAIL", "PASS"], done.output)
        report = done.reports("FAIL")["sound.exact/0"]
        phrases = ["agree.c:", "y: the odd one out is opencl:1 (B, driver ", "majority: opencl:0 (A", "majority: opencl:2 (C",
                   "1 of 100 elements differ from opencl:0", "at 50: got ", "--device=opencl:0,opencl:1,opencl:2 "]
        self.assertTrue(holds_in_order(report, phrases), report)
        again = run(*shlex.split(report.split("replay: ")[1]), env=self.env | {"B_WRONG_ELEMENT": "1"})
        self.assertEqual(again.reports("FAIL"), {"sound.exact/0": report})

    def test_cases(self) -> None:
        done = self.agree("--filter=cases.*")
        cases = re.findall(r"/\* ([A-Z ]+):(.*) \*/\nGPUC_TEST\(cases, (\w+)", (ROOT / PROGRAM).read_text())
        self.assertEqual(sum(done.counts()), 3 * len(cases))
        reports = done.reports("SKIP") | done.reports("FAIL")
        for wanted, phrases, name in cases:
            report = reports.get(f"cases.{name}", "")
            self.assertEqual(verdicts(done, f"cases.{name}"), wanted.split(), f"{name}\n{report}")
            self.assertTrue(holds_in_order(report, phrases.strip().split(" ... ")), report)

    def test_one_device_skips_and_two_cannot_tell(self) -> None:
        alone = self.agree("--filter=sound.*", "--device=opencl:1")
        self.assertEqual((alone.code, alone.counts()), (77, Counts(skipped=4)), alone.output)
        two = self.agree("--filter=sound.exact/0", "--device=opencl:0-1", B_OPTIONS="-DNUDGE=1")
        self.assertEqual(two.counts(), Counts(failed=2))
        self.assertEqual(two.output.count("takes a third to tell"), 2, two.output)

    def test_every_way_of_running(self) -> None:
        for flag, counts in (("--isolate", (10, 2, 0)), ("--jobs=1", (10, 2, 0)),
                             ("--repeat=2", (20, 4, 0)), ("--shard=2/2", (5, 1, 0)), ("--retries=1", (10, 2, 0))):
            with self.subTest(flag):
                done = self.agree("--filter=sound.*", flag, C_OPTIONS="-DNUDGE=1")
                self.assertEqual(done.counts(), counts, done.output)
                self.assertEqual(done.output.count("odd one out is opencl:2"), counts[1], done.output)

    def test_outputs_wait_in_the_temporary_folder(self) -> None:
        folder = scratch_folder(self)
        self.agree("--filter=sound.exact/0", TMPDIR=str(folder)).assert_passed()
        self.assertEqual(list(folder.iterdir()), [])
        done = self.agree("--filter=sound.exact/0", TMPDIR=str(folder / "absent"))
        self.assertEqual(verdicts(done, "sound.exact/0"), ["FAIL"] * 3, done.output)
        self.assertIn(f"temporary file in {folder}/absent: No such file or directory; set TMPDIR", done.output)

    def test_identical_devices(self) -> None:
        """Copies of the faulty driver cannot share a process, and PoCL's own devices can."""
        command = (program(PROGRAM), "--device=opencl", "--filter=by_id.*")
        env = POCL | {"POCL_DEVICES": "pthread pthread pthread"}
        done = run(*command, "--in-process", f"--capture={scratch_folder(self)}", env=env)
        self.assertEqual(verdicts(done, "by_id.first_differs"), ["FAIL", "PASS", "PASS"], done.output)
        self.assertEqual(list(captured(done)), ["by_id.first_differs"], done.output)
        spread = run(*command, "--spread", env=env)
        self.assertEqual((spread.code, spread.counts()), (77, Counts(skipped=1)), spread.output)

    def test_a_retry_replaces_its_output(self) -> None:
        done = self.agree("--filter=retried.*", "--retries=1", MARK=str(scratch_folder(self) / "mark"))
        self.assertEqual(verdicts(done, "retried.once"), ["PASS", "FLAKY", "PASS"], done.output)

    def test_captures_a_disagreement(self) -> None:
        folder = scratch_folder(self)
        done = self.agree("--filter=sound.exact/*", f"--capture={folder}", A_OPTIONS="-DNUDGE=1")
        files: dict[str, Path] = captured(done)
        self.assertEqual((done.counts(), len(files)), (Counts(passed=4, failed=2), 2), done.output)
        self.assertEqual({path.suffix for path in folder.iterdir()}, {".cl", ".npy"})
        again = replay(folder, env=self.env | {"A_OPTIONS": "-DNUDGE=1"})
        self.assertEqual(re.findall(r"^([A-Z]+) \w+\.captured", again.output, re.M), ["FAIL", "PASS", "PASS"] * 2, again.output)

    def test_a_capture_spares_a_file_with_the_name_of_its_scratch_file(self) -> None:
        flags = "--filter=sound.exact/0", f"--capture={scratch_folder(self)}"
        other = captured(self.agree(*flags, A_OPTIONS="-DNUDGE=1"))["sound.exact/0"].with_suffix(".majority")
        other.write_text("mine")
        done = self.agree(*flags, A_OPTIONS="-DNUDGE=1")
        self.assertEqual(other.read_text(), "mine")
        self.assertIn(f"not captured: {other} is in the way", done.output)

    def test_captures_no_launch_for_a_misread_or_a_tie(self) -> None:
        folder = scratch_folder(self)
        done = self.agree("--filter=sound.exact/0:cases.all_differ", f"--capture={folder}", A_WRONG_ELEMENT="1")
        self.assertIn("does not read back the same twice", done.reports("FAIL")["sound.exact/0"])
        self.assertEqual(done.output.count("not captured: there is no majority"), 3, done.output)
        self.assertEqual(list(folder.iterdir()), [])
