"""The suite in examples/driver on an NVIDIA GPU."""

import re
import unittest

from support import cuda
from support.driver_suite import driver_suite
from support.running import Counts, run
from support.suites import assert_conforms


class Nvidia(unittest.TestCase):
    def test_the_twins_for_cuda(self) -> None:
        for mode in ("--verbatim", "--verbatim=0"):
            done = run(driver_suite(*cuda.HEADERS), "--device=cuda:0", "--filter=cuda.*", mode, env={})
            self.assertEqual(done.counts(), Counts(passed=4), done.output)

    def test_its_opencl(self) -> None:
        suite = driver_suite(*cuda.HEADERS)
        device = re.findall(r"^(opencl:\d+) +NVIDIA", run(suite, "--list-devices", env={}).output, re.M)[0]
        faults = {"gated.user_event_is_set_only_once": "returned success, not CL_INVALID_OPERATION",
                  "images.array_of_rows": "clEnqueueCopyBufferToImage: CL_INVALID_VALUE",
                  "printing.formats_strings_widths_and_vectors": "item 00420,42"}
        assert_conforms(run(suite, f"--device={device}", env={}), ["cuda.*", "spirv.*"], faults)
