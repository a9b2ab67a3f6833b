"""Runs all of piglit's corpus on one runtime, and compares the results with that runtime's baseline.

    python3 tests/corpus.py pocl|intel|level-zero|nvidia-opencl|cuda [GPUCHECK_FLAG...]
"""

import re
import sys

from support import level_zero
from support.building import ROOT
from support.declarative import CORPUS, baseline
from support.running import run
from support.runtimes import OPENCL, Variables


# Where a default run fences buffers, it finds stray reads that --quick does not.
FENCED = ("pocl", "intel", "cuda")


def choose(runtime: str) -> tuple[str, Variables]:
    if runtime == "level-zero":
        return runtime, level_zero.stand_in()
    if runtime in OPENCL:
        return "opencl", OPENCL[runtime]
    return {"nvidia-opencl": "NVIDIA CUDA", "cuda": "cuda:0"}[runtime], {}


def main(runtime: str, flags: list[str]) -> int:
    device, variables = choose(runtime)
    baselines = [runtime, "overreads"] if runtime in FENCED and "--quick" not in flags else [runtime]
    done = run(ROOT / "build" / "gpucheck", f"--device={device}", *(f"--baseline={baseline(name)}" for name in baselines),
               *flags, *CORPUS, env=variables, timeout=7200)
    log = ROOT / "build" / f"piglit-{runtime}.log"
    log.write_text(done.output)
    print(*done.reports("FAIL").values(), *done.output.splitlines()[-2:], f"The whole output is in {log}", sep="\n")
    # The rows are the failures, so a test that has stopped running shows only in the count.
    overreads = set(re.findall(r"^(\S+),Fail", baseline("overreads").read_text(), re.M)) & done.reports("KNOWN").keys()
    if done.code == 0 and f"# {done.counts().passed + len(overreads)} passed," not in baseline(runtime).read_text():
        print("The number of passes is not that of the baseline")
        return 1
    return done.code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
