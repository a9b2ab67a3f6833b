"""Builds the C programs and libraries that tests run, once for each version of their inputs."""

import fcntl
import hashlib
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "tests"
DEPS = ROOT / ".deps"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
# Flags that mean nothing to the implementation, and those for which it is compiled once more.
UNNOTICED = re.compile("-l|-D(?!GPUC|_)|-pthread|-fmacro-prefix-map=")
SANITIZING = re.compile("-g$|-fsanitize=")


def is_current(output: Path, inputs: Sequence[Path]) -> bool:
    return output.exists() and all(path.stat().st_mtime_ns < output.stat().st_mtime_ns for path in inputs)


def can_share_implementation(paths: Sequence[Path], flags: Sequence[str], compiler: str) -> bool:
    """Whether it is a whole program that uses only the public names, and is built as several others are."""
    texts = [path.read_text() for path in paths if path.suffix == ".c" and ROOT / "tests/unit" not in path.parents]
    return (compiler in ("cc", "g++") and len(texts) == len(paths)
            and all(UNNOTICED.match(flag) or SANITIZING.match(flag) for flag in flags)
            and any(re.search("^#define GPUCHECK_MAIN", text, re.M) for text in texts))


def implementation(*flags: str, compiler: str = "cc") -> Path:
    """It takes most of a program's time to compile, so programs link this, and define GPUC_IMPLEMENTED."""
    return compile_c("implementation.o", ["tests/programs/implementation.c"], ["-c", *flags], compiler)


def compile_c(name: str, sources: Sequence[str | Path], flags: Sequence[str] = (), compiler: str = "cc") -> Path:
    """Sources start at the project's root. Flags come after them, so they may name libraries."""
    paths = [ROOT / source for source in sources]
    if can_share_implementation(paths, flags, compiler):
        paths.append(implementation(*filter(SANITIZING.match, flags), compiler=compiler))
        flags = [*flags, "-DGPUC_IMPLEMENTED"]
    language = ["-std=c++17"] if "++" in compiler else ["-std=c11"]
    command = [compiler, *language, *WARNINGS, f"-I{ROOT}", *map(str, paths), *flags]
    output = BUILD / hashlib.sha256(repr(command).encode()).hexdigest()[:10] / name
    output.parent.mkdir(parents=True, exist_ok=True)
    headers = [ROOT / "gpucheck.h", *(header for path in paths for header in path.parent.glob("*.h"))]
    with open(output.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_current(output, paths + headers):
            done = subprocess.run([*command, "-o", str(output)], capture_output=True, text=True)
            if done.returncode != 0:
                raise AssertionError(f"{' '.join(command)}\n{done.stderr}")
    return output


def main_in_c() -> list[Path]:
    """The objects that complete a program of tests alone."""
    return [compile_c("main.o", ["tests/programs/api/main.c"], ["-c", "-DGPUC_IMPLEMENTED"]), implementation()]


def program(source: str, *flags: str, compiler: str = "cc") -> Path:
    """A test program whose one source defines GPUCHECK_MAIN, or has a main of its own."""
    return compile_c(Path(source).stem, [source], flags, compiler)


def library(name: str, sources: Sequence[str], *flags: str) -> Path:
    return compile_c(name, sources, ["-shared", "-fPIC", *flags])
