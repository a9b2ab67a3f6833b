"""The manual is true: its code compiles, its outputs are real, its links lead somewhere, and its reference is whole."""

import functools
import re
import unittest
from pathlib import Path

from support.building import BUILD, ROOT, compile_c
from support.declarative import gpucheck
from support.manual import PAGES, assert_shown, blocks, prose
from support.running import Run, run
from support.runtimes import POCL

FOLDER = BUILD / "manual"
MAIN = '#define GPUCHECK_MAIN\n#include "gpucheck.h"\n'
# The tutorials have a test of their own, which follows them step by step.
BLOCKS = {page: blocks(page) for page in PAGES if not page.name.startswith("tutorial-")}
OUTPUTS = [(page, block) for page, found in BLOCKS.items() for block in found if block.language == "output"]


def write(name: str, text: str) -> Path:
    """Leaves an unchanged file alone, so that nothing is compiled again."""
    path = FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return path


@functools.cache
def manual_program() -> Path:
    sources, others = [write("main.c", MAIN)], []
    for page, found in BLOCKS.items():
        parts = []
        for language, words, text, line in found:
            if language != "c":
                continue
            if words == ("body",):
                parts.append(f"void fragment_{len(sources)}_{line}(void) {{\n{text}}}\n")
            elif words and "." in words[0]:
                others.append(write(words[0], text))
            else:
                parts.append(text.replace("#define GPUCHECK_MAIN\n", ""))
        if parts:
            opening = '#include "gpucheck.h"\n#pragma GCC diagnostic ignored "-Wunused-variable"\n'
            sources.append(write(f"{page.stem}.c", opening + "\n".join(parts)))
    for stale in {path for path in FOLDER.rglob("*") if path.is_file()} - {*sources, *others}:
        stale.unlink()
    return compile_c("manual", sources, ["-lm"])


@functools.cache
def run_as_marked(*words: str) -> Run:
    if words and words[0].endswith(".c"):
        defines = [word for word in words if word.startswith("-D")]
        program = compile_c(Path(words[0]).stem, [words[0]], [*defines, "-lm"])
        flags = [word for word in words[1:] if word not in defines]
    elif words[:1] == ("gpucheck",):
        program, flags = gpucheck(), list(words[1:])
    else:
        program, flags = manual_program(), list(words)
    return run(program, *flags, env=POCL | {"GPUCHECK_EACH_FAILURE": "0"})


class Snippets(unittest.TestCase):
    def test_only_those_shown_to_fail_do(self) -> None:
        done = run_as_marked()
        shown = {name for _, block in OUTPUTS for name in re.findall(r"^FAIL (\S+)", block.text, re.M)}
        self.assertLessEqual(set(done.reports("FAIL")), shown, done.output)
        self.assertGreater(done.counts().passed, 0)

    def test_outputs_are_real(self) -> None:
        for page, block in OUTPUTS:
            with self.subTest(f"{page.name}:{block.line}"):
                if block.words and block.words[0].endswith(".py"):
                    self.assertRegex((ROOT / block.words[0]).read_text(), rf"(?s)assert_shown.*{page.name}")
                else:
                    assert_shown(block.text, run_as_marked(*block.words).output)

    def test_none_goes_unmarked(self) -> None:
        for page, found in BLOCKS.items():
            others = [block.text for block in found if block.language not in ("c", "output")]
            indented = re.findall(r"^ {4,}(.*)", prose(page), re.M)
            with self.subTest(page.name):
                self.assertNotRegex("\n".join(others + indented),
                                    r"(?m)^(PASS|FAIL|SKIP|\d+ passed,) |^ *(GPUC|gpuc)_\w+\(")


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_lead_to_files_and_headings(self) -> None:
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                target = page.parent / file if file else page
                with self.subTest(f"{page.name}: {file}#{anchor}"):
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))


def public_code(header: Path) -> str:
    text = re.split(r"Tests need\W+none of these names", header.read_text())[0] + "*/"
    return re.sub(r"/\*.*?\*/|\\\n", " ", text, flags=re.S)


def members(kind: str, body: str) -> list[str]:
    if kind == "enum":
        return re.findall(r"\bGPUC_\w+", body)
    fields = [re.sub(r"\(\*(\w+)\).*", r"\1", field, flags=re.S) for field in body.split(";") if "_impl_" not in field]
    return [name for field in fields for name in re.findall(r"(\w+)(?:\[\d+\])?\s*(?:,|\Z)", field)]


def types_in(code: str) -> set[str]:
    with_members = {f"{name} {{ {', '.join(members(kind, body))} }}"
                    for kind, body, name in re.findall(r"typedef (struct|enum) \{(.*?)\} (\w+);", code, re.S)}
    return with_members | set(re.findall(r"typedef (?:struct \w+ )?(gpuc_\w+|void \(\*\w+\)\(.*\));", code))


def name_in(signature: str) -> str:
    return str(re.findall(r"(?i)(gpuc\w+)(?=[()]| \{|$)", signature)[0])


def declared(listed: set[str]) -> set[str]:
    """The signature of each public name, as the reference spells it."""
    headers = {path.name: path for path in (ROOT / "include").glob("*.h")}
    found = set(re.findall(r"(?:defined\(|#ifn?def )(GPUCHECK_\w+)", (ROOT / "gpucheck.h").read_text()))
    for name, header in headers.items():
        code = public_code(header)
        found |= set(re.findall(r"^#define (\w+(?:\(.*?\))?)", code, re.M))
        found |= set(re.findall(r"^GPUC_API (?:GPUC_EXPORT )?(.*?);", code, re.M | re.S))
        found |= set(re.findall(r"^template <.*> (\w+ gpuc_\w+\(.*\))$", header.read_text(), re.M))
        if name != "backend.h":
            found |= types_in(code)
    # The table of a plug-in is one entry. Of the types beside it, the reference needs those that other headers name.
    elsewhere = "".join(header.read_text() for name, header in headers.items() if name != "backend.h")
    types = types_in(public_code(headers["backend.h"]))
    found.add("gpuc_backend")
    found |= {entry for entry in types if entry in listed or re.search(rf"\b{name_in(entry)}\b", elsewhere)}
    return {" ".join(entry.split()) for entry in found
            if not re.match(r"(?i)gpuc_impl_|GPUC_INCLUDE_|GPUCHECK_H$", name_in(entry))}


class Reference(unittest.TestCase):
    def test_has_each_public_name_and_no_other(self) -> None:
        cells = re.findall(r"^\| (`.*?`) \| \S", (ROOT / "docs/reference.md").read_text(), re.M)
        listed = {entry for cell in cells for entry in re.findall(r"`(.*?)`", cell)}
        wanted = declared(listed)
        # Where a macro takes `...`, the reference spells out what goes there.
        for macro in [entry for entry in wanted if entry.endswith("...)")]:
            listed = {macro if entry.startswith(macro.removesuffix("...)")) else entry for entry in listed}
        self.assertEqual(wanted, listed, "the first set is include/, and the second is the reference")

    def test_the_manual_uses_no_other_names(self) -> None:
        known = set(re.findall(r"\w+", (ROOT / "gpucheck.h").read_text()))
        for page in PAGES:
            with self.subTest(page.name):
                self.assertEqual(set(re.findall(r"`((?:GPUC|gpuc)_\w*[^\W_])\b[`(]", prose(page))) - known, set())
