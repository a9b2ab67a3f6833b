"""Runs all of piglit's corpus on one runtime, and compares the results with that runtime's baseline.

    python3 tests/corpus.py pocl|intel|level-zero|nvidia-opencl|cuda [GPUCHECK_FLAG...]
"""

import sys

from support import level_zero
from support.building import ROOT
from support.declarative import CORPUS, differences, read_baseline
from support.running import run
from support.runtimes import OPENCL, Variables


def choose(runtime: str) -> tuple[str, Variables]:
    if runtime == "level-zero":
        return runtime, level_zero.stand_in()
    if runtime in OPENCL:
        return "opencl", OPENCL[runtime]
    return {"nvidia-opencl": "NVIDIA CUDA", "cuda": "cuda:0"}[runtime], {}


def main(runtime: str, flags: list[str]) -> int:
    baseline = read_baseline(runtime)
    device, variables = choose(runtime)
    done = run(ROOT / "build" / "gpucheck", f"--device={device}", *flags, *CORPUS, env=variables, timeout=7200)
    log = ROOT / "build" / f"piglit-{runtime}.log"
    log.write_text(done.output)
    problems = differences(done, baseline)
    # The rows say nothing of skips, so a test that stops running shows only in the counts.
    counts = "{} passed, {} failed, {} skipped".format(*done.counts())
    if f"# {counts}\n" not in baseline:
        problems.append("the counts are not those of the baseline")
    print(*problems, f"{counts}; {len(problems)} differences from the baseline; the output is in {log}", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
