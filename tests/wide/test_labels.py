"""One driver in several builds or settings, kinds of device, the modes, and what a replay line carries."""

import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support.building import ROOT, program
from support.declarative import gpucheck
from support.opencl import faulty_driver
from support.running import Counts, environment, run
from support.runtimes import NO_OPENCL, POCL
from support.scripted import ScriptedCase, order

SETS = ("--env=one:SCRIPTED_DRIVERS=a1", "--env=two:SCRIPTED_DRIVERS=a1 b1", "--env=two:SCRIPTED_MODEL=Other")
PLAN = "a.x@pass a.y@pass"
SOURCE = "tests/programs/sanitize.c"


class Sets(ScriptedCase):
    def ids(self, *flags: str, **more: str) -> list[str]:
        return re.findall(r"^(fake:\S+)  ", self.play(PLAN, "--list-devices", *flags, **more).output, re.M)

    def test_each_set_has_its_own_drivers_and_devices(self) -> None:
        self.assertEqual(self.ids(*SETS, SCRIPTED_DRIVERS="c3"), ["fake:0@one", "fake:0@two", "fake:1@two"])
        self.assertEqual(self.ids("--env=plain", SETS[0]), ["fake:0@plain", "fake:0@one"])

    def test_choosing_by_label(self) -> None:
        for choice, ids in [("@two", ["fake:0@two", "fake:1@two"]), ("fake:0", ["fake:0@one", "fake:0@two"]),
                            ("fake:1@two", ["fake:1@two"]), ("fake@one", ["fake:0@one"]), ("@three", [])]:
            with self.subTest(choice):
                done = self.play(PLAN, *SETS, f"--device={choice}")
                self.assertEqual(sorted({place.split()[-1] for place in order(done)} - {"host"}), ids, done.output)

    def test_choosing_by_kind(self) -> None:
        self.assertEqual(self.ids("--env=c", "--env=g:SCRIPTED_GPU=1", "--device=GPU"), ["fake:0@g"])
        self.assertRegex(self.play(PLAN, "--list-devices", "--device=cpu", **POCL).output, r"\Aopencl:0 .*\n.*\nno device")
        self.expect(self.play(PLAN, "--device=gpu"), status=2, says='"gpu" matches no device')

    def test_spread_does_not_take_labels_for_identical_devices(self) -> None:
        flags = ("--env=a", "--env=b")
        self.assertEqual(order(self.play(PLAN, *flags, "--spread")), order(self.play(PLAN, *flags)))

    def test_bad_input(self) -> None:
        for flags, says in [(["--env=A=1"], "LABEL:NAME=VALUE"), (["--env=a:B"], "LABEL:NAME=VALUE"),
                            (["--env=memcheck"], "no tool's name"), (["--env=a:GPUCHECK_SEED=1"], "none of gpucheck's"),
                            (["--library=fake@a=x", "--library=fake@a=y"], "one file for each label"),
                            (["--env=a", "--env=b:SCRIPTED_DRIVERS=a0"], "no device under b"),
                            (["--env=a", "--in-process"], "has no labels"), (["--sanitize", "--in-process"], "exclude")]:
            with self.subTest(flags):
                self.expect(self.play(PLAN, *flags), status=2, says=says)


class Libraries(ScriptedCase):
    def setUp(self) -> None:
        super().setUp()
        self.program = program(SOURCE)
        self.flags = ["--quick", "--device=opencl"]
        for build, prefix in [("Before", "A"), ("after", "B")]:
            (self.folder / build).mkdir()
            shutil.copy(faulty_driver(f"{prefix}_"), self.folder / build / "libdriver.so")
            self.flags.append(f"--library=opencl={self.folder}/{build}/libdriver.so")

    def test_a_change_is_named_in_every_report(self) -> None:
        done = self.play("", *self.flags, "--filter=sound.*", "--json=r.json", "--junit=r.xml", "--html=r.html",
                         "--write-baseline=b.csv", B_WRONG_ELEMENT="1")
        self.expect(done, status=1, passed=1, failed=1,
                    says=["changed: sound.twin passed on opencl:0@before, and failed on opencl:0@after\n",
                          "/after/libdriver.so): 0 passed, 1 failed"])
        devices = json.loads((self.folder / "r.json").read_text())["devices"]
        self.assertEqual([(device["label"], Path(device["library"]).parent.name) for device in devices],
                         [("before", "Before"), ("after", "after")])
        self.assertIn("/Before/libdriver.so", ElementTree.parse(self.folder / "r.xml").findall(".//property")[0].attrib["value"])
        again = run("sh", "-c", re.findall("replay: (.*)", done.output)[0], env={"B_WRONG_ELEMENT": "1"})
        self.assertEqual(order(again), ["sound.twin on opencl:0@after"], again.output)

        baseline = (*self.flags, "--filter=sound.*", "--baseline=b.csv")
        self.expect(self.play("", *baseline, B_WRONG_ELEMENT="1"), status=0)
        self.expect(self.play("", *baseline, "--json=s.json", A_WRONG_ELEMENT="1"), status=1, failed=2)
        diff = run(gpucheck(), "diff", "r.json", "s.json", cwd=self.folder)
        self.assertRegex(diff.output, r"(?s)/after/libdriver.so.*BETTER +sound.twin on opencl@after .*WORSE +\S+ on opencl@before")

    def test_they_vote(self) -> None:
        done = self.play("", *self.flags, "--filter=other.agreement", B_WRONG_ELEMENT="1")
        self.expect(done, status=1, failed=2, says="differs from opencl:0@after")


class Modes(unittest.TestCase):
    def test_the_summary_names_a_workaround_once_and_verbatim_has_none(self) -> None:
        flags, env = (f"--library=opencl={faulty_driver('A_')}", "--device=opencl", "--filter=sound.*"), {"A_NO_BINARIES": "1"}
        # The first process compiles. The others take turns to make a binary, and to have it refused.
        output = run(program(SOURCE), *flags, "--repeat=5", "--isolate", "--jobs=1", env=POCL | env).output
        self.assertEqual(len(re.findall("^note: a workaround on opencl:0: .*since the driver refused", output, re.M)), 1, output)
        self.assertNotIn("workaround", run(program(SOURCE), *flags, "--verbatim", env=POCL | env).output)

    def test_verbatim_can_be_set_in_the_source(self) -> None:
        built, flags = program(SOURCE, "-DGPUCHECK_VERBATIM"), ("--device=opencl", "--filter=found.stray_read")
        run(built, *flags).assert_passed()
        self.assertEqual(run(built, *flags, "--verbatim=0").counts(), Counts(failed=1))

    def test_the_replay_line_carries_what_chose_the_driver(self) -> None:
        env = {"OCL_ICD_VENDORS": str(faulty_driver("A_")), "POCL_EXTRA_BUILD_FLAGS": "-DA -DB", "A_NAME": "Chosen", "A_HOLLOW": "1"}
        line = re.findall("replay: (.*)", run(program(SOURCE), "--filter=sound.*", env=env | {"CUDA_HOME": "/cuda"}).output)[0]
        self.assertNotIn("CUDA_HOME", line)
        self.assertIn("POCL_EXTRA_BUILD_FLAGS='-DA -DB' ", line)
        self.assertIn("(Chosen)", run("sh", "-c", line, env=NO_OPENCL | {"A_NAME": "Chosen"}).output)


class Bisecting(ScriptedCase):
    def test_the_manuals_recipe_skips_commits_at_which_nothing_ran(self) -> None:
        recipe = re.findall(r"^    git bisect run sh -c '(.*?)'", (ROOT / "docs/ci.md").read_text(), re.M | re.S)[0]

        def git(*words: str) -> str:
            return subprocess.run(["git", "-c", "user.name=n", "-c", "user.email=n@example.com", *words], cwd=self.folder,
                                  env=environment(self.variables("", {})), capture_output=True, text=True).stdout

        git("init")
        (self.folder / "Makefile").write_text("all:\n\t@test ! -e broken\n")
        states = ["good", "good", "good", "no build", "no driver", "no device", "good", "first bad"]
        for number, state in enumerate(states):
            (self.folder / "broken").touch() if state == "no build" else (self.folder / "broken").unlink(missing_ok=True)
            drivers, plan = "a0" if state == "no device" else "a1", "fail" if "bad" in state else "pass"
            fault = "SCRIPTED_FAULT=open:crash" if state == "no driver" else ""
            (self.folder / "tests").write_text(f"#!/bin/sh\n{fault} SCRIPTED_DRIVERS={drivers} PLAN=math.sin@{plan} {self.program} $* # {number}\n")
            (self.folder / "tests").chmod(0o755)
            git("add", "-A")
            git("commit", "-m", state)
            (self.folder / ".git/info/exclude").write_text("log\nmarks\n")
        git("bisect", "start", "HEAD", "HEAD~7")
        self.assertRegex(git("bisect", "run", "sh", "-c", recipe), r"(?s)is the first bad commit.*\n    first bad\n")
        self.assertCountEqual(re.findall(r"# skip: \S+ (.*)", git("bisect", "log")), ["no build", "no driver", "no device"])
