"""Each file in tests/unit is a gpucheck program of tests on the implementation's own functions."""

import re
import unittest

from support.building import BUILD, ROOT, compile_c
from support.running import run


class Units(unittest.TestCase):
    def test_each_passes(self) -> None:
        """They are joined, since each would compile the implementation."""
        sources = sorted((ROOT / "tests" / "unit").glob("*.c"))
        joined = BUILD / "units.c"
        joined.parent.mkdir(parents=True, exist_ok=True)
        joined.write_text("".join(f'#include "{source}"\n' for source in sources))
        done = run(compile_c("units", [joined], ["-Wno-shadow"]))
        done.assert_passed()
        passed = {name.split("/")[0] for name in done.reports("PASS")}
        for source in sources:
            names = re.findall(r"^GPUC_\w*TEST\w*\((\w+), (\w+)", source.read_text(), re.M)
            self.assertTrue(passed & {".".join(name) for name in names}, f"{source.name}:\n{done.output}")
