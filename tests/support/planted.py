"""Ten bugs that people write, each planted in a copy of an example's kernel."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from support.building import ROOT
from support.running import FOLDING, Run, run
from support.runtimes import Variables
from support.suites import example


@dataclass
class Bug:
    example: str
    sound: str
    broken: str
    shows_in: str  # a case that must fail
    report: str  # a pattern in its report
    only: str = "*"  # no other case may fail, which is a clue in itself


BUGS = {
    "missed edge tile": Bug("gemm", "row < m && column < n) {", "row < m && column < n / TILE * TILE) {",
                            "m_35/n_19/k_203/pad_0/beta_0", r"row 0, column 16 to row 0, column 18; .* never written"),
    "missed tail of the sum": Bug("gemm", "first < k;", "first + TILE <= k;", "m_1/n_5/k_3/pad_0/beta_0",
                                  r"the wrong elements are all zeros", "*3/pad_*"),
    "wrong leading dimension of A": Bug("gemm", "row * lda", "row * k", "m_16/n_32/k_16/pad_3/beta_0p5",
                                        r"at row 1, column 0: got -?nan.*reads past a buffer or a row", "*/pad_3/*"),
    "wrong leading dimension of C": Bug("gemm", "row * ldc", "row * n", "m_16/n_32/k_16/pad_3/beta_0",
                                        r"written between its rows.*row 0, column 32 of 16 x 32", "*/pad_3/*"),
    "no check of the row": Bug("gemm", "row < m && column < n) {", "column < n) {", "m_35/n_19/k_203/pad_0/beta_0",
                               r"written past its end.*row 35, column 0 of 35 x 19.*launch 1, of gemm", "*3/pad_*"),
    # On a GPU, what an earlier kernel left in local memory may be NaN.
    "missing barriers": Bug("gemm", "kernel void", "#define barrier(fence)\nkernel void",
                           "m_35/n_19/k_203/pad_0/beta_0p5", r"gemm uses local memory: .* missing barrier|gets NaN"),
    "sum in half": Bug("gemm", "sum += a_tile[y][i] * b_tile[i][x];",
                       "{ ushort h; vstore_half(sum + a_tile[y][i] * b_tile[i][x], 0, (half *)&h);"
                       " sum = vload_half(0, (half *)&h); }",
                       "m_35/n_19/k_203/pad_0/beta_0", r"mean square error is \d\.?\d*e-06.*loss of precision"),
    "C is read when beta is 0": Bug("gemm", "beta == 0 ? 0 : ", "", "m_16/n_32/k_16/pad_0/beta_0",
                                    r"unfilled buffer \(here: p->c\)", "*/beta_0"),
    "largest value not subtracted": Bug("softmax", "top = reduce(shared, top, true);", "top = 0;",
                                        "columns_257/pad_0/spread_100", r"overflow", "*/spread_100"),
    "a row must fit its group": Bug("softmax", "for (int at = first; at < end; at += 64)\n        STORE",
                                    "const int at = first;\n    if (at < end) STORE", "columns_257/pad_0/spread_1",
                                    r"row 0, column 64 to row 0, column 256; .* never written", "*/columns_257/*"),
}
# One for each example, since a second run has PoCL compile the kernels again for the cache.
ALSO_FOLDED = ["no check of the row", "largest value not subtracted"]


def assert_folding_hides_nothing(each: Run, folded: Run) -> None:
    """The same cases fail, and each has its report or names one that has."""
    in_full = {case for case, report in folded.reports("FAIL").items() if "replay: " in report}
    alike = dict(re.findall(r"^FAIL (\S+) .*: like (\S+)$", folded.output, re.M))
    assert (folded.code, in_full | alike.keys()) == (1, set(each.reports("FAIL"))), folded.output
    assert alike and in_full >= set(alike.values()), folded.output


def assert_caught(name: str, device: str, env: Variables) -> str:
    """Returns the report."""
    bug = BUGS[name]
    with tempfile.TemporaryDirectory() as folder:
        # A program that has been moved finds its kernels beside itself.
        program = shutil.copy(example(bug.example, f"-fmacro-prefix-map={ROOT}/examples/="), folder)
        source = (ROOT / "examples/kernels" / f"{bug.example}.cl").read_text()
        assert source.count(bug.sound) == 1, name
        (Path(folder) / "kernels").mkdir()
        (Path(folder) / "kernels" / f"{bug.example}.cl").write_text(source.replace(bug.sound, bug.broken))
        cases = "*/tile_16/*" if bug.example == "gemm" else "*/type_float/*"
        command = program, f"--device={device}", f"--filter={cases}", "--seed=1"
        done = run(*command, env=env)
        if name in ALSO_FOLDED:
            assert_folding_hides_nothing(done, run(*command, env=env | FOLDING))
    failed = done.reports("FAIL")
    shown = [report for case, report in failed.items() if case.endswith(bug.shows_in)]
    assert done.code == 1 and len(shown) == 1, f"{name}:\n{done.output}"
    assert re.search(bug.report, shown[0], re.S), f"{name}:\n{shown[0]}"
    assert "missing barrier" not in shown[0] or name == "missing barriers", f"{name}:\n{shown[0]}"
    assert all(fnmatchcase(case, bug.only) for case in failed), f"{name}: {list(failed)}"
    return shown[0]
