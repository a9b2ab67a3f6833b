"""The compile cache on the other runtimes and backends."""

import shutil
import unittest

from support import level_zero
from support.cache import Project, check_edits
from support.cuda import TOOLKIT_LIBRARIES, dry_cuda
from support.runtimes import OPENCL


class OpenCl(unittest.TestCase):
    def test_edits(self) -> None:
        for name in ("pocl7", "intel", "rusticl", "clover", "oclgrind"):
            with self.subTest(name):
                check_edits(self, OPENCL[name], "--device=opencl")

    def test_what_drivers_store_stays_under_the_limit(self) -> None:
        for name in "pocl", "pocl7", "rusticl":
            with self.subTest(name):
                project = Project(self, env=OPENCL[name], flags=("--device=opencl", "--cache-size=1"))
                home = project.folder / "home"
                project.env = project.env | {"XDG_CACHE_HOME": str(home)}
                project.expect(1, "miss")
                self.assertEqual([path for path in home.rglob("*") if path.is_file()], [])
                drivers = next(project.cache.glob("*/drivers" + "/_" * 8))
                self.assertTrue(any(drivers.iterdir()) or name == "rusticl")  # Mesa's index alone is over the limit
                project.write("precious/file", "")
                (drivers / "old").mkdir()
                (drivers / "old" / "link").symlink_to(project.folder / "precious")
                (drivers / "old" / "code").write_bytes(bytes(1000 << 10))
                project.expect(1, "miss", LANGUAGE="another")
                project.expect(1, "unused", "--no-cache")
                files = [path for top in (home, project.cache) for path in top.rglob("*") if path.is_file()]
                self.assertLessEqual(sum(path.stat().st_size for path in files), 1 << 20)
                self.assertEqual([path for path in files if home in path.parents and path.stat().st_size], [])
                self.assertTrue((project.folder / "precious" / "file").exists())

    def test_a_folder_that_others_may_write_is_named(self) -> None:
        project = Project(self)
        self.assertNotIn("chmod", project.expect(1, "miss").output)
        [own] = project.cache.iterdir()
        own.chmod(0o770)
        self.assertEqual(project.run().output.count(f"gpucheck: nothing is saved in {own},"), 1)
        self.assertNotIn("chmod", project.run("--no-cache").output)

    def test_pocl_without_its_own_cache(self) -> None:
        project = Project(self)
        project.expect(1, "miss")
        shutil.rmtree(next(project.cache.glob("*/drivers")))
        project.expect(1, "hit")
        project.expect(1, "miss", POCL_KERNEL_CACHE="0")
        project.expect(1, "hit", POCL_KERNEL_CACHE="0")

    def test_pocl_exports_a_larger_program_when_it_comes_up_again(self) -> None:
        many = "".join(f"kernel void k{i}(void) {{}}\n" for i in range(4))
        for more in many, "kernel void waits(void) { barrier(CLK_LOCAL_MEM_FENCE); }":
            project = Project(self, f"#define VALUE 1\n{more}")
            sizes = []
            for outcome in ("miss", "hit", "hit"):
                project.expect(1, outcome)
                sizes.append(max(entry.stat().st_size for entry in project.entries()))
            self.assertTrue(10 * sizes[0] < sizes[1] == sizes[2], sizes)


class Others(unittest.TestCase):
    def test_level_zero_by_ocloc(self) -> None:
        check_edits(self, level_zero.stand_in(ocloc=True), "--device=level-zero")

    def test_level_zero_notices_another_clang(self) -> None:
        project = check_edits(self, level_zero.stand_in(), "--device=level-zero")
        path = f"{project.folder}/bin:/usr/bin"
        project.expect(1, "miss", PATH=path)
        project.write("bin/clang-15", '#!/bin/sh\nsed "s/= VALUE/= 3/" | exec /usr/bin/clang-15 "$@"\n')
        (project.folder / "bin" / "clang-15").chmod(0o755)
        project.expect(3, "stale", PATH=path)

    def test_a_header_deep_in_the_toolkit(self) -> None:
        project = Project(self, "#include <cub/block/value.cuh>", dry_cuda(), ("--device=cuda",), "cu")
        project.write("toolkit/include/cuda_fp16.h", "")
        project.write("toolkit/lib64/.keep", "")
        for library in TOOLKIT_LIBRARIES.glob("libnvrtc*.so.*"):
            shutil.copy(library, project.folder / "toolkit" / "lib64", follow_symlinks=False)
        for value, outcome in (1, "miss"), (0, "hit"), (2, "stale"):
            if value:
                project.write("toolkit/include/cccl/cub/block/value.cuh", f"#define VALUE {value}")
            self.assertIn(f"cache {outcome}: CUDA C++", project.run(CUDA_HOME=str(project.folder / "toolkit")).output)

    def test_a_hit_does_not_load_nvrtc(self) -> None:
        project = Project(self, env=dry_cuda() | {"LD_DEBUG": "files"}, flags=("--device=cuda", "--in-process"), ending="cu")
        for outcome in ("miss", "hit"):
            done = project.run()
            self.assertIn("launched _Z1kPif", done.output)
            self.assertEqual("libnvrtc" in done.output, outcome == "miss")
            self.assertIn(f"cache {outcome}: CUDA C++", done.output)
