"""What would compile for Windows, and then go wrong there."""

import re
import unittest

from support.building import ROOT


class Parts(unittest.TestCase):
    def test_paths_and_variables_go_through_the_system_layer(self) -> None:
        """These calls are not UTF-8 on Windows. src/os has gpuc_os_variable, gpuc_os_open_file and the like."""
        call = re.compile(r"(?<![\w.])(?:getenv|fopen|remove|rename)\(")
        parts = [path for folder in ("src", "backends", "cli") for path in (ROOT / folder).rglob("*.[ch]")]
        self.assertEqual([f"{path}: {found}" for path in parts if path.parent.name != "posix"
                          for found in call.findall(path.read_text())], [])

    def test_no_name_is_a_macro_of_windows_h(self) -> None:
        prose = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
        code = prose.sub(" ", (ROOT / "gpucheck.h").read_text())
        self.assertEqual(re.findall(r"\b(?:near|far|small|hyper|pascal|interface)\b.*", code), [])
