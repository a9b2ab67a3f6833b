"""Holds the source files to src/map.txt, and refuses files that call each other in a circle."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

COMMON = ["include/", "src/base/", "src/os/"]
# These may call a backend's table.
CALLERS = ("src/device/", "backends/")


def read_map(root: Path) -> dict[str, list[str]]:
    """What each folder may include, in the map's order."""
    rows = [line.split("|") for line in (root / "src/map.txt").read_text().splitlines() if not line.startswith("#")]
    folders = {row[0].strip(): row[3].split() for row in rows if row[0].strip().endswith("/")}
    return {folder: allowed for folder, allowed in folders.items() if not folder.startswith("src/os/") or folder in COMMON}


def folder_of(path: str, folders: dict[str, list[str]]) -> str:
    return max((folder for folder in folders if path.startswith(folder)), key=len, default="")


def stray_includes(texts: dict[str, str], folders: dict[str, list[str]]) -> Iterator[str]:
    order = list(folders)
    for path, text in texts.items():
        own = folder_of(path, folders)
        if not own:
            yield f"{path}: its folder is not in src/map.txt"
            continue
        for included in re.findall(r'^#include "(.*)"', text, re.M):
            other = folder_of(included, folders)
            named = other in COMMON + folders[own] or included in folders[own]
            if other != own and not (named and order.index(other) < order.index(own)):
                yield f"{path}: src/map.txt does not let {own} include {included}"


def stray_backend_calls(texts: dict[str, str]) -> Iterator[str]:
    for path, text in texts.items():
        if not path.startswith(CALLERS) and re.search(r"backend\)?->(?!name\b)", text):
            yield f"{path}: only src/device/ may call a backend"


def circles(texts: dict[str, str]) -> Iterator[str]:
    code = {path: re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", text, flags=re.S) for path, text in texts.items()
            if path.endswith(".c") and "/windows/" not in path}
    homes = {name: path for path, text in code.items()
             for name in re.findall(r"^(?!static|typedef)(?:\w[^(;=\n]*[ *])?(gpuc_\w+)\([^;{]*\)\n\{", text, re.M)}
    calls = {path: {homes[name] for name in re.findall(r"\bgpuc_\w+", text) if name in homes} - {path}
             for path, text in code.items()}
    while True:
        try:
            TopologicalSorter(calls).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            yield "these files call each other in a circle: " + " -> ".join(circle)
            calls[circle[0]].remove(circle[1])


def problems(root: Path) -> list[str]:
    paths = sorted(path for top in ["include", "src", "backends", "cli"] for path in (root / top).rglob("*.[ch]"))
    texts = {path.relative_to(root).as_posix(): path.read_text() for path in paths}
    return [*stray_includes(texts, read_map(root)), *stray_backend_calls(texts), *circles(texts)]


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1] if len(sys.argv) > 1 else "."))) or 0)
