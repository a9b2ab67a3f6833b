"""The README's example, built outside the checkout in each way that gpucheck is offered."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support.building import ROOT
from support.running import Counts, Run, run
from support.runtimes import POCL

EXAMPLE = re.findall(r"^```c\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)[0]
# It fails, so that a run which lost it cannot look right. The user's own include/interface.h must stay theirs.
ARCHIVED = """#include "gpucheck.h"
#if __has_include("include/interface.h")
#error gpucheck's parts are on the include path
#endif
GPUC_HOST_TEST(archived, kept) { GPUC_FAIL("version %s", GPUCHECK_VERSION); }
"""

CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.21)
project(user {enabled})
{finding}
set_source_files_properties(scale.c archived.c between.c PROPERTIES LANGUAGE {language})
gpucheck_add_test_library(archived archived.c)
add_library(between STATIC between.c)
target_link_libraries(between PRIVATE archived)
add_executable(scale scale.c)
target_link_libraries(scale PRIVATE gpucheck::{library} between)
"""

MESON_PROJECT = """project('user', 'c')
gpucheck = dependency('gpucheck', version: '=={version}')
archived = static_library('archived', 'archived.c', dependencies: gpucheck)
executable('scale', 'scale.c', link_whole: archived, dependencies: dependency('gpucheck-main'))
"""


def succeed(*command: str | Path, cwd: Path = ROOT, **variables: str) -> str:
    result = run(*command, cwd=cwd, env=POCL | {"MAKEFLAGS": ""} | variables)
    assert result.code == 0, f"{command}:\n{result.output}"
    return result.output


class Packaging(unittest.TestCase):
    top: Path
    archive: Path
    unpacked: Path
    prefix: Path
    version: str
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.top = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.archive = ROOT / re.findall(r"build/gpucheck-\S+\.tar\.gz", succeed("make", "dist"))[0]
        cls.version = cls.archive.name.removeprefix("gpucheck-").removesuffix(".tar.gz")
        succeed("tar", "xf", cls.archive, cwd=cls.top)
        cls.unpacked = cls.top / f"gpucheck-{cls.version}"

        repository = shutil.copytree(cls.unpacked, cls.top / "repository")
        for command in ["init -q -b main", "add .", "-c user.name=test -c user.email=test@localhost commit -qm all"]:
            succeed("git", *command.split(), cwd=repository)
        cls.url = repository.as_uri()

        # Staged and then moved, to a path with a space.
        succeed("make", "install", "CFLAGS=-O0", f"DESTDIR={cls.top}/a stage", "PREFIX=/opt/g", cwd=cls.unpacked)
        cls.prefix = (cls.top / "a stage/opt/g").rename(cls.top / "the prefix")

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=self.top))
        for name, text in {"scale.c": EXAMPLE, "archived.c": ARCHIVED, "between.c": "int between;\n"}.items():
            (self.folder / name).write_text(text)

    def expect_both_tests(self, program: str) -> None:
        result = run(self.folder / program, cwd=self.folder)
        self.assertEqual((result.code, result.counts()), (1, Counts(passed=1, failed=1)), result.output)
        self.assertIn("PASS blas.scale on opencl:0", result.output)
        self.assertIn(f"version {self.version}\n", result.reports("FAIL")["archived.kept"])

    def leave_main_to_a_library(self) -> None:
        (self.folder / "scale.c").write_text(EXAMPLE.removeprefix("#define GPUCHECK_MAIN\n"))

    def configure(self, finding: str, language: str, library: str = "gpucheck", enabled: str = "") -> Run:
        project = CMAKE_PROJECT.format(finding=finding, language=language, library=library, enabled=enabled or language)
        (self.folder / "CMakeLists.txt").write_text(project)
        return run("cmake", "-GNinja", "-Bout", f"-DCMAKE_PREFIX_PATH={self.prefix}", cwd=self.folder)

    def build_with_cmake(self, finding: str, language: str = "C", library: str = "gpucheck", enabled: str = "") -> None:
        if library == "main":
            self.leave_main_to_a_library()
        configured = self.configure(finding, language, library, enabled)
        self.assertEqual((configured.code, "Warning" in configured.output), (0, False), configured.output)
        succeed("ninja", "-Cout", cwd=self.folder)
        self.assertEqual(any((self.folder / "out").rglob("libgpucheck_main.a")), library == "main")
        self.expect_both_tests("out/scale")

    def test_the_archive_is_the_same_each_time(self) -> None:
        before = self.archive.read_bytes()
        self.archive.unlink()
        succeed("make", "dist")
        self.assertTrue(self.archive.read_bytes() == before)

    def test_pkg_config_and_a_whole_archive(self) -> None:
        path = f"{self.prefix}/share/pkgconfig"
        self.assertEqual(succeed("pkg-config", "--modversion", "gpucheck", PKG_CONFIG_PATH=path).strip(), self.version)
        (self.folder / "Makefile").write_text(
            "CFLAGS = $(shell pkg-config --cflags gpucheck)\n"
            "scale: scale.o archived.o\n\tar rc libarchived.a archived.o\n"
            "\tcc scale.o -Wl,--whole-archive libarchived.a -Wl,--no-whole-archive "
            "$(shell pkg-config --libs gpucheck) -o scale\n")
        succeed("make", cwd=self.folder, PKG_CONFIG_PATH=path)
        self.expect_both_tests("scale")

    def test_installing_from_a_clone(self) -> None:
        succeed("git", "clone", "-q", self.url, "clone", cwd=self.folder)
        succeed("make", "-Cclone", "install", "CFLAGS=-O0", f"PREFIX={self.folder}/local", cwd=self.folder)
        succeed("cc", "-Ilocal/include", "scale.c", "archived.c", "-o", "scale", cwd=self.folder)
        self.expect_both_tests("scale")

    def test_the_program_and_its_manual(self) -> None:
        program = self.prefix / "bin/gpucheck"
        self.assertEqual(succeed(program, "--version"), f"gpucheck {self.version}\n")
        run(program, self.unpacked / "examples/global_offsets.cl", cwd=self.folder).assert_passed()
        page = succeed("groff", "-man", "-ww", "-Tascii", "-P-cbou", self.prefix / "share/man/man1/gpucheck.1")
        self.assertNotIn("warning", page)
        self.assertRegex(page, r"SYNOPSIS\n +gpucheck \[flags\] FILE")
        for line in succeed(program, "--help").splitlines()[1:]:
            self.assertIn("".join(line.split()), "".join(page.split()))

    def test_find_package(self) -> None:
        self.build_with_cmake(f"find_package(gpucheck {self.version} EXACT REQUIRED)\nfind_package(gpucheck)",
                              library="main")

    def test_the_versions_that_find_package_takes(self) -> None:
        major, minor, _ = map(int, self.version.split("."))
        wanted = {"": 1, f"{major}.{minor}": 1, f"{major}.{minor + 1}": 0, "0.0.1": 0, "0.0.1...99": 1,
                  f"0.0.1...{self.version}": 1, f"0.0.1...<{self.version}": 0}
        lines = [f'find_package(gpucheck {version} QUIET)\nmessage("found ${{gpucheck_FOUND}}")' for version in wanted]
        output = self.configure("\n".join(lines), "C").output
        self.assertEqual(list(map(int, re.findall(r"^found (\d)", output, re.M))), list(wanted.values()), output)

    def test_add_subdirectory_raises_an_old_standard(self) -> None:
        self.build_with_cmake(f"set(CMAKE_CXX_STANDARD 11)\nadd_subdirectory({self.unpacked} gpucheck)",
                              language="CXX", library="main")

    def test_only_another_folder_has_c(self) -> None:
        (self.folder / "other").mkdir()
        (self.folder / "other/CMakeLists.txt").write_text("project(other C)\n")
        self.build_with_cmake(f"add_subdirectory(other)\nadd_subdirectory({self.unpacked} gpucheck)",
                              language="CXX", library="main")

    def test_the_language_is_enabled_afterwards(self) -> None:
        self.build_with_cmake(f"add_subdirectory({self.unpacked} gpucheck)\nenable_language(C)", library="main",
                              enabled="NONE")

    def test_fetch_content_from_git(self) -> None:
        self.build_with_cmake(f"include(FetchContent)\nFetchContent_Declare(gpucheck GIT_REPOSITORY {self.url} "
                              "GIT_TAG main)\nFetchContent_MakeAvailable(gpucheck)")

    def configure_meson(self, project: str, **variables: str) -> None:
        (self.folder / "meson.build").write_text(project)
        (self.folder / "subprojects").mkdir()
        (self.folder / "subprojects/gpucheck").symlink_to(self.unpacked)
        succeed("meson", "setup", "out", "--force-fallback-for=gpucheck", cwd=self.folder, **variables)

    def test_meson_needs_no_c_compiler_for_the_header(self) -> None:
        self.configure_meson("project('user', 'cpp')\ndependency('gpucheck')\n", CC="false")

    def test_meson_compiles_main_in_a_c99_project(self) -> None:
        self.configure_meson("project('user', 'c', default_options: ['c_std=c99'])\n"
                             "executable('archived', 'archived.c', override_options: ['c_std=c11'],\n"
                             "  dependencies: dependency('gpucheck-main', fallback: 'gpucheck'))\n")
        succeed("ninja", "-Cout", cwd=self.folder)
        self.assertEqual(run(self.folder / "out/archived", cwd=self.folder).counts(), Counts(failed=1))

    def test_meson_subproject(self) -> None:
        self.leave_main_to_a_library()
        (self.folder / "meson.build").write_text(MESON_PROJECT.format(version=self.version))
        (self.folder / "subprojects").mkdir()
        (self.folder / "subprojects/gpucheck.wrap").write_text(f"[wrap-git]\nurl = {self.url}\nrevision = main\n")
        self.assertNotIn("WARNING", succeed("meson", "setup", "out", "--force-fallback-for=gpucheck", cwd=self.folder))
        succeed("ninja", "-Cout", cwd=self.folder)
        self.expect_both_tests("out/scale")
