"""With parts left out, the rest builds without a warning and works, and asking for a missing part is an error."""

import shutil
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from support.building import ROOT, WARNINGS, compile_c
from support.cuda import dry_cuda
from support.level_zero import stand_in
from support.running import Counts, run
from support.suites import NOT_OPENCL, assert_conforms, sources_of
from wide.test_cuda import real_hiprtc

BACKENDS = {"OPENCL": "opencl", "CUDA": "cuda", "HIP": "hip", "LEVEL_ZERO": "level-zero"}
FEATURES = ["FILES", "CAPTURE", "ACCURACY"]
IMPLEMENTATION = "tests/programs/implementation.c"


def link(sources: Sequence[str], implementation: Path) -> Path:
    """The tests are compiled with no macro, as in a project that sets them for one file only."""
    objects = [compile_c("tests.o", [source], ["-c", "-DGPUC_IMPLEMENTED"]) for source in sources]
    return compile_c("parts", [*objects, implementation])


class PartsCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def without(self, parts: Sequence[str]) -> Path:
        macros = [f"-DGPUCHECK_NO_{part}" for part in parts]
        in_cpp = run("clang++", "-std=c++17", "-xc++", *WARNINGS, *macros, "-I.", "-fsyntax-only", IMPLEMENTATION)
        self.assertEqual((in_cpp.code, in_cpp.output), (0, ""))
        return compile_c("implementation.o", [IMPLEMENTATION], ["-c", *macros])

    def check_backends(self, implementation: Path, out: Sequence[str], opencl_tests: str) -> None:
        conformance = link(sources_of("conformance"), implementation)
        signatures = link(["tests/programs/cuda/signatures.c"], implementation)
        for part in BACKENDS.keys() & out:
            refused = run(conformance, f"--device={BACKENDS[part]}")
            self.assertEqual((refused.code, f"GPUCHECK_NO_{part}" in refused.output), (2, True), refused.output)
        if "OPENCL" not in out:
            may_skip = [*NOT_OPENCL, "*.fp16", "*.sub_groups", "*.uneven_groups"]
            assert_conforms(run(conformance, "--device=opencl", f"--filter={opencl_tests}"), may_skip)
        if "LEVEL_ZERO" not in out:
            run(conformance, "--jobs=1", f"--filter={opencl_tests}", env=stand_in()).assert_passed()
        if "CUDA" not in out:
            run(signatures, "--filter=cpp.signatures/0", env=dry_cuda()).assert_passed()
        if "HIP" not in out:
            flag, variables = real_hiprtc()[-1]
            run(signatures, "--filter=cpp.signatures/0", flag, env=variables).assert_passed()

    def check_features(self, implementation: Path, out: Sequence[str]) -> None:
        program = link(["tests/programs/parts.c"], implementation)
        for part, chosen in ("ACCURACY", "accuracy.doubles"), ("FILES", "-accuracy.*:wrong.*"):
            done = run(program, "--device=opencl", f"--filter={chosen}")
            if part in out:
                self.assertEqual((done.code, f"GPUCHECK_NO_{part}" in done.output), (1, True), done.output)
            else:
                done.assert_passed()
        done = run(program, "--device=opencl", "--filter=wrong.on_purpose", f"--capture={self.folder}/captured")
        if "CAPTURE" in out:
            self.assertEqual((done.code, "GPUCHECK_NO_CAPTURE" in done.output), (2, True), done.output)
        else:
            self.assertEqual((done.counts(), len(list(self.folder.glob("captured/*.cl")))), (Counts(failed=1), 1))


class EachAlone(PartsCase):
    def test_backends(self) -> None:
        for part in BACKENDS:
            with self.subTest(part):
                self.check_backends(self.without([part]), [part], opencl_tests="opencl_c.offsets")

    def test_features(self) -> None:
        for part in FEATURES:
            with self.subTest(part), tempfile.TemporaryDirectory() as folder:
                self.folder = Path(folder)
                self.check_features(self.without([part]), [part])


class OneBackend(PartsCase):
    def test_by_macros(self) -> None:
        for kept in BACKENDS:
            out = [part for part in [*BACKENDS, *FEATURES] if part != kept]
            with self.subTest(kept):
                self.check_backends(self.without(out), out, opencl_tests="*")

    def test_a_slim_header_lacks_their_code(self) -> None:
        out = ["CUDA", "HIP", "LEVEL_ZERO", *FEATURES]
        made = run("make", "slim", f"WITHOUT={' '.join(out)} WINDOWS")
        self.assertEqual(made.code, 0, made.output)
        header = ROOT / "build/slim/gpucheck.h"
        for word in ["cuDeviceGetCount", "amd_comgr", "zeInit", "windows.h", "==== src/parts/files/parse"]:
            self.assertIn(word, (ROOT / "gpucheck.h").read_text())
            self.assertNotIn(word, header.read_text())
        # A quoted include looks beside its file first.
        implementation = compile_c("slim.o", [shutil.copy(ROOT / IMPLEMENTATION, header.parent)], ["-c"])
        self.check_backends(implementation, out, opencl_tests="opencl_c.offsets")
        self.check_features(implementation, out)

    def test_a_misspelt_part_is_refused(self) -> None:
        made = run("make", "slim", "WITHOUT=CUDAA")
        self.assertEqual((made.code, "no part named CUDAA" in made.output), (2, True), made.output)
