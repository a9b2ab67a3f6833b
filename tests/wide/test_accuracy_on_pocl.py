"""GPUC_EXPECT_ACCURATE on functions whose errors are known, on PoCL."""

import unittest

from support.building import program
from support.running import run

PROGRAM = "tests/programs/accuracy.c"
ALL = "tried all 8388609 values of float, from 1 to 2"
ONE_AT_4_ULP = ["worst error 4 ulp at x = 1.5000007 (0x3fc00006)", ALL, "outside the tolerance: 1\n"]
DISPROVED = "failed the host's checks of it, so the host judged every input"

NOTES = {
    "right.on_the_host": ["worst error 2 ulp at x = 1.5000007", ALL + "\n"],
    "right.on_the_device": ["worst error 2 ulp at x = 1.5000007", "cleared 8388609, and agreed with the host's at 8193"],
    "right.at_the_limit": ["worst error 3 ulp", "cleared 8387585"],
    "right.relative": ["worst error 3.633", "e-07 relative at x = 1.3125 "],
    "right.close": ["worst error 0.8648", "times what is allowed at x = 1.3125 "],
    "right.flushed": ["allowed as flushed denormals"],
    "right.zero": ["allowed as zeros of the other sign"],
    "right.overflow": ["allowed as overflow", "1 in 42951"],
    "right.doubles": ["worst error 0.333", "tried 100000 samples of double"],
    "right.pairs": ["worst error 0.5 ulp", ", y = "],
}
FAILURES = {
    "wrong.on_the_host": [*ONE_AT_4_ULP, "that input alone: 1 of 1"],
    "wrong.on_the_device": [*ONE_AT_4_ULP, "cleared 8387585"],
    "wrong.last_input": ["at x = 2 ", "outside the tolerance: 1\n"],
    "wrong.everywhere": ["outside the tolerance: at least"],
    "wrong.in_both_precisions": [DISPROVED, "outside the tolerance: 2049\n"],
    "wrong.blind_device": [DISPROVED, *ONE_AT_4_ULP],
    "wrong.lazy_device": [DISPROVED, "(0x3fc003fc)"],
    "wrong.unwritten": ["never written: 3\n"],  # one in each launch
    "wrong.relative": ["at x = 1.3125 ", "outside the tolerance: 1\n"],
    "wrong.absolute": ["4.76837e-07 absolute at x = 1.3125 "],
    "wrong.flushed": ["at x = 1.1754942e-38|at x = -1.1754942e-38"],
    "wrong.normal_flushed": ["at x = 1.1754944e-38"],
    "wrong.zero": ["at x = -0 (0x80000000): got 0 ", "zeros of the wrong sign"],
    "wrong.overflow": ["inf (0x"],
    "wrong.overflow_too_far": ["inf (0x"],
    "wrong.number_for_nan": ["nan (0x", "got 1 "],
    "wrong.doubles": ["worst error 0.666"],
    "wrong.pairs": ["inf (0x", "got 0 "],
    "refused.type": ["must be gpuc_half, float or double"],
    "refused.tolerance": ["cannot be negative"],
    "refused.range": ["no float lies between"],
    "refused.narrow_reference": ["must work in long double"],
}


class Accuracy(unittest.TestCase):
    def test_verdicts_and_reports(self) -> None:
        done = run(program(PROGRAM), "--device=opencl", "--jobs=1", "--offload=always", "--filter=-halves.*:whole.*")
        for verdict, expected in [("PASS", NOTES), ("FAIL", FAILURES)]:
            reports = done.reports(verdict)
            self.assertEqual(reports.keys(), expected.keys(), done.output)
            for name, phrases in expected.items():
                for phrase in phrases:
                    self.assertTrue(any(one in reports[name] for one in phrase.split("|")), f"{phrase}\n{reports[name]}")

    def test_the_flag_thins_the_inputs_and_is_replayed(self) -> None:
        done = run(program(PROGRAM), "--device=opencl", "--filter=wrong.on_the_device:wrong.everywhere", "--inputs=1000")
        self.assertRegex(done.output, r"tried 1024 edge values, and (999|1000) values of float, 1 in 8389, from 1 to 2")
        self.assertNotIn("the device's", done.output, "a CPU is not asked for its reference by default")
        self.assertRegex(done.output, r"replay: .* --inputs=1000\n")
