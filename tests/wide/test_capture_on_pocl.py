"""--capture: files that fail as their launch did, and pass once the kernel is mended."""

import re
import shutil
import unittest

from support.building import ROOT
from support.capture import PROGRAM, capture, captured, mend, replay
from support.declarative import folder_with, gpucheck, statuses
from support.opencl import scratch_folder
from support.running import Counts, run


class Capture(unittest.TestCase):
    def test_a_file_fails_until_mended(self) -> None:
        path = captured(capture(scratch_folder(self), "--filter=both.includes_and_options"))["both.includes_and_options"]
        self.assertIn("argument 0: 4 of 4 elements differ", replay(path).output)
        mend(path)
        replay(path).assert_passed()

    def test_of_a_declarative_test(self) -> None:
        folder = folder_with(self, {"k.cl": "#define MISTAKE 1\n/*!\n[config]\nkernel_name: k\n[test]\nname: zero\n"
                                            "arg_out: 0 buffer int[1] 0\n!*/\nkernel void k(global int *out) { *out = MISTAKE; }\n"})
        path = captured(run(gpucheck(), "--device=opencl", f"--capture={folder}", folder / "k.cl"))["k.zero"]
        self.assertIn("1 of 1 elements differ", replay(path).output)
        mend(path)
        replay(path).assert_passed()

    def test_replaces_and_removes_no_file(self) -> None:
        folder, chosen = scratch_folder(self), "--filter=both.hole:both.crash:ours.large:ours.wrong_pitch"

        def contents() -> dict[str, bytes]:
            return {path.name: path.read_bytes() for path in folder.iterdir()}

        first = captured(capture(folder, chosen))
        written = contents()
        self.assertEqual((captured(capture(folder, chosen)), contents()), (first, written))
        for name in ("both.hole", "both.crash", "ours.wrong_pitch"):
            mend(first[name])
        next(folder.glob("*.out0.npy")).write_text("my notes")
        edited = contents()
        second = captured(capture(folder, chosen))
        self.assertEqual(second, {name: path.with_suffix(".2.cl") for name, path in first.items()})
        self.assertTrue(edited.items() <= contents().items())
        self.assertEqual(len(contents()), 2 * len(edited))
        self.assertIn("of 100000 elements differ", replay(second["ours.large"]).output)

    def test_those_of_a_release_keep_their_verdicts(self) -> None:
        folder = scratch_folder(self) / "captures"
        shutil.copytree(ROOT / "tests" / "released" / "0.1.0" / "captures", folder)
        files = sorted(folder.glob("*.cl"))
        self.assertEqual(len(files), 8)
        done = replay(*files)
        self.assertEqual(list(statuses(done).values()), ["Fail"] * len(files), done.output)
        for path, report in zip(files, done.reports("FAIL").values()):
            wrong = re.search(r"(\d+) of \d+ elements differ", path.read_text())
            symptom = rf"{wrong[1]} of \d+ elements differ" if wrong else "written past"
            self.assertRegex(report, rf"\.captured on .*\n(  note: .*\n)*.*argument \d: {symptom}")
            mend(path)
        self.assertEqual(replay(*files).counts(), Counts(passed=len(files)))

    def test_says_what_it_cannot_capture(self) -> None:
        folder = scratch_folder(self) / "captures"
        reports = capture(folder, "--filter=none.*").reports("FAIL")
        reasons = re.findall(r"not captured: (.*) \*/\nGPUC_TEST\(none, (\w+)", (ROOT / PROGRAM).read_text())
        self.assertEqual(len(reports), len(reasons))
        for reason, name in reasons:
            self.assertRegex(reports[f"none.{name}"], f"note: not captured: .*{reason}")
        self.assertEqual(list(folder.iterdir()), [])

    def test_changes_no_verdict_and_runs_a_pass_once(self) -> None:
        for flag, files in (("--in-process", 1), ("--isolate", 1), ("--retries=1", 1), ("--repeat=2", 2)):
            folder = scratch_folder(self)
            done = capture(folder, "--filter=sound.*:both.hole", "--trace", "--verbose", flag)
            self.assertEqual(done.counts(), Counts(passed=files, failed=files), done.output)
            self.assertEqual(done.output.count("the sound test runs"), files)
            self.assertEqual(done.output.count("note: captured as"), files)
            self.assertEqual(len(list(folder.iterdir())), files)

    def test_refuses_a_folder_that_cannot_be_written(self) -> None:
        done = capture(ROOT / PROGRAM / "below")
        self.assertEqual(done.code, 2)
        self.assertIn("--capture cannot write in", done.output)
