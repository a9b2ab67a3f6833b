"""The compile cache, on PoCL. tests/unit/cache.c has the details of keys and of the folder."""

import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.building import ROOT
from support.cache import BLOCK, Project, check_edits, look_ups
from support.opencl import faulty_driver
from support.runtimes import POCL


def on_faulty_driver(test: unittest.TestCase, head: str = "#define VALUE 1") -> Project:
    """This driver lets PoCL's own cache answer, so a miss is quick."""
    return Project(test, head, {"OCL_ICD_VENDORS": str(faulty_driver("CI_FAULTY_"))})


class Keys(unittest.TestCase):
    def test_an_edited_include_is_compiled(self) -> None:
        check_edits(self, POCL, "--device=opencl")

    def test_no_header_is_found_from_the_drivers_copy_of_the_source(self) -> None:
        for head in '#include "../../../value.h"', '#define NAME "../../../value.h"\n#include NAME':
            project = Project(self, head)
            project.write("value.h", "#define VALUE 2")
            project.write("k/1/2/3/.keep", "")
            project.write_kernel(head, "-I k/1/2/3")
            self.assertIn("file not found", project.run().output)
            project.write("k/value.h", "#define VALUE 1")
            project.run().assert_passed()

    def test_a_hit_compiles_nothing_and_still_checks_arguments(self) -> None:
        project = on_faulty_driver(self)
        project.expect(1, "miss")
        log = project.folder / "calls"
        project.expect(1, "hit", CI_FAULTY_LOG=str(log), SSH_TTY="other", PWD="/", MALLOC_PERTURB_="7",
                       TMPDIR=str(project.folder), XDG_CACHE_HOME=str(project.folder), TEST_TARGET="//a:b")
        self.assertIn("clCreateProgramWithBinary", log.read_text())
        self.assertNotIn("clCreateProgramWithSource", log.read_text())
        source = project.folder / "k" / "k.cl"
        source.write_text(source.read_text().replace("1 float 0", "1 double 0"))
        for outcome in ("miss", "hit"):
            done = project.run()
            self.assertEqual((done.code, look_ups(done)), (1, {outcome}), done.output)
            self.assertRegex(done.output, r"real zero.*4 bytes")

    def test_a_changed_compiler_really_compiles_in_spite_of_the_drivers_cache(self) -> None:
        project = Project(self, "", {"OCL_ICD_VENDORS": str(faulty_driver())})
        late = project.folder / "lib" / "libcompiler.so"
        project.write("own cache/.keep", "")
        project.write("lib/.keep", "")
        project.env |= {"FAULTY_LATE": late.name, "LD_LIBRARY_PATH": str(late.parent),
                        "FAULTY_CACHE": str(project.folder / "own cache")}

        def rebuild(value: int) -> None:
            before = late.stat() if late.exists() else None
            subprocess.run(["cc", "-shared", "-x", "c", "-", "-o", late], check=True,
                           input=f'const char options[] = "-DVALUE={value}";'.encode())
            if before:
                os.utime(late, ns=(before.st_atime_ns, before.st_mtime_ns))

        rebuild(1)
        project.expect(1, "miss")
        project.expect(1, "hit")
        project.expect(1, "unused", "--no-cache")
        project.expect(2, "miss", FAULTY_OPTIONS="-DVALUE=2")
        rebuild(2)
        project.expect(2, "unused", "--no-cache")
        project.expect(2, "stale")
        project.expect(2, "hit")

    def test_joined_folders_hit_in_a_fresh_container(self) -> None:
        driver = faulty_driver("CI_FAULTY_")
        project = on_faulty_driver(self, '#include "value.h"')
        installed = Path(self.enterContext(tempfile.TemporaryDirectory())) / driver.name
        shutil.copy(driver, installed)
        project.env = {"OCL_ICD_VENDORS": str(installed)}
        moved = Project(self, '#include "value.h"', project.env)
        for value in 1, 2:
            project.write("k/value.h", f"#define VALUE {value}")
            project.cache = project.folder / f"job {value}"
            project.expect(value, "miss", HOSTNAME=f"job{value}", GITHUB_RUN_ID=str(value))
            shutil.copytree(project.cache, moved.cache, dirs_exist_ok=True)
        installed.unlink()
        shutil.copy(driver, installed)
        for value in 1, 2:
            moved.write("k/value.h", f"#define VALUE {value}")
            moved.expect(value, "hit", HOSTNAME="fresh", CI_JOB_ID="3")
        # The same size, time, inode and build id.
        before = installed.stat()
        installed.write_bytes(installed.read_bytes().replace(b"GCC: (", b"gcc: ("))
        os.utime(installed, ns=(before.st_atime_ns, before.st_mtime_ns))
        moved.expect(2, "stale", HOSTNAME="fresh")

    def test_piglits_files_need_no_probe_of_what_a_pointer_points_to(self) -> None:
        project = on_faulty_driver(self)
        project.write("k/k.cl", BLOCK.format("") + "typedef int whole; kernel void k(global whole *out, float x) { *out = 1; }")
        self.assertNotIn("miss: types", project.expect(1, "miss").output)

    def test_a_refusal_is_never_kept(self) -> None:
        project = on_faulty_driver(self)
        self.assertEqual(project.run(CI_FAULTY_NO_BUILDS="1").code, 1)
        project.expect(1, "miss")

    def test_a_kernel_that_crashes_the_compiler_spares_the_others(self) -> None:
        project = on_faulty_driver(self, "#define VALUE 1\nint f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 2); }\n"
                                         "kernel void recursive(global int *v) { *v = f(*v); }")
        self.assertRegex(project.expect(1, "miss").output, "it ran again: .* crashed .* a binary for the cache")
        self.assertNotIn("ran again", project.expect(1, "hit").output)

    def test_the_manual_lists_the_noise(self) -> None:
        table = (ROOT / "src" / "compile" / "cache.c").read_text().partition("starts[] = {")[2].partition("}")[0]
        manual = (ROOT / "docs" / "cache.md").read_text().partition("The noise is")[2].partition("\n\n")[0]
        self.assertEqual([name[:-1] if name[-1] == "=" else name + "*" for name in re.findall('"(.+?)"', table)],
                         re.findall("`(.+?)`", manual))


class Folder(unittest.TestCase):
    def test_runs_at_once_and_damaged_entries(self) -> None:
        project = on_faulty_driver(self)
        project.expect(1, "unused", "--no-cache")
        self.assertFalse(project.cache.exists())
        with ThreadPoolExecutor(8) as pool:
            for done in pool.map(lambda _: project.run(), range(8)):
                done.assert_passed()
        project.expect(1, "hit")
        cut, flipped, last = project.entries()
        self.assertEqual(cut.parent.stat().st_mode & 0o777, 0o700)
        cut.write_bytes(cut.read_bytes()[:-20])
        content = bytearray(flipped.read_bytes())
        content[-20] ^= 1
        flipped.write_bytes(content)
        last.write_bytes(b"")
        self.assertEqual(look_ups(project.expect(1, "miss")), {"miss"})
        project.expect(1, "hit")

    def test_a_restore_that_was_cut_short_is_harmless(self) -> None:
        project = Project(self)
        project.expect(1, "miss")
        saved = project.cache
        time.sleep(1.1)  # a copy is told from its original by its time

        def restore(name: str) -> list[Path]:
            project.cache = shutil.copytree(saved, project.folder / name)
            compiled = sorted(project.cache.rglob("*.so"))
            self.assertTrue(compiled)
            return compiled

        stamps = {path: path.stat().st_ctime_ns for path in restore("whole")}
        project.expect(1, "hit")
        self.assertEqual({path: path.stat().st_ctime_ns for path in stamps}, stamps)
        for lost in "nothing", "inventories/*", "drivers.lock":
            for path in restore(lost[:4]):
                os.truncate(path, 1024)
            for path in project.cache.glob(f"*/{lost}"):
                path.unlink()
            project.expect(1, "hit")

    def test_a_folder_that_takes_nothing_is_harmless(self) -> None:
        project = on_faulty_driver(self)
        project.cache.write_text("a file")
        for project.cache in (project.cache, Path("/proc/self/no such folder")):
            project.expect(1, "miss")
