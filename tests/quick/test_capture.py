"""--capture: files that fail as their launch did, and pass once the kernel is mended."""

import re
import unittest

from support.building import ROOT
from support.capture import PROGRAM, capture, captured, mend, replay
from support.opencl import scratch_folder


class Capture(unittest.TestCase):
    def test_a_file_fails_until_mended(self) -> None:
        path = captured(capture(scratch_folder(self), "--filter=both.includes_and_options"))["both.includes_and_options"]
        self.assertIn("argument 0: 4 of 4 elements differ", replay(path).output)
        mend(path)
        replay(path).assert_passed()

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
            self.assertEqual(done.counts(), (files, files, 0), done.output)
            self.assertEqual(done.output.count("the sound test runs"), files)
            self.assertEqual(done.output.count("note: captured as"), files)
            self.assertEqual(len(list(folder.iterdir())), files)

    def test_refuses_a_folder_that_cannot_be_written(self) -> None:
        done = capture(ROOT / PROGRAM / "below")
        self.assertEqual(done.code, 2)
        self.assertIn("--capture cannot write in", done.output)
