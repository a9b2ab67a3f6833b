"""The lint that holds the code to its map notices each kind of stray."""

import sys
import tempfile
import unittest
from pathlib import Path

from support.building import ROOT
from support.running import run

PING = "void gpuc_ping(void)\n{\n    gpuc_pong();\n}\n"
PONG = "void gpuc_pong(void)\n{\n    gpuc_ping();\n}\n"


class Layout(unittest.TestCase):
    def complaints(self, files: dict[str, str]) -> str:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in (files | {"src/map.txt": (ROOT / "src/map.txt").read_text()}).items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_text(text)
            done = run(sys.executable, "scripts/layout.py", folder)
        self.assertEqual(done.code, int(bool(done.output)))
        return done.output

    def test_what_follows_the_map_passes(self) -> None:
        self.assertEqual(self.complaints({"src/kernel/a.c": '#include "src/buffer/b.h"\n' + PING,
                                          "src/device/b.c": "session->backend->finish();\n"}), "")

    def test_strays_are_named(self) -> None:
        for files, words in [({"src/buffer/a.c": '#include "src/kernel/b.h"'}, "does not let src/buffer/"),
                             ({"src/base/a.c": '#include "src/os/b.h"'}, "does not let src/base/"),
                             ({"backends/cuda/a.c": '#include "backends/opencl/b.h"'}, "does not let backends/cuda/"),
                             ({"src/new/a.c": ""}, "not in src/map.txt"),
                             ({"src/kernel/a.c": "session->backend->finish();"}, "only src/device/"),
                             ({"src/base/a.c": PING, "src/base/b.c": PONG}, "in a circle")]:
            with self.subTest(words):
                self.assertIn(words, self.complaints(files))
