"""Builds programs for Windows with mingw-w64, and runs them under Wine, whose OpenCL.dll leads to PoCL."""

import fcntl
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from support.building import BUILD, compile_c
from support.running import environment
from support.runtimes import POCL, Variables

MINGW = "x86_64-w64-mingw32"
PREFIX = BUILD / "wine"


@cache
def wine_variables() -> Variables:
    """Wine's first start sets up its folder, and talks while it does."""
    variables = POCL | {"WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "DISPLAY": "",
                        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
                        "POCL_SIGFPE_HANDLER": "0"}  # it would take Wine's place, out of a Windows program's sight
    BUILD.mkdir(parents=True, exist_ok=True)
    with open(BUILD / "wine.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["wineboot"], env=environment(variables), stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL, check=True, timeout=600)
    return variables


def windows_program(name: str, sources: Sequence[str | Path], *flags: str, compiler: str = "gcc") -> Path:
    """A function that src/os/windows lacks fails this, as one that is used and never defined."""
    return compile_c(f"{name}.exe", sources, ["-static", *flags], f"{MINGW}-{compiler}")
