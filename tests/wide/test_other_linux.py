"""The unit tests, and the runner on its stand-in backend, on aarch64, 32-bit x86 and musl."""

import shlex
from pathlib import Path

from support.building import BUILD, ROOT, compile_c
from support.running import run
from support.scripted import BACKEND, ScriptedCase, notes


def loaded_from(folder: str, loader: str) -> list[str]:
    return [f"-Wl,--dynamic-linker={folder}/{loader}", f"-Wl,--disable-new-dtags,-rpath={folder}"]


class Musl(ScriptedCase):
    compiler = "musl-gcc"
    flags: list[str] = []
    emulator: list[str] = []
    units = "*"

    def build(self, name: str, sources: list[str], *flags: str) -> Path:
        program = compile_c(name, sources, [*self.flags, *flags], self.compiler)
        starter = self.folder / name
        starter.write_text(f'#!/bin/sh\nexec {shlex.join([*self.emulator, str(program)])} "$@"\n')
        starter.chmod(0o755)
        return starter

    def setUp(self) -> None:
        super().setUp()
        self.program = self.build("scripted", ["tests/programs/scripted.c", BACKEND], '-DSCRIPTED_NAME="fake"')

    def test_units(self) -> None:
        """Those that need no device, in one program: compiling is most of the cost."""
        sources = [path for path in sorted((ROOT / "tests/unit").glob("*.c")) if "GPUC_TEST" not in path.read_text()]
        joined = BUILD / f"units-{self.compiler}.c"
        joined.write_text("".join(f'#include "{source}"\n' for source in sources))
        result = run(self.build("units", [str(joined)], "-Wno-shadow"), f"--filter={self.units}", "--timeout=300")
        result.assert_passed()
        self.assertGreater(result.counts().passed, 30)

    def test_bad_tests_cost_only_themselves(self) -> None:
        result = self.play("a.segv@segv a.exit@exit a.hang@hasty,hang a.fork=child-fails a.flood=flood,fail "
                           "a.closed=close-high b.skip@skip b.x@transfer b.fresh@fresh")
        self.expect(result, status=1, passed=2, failed=6, skipped=1, says=["SIGSEGV", "exited with code 0", "timed out",
                    "in the child", "last line"])
        self.assertNotIn("ERROR", result.output)

    def test_a_plugin_and_a_driver_that_crashes(self) -> None:
        plugin = compile_c("plugged.so", [BACKEND], ["-shared", "-fPIC"], self.compiler)
        result = self.play("a.x@name,transfer", f"--plugin={plugin}", NO_SCRIPTED_BACKEND="1",
                           SCRIPTED_DRIVERS="a1 b1", SCRIPTED_FAULT="b:open:crash")
        self.expect(result, status=1, passed=1, says="SIGSEGV")
        self.assertEqual(notes(result, "plugged:0 is"), ["Card a0"])

    def test_an_interruption_and_a_kill_leave_nothing_running(self) -> None:
        for stop in ["terminate", "kill"]:
            (self.folder / "marks").unlink(missing_ok=True)
            process = self.start("a.p=pass a.x=child-hangs,mark,hang", "--jobs=1")
            self.wait_until(lambda: len(self.lines("marks")) == 2)
            getattr(process, stop)()
            self.assertEqual(self.finish(process).code, 143 if stop == "terminate" else -9)
            self.expect_marked_processes_gone()


class I686(Musl):
    compiler = "i686-linux-gnu-gcc"
    flags = loaded_from("/usr/i686-linux-gnu/lib", "ld-linux.so.2")


class Aarch64(Musl):
    compiler = "aarch64-linux-gnu-gcc"
    flags = [*loaded_from("/usr/aarch64-linux-gnu/lib", "ld-linux-aarch64.so.1"), "-Wl,--wrap=execve",
             str(ROOT / "tests/programs/qemu_execve.c")]
    emulator = ["qemu-aarch64"]
    # qemu-user turns vfork into fork, so posix_spawn cannot hear that a program is missing.
    # The other is too slow there.
    units = "*-tool.may_be_missing:nmse.finds_one_zero_*"
