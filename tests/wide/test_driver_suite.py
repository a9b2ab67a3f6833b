"""The suite in examples/driver: on sound drivers, and on the faulty one with each of its regressions."""

import subprocess
import unittest

from support import cuda, level_zero, unified_runtime
from support.building import DEPS, ROOT, program
from support.driver_suite import FOLDER, driver_suite
from support.opencl import faulty_driver, run_features, scratch_folder
from support.running import Counts, Run, run
from support.runtimes import OPENCL
from support.suites import assert_conforms

GLOBAL = "spirv.device_global_is_reached_by_its_symbol"
MAY_SKIP: dict[str, list[str]] = {"pocl7": [GLOBAL], "intel": []}
# A test that each turns red, and what its report says.
REGRESSIONS = {
    "old_default_version": ("compiler.default_version_is_at_least_1_2", "110"),
    "link_drops_a_unit": ("linker.joins_two_units", "CL_LINK_PROGRAM_FAILURE"),
    "silent_printf": ("printing.formats_strings_widths_and_vectors", "item 0042"),
    "constant_ignored": ("spirv.specialization_constants_replace_their_defaults", "got 0.5, want 2.25"),
    "lost_callback": ("gated.callback_fires_once_on_completion", "callbacks_fired"),
    "early_callback": ("gated.callback_fires_once_on_completion", "callbacks_while_gated"),
    "wait_list_ignored": ("gated.launch_waits_for_its_event", "CL_SUBMITTED"),
    "large_group_wrong_code": ("refuses.a_group_that_is_too_large", "CL_OUT_OF_RESOURCES"),
    "unset_arguments_accepted": ("refuses.a_launch_with_no_arguments", "CL_INVALID_KERNEL_ARGS"),
    "rectangle_pitch": ("memory.rectangle_is_copied_between_pitches", "padd"),
    "map_offset_ignored": ("memory.map_reads_and_writes_at_an_offset", "got 0, want 100"),
    "short_fill_pattern": ("memory.fill_repeats_a_wide_pattern", "got -1, want -3"),
    "host_pointer_copied": ("host_pointer.holds_the_results_once_mapped", "mapped == host"),
    "origin_ignored": ("memory.sub_buffer_starts_at_its_origin", "got 7, want 0"),
    "svm_offset_lost": ("svm.pointer_may_lead_inside_an_allocation", "got 100, want 0"),
    "last_slice_lost": ("images.three_dimensions", "elements differ"),
}


def on_faulty_driver(*command: object, **settings: str) -> Run:
    variables = {"ICD": f"{DEPS}/pocl/etc/OpenCL/vendors/pocl.icd"} | settings
    return run(*map(str, command), "--device=opencl", "--jobs=1",
               env={"OCL_ICD_VENDORS": str(faulty_driver())} | {f"FAULTY_{name}": text for name, text in variables.items()})


class SoundDrivers(unittest.TestCase):
    def test_it_passes_in_each_mode(self) -> None:
        for runtime, may_skip in MAY_SKIP.items():
            for mode in ("--verbatim", "--verbatim=0"):
                with self.subTest(runtime, mode=mode):
                    assert_conforms(run(driver_suite(), "--device=opencl", "--jobs=1", mode, env=OPENCL[runtime]), may_skip)

    def test_modules_and_images_on_the_other_backends(self) -> None:
        for mode, may_skip in [("--verbatim", [GLOBAL]), ("--verbatim=0", [])]:
            done = run(driver_suite(), "--jobs=1", mode, "--repeat=2", "--filter=spirv.*", env=level_zero.stand_in())
            done.assert_passed()
            self.assertEqual(list(done.reports("SKIP")), may_skip)
        assert_conforms(run(driver_suite(), "--jobs=1", "--filter=images.*", env=level_zero.stand_in()), ["images.buffer"])
        for runtime, may_skip in MAY_SKIP.items():
            done = run(driver_suite(), "--jobs=1", "--filter=spirv.*", *unified_runtime.plugin_flags(), env=OPENCL[runtime])
            assert_conforms(done, may_skip)

    def test_the_module_is_its_assembly(self) -> None:
        made = subprocess.check_output(["spirv-as", "--target-env", "spv1.0", FOLDER / "module.spvasm", "-o", "-"])
        self.assertEqual(made, (FOLDER / "module.spv").read_bytes())

    def test_the_twins_for_cuda_compile(self) -> None:
        subprocess.run(["cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", f"-I{ROOT}", "-include", "cuda.h",
                        *cuda.HEADERS, FOLDER / "cuda.c"], check=True)


class Regressions(unittest.TestCase):
    def test_each_turns_its_test_red(self) -> None:
        for name, (test, words) in REGRESSIONS.items():
            with self.subTest(name):
                done = on_faulty_driver(driver_suite(), f"--filter={test}", REGRESSION=name)
                self.assertEqual((done.code, done.counts()), (1, Counts(failed=1)), done.output)
                self.assertIn(words, done.reports("FAIL")[test])

    def test_none_is_green(self) -> None:
        assert_conforms(on_faulty_driver(driver_suite()), [GLOBAL])

    def test_a_file_of_built_ins_that_has_changed(self) -> None:
        built_ins = scratch_folder(self) / "built_ins.h"
        for body, counts in [("min(max(x, low), high)", Counts(passed=1)), ("max(x, low)", Counts(failed=1))]:
            built_ins.write_text(f"#undef clamp\n#define clamp(x, low, high) {body}\n")
            done = on_faulty_driver(driver_suite(), "--filter=compiler.built_in_clamp", BUILT_INS=str(built_ins))
            self.assertEqual(done.counts(), counts, done.output)


class Backend(unittest.TestCase):
    def setUp(self) -> None:
        self.program = program("tests/programs/opencl_native.c")

    def test_verbatim_gives_the_source_and_options_byte_for_byte_in_every_run(self) -> None:
        given = scratch_folder(self) / "given"
        for _ in range(2):
            on_faulty_driver(self.program, "--verbatim", "--filter=given.a_source_and_options", GIVEN=str(given)).assert_passed()
        source = "typedef int number;\nkernel void add(global number *x, number n) { x[get_global_id(0)] += n; }"
        self.assertEqual(given.read_text(), f"{source}\0 -D  A=1 -w\0" * 2)

    def test_verbatim_tries_no_second_version(self) -> None:
        done = on_faulty_driver(self.program, "--verbatim", "--filter=given.a_source_that_needs_2_0",
                                ICD=OPENCL["pocl"]["OCL_ICD_VENDORS"])
        self.assertEqual(done.counts(), Counts(failed=1), done.output)
        run(self.program, "--device=opencl", "--filter=given.a_source_that_needs_2_0").assert_passed()

    def test_verbatim_says_that_it_adds_no_include_path(self) -> None:
        source = scratch_folder(self) / "sum.cl"
        source.write_text('#include "near.h"\n')
        source.with_name("near.h").touch()
        done = run_features("pocl", "includes.*", {"KERNEL_FILE": str(source), "KERNEL_OPTIONS": "", "GPUCHECK_VERBATIM": "1"})
        self.assertIn(f"write -I {source.parent}", done.output)

    def test_own_memory_and_constants(self) -> None:
        for runtime in ("pocl7", "intel"):
            done = run(self.program, "--device=opencl", "--jobs=1", "--filter=own.*:constants.*", env=OPENCL[runtime])
            self.assertEqual(done.counts(), Counts(passed=2, failed=2), done.output)
            self.assertIn("has 16 bytes, not 20", done.reports("FAIL")["own.buffer_that_is_too_small"])
            self.assertIn("no buffer of the current", done.reports("FAIL")["own.buffer_of_another_context"])
