"""The example plug-in, on Unified Runtime's OpenCL adapter."""

import subprocess
import unittest

from support.annotations import assert_as_annotated
from support.building import BUILD, ROOT, program
from support.running import run
from support.runtimes import NO_OPENCL
from support.suites import assert_conforms, conformance
from support.unified_runtime import RUNTIMES, plugin, plugin_flags

SOURCE = "tests/programs/plugin.c"
LEFT_OUT = ["cuda_cpp.*", "native.*", "*.fp16", "*.int64_atomics", "*.sub_groups", "*.images_*", "*.cache_preference",
            "*.globals_*", "*.uneven_groups"]


class UnifiedRuntime(unittest.TestCase):
    def test_it_conforms(self) -> None:
        for name, env in RUNTIMES.items():
            with self.subTest(name):
                assert_conforms(run(conformance(), "--jobs=1", *plugin_flags(), env=env), LEFT_OUT)
                assert_as_annotated(run(program(SOURCE), "--jobs=1", *plugin_flags(), env=env), SOURCE)

    def test_it_needs_nothing_from_the_program(self) -> None:
        self.assertNotIn("gpuc_", subprocess.check_output(["nm", "-Du", plugin()], text=True))

    def test_no_device_is_no_pass(self) -> None:
        done = run(program(SOURCE), f"--plugin={plugin()}", env=NO_OPENCL)
        self.assertEqual(done.code, 77, done.output)
        self.assertIn("no Unified Runtime adapter found a device", done.output)

    def test_one_built_for_another_version_is_refused(self) -> None:
        other = BUILD / "other-version" / "gpucheck.h"
        other.parent.mkdir(parents=True, exist_ok=True)
        definition = "#define GPUC_BACKEND_VERSION "
        other.write_text((ROOT / "gpucheck.h").read_text().replace(definition, definition + "9"))
        done = run(program(SOURCE), f"--plugin={plugin('-iquote', str(other.parent))}", env=RUNTIMES["intel"])
        self.assertEqual(done.code, 2, done.output)
        self.assertRegex(done.output, r"ur\.so.*version 9\d+ of the backend interface")
