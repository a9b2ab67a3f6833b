"""The manual's C snippets compile and pass, and its links lead somewhere."""

import re
import shutil
import unittest

from support.building import BUILD, ROOT, compile_c
from support.running import run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MAIN = '#define GPUCHECK_MAIN\n#include "gpucheck.h"\n'


class Manual(unittest.TestCase):
    def test_snippets_pass(self) -> None:
        """A page's snippets make one file. Those with no test in them are fragments."""
        folder = BUILD / "manual"
        folder.mkdir(parents=True, exist_ok=True)
        sources = {"main": MAIN}
        for page in PAGES:
            snippets = re.findall(r"^```c\n(.*?)^```", page.read_text(), re.M | re.S)
            tests = [text.replace(MAIN, "") for text in snippets if re.search(r"GPUC_\w*TEST", text)]
            if tests:
                sources[page.stem] = "\n".join(['#include "gpucheck.h"', *tests])
        (folder / "kernels").mkdir(exist_ok=True)
        shutil.copy(ROOT / "examples/global_offsets.cl", folder / "kernels")
        for name, text in sources.items():
            (folder / f"{name}.c").write_text(text)
        run(compile_c("manual", [folder / f"{name}.c" for name in sources], ["-lm"])).assert_passed()

    def test_links_lead_to_files(self) -> None:
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page}: {target}")
