"""Real build and test tools each see a pass, a failure, a crash and a skip for what they are, on PoCL."""

import json
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

from support.building import ROOT, program
from support.reports import ReportCase
from support.running import Run, run
from support.runtimes import NO_OPENCL, POCL

SOURCE = "tests/programs/verdicts.c"
NAMES = ["matrix.passes", "matrix.fails", "driver.crashes", "driver.skips"]
LIT = "/usr/lib/llvm-15/build/utils/lit/lit.py"
NO_DEVICE = NO_OPENCL | {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}


class ToolCase(ReportCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(program(SOURCE), self.folder / "KernelTests")

    def tool(self, *words: str | Path, **more: str) -> Run:
        return run(*words, env=POCL | more, cwd=self.folder)


class CTest(ToolCase):
    def test_discovered_tests(self) -> None:
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.18)
            project(verdicts C)
            enable_testing()
            include(GoogleTest)
            add_executable(verdicts "{ROOT / SOURCE}")
            target_include_directories(verdicts PRIVATE "{ROOT}")
            gtest_discover_tests(verdicts XML_OUTPUT_DIR xml)""")
        self.expect(self.tool("cmake", "-B", "build"), status=0)
        self.expect(self.tool("cmake", "--build", "build", **NO_DEVICE), status=0)
        for variables, words in (POCL, ["Passed", "Failed", "Failed", "Skipped"]), (NO_DEVICE, ["Failed"] * 4):
            result = self.tool("ctest", "--test-dir", "build", "--output-on-failure", **variables)
            self.assertNotEqual(result.code, 0)
            self.assertEqual(re.findall(r"Test #\d: (\S+) \.+[ *]+(\w+)", result.output), list(zip(NAMES, words)))
            self.assertIn("no device" if variables is NO_DEVICE else "crashed with SIGSEGV", result.output)
        self.assertEqual(self.cases("build/xml/matrix.fails.xml"), {"matrix.fails": "failure"})


class Meson(ToolCase):
    def test_each_protocol(self) -> None:
        self.write("meson.build", f"""
            project('verdicts')
            tests = find_program('KernelTests')
            foreach name : {NAMES}
                test('exitcode-' + name, tests, args: '--filter=' + name)
                test('gtest-' + name, tests, args: '--filter=' + name, protocol: 'gtest')
                test('tap-' + name, tests, args: ['--filter=' + name, '--tap'], protocol: 'tap')
            endforeach""")
        self.expect(self.tool("meson", "setup", "build"), status=0)
        self.assertNotEqual(self.tool("meson", "test", "-C", "build").code, 0)
        seen = {test["name"]: test["result"] for test in map(json.loads, self.lines("build/meson-logs/testlog.json"))}
        for protocol, skip in ("exitcode", "SKIP"), ("gtest", "OK"), ("tap", "SKIP"):
            # Meson calls a TAP program that exits non-zero an error.
            results = [seen[f"{protocol}-{name}"].replace("ERROR", "FAIL") for name in NAMES]
            self.assertEqual(results, ["OK", "FAIL", "FAIL", skip], protocol)
        log = ElementTree.parse(self.folder / "build/meson-logs/testlog.junit.xml")
        self.assertIsNotNone(log.find(".//testcase[@name='skips']/skipped"))
        self.assertIsNotNone(log.find(".//testcase[@name='crashes']/failure[@type='crashed']"))


class Lit(ToolCase):
    def test_shuffled_shards(self) -> None:
        self.write("lit.cfg",
                   "import lit.formats, os\nconfig.name = 'verdicts'\nconfig.environment.update(os.environ)\n"
                              "config.test_format = lit.formats.GoogleTest('.', 'Tests')\n")
        result = self.tool(sys.executable, LIT, "-v", "--order=random", "--show-pass", "--show-skipped", ".")
        self.expect(result, status=1, says=["crashed with SIGSEGV", "never written"])
        self.assertNotIn("UNRESOLVED", result.output)
        groups = re.findall(r"^(\w+) Tests \(\d\):\n((?:  .*\n)+)", result.output, re.M)
        seen = {f"{suite}.{name}": word for word, lines in groups for suite,
                name in re.findall(r"/(\w+)/(\w+)\n", lines)}
        self.assertEqual(seen, dict(zip(NAMES, ["Passed", "Failed", "Failed", "Skipped"])), result.output)


class Prove(ToolCase):
    def prove(self, *flags: str, **more: str) -> Run:
        return self.tool("prove", "--exec", "", "--directives", "./KernelTests", "::", "--tap", *flags, **more)

    def test_a_whole_run_and_its_parts(self) -> None:
        result = self.prove()
        self.expect(result, status=1, says=["Failed tests:  2-3", "less 1 skipped subtest: 1 okay"])
        self.assertNotIn("Parse errors", result.output)
        self.expect(self.prove("--filter=*skips"), status=0, says="# SKIP")
        self.expect(self.prove("--shard=5/5"), status=0, says="this shard is empty")
        self.expect(self.prove("--filter=*passes", **NO_DEVICE), status=1, says="Failed test:  1")
        self.expect(self.prove("--baseline", self.write("b.csv", "matrix.fails,Fail\ndriver.crashes,Crash")), status=0,
                    says="# TODO")


class Bazel(ToolCase):
    """Bazel's own test rules fetch rules_cc, and every test fetches coverage tools. Neither is needed here."""

    def test_shards_and_filters(self) -> None:
        (self.folder / "coverage").mkdir()
        self.write("coverage/WORKSPACE", "")
        self.write("coverage/BUILD",
                   "filegroup(name = 'coverage_report_generator', visibility = ['//visibility:public'])")
        self.write("WORKSPACE", "")
        self.write("rule.bzl", "def _link(ctx):\n"
                               "    link = ctx.actions.declare_file(ctx.label.name)\n"
                               "    ctx.actions.symlink(output = link, target_file = ctx.file.program,"
                               " is_executable = True)\n"
                               "    return DefaultInfo(executable = link)\n"
                               "program_test = rule(_link, test = True,"
                               " attrs = {'program': attr.label(allow_single_file = True)})\n")
        self.write("BUILD",
                   "load(':rule.bzl', 'program_test')\n"
                   "program_test(name = 'all_tests', program = 'KernelTests', shard_count = 5)\n")
        command = ["bazel", "--batch", f"--output_user_root={self.folder}/.out", "test", "//:all_tests",
                   "--test_env=OCL_ICD_VENDORS",
                   "--experimental_repository_disable_download",
                   f"--override_repository=remote_coverage_tools={self.folder}/coverage"]
        self.expect(self.tool(*command), status=3, says="FAILED in 2 out of 5")
        shards = [self.cases(f"bazel-testlogs/all_tests/shard_{k}_of_5/test.xml") for k in range(1, 6)]
        self.assertEqual(shards, [{f"{name} on opencl:0": held} for name,
                                  held in zip(NAMES, ["", "failure", "error", "skipped"])] + [{}])
        self.expect(self.tool(*command, "--test_filter=*.passes:*.skips"), status=0, says="PASSED")
