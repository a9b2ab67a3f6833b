"""Which file a source means, and when it is read."""

import shutil
import subprocess
import unittest
from pathlib import Path

from support.building import ROOT, implementation, program
from support.declarative import folder_with
from support.opencl import faulty_driver, scratch_folder
from support.running import Run, run

TEST = """#define GPUCHECK_MAIN
#include "gpucheck.h"
GPUC_SOURCE_FILE(k, "k.cl");
GPUC_TEST(file, is_the_new_one) { GPUC_EXPECT_BUILD(k, ""); }
"""
NEW, OLD = "kernel void k(void) {}\n", "#error the old file\n"


def run_in(folder: Path, *command: str | Path) -> Run:
    """This driver lets PoCL's own cache answer, so a build is quick."""
    return run(*command, "--device=opencl", "--jobs=1", cwd=folder, env={"OCL_ICD_VENDORS": str(faulty_driver())})


class SourceFiles(unittest.TestCase):
    def test_each_build_gets_the_files_as_they_are_then(self) -> None:
        built = program("tests/programs/source_files.c", "-pthread")
        run_in(scratch_folder(self), built).assert_passed()
        run_in(scratch_folder(self), built, "--no-cache", "--filter=rewritten.source*").assert_passed()

    def test_a_pasted_name_that_the_working_folder_could_hide_fails(self) -> None:
        done = run_in(folder_with(self, {"pasted.h": "#define VALUE 6\n"}), program("tests/programs/source_files.c", "-pthread"),
                      "--filter=*pasted_name")
        self.assertEqual(done.code, 1, done.output)
        self.assertIn("pasting/pasted.h", done.output)

    def test_an_include_folder_may_start_at_the_c_file(self) -> None:
        test = TEST.replace('k, ""', r'k, "-I \"my lib/first\" -DTEXT=\"\\\"a b\\\"\" -Isecond"')
        outer = folder_with(self, {"top/t.c": test, "top/k.cl": "#include <a.h>\n#include <b.h>\n",
                                   "top/my lib/first/a.h": "typedef char has_text[sizeof TEXT == 4 ? 1 : -1];\n",
                                   "top/second/a.h": OLD, "top/second/b.h": NEW, "other/second/b.h": OLD})
        subprocess.run(["cc", f"-I{ROOT}", "-DGPUC_IMPLEMENTED", "t.c", implementation(), "-o", "t"], cwd=outer / "top",
                       check=True)
        run_in(outer, "top/t").assert_passed()
        self.assertIn("the old file", run_in(outer / "other", "../top/t").output)
        shutil.move(outer / "top/second", outer)
        self.assertIn("'b.h' file not found", run_in(outer / "top", "./t").output)

    def test_the_file_beside_the_c_file_wins_and_a_tie_fails(self) -> None:
        outer = folder_with(self, {"top/t.c": TEST, "top/k.cl": NEW, "top/build/k.cl": OLD})
        top = outer / "top"
        subprocess.run(["cc", f"-I{ROOT}", "-DGPUC_IMPLEMENTED", "t.c", implementation(), "-o", "build/t"], cwd=top,
                       check=True)

        def expect_tie() -> None:
            done = run_in(top, "build/t")
            self.assertEqual(done.code, 1, done.output)
            self.assertIn(f"{top}/build/k.cl or {top}/k.cl, which differ", done.output)

        for folder in top, top / "build", outer:
            run_in(folder, top / "build/t").assert_passed()
        with self.subTest("in a checkout within another"):
            for name, text in {"t.c": TEST, "k.cl": OLD, "top/.git": ""}.items():
                (outer / name).write_text(text)
            run_in(outer, top / "build/t").assert_passed()
        with self.subTest("two C files"):
            shutil.copy(top / "t.c", top / "build")
            expect_tie()
        with self.subTest("no C file"):
            for path in outer.rglob("t.c"):
                path.unlink()
            expect_tie()
        with self.subTest("equal files, with headers that differ and then agree"):
            for name, text in {"k.cl": '#include "k.h"\n', "build/k.cl": '#include "k.h"\n', "k.h": NEW, "build/k.h": OLD}.items():
                (top / name).write_text(text)
            expect_tie()
            (top / "build/k.h").write_text(NEW)
            run_in(top, "build/t").assert_passed()
