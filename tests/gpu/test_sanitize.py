"""--sanitize under the real compute-sanitizer, and the user's own command."""

import re
import unittest

from support.cuda import cuda_program
from support.running import run


class ComputeSanitizer(unittest.TestCase):
    def test_each_tool_fails_its_own_test_with_the_line(self) -> None:
        done = run(cuda_program("exact_tools"), "--sanitize", "--quick", "--device=cuda:0", env={})
        found = re.findall(r"^FAIL (\S+) on cuda:0@(\w+)", done.output, re.M)
        for tool in ("memcheck", "racecheck", "initcheck", "synccheck"):
            self.assertIn((f"found.by_{tool}", tool), found, done.output)
            self.assertRegex(done.reports("FAIL")[f"found.by_{tool}"], r" in code:\d+")
        self.assertNotRegex(done.output, r"(?m)^(ERROR|FAIL sound|SKIP sound\S+ on cuda)")

    def test_the_users_own_command(self) -> None:
        for chosen, code in [("found.by_memcheck", 1), ("sound.twin", 0)]:
            done = run("compute-sanitizer", "--tool", "memcheck", *([] if code else ["--error-exitcode=1"]),
                       cuda_program("exact_tools"), "--device=cuda:0", f"--filter={chosen}", env={})
            self.assertEqual((done.code, "Invalid __global__ read" in done.output), (code, bool(code)), done.output)
