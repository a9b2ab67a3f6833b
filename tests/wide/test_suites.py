"""The conformance suite and the broken kernels on each OpenCL runtime, and the examples on PoCL."""

import unittest

from support.building import program
from support.running import Counts, run
from support.runtimes import OPENCL
from support.suites import (NOT_OPENCL, assert_all_twins_differ, assert_conforms, assert_twins_differ, broken,
                            conformance, examples)

# The tests of both suites that need a capability.
GLOBALS = ["*.globals_*", "*.global_*", "*.device_global_*"]
SHARED = ["*shared_memory", "*.slice_has_its_real_alignment"]
FP64 = ["*.fp64", "*.float_constant_in_double_code"]

MAY_SKIP: dict[str, list[str]] = {
    "pocl": ["*.fp16", "*.sub_groups", "*.uneven_groups"],
    "pocl7": ["*.fp16", "*.uneven_groups"],
    "intel": [],
    "oclgrind": ["*.fp16", "*.sub_groups", "*.uneven_groups", *SHARED],
    "rusticl": ["*.fp16", "*.sub_groups", "*.uneven_groups", "*.int64_atomics", "*.denormals", *SHARED, *GLOBALS, *FP64],
    "clover": ["*.sub_groups", "*.uneven_groups", "*.int64_atomics", "*.denormals", "*.linear_ids", "*.images_*",
               *SHARED, *GLOBALS],
}

# Each of these also shows in a plain OpenCL program of a few lines, without gpucheck.
DRIVER_FAULTS = {
    # 22.3: clSetKernelArg takes a struct's size without the padding at its end, and no other.
    "rusticl": {"opencl_c.struct_with_padding_at_its_end": "CL_INVALID_ARG_SIZE"},
    "clover": {
        # 22.3 with LLVM 15: clBuildProgram aborts on a built-in that takes a pointer, such as atomic_inc.
        **{f"opencl_c.{name}": "element type of opaque pointer"
           for name in ["atomics", "halves_load_and_store", "prime_sizes", "long_in_y_and_z", "many_groups_in_y_and_z",
                        "largest_group"]},
        # 22.3: a kernel's own local array counts as 0 bytes, so a local argument lies on top of it.
        "opencl_c.kernel_attributes": "local_bytes is 0",
        "opencl_c.local_arguments_beside_static_arrays": "32 of 32 elements differ",
    },
}
FLAGS = ["--device=opencl", "--jobs=1"]
# These rows have 600,000 work-items, which take Oclgrind minutes. Their small rows still run there.
NOT_LARGE = "--filter=-*.reused_by_an_empty_kernel/1:*.reused_beside_a_workspace/1:*.nans_from_a_guard_on_both_sides/1"


class Conformance(unittest.TestCase):
    def test_each_runtime(self) -> None:
        for name, may_skip in MAY_SKIP.items():
            with self.subTest(name):
                assert_conforms(run(conformance(), *FLAGS, env=OPENCL[name]), NOT_OPENCL + may_skip,
                                DRIVER_FAULTS.get(name))


class Twins(unittest.TestCase):
    def test_each_runtime(self) -> None:
        for name in ["pocl", "pocl7", "intel", "rusticl", "oclgrind"]:
            with self.subTest(name):
                done = run(broken(), *FLAGS, *([NOT_LARGE] if name == "oclgrind" else []), env=OPENCL[name])
                assert_all_twins_differ(done, NOT_OPENCL + MAY_SKIP[name])

    def test_zeros_of_an_earlier_test_do_not_help(self) -> None:
        done = run(broken(), *FLAGS, "--repeat=2", "--filter=*.nothing_written_where_zeros_are_wanted/*")
        self.assertEqual(done.counts(), Counts(passed=24, failed=24), done.output)
        self.assertEqual(done.output.count("elements 0..999 were never written"), 24, done.output)

    def test_views_of_changing_sizes_do_not_crash_pocl_7(self) -> None:
        """Each test releases a sub-buffer and goes on with its parent, which raced a few times in 10,000."""
        run(broken(), *FLAGS, "--filter=sound.one_for_two/*:sound.range_too_short/*", "--repeat=1000", "--shuffle",
            env=OPENCL["pocl7"]).assert_passed()

    def test_comparisons_under_fast_math(self) -> None:
        done = run(broken("-O1", "-ffast-math"), *FLAGS, "--filter=*nan*:*infinity*:*.one_for_two/*:*.denormal_*")
        self.assertIn("nan_for_a_number", assert_twins_differ(done, []))


class Examples(unittest.TestCase):
    def test_each_passes_as_a_program_of_its_own(self) -> None:
        for name, path in examples().items():
            with self.subTest(name):
                assert_conforms(run(path, "--device=opencl"), ["empty_kernel.can_prefer_l1"])


class Library(unittest.TestCase):
    def test_clblast(self) -> None:
        done = run(program("examples/library/clblast.c", "-lclblast"), *FLAGS, "--timeout=300")
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=3)), done.output)
