"""The gpucheck program in the place of piglit's cl-program-tester."""

import json
import re
import unittest
from pathlib import Path

from support.declarative import folder_with, gpucheck
from support.running import run
from support.runtimes import NO_OPENCL, POCL, Variables

KERNEL = "kernel void k(global int *out) { *out = 7; }\n"
SEVEN = "arg_out: 0 buffer int[1] 7\n"
FILES = {
    "good.cl": f"/*!\n[config]\nkernel_name: k\nclc_version_min: 12\n[test]\nname: a b\n{SEVEN}!*/\n{KERNEL}",
    "mixed.cl": f'/*!\n[config]\nkernel_name: k\n[test]\nname: say "\\ hi\n{SEVEN.replace("7", "8")}'
                f"[test]\nname: Twin\n{SEVEN}[test]\nname: twin\nlocal_size: 9999999 1 1\n[test]\n{SEVEN}!*/\n{KERNEL}",
    "built.cl": KERNEL,
    "bad.cl": "/*!\n[config]\nnmae: x\n!*/\n" + KERNEL,
    "other.program_test": f"[config]\nkernel_name: k\n[test]\nname: other\n{SEVEN}",
}
GOOD = ['PIGLIT: {"subtest": {"a b" : "pass"}}', 'PIGLIT: {"result": "pass" }']
SKIP = ['PIGLIT: {"result": "skip" }']
FAIL = ['PIGLIT: {"result": "fail" }']


class Protocol(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = folder_with(self, FILES)
        self.tester = self.folder / "cl-program-tester"
        self.tester.symlink_to(gpucheck())

    def said(self, *words: str, env: Variables = POCL, tester: Path | None = None) -> tuple[int, list[str]]:
        done = run(tester or self.tester, *words, env=env, cwd=self.folder)
        return done.code, [line for line in done.output.splitlines() if line.startswith("PIGLIT:")]

    def test_by_name_or_by_flag(self) -> None:
        self.assertEqual(self.said("good.cl"), (0, GOOD))
        self.assertEqual(self.said("good.cl", "--piglit", tester=gpucheck()), (0, GOOD))
        self.assertEqual(self.said("good.cl", tester=gpucheck()), (0, []))

    def test_each_test_has_a_line_and_a_name_of_its_own(self) -> None:
        code, lines = self.said("mixed.cl")
        self.assertEqual(code, 1)
        self.assertEqual([json.loads(line[7:]) for line in lines], [
            {"subtest": {'say "\\ hi': "fail"}}, {"subtest": {"Twin": "pass"}}, {"subtest": {"twin (2)": "skip"}},
            {"subtest": {"(null)": "pass"}}, {"result": "fail"}])

    def test_a_build_has_no_subtests(self) -> None:
        self.assertEqual(self.said("built.cl"), (0, GOOD[1:]))

    def test_skips_exit_with_zero(self) -> None:
        self.assertEqual(self.said("good.cl", env=NO_OPENCL), (0, SKIP))
        self.assertEqual(self.said("good.cl", "-version", "1.1"), (0, SKIP))
        self.assertEqual(self.said("good.cl", "-version", "3.1"), (0, SKIP))
        self.assertEqual(self.said("good.cl", env=POCL | {"PIGLIT_CL_VERSION": "1.1"}), (0, SKIP))

    def test_takes_versions_up_to_3(self) -> None:
        for version in ("2.1", "3.0"):
            self.assertEqual(self.said("good.cl", "-version", version), (0, GOOD))

    def test_refusals_fail(self) -> None:
        for words in ("bad.cl", "bad.cl -version 4.0", "gone.cl", "", ".", "good.cl built.cl", "good.cl -version x",
                      "good.cl -device", "good.cl -device none", "-platform Computing good.cl"):
            self.assertEqual(self.said(*words.split()), (1, FAIL), words)
        self.assertEqual(self.said("bad.cl", env=NO_OPENCL), (1, FAIL))
        self.assertEqual(self.said("good.cl", env=POCL | {"PIGLIT_CL_DEVICE": "no such"}), (1, FAIL))

    def test_flags(self) -> None:
        overruled = POCL | {"PIGLIT_CL_PLATFORM": "no such"}
        self.assertEqual(self.said("-unknown", "word", "good.cl", "-platform", "Portable", env=overruled), (0, GOOD))
        self.assertEqual(self.said("-config", "other.program_test", "bad.cl"),
                         (0, ['PIGLIT: {"subtest": {"other" : "pass"}}', GOOD[1]]))

    def test_several_devices_share_a_line(self) -> None:
        two = POCL | {"POCL_DEVICES": "basic pthread"}
        self.assertEqual(self.said("good.cl", env=two), (0, GOOD))
        # Their names differ from one PoCL to the next.
        name = re.findall(r"^opencl:1 +(.*)", run(gpucheck(), "--list-devices", env=two).output, re.M)[0]
        for words, devices in ((["-platform", "Port"], 2), (["-device", name[:-1]], 1)):
            self.assertIn(f"\n{devices} passed", run(self.tester, *words, "good.cl", env=two, cwd=self.folder).output)
