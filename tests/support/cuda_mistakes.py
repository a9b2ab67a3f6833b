"""What each failure of tests/programs/cuda/mistakes.c must say."""

from support.running import Counts, Run

ARGUMENTS = {
    "double_for_float": "it needs a real number of 4 bytes, and this is a value of 8 bytes",
    "int_for_float": "it needs a real number of 4 bytes, and this is a value of 4 bytes",
    "scalar_for_pointer": "it needs a buffer",
    "buffer_for_integer": "it needs an integer of 8 bytes",
    "too_few": "takes 2 arguments, not 1",
    "too_many": "takes 2 arguments, not 3",
    "short_struct": "it needs a struct or vector of 12 bytes",
    "no_such_kernel": "stray",
}
OPENCL_C = {f"wrong.opencl_{name}": words for name, words in ARGUMENTS.items()}
CPP = {f"wrong.cpp_{name}": words for name, words in ARGUMENTS.items()} | {
    "wrong.cpp_template_argument": "it needs a real number of 4 bytes",
    "wrong.cpp_too_large_for_a_short": "cannot hold: 40000",
    "wrong.cpp_negative_for_unsigned": "cannot hold: -1",
    "wrong.cpp_overloaded": "_Z4twinPi",
    "wrong.cpp_offset": "only OpenCL C has a global offset",
    "wrong.cpp_tall_grid": "70000 groups in y",
    "wrong.cpp_huge_shared": "more local memory than",
}


def assert_fails_with(run: Run, expected: dict[str, str]) -> None:
    failures = run.reports("FAIL")
    assert run.code == 1 and sorted(failures) == sorted(expected), run.output
    for name, words in expected.items():
        assert words in failures[name], f"no '{words}' in:\n{failures[name]}"


def assert_targets(run: Run) -> None:
    """The verdicts of tests/programs/cuda/targets.c."""
    assert_fails_with(run, {"fails.mistyped_architecture": "invalid value for --gpu-architecture",
                            "fails.other_option": "no-such-option",
                            "fails.link_time_optimisation": "such as -dlto",
                            "fails.other_group": "requires groups of 64 x 1 x 1",
                            "fails.part_of_a_cluster": "2 groups in x do not make whole clusters of 4",
                            "fails.unsized_clusters": "needs gpuc_cluster(range, x, y, z)",
                            "fails.instance_after_a_native_kernel": "before gpuc_native_kernel"})
    assert run.counts() == Counts(passed=13, failed=7, skipped=8), run.output
    for words in ("another device than sm_90", "NVRTC has no architecture sm_70"):
        assert words in run.output, run.output
