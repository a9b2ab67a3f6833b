"""Captures under piglit's own cl-program-tester, and those of the broken kernels."""

import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.capture import capture, captured, mend, replay
from support.declarative import PIGLIT, statuses
from support.opencl import scratch_folder
from support.running import Counts, run
from support.runtimes import POCL
from support.suites import broken

# The failing twins that give no file, by the reason that their reports give.
NOT_CAPTURED: dict[str, str] = {
    "a read has no expected values": "hole_in_a_read",
    "an expected value does not fit the buffer's type": "reference_beyond_the_type same_bits_of_another_sign",
    "no GPUC_LAUNCH was given that buffer": "device_global_overwritten launch_forgotten native_launch_too_short",
    "the buffer's last launch left it as an earlier one wrote it: check it between the two": "every_other_element",
    "the expected values were never written": "two_untouched_buffers",
    "the fault may lie in the test's native calls": "past_a_pointer_in_shared_memory",
    "the format has no views, and no empty buffers": "magnitude_keeps_the_sign_of_zero",
    "two of the launch's arguments share memory": "guard_scaled_in_place",
    # Of these two, only rows for bf16.
    "no tolerance of the format fails this result and passes all right ones": "infinity_for_the_largest_number",
    "the format lacks this type, and its bits cannot stand for it": "number_for_nan",
    "when it was run again, it crashed or timed out outside any launch that was recorded": "exit_with_success",
    "what failed is neither a GPUC_LAUNCH that ran nor a comparison of its output": """
        another_error_than_expected argument_left_out argument_too_many buffer_against_itself
        buffer_for_a_scalar_of_its_size buffer_for_local_memory buffer_of_another_context
        double_for_a_typedef_of_float double_for_float empty_range empty_slice expected_error_does_not_come
        failure_before_a_skip float3_without_its_padding float_for_int global_name_mistyped global_of_another_size
        group_other_than_the_required group_too_large host_array_for_a_buffer input_that_does_not_fit int64_for_int
        int_for_a_typedef_of_float int_for_float int_for_short float_for_ulong kernel_name_mistyped
        native_call_that_fails native_launch_after_the_last_check native_launch_too_long no_local_memory
        nothing_checked part_of_a_struct read_as_another_type reference_too_short scalar_for_a_buffer
        senseless_tolerance slice_beyond_its_buffer source_that_does_not_build too_much_local_memory
        uint64_read_to_the_host
        nans_from_a_guard_among_right_ones nans_from_a_guard_in_a_read nans_from_a_guard_on_both_sides
        nans_from_a_guard_stored_as_halves nans_from_a_guard_under_a_root nans_from_poison_on_both_sides
        nans_in_data_that_changes reused_after_a_read reused_after_one_fill_with_zeros reused_and_only_read
        reused_beside_a_computed_input reused_beside_a_workspace reused_by_a_sparse_kernel reused_by_an_empty_kernel
        reused_by_the_same_kernel reused_by_the_same_kernel_after_zeros reused_by_two_launches reused_bytes
        reused_in_a_second_queue reused_in_place reused_in_place_beside_an_input reused_matrix reused_shared_memory
        reused_with_native_handles reused_without_its_tail""",
}


def under_piglit(path: Path) -> str:
    done = run(PIGLIT / "bin" / "cl-program-tester", path, cwd=path.parent, env=POCL | {"LD_LIBRARY_PATH": str(PIGLIT / "lib")})
    result = re.search(r'^PIGLIT: {"result": "(\w+)"', done.output, re.M)
    if done.code < 0:
        return "crash"
    # A file that does not build, or whose arguments are refused, fails too.
    assert result and (result[1] == "pass" or "Error at " in done.output), f"{path}:\n{done.output}"
    return result[1]


def all_under_piglit(files: dict[str, Path]) -> dict[str, str]:
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(files, pool.map(under_piglit, files.values())))


class BothPrograms(unittest.TestCase):
    def test_files_fail_until_mended(self) -> None:
        folder = scratch_folder(self) / "new" / "a b"
        done = capture(folder, "--filter=both.*:ours.*")
        files = captured(done)
        self.assertEqual((done.counts(), len(set(files.values()))), (Counts(failed=22), 22), done.output)
        self.assertEqual(set(files.values()), set(folder.glob("*.cl")))
        self.assertEqual([path.suffixes[-2:] for path in sorted(folder.iterdir()) if path.suffix != ".cl"],
                         [[".in1", ".npy"], [".out0", ".npy"]])
        for name, path in files.items():
            self.assertRegex(path.name, r"^\w[\w.]*$")
            self.assertRegex(path.read_text(), r"// Device: .*Portable Computing Language.*\n// Driver: \d")
            self.assertEqual("needs gpucheck" in path.read_text(), name.startswith("ours."), name)
        again = replay(folder)
        self.assertEqual(again.counts(), Counts(failed=22), again.output)
        self.assertNotRegex(again.output, "malformed|does not build")
        for_piglit = {name: path for name, path in files.items() if name.startswith("both.")}
        self.assertEqual(all_under_piglit(for_piglit), dict.fromkeys(for_piglit, "fail") | {"both.crash": "crash"})
        for path in files.values():
            mend(path)
        self.assertEqual(all_under_piglit(for_piglit), dict.fromkeys(for_piglit, "pass"))
        mended = replay(folder)
        self.assertEqual(mended.counts(), Counts(passed=22), mended.output)


class BrokenKernels(unittest.TestCase):
    def test_every_launch_that_the_format_can_express(self) -> None:
        folder = scratch_folder(self)
        done = run(broken(), "--device=opencl", "--filter=broken.*", f"--capture={folder}")
        files, reports = captured(done), done.reports("FAIL")
        left: dict[str, set[str]] = {}
        for name in reports.keys() - files.keys():
            reason = re.findall(r"note: not captured: (.*)", reports[name])
            left.setdefault(reason[0], set()).add(name.removeprefix("broken.").split("/")[0])
        self.maxDiff = None
        self.assertEqual(left, {reason: set(names.split()) for reason, names in NOT_CAPTURED.items()})

        aligned = files.pop("broken.slice_has_its_real_alignment")
        self.assertIn("Argument 1 was a slice, 4 bytes into its buffer", aligned.read_text())
        aligned.unlink()

        again = replay(folder)
        self.assertEqual(list(statuses(again).values()), ["Fail"] * len(files), again.output)
        for name, report in again.reports("FAIL").items():
            self.assertRegex(report, r"argument \d: (\d+ of \d+ elements? differ|written (past|before))", name)
        # Each costs piglit a compile, so the last such row of a test stands for the others.
        for_piglit = {name.split("/")[0]: path for name, path in files.items() if "needs gpucheck" not in path.read_text()}
        del for_piglit["broken.read_past_the_end"]  # there it reads whatever memory holds, not a guard's NaN
        self.assertEqual(all_under_piglit(for_piglit), dict.fromkeys(for_piglit, "fail"))

        # Where an argument plants the bug, the file without it must pass.
        mended = []
        for path in files.values():
            text, planted = re.subn(r"(# bug\narg_in: \d int) 1\n", r"\1 0\n", path.read_text())
            if planted:
                path.write_text(text)
                mended.append(path)
        self.assertGreater(len(mended), 25)
        passing = replay(*mended)
        self.assertEqual(passing.counts(), Counts(passed=len(mended)), passing.output)
