"""Reads the manual's code and outputs, and holds a shown output to a real one.

The words after a block's opening fence say what it is:

    c                      C at file scope. A page's blocks make one file, and all pages make one program
    c body                 statements, which are compiled inside a function
    c FILE                 a file that the program may read
    output [FLAGS]         lines that the program prints, in this order, among others
    output FILE.c [FLAGS]  the same for another program; -D flags go to the compiler
    output gpucheck FLAGS  the same for the gpucheck program
    output TEST.py         lines that need another device, which that test compares

What a page needs but does not show goes in a comment, with the same words: `<!-- c`, the lines, and `-->`.
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

from support.building import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *(?:```|<!-- (?=c\b))([^\n]*)\n(.*?)^ *(?:```|-->)$", re.M | re.S)
# What differs between machines and between runs.
VARYING = {
    r"\b(opencl|cuda|hip|level-zero):\d+( \(.*\))?": "DEVICE",
    r"--seed=\d+": "SEED",
    r"[\w./-]+\.(c|cl|cu|cpp|h):\d+": "PLACE",
    r"replay: (env (\w+=\S+ )+)?\S+": "replay: PROGRAM",
    r"[\d.]+ (ns|us|ms|s|[MGT]B/s|[MGT]FLOP/s)\b": "TIME",
}


class Block(NamedTuple):
    language: str
    words: tuple[str, ...]
    text: str
    line: int


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [Block(found[1].partition(" ")[0], tuple(found[1].split()[1:]), textwrap.dedent(found[2]),
                  text.count("\n", 0, found.start(2)) + 1) for found in BLOCK.finditer(text)]


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def steady_lines(text: str) -> list[str]:
    for pattern, name in VARYING.items():
        text = re.sub(pattern, name, text)
    return [line.rstrip() for line in text.splitlines() if line.strip() not in ("", "...")]


def assert_shown(shown: str, printed: str) -> None:
    """Each shown line must be printed after the one before it. In a shown line, `...` stands for anything."""
    rest = iter(steady_lines(printed))
    for line in steady_lines(shown):
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert any(re.fullmatch(pattern, real) for real in rest), f"this is not printed:\n{line}\nin:\n{printed}"
