"""Times piglit's corpus beside piglit's own tester: three runs of each, the first with every cache empty.

    python3 bench/corpus.py [--every N] [--peer-runs N] pocl|pocl7|intel|nvidia-opencl|cuda...

gpucheck is timed under its default settings, and with --quick, which runs a test once as the tester does.

Both get every core that this process may use (see taskset), except that on a GPU the tester runs 8 at once. The
tester has no CUDA, so cuda shares its runs on NVIDIA's OpenCL. CPU time includes all child processes.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEPS = ROOT / ".deps"
RUNS = ("all caches empty", "second run", "third run")

Variables = dict[str, str]


@dataclass
class Device:
    flag: str
    icd: str
    is_gpu: bool = False


DEVICES = {
    "pocl": Device("opencl", "/etc/OpenCL/vendors/pocl.icd"),
    "pocl7": Device("opencl", f"{DEPS}/pocl/etc/OpenCL/vendors"),
    "intel": Device("opencl", f"{DEPS}/intel/etc/OpenCL/vendors"),
    "nvidia-opencl": Device("opencl", "libnvidia-opencl.so.1", True),
    "cuda": Device("cuda:0", "libnvidia-opencl.so.1", True),
}


@dataclass
class Timing:
    wall: float
    cpu: float
    outcome: str

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f})"


def corpus(piglit: Path, every: int) -> list[Path]:
    folders = [piglit / "tests" / "cl" / "program", piglit / "generated_tests" / "cl"]
    files = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".cl", ".program_test"))
    if not files:
        sys.exit(f"no corpus in {piglit}: run make setup-all")
    return files[every - 1::every]


def time_runs(device: Device, work: Callable[[Variables], str], runs: int) -> Iterator[Timing]:
    """The runs share caches of their own, which start empty."""
    with tempfile.TemporaryDirectory() as scratch:
        vendors = device.icd
        if device.is_gpu:  # a folder is the one form that every loader takes; Khronos's needs the slash
            vendors = scratch + "/"
            Path(scratch, "gpu.icd").write_text(device.icd + "\n")
        foreign = ("GPUCHECK_", "OCL_ICD_", "POCL_", "CUDA_CACHE_")
        variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        variables |= {"OCL_ICD_VENDORS": vendors, "XDG_CACHE_HOME": scratch, "CUDA_CACHE_PATH": f"{scratch}/cuda"}
        for _ in range(runs):
            start, used = time.perf_counter(), sum(os.times()[2:4])
            outcome = work(variables)
            yield Timing(time.perf_counter() - start, sum(os.times()[2:4]) - used, outcome)


def run_gpucheck(program: Sequence[str | Path], device: Device, files: Sequence[Path], variables: Variables) -> str:
    done = subprocess.run([*program, f"--device={device.flag}", *files], env=variables, capture_output=True)
    counts = re.search(rb"^[1-9]\d* passed, \d+ failed, \d+ skipped\n\Z", done.stdout, re.M)
    if not counts:
        sys.exit(f"gpucheck passed nothing:\n{(done.stdout + done.stderr)[-2000:].decode(errors='replace')}")
    return counts[0].decode().strip()


def run_tester(piglit: Path, device: Device, files: Sequence[Path], variables: Variables) -> str:
    search = ":".join(filter(None, [str(piglit / "lib"), variables.get("LD_LIBRARY_PATH")]))

    def verdict(file: Path) -> str:
        done = subprocess.run([piglit / "bin" / "cl-program-tester", file], capture_output=True,
                              env=variables | {"LD_LIBRARY_PATH": search})
        found = re.search(rb'PIGLIT: \{"result": "(\w+)"', done.stdout)
        if done.returncode == 127:  # it lacks a library
            sys.exit(done.stderr.decode())
        return found[1].decode() if found else "crash"

    with ThreadPoolExecutor(8 if device.is_gpu else len(os.sched_getaffinity(0))) as pool:
        verdicts = Counter(pool.map(verdict, files))
    if not verdicts["pass"]:
        sys.exit(f"cl-program-tester passed nothing: {dict(verdicts)}")
    return "files: " + ", ".join(f"{count} {name}" for name, count in sorted(verdicts.items()))


def measure(program: Path, name: str, files: Sequence[Path], *flags: str) -> list[Timing]:
    device = DEVICES[name]
    times = list(time_runs(device, partial(run_gpucheck, [program, *flags], device, files), len(RUNS)))
    outcomes = {run.outcome for run in times}
    if len(outcomes) > 1:
        sys.exit(f"gpucheck's verdicts changed from run to run on {name}: {outcomes}")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("devices", choices=DEVICES, nargs="+", metavar="DEVICE")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--peer-runs", type=int, choices=range(len(RUNS) + 1), default=len(RUNS))
    parser.add_argument("--piglit", type=Path, default=DEPS / "piglit")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "gpucheck")
    given = parser.parse_args()
    if given.every < 1:
        parser.error("--every must be 1 or more")
    files = corpus(given.piglit, given.every)
    peers: dict[str, list[Timing]] = {}
    print(f"| {len(files)} files of piglit | By default (CPU) | --quick (CPU) | cl-program-tester (CPU) "
          "| --quick is faster by | Verdicts |" "\n" + "| --- " * 6 + "|")
    for name in given.devices:
        device = DEVICES[name]
        if device.icd not in peers:
            peers[device.icd] = list(time_runs(device, partial(run_tester, given.piglit, device, files), given.peer_runs))
        quicks, defaults = measure(given.program, name, files, "--quick"), measure(given.program, name, files)
        for run, default, quick, peer in zip_longest(RUNS, defaults, quicks, peers[device.icd]):
            theirs = f"{peer} | {peer.wall / quick.wall:.1f}x" if peer else " | "
            verdicts = "; ".join(timing.outcome for timing in (default, quick, peer) if timing)
            print(f"| {name}, {run} | {default} | {quick} | {theirs} | {verdicts} |", flush=True)


if __name__ == "__main__":
    main()
