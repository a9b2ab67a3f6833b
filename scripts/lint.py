"""Lints the given files, or all code. With --format it rewrites them with clang-format instead."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDERS = ["include", "src", "backends", "cli", "examples", "tests", "bench", "scripts", "packaging"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wsign-conversion", "-Wdouble-promotion",
          "-Wcast-qual", "-Wformat=2", "-Wundef", "-Wvla", "-Werror", "-fsyntax-only", "-I."]
AS_C = ["-x", "c", "-std=c11", "-Wstrict-prototypes", "-Wmissing-prototypes"]
AS_CPP = ["-x", "c++", "-std=c++17"]
# Stand-in drivers and the checks of our declarations include the vendors' headers.
VENDOR = ["-isystem", ".deps/cuda/targets/x86_64-linux/include", "-D__HIP_PLATFORM_AMD__",
          "-isystem", ".deps/unified-runtime/include", "-fdouble-square-bracket-attributes"]
# Copies of what earlier releases shipped, which must stay as they were.
RELEASED = Path("tests/released")
MINGW = "x86_64-w64-mingw32"


def tidy(path: Path) -> list[str]:
    language = "-std=c++17" if path.suffix == ".cpp" else "-std=c11"
    command = ["clang-tidy", "--quiet", str(path), "--", language, "-I.", *VENDOR]
    if "windows" in str(path):
        command.append(f"--target={MINGW}")
    # The parts are linted one by one, so programs are read without the implementation inside them.
    uses_internals = path.parts[:2] in (("tests", "unit"), ("bench", "compare.c"))
    uses_internals |= path.name == "windows.c"
    return command if uses_internals else [*command, "-DGPUC_IMPLEMENTED"]


def commands(paths: list[Path], everything: bool) -> list[list[str]]:
    code = [path for path in paths if path.suffix != ".py"]
    parts = [str(path) for path in code if path.parts[0] in ("src", "backends") and path.suffix == ".c"]
    windows = [part for part in parts if "/windows/" in part]
    parts = [part for part in parts if part not in windows]
    found = []
    if code:
        found.append(["clang-format", "--dry-run", "--Werror", *map(str, code)])
    if parts:
        found.append(["gcc", *STRICT, *AS_C, *parts])
    if parts and not everything:  # otherwise g++ reads them in the header
        found.append(["g++", *STRICT, *AS_CPP, *parts])
    if cli := [str(path) for path in code if path.parts[0] == "cli" and path.suffix == ".c"]:
        found.append(["gcc", *STRICT, *AS_C, *cli])
    if windows:
        found.append([f"{MINGW}-gcc", *STRICT, *AS_C, *windows])
    if everything:
        found.append([sys.executable, "scripts/layout.py"])
        whole = ["-DGPUCHECK_MAIN", "gpucheck.h", "-Wno-unused-macros"]
        found += [[compiler, *STRICT, *AS_C, *whole] for compiler in ("gcc", "clang")]
        found += [[compiler, *STRICT, *AS_CPP, *whole] for compiler in ("g++", "clang++")]
        found += [[f"{MINGW}-gcc", *STRICT, *AS_C, *whole], [f"{MINGW}-g++", *STRICT, *AS_CPP, *whole]]
    if len(code) < len(paths):
        # bench and tests each have a module named corpus, so one run cannot take both.
        for folders in ["tests", "scripts", "packaging"], ["bench"]:
            found.append(["mypy", "--strict", "--no-error-summary", f"--cache-dir=build/mypy/{folders[0]}", *folders])
    # The many short commands come last, so that no core idles while a long one ends.
    return found + [tidy(path) for path in code if path.suffix != ".h"]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(" ".join(command[:4]), done.stdout, done.stderr, sep="\n", flush=True)
    return done.returncode == 0


def main() -> int:
    named = [Path(word) for word in sys.argv[1:] if word != "--format"]
    roots = named or [Path(folder) for folder in FOLDERS]
    paths = sorted(path for root in roots for path in [root, *root.rglob("*")]
                   if path.suffix in (".c", ".h", ".cpp", ".py") and RELEASED not in path.parents)
    if "--format" in sys.argv:
        return subprocess.call(["clang-format", "-i", *(str(path) for path in paths if path.suffix != ".py")])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(passes, commands(paths, not named))).count(False)
    print(f"lint: {len(paths)} files, {failed} commands failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
