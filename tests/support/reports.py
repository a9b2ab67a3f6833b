"""Reads the reports of scripted runs."""

import json
from typing import Any
from xml.etree import ElementTree

from support.declarative import gpucheck
from support.running import Run, run
from support.scripted import ScriptedCase

MIXED = "a.good@pass a.bad@fail b.crash@segv b.skip@skip"
# Bytes that are not UTF-8 travel as surrogates.
ODD_NAME = "<s>&\"'\x01.é]]>\udcff#TODO,\\\n</script><!--\uffff"
MARKUP = "</script><img src=x onerror=\"document.title='run'\">&amp; ]]> "
ODD_TEXT = MARKUP + "\x1b[1m\udcc3\nnot ok 9\n[  SKIPPED ] x[3] = 7"
SHOWN_NAME = "<s>&\"'\\x01.é]]>\\xff#TODO,\\\n</script><!--\\xef\\xbf\\xbf"
SHOWN_TEXT = MARKUP + "\\x1b[1m\\xc3"
TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


class ReportCase(ScriptedCase):
    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_bytes(text.encode())
        return name

    def json(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes().decode())

    def verdicts(self, name: str) -> list[tuple[str, str, str]]:
        return [(result["test"], result["device"], result["verdict"]) for result in self.json(name)["results"]]

    def cases(self, name: str) -> dict[str, str]:
        """What each case of a JUnit file holds, once the file's totals have been checked."""
        root = ElementTree.parse(self.folder / name).getroot()
        for group in [root, *root]:
            for total, tag in TOTALS.items():
                self.assertEqual(int(group.attrib[total]), len(list(group.iter(tag))))
        return {"{classname}.{name}".format(**case.attrib): "".join(child.tag for child in case)
                for case in root.iter("testcase")}

    def command(self, *words: str) -> Run:
        return run(gpucheck(), *words, env={}, cwd=self.folder)
