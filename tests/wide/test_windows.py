"""The Windows port, under Wine."""

import ctypes
import random
import re
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from support.annotations import assert_as_annotated
from support.building import BUILD, ROOT, compile_c
from support.declarative import CLI
from support.running import Counts, Run, environment, run
from support.scripted import BACKEND
from support.suites import sources_of
from support.windows import MINGW, windows_program, wine_variables


def own_program() -> Path:
    return windows_program("windows", ["tests/programs/windows.c"])


def libgcc_folder() -> Path:
    return Path(run(f"{MINGW}-gcc", "-print-libgcc-file-name").output.strip()).parent


class UnderWine(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é日本"))).resolve()

    def wine(self, *command: str | Path, **more: str) -> Run:
        return run("wine", *command, env=wine_variables() | more, cwd=self.folder, timeout=300)


class Workers(UnderWine):
    def test_each_bad_test_is_blamed(self) -> None:
        result = self.wine(own_program(), "--filter=bad.*:streams.*", "--jobs=1", "--verbose")
        reasons = {"address": "access violation.*last words, é\\s+and no newline", "division": "division by zero",
                   "division_beside_a_driver": "crashed", "assertion": "failed assert.*zero",
                   "stack": "stack overflow", "exit": "exited with code 0", "hang": "timed out after 0.25 s",
                   "flood": "after the flood.*bytes left out"}
        self.assertEqual((result.code, result.counts()), (1, Counts(passed=2, failed=len(reasons))), result.output)
        for name, reason in reasons.items():
            self.assertRegex(result.reports("FAIL")[f"bad.{name}"], f"(?s){reason}")
        self.assertEqual(list(result.reports("FAIL")), [f"bad.{name}" for name in reasons])
        self.assertIn("heard again", result.output)
        self.assertNotIn("ERROR", result.output)

    def test_the_system_and_a_new_workers_surroundings(self) -> None:
        (self.folder / "这里").touch()
        result = self.wine(own_program(), "--filter=system.*", TRAIL="тропа")
        result.assert_passed()
        self.wine(own_program(), "--filter=place.*", TRAIL="тропа").assert_passed()

    def running_here(self) -> list[bytes]:
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                words = (process / "cmdline").read_bytes()
                if b"windows.exe" in words and (process / "cwd").readlink() == self.folder:
                    found.append(words)
            except OSError:
                continue
        return found

    def wait_until(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline, self.running_here())
            time.sleep(0.05)

    def test_nothing_outlives_a_run(self) -> None:
        for number in [signal.SIGKILL, signal.SIGINT]:
            (self.folder / "lingering").unlink(missing_ok=True)
            with subprocess.Popen(["wine", own_program(), "--filter=lingering.*"], cwd=self.folder,
                                  env=environment(wine_variables()), stdout=subprocess.PIPE) as process:
                self.wait_until((self.folder / "lingering").exists)
                self.assertEqual(len(self.running_here()), 3)
                process.send_signal(number)
                output = process.communicate(timeout=60)[0]
            self.wait_until(lambda: not self.running_here())
        self.assertEqual((process.returncode, b"interrupted" in output), (130, True), output)

    def test_the_replay_line_runs_in_cmd(self) -> None:
        first = self.wine(own_program(), "--filter=odd.*")
        line = re.findall(r"replay: (.*)", first.output)[0]
        (self.folder / "again.bat").write_text(f"@{line}\n", newline="\r\n")
        again = self.wine("cmd", "/c", "again.bat")
        self.assertEqual((again.counts(), again.reports("FAIL")), (Counts(failed=1), first.reports("FAIL")))

    def test_a_plugin_whose_drivers_crash_and_hang(self) -> None:
        plugin = compile_c("plugged.dll", [BACKEND], ["-shared"], f"{MINGW}-gcc")
        (self.folder / "模块.dll").write_bytes(plugin.read_bytes())
        for kind, text in [("crash", "exited with code 3"), ("hang", "timed out")]:
            result = self.wine(own_program(), "--plugin=./模块.dll", "--list-devices", "--device=plugged", "--timeout=3",
                               SCRIPTED_DRIVERS="a1 b1", SCRIPTED_FAULT=f"b:open:{kind}", SCRIPTED_LOG="log")
            self.assertEqual(result.code, 1, result.output)
            self.assertRegex(result.output, f"(?s)Card a0.*{text}")
        result = self.wine(own_program(), "--plugin=./模块.dll", "--list-devices", "--device=plugged", "--env=usual",
                           "--env=set:SCRIPTED_MODEL=Other", SCRIPTED_MODEL="First")
        self.assertRegex(result.output, "(?s)plugged:0@usual  First.*plugged:0@set  Other")

    def test_patterns_mean_what_they_do_to_glibc(self) -> None:
        libc, chance = ctypes.CDLL(None), random.Random(1)
        pieces = [*"aaabbb1 .-]()((||**+?", "[ab]", "[^a]", "[]a-c]", "[[:digit:]b]", "[b-a]", "[", "{2}", "{1,}",
                  "{,2}", "{2,1}", r"\.", r"\w", r"\S"]
        lines: list[str] = []
        expected: list[str] = []
        while len(lines) < 20000:
            middle = "".join(chance.choices(pieces, k=chance.randrange(7)))
            if len(re.findall(r"[)}*+?][*+?]|{", middle)) > 3:
                continue
            pattern = chance.choice(["{}", "^{}", "{}$", "^({})$"]).format(middle)
            subject = "".join(chance.choices("aaabbb1 .", k=chance.randrange(6)))
            compiled = ctypes.create_string_buffer(256)
            is_malformed = libc.regcomp(compiled, pattern.encode(), 1)
            expected.append("0" if is_malformed else "21"[libc.regexec(compiled, subject.encode(), 0, None, 0)])
            libc.regfree(compiled)
            lines.append(f"{pattern}\t{subject}\n")
        got = subprocess.run(["wine", own_program(), "--regex"], input="".join(lines), text=True, check=True,
                             stdout=subprocess.PIPE, env=environment(wine_variables())).stdout
        self.assertEqual([case for case in zip(lines, expected, got, strict=True) if case[1] != case[2]][:10], [])
        self.assertGreater(min(map(expected.count, "012")), 2000)


class OnPocl(UnderWine):
    def setUp(self) -> None:
        super().setUp()
        # PoCL is a Linux library, to which Z:/a is a relative path.
        (self.folder / "Z:").symlink_to("/")

    def test_the_interface_in_c_and_cpp(self) -> None:
        sources = sources_of("programs/api")
        for compiler in ["gcc", "g++"]:
            with self.subTest(compiler):
                assert_as_annotated(self.wine(windows_program("api", sources, compiler=compiler), "--jobs=1"), *sources)

    def test_the_program_and_its_cache_in_folders_of_any_name(self) -> None:
        (self.folder / "目录").mkdir()
        (self.folder / "目录/смещение.cl").write_bytes((ROOT / "examples/global_offsets.cl").read_bytes())
        command: list[str | Path] = [windows_program("gpucheck", CLI), "目录", "--cache-dir=кэш/a", "--jobs=1", "--trace",
                                     "--verbose", "--json=отчёт.json"]

        def look_ups(**more: str) -> set[str]:
            result = self.wine(*command, **more)
            result.assert_passed()
            return set(re.findall(r"cache.* (hit|miss|stale|unused)\b", result.output))

        self.assertEqual(look_ups(), {"miss"})
        self.assertIn("opencl:0", (self.folder / "отчёт.json").read_text())
        self.assertEqual(look_ups(), {"hit"})
        for entry in self.folder.glob("кэш/a/*/*"):
            self.assertEqual(entry.parent.stat().st_mode & 0o027, 0)
            entry.chmod(0o666)
        self.assertEqual(look_ups(), {"miss"})
        self.assertEqual(look_ups(SOME_DRIVER_SETTING="1"), {"miss"})

    def test_what_is_written_for_msvc_as_far_as_clang_takes_it(self) -> None:
        flags = [f"--target={MINGW}", "-fms-extensions", "-DGPUC_MSVC", "-Wno-unused", "-Wno-unused-parameter",
                 "-Wno-language-extension-token", f"-L{libgcc_folder()}"]
        for source in ["tests/unit/numbers.c", "examples/scale.c"]:
            self.wine(compile_c("msvc.exe", [source], flags, "clang")).assert_passed()

    def test_comparisons(self) -> None:
        self.wine(windows_program("compare", ["tests/unit/compare.c"])).assert_passed()

    def test_numbers_with_the_universal_c_runtime(self) -> None:
        specs = BUILD / "ucrt.specs"
        specs.write_text(run(f"{MINGW}-gcc", "-dumpspecs").output.replace("-lmsvcrt", "-lucrt"))
        # This gcc checks formats by msvcrt.dll's rules.
        program = windows_program("numbers", ["tests/unit/numbers.c"], "-D_UCRT", "-Wno-format", f"-specs={specs}")
        self.assertNotIn(b"msvcrt.dll", program.read_bytes())
        self.wine(program).assert_passed()
