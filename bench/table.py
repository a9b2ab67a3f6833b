"""Prints gpucheck's speed beside its peers: python3 bench/table.py [--gpu] [--older=FOLDER] [ROWS...]

ROWS are small, modes, large, growth, compile, others, corpus and host, and on a GPU gemm and score; all by default. With
--gpu the device rows run on an NVIDIA GPU, and otherwise on PoCL. --older adds --quick against the gpucheck.h in that
folder. Each figure is the least wall time of a few runs, taken in turn with its peer's.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OUT = ROOT / "build" / "bench"
GPU = "--gpu" in sys.argv
DEVICE = "--device=cuda:0" if GPU else "--device=Portable Computing Language"
ENVIRONMENT = os.environ | {"GPUCHECK_CACHE_DIR": str(OUT / "cache"), "PLATFORM": "Portable Computing Language"}
OLDER = [Path(word.partition("=")[2]).resolve() for word in sys.argv if word.startswith("--older=")]
SMALL = ("bench/small_gpucheck.c", "-DGPUCHECK_MAIN")
MODES: list[list[str]] = [[], ["--quick"]]
TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")

Command = Sequence[str | Path]


def call(command: Command, check: bool = True, **variables: str) -> str:
    done = subprocess.run([str(word) for word in command], cwd=ROOT, env=ENVIRONMENT | variables, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if check and done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def build(name: str, compiler: str, source: str, *flags: str) -> Path:
    call([compiler, "-I.", f"bench/{source}", *flags, "-o", OUT / name])
    return OUT / name


@cache
def implementation(folder: Path) -> Path:
    output = OUT / ("implementation.o" if folder == ROOT else "older.o")
    call(["cc", "-DGPUCHECK_IMPLEMENTATION", "-x", "c", "-c", folder / "gpucheck.h", "-o", output])
    return output


def link(name: str, *sources: str | Path, folder: Path = ROOT) -> Path:
    """A test program at -O0, with the header in that folder. All share one build of it."""
    call(["cc", f"-I{folder}", "-DGPUC_IMPLEMENTED", *sources, implementation(folder), "-lm", "-o", OUT / name])
    return OUT / name


def seconds(command: Command, **variables: str) -> float:
    start = time.perf_counter()
    call(command, True, **variables)
    return time.perf_counter() - start


def least(measures: Sequence[Callable[[], float]], runs: int = 5) -> list[float]:
    return [min(times) for times in zip(*([measure() for measure in measures] for _ in range(runs)))]


def shown(duration: float) -> str:
    scale, unit = (1, "s") if duration >= 1 else (1e3, "ms") if duration >= 1e-3 else (1e6, "us")
    return f"{duration * scale:.3g} {unit}"


def row(work: str, ours: float, peer: str = "", theirs: float = 0) -> None:
    ratio = "" if not peer else f"{theirs / ours:.1f}x faster" if theirs > ours else f"{ours / theirs:.2f}x its time"
    print(f"| {work} | {shown(ours)} | {peer} | {shown(theirs) if peer else ''} | {ratio} |", flush=True)


def each_round(commands: Sequence[Command], rounds: int, runs: int) -> list[float]:
    """Start-up is left out: it is the difference between one round and many."""
    times = least([partial(seconds, command, ROUNDS=str(count)) for command in commands for count in (1, rounds + 1)], runs)
    return [(many - one) / rounds for one, many in zip(times[::2], times[1::2])]


def small() -> None:
    if GPU:
        toolkit = Path(shutil.which("nvcc") or "nvcc").resolve().parents[1]
        bare = build("bare", "cc", "small_cuda.c", "-O2", f"-I{toolkit}/include", f"-L{toolkit}/lib64",
                     f"-L{toolkit}/lib64/stubs", "-lcuda", "-lnvrtc")
    else:
        bare = build("bare", "cc", "small_opencl.c", "-O2", "-lOpenCL")
        gtest = build("fixture", "c++", "small_gtest.cpp", "-O2", "-std=c++17", "-lgtest_main", "-lgtest", "-lOpenCL")
        [fixture] = each_round([[gtest]], 40, 3)
    runs = 2 if GPU else 5
    [floor] = each_round([[bare]], 40000, runs)
    for level in ("-O0", "-O2"):
        program = build("small", "cc", "small_gpucheck.c", "-DGPUCHECK_MAIN", level)
        [ours] = each_round([[program, DEVICE, "--jobs=1", "--quick"]], 40000, runs)
        row(f"a 1,000-element test, --quick, {level}", ours, "a bare loop", floor)
        if not GPU:
            row(f"a 1,000-element test, --quick, {level}", ours, "a GoogleTest fixture", fixture)


def cold_seconds(command: Command) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return seconds(command, GPUCHECK_CACHE_DIR=f"{empty}/own", XDG_CACHE_HOME=empty, CUDA_CACHE_PATH=f"{empty}/cuda")


def modes() -> None:
    """What the adverse runs cost."""
    flags, runs = [DEVICE, "--jobs=1"], 2 if GPU else 5
    program = link("small", *SMALL)
    older: list[Command] = [[link("older", *SMALL, folder=folder), *flags] for folder in OLDER[-1:]]
    default, quick, *before = each_round([[program, *flags], [program, *flags, "--quick"], *older], 10000, runs)
    row("a 1,000-element test, by default", default, "--quick", quick)
    if before:
        row("a 1,000-element test, --quick", quick, "the older header", before[0])
    for work, test in ("that test", program), ("examples/reduction.c", link("reduction", "examples/reduction.c")):
        default, quick = least([partial(cold_seconds, [test, *flags, *mode]) for mode in MODES], runs)
        row(f"a run of {work} with every cache empty, by default", default, "--quick", quick)


def under(tool: str, *command: str | Path) -> Command:
    """The tool gets one run of the test, in one process, so that it pays for nothing of gpucheck's."""
    return ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", *command, DEVICE, "--quick", "--in-process"]


def gemm() -> None:
    program = link("gemm", "bench/gemm.c")
    [ours] = least([lambda: seconds([program, DEVICE])], 4)
    theirs = {tool: seconds(under(tool, program)) for tool in TOOLS}
    peer = ", ".join(f"{tool} {shown(duration)}" for tool, duration in theirs.items())
    row("a whole run of a 1024 x 1024 GEMM test, by default", ours, f"compute-sanitizer: {peer}", sum(theirs.values()))


def score() -> None:
    """The sixteen hidden faults, in CUDA C++. It has a table of its own."""
    folder = ROOT / "tests/hidden"
    program = link("hidden", *sorted(folder.glob("*.c")))
    names = re.findall(r"^TWINS\((\w+)", (folder / "sixteen.c").read_text(), re.M)

    def choose(suite: str, *tests: str) -> str:
        return "--filter=" + ":".join(f"{suite}.{test}/in_cuda_cpp" for test in tests)

    def finds(tool: str, chosen: str) -> str:
        """The tool's report, or nothing if it has no finding."""
        output = call(under(tool, program, chosen), False)
        summary = re.search(r"^=+ (?:ERROR|RACECHECK) SUMMARY: (\d+)", output, re.M)
        if not summary or not re.search("^(PASS|FAIL) ", output, re.M):
            sys.exit(f"{tool} did not run {chosen}:\n{output[-2000:]}")
        return "" if summary[1] == "0" else output

    call([program, DEVICE, choose("sound", *names)])
    ours = set(re.findall(r"^FAIL broken\.(\w+)", call([program, DEVICE, choose("broken", *names)], False), re.M))
    with ThreadPoolExecutor(8) as pool:
        alarms = {tool: pool.submit(finds, tool, choose("sound", *names)) for tool in TOOLS}
        found = {(name, tool): pool.submit(finds, tool, choose("broken", name)) for name in names for tool in TOOLS}
    theirs = {name: ", ".join(tool for tool in TOOLS if found[name, tool].result()) for name in names}
    print("\n| Fault | gpucheck, by default | compute-sanitizer |\n| --- | --- | --- |")
    for name in names:
        print(f"| `{name}` | {'yes' if name in ours else 'no'} | {theirs[name] or 'no'} |")
    print(f"| Of {len(names)} | {len(ours)} | {sum(map(bool, theirs.values()))} |\n", flush=True)
    for tool, alarm in alarms.items():
        if alarm.result():
            sys.exit(f"{tool} found a fault in a sound twin:\n{alarm.result()[:4000]}")


TORCH = """
import time, torch
x = torch.rand(1 << 28, device="cuda") + 1
y = (x.view(torch.int32) + 1).view(torch.float32)
def once() -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    torch.testing.assert_close(y, x)
    return time.perf_counter() - start
print(min(once() for _ in range(8)))
"""


def operations(level: str, mebibytes: int) -> dict[str, float]:
    output = call([build("operations", "cc", "operations.c", level), DEVICE, "--jobs=1", "--quick"], False,
                  MIB=str(mebibytes))
    if not re.search(r" 1 failed, 0 skipped\n\Z", output) or "TIME all_differ" not in output:
        sys.exit(output)
    return {name: int(micro) / 1e6 for name, micro in re.findall(r"TIME (\w+) (\d+)", output)}


def large() -> None:
    mebibytes = 1024 if GPU else 256
    optimised = operations("-O2", mebibytes)
    loop = ("reading back, and a loop at -O2", optimised["read_and_loop"])
    torch = ("torch.testing.assert_close", float(call([sys.executable, "-c", TORCH]).split()[-1])) if GPU else loop
    for level, times in [("-O0", operations("-O0", mebibytes)), ("-O2", optimised)]:
        size = f"{mebibytes} MiB, --quick, {level}"
        row(f"GPUC_EXPECT_BUFFER, floats with a tolerance, {size}", times["expect_buffer"], *torch)
        row(f"GPUC_EXPECT_ARRAY, the same, {size}", times["expect_array"], *loop)
        for work, name in [("GPUC_EXPECT_BUFFER, every element 1 ulp off", "expect_buffer_ulp"),
                           ("GPUC_EXPECT_BUFFER, every element wrong", "all_differ"),
                           ("GPUC_FILL_RANDOM, floats", "fill_random"), ("GPUC_FILL, floats", "fill"),
                           ("GPUC_EXPECT_EACH, floats", "expect_each"), ("GPUC_FILL, halves", "fill_half"),
                           ("GPUC_EXPECT_EACH, halves", "expect_each_half"), ("GPUC_EXPECT_EACH, bytes", "expect_each_u8")]:
            row(f"{work}, {size}", times[name])
        row(f"1,000 launches in one test, --quick, {level}", times["1000_launches"])
    whole: Command = [OUT / "operations", DEVICE, "--filter=floats.once"]
    default, quick = least([partial(seconds, [*whole, *mode], MIB=str(mebibytes)) for mode in MODES], 3)
    row(f"a whole run that fills, launches and compares {mebibytes} MiB, by default", default, "--quick", quick)


def growth() -> None:
    """Whole runs, by default. Ten times the job must take at most about ten times as long."""
    program, runs = link("growth", ROOT / "bench/growth.c"), 2 if GPU else 3
    for name in call([program, "--list"]).split():
        command: Command = [program, DEVICE, "--jobs=1", f"--filter={name}"]
        usual, tenfold = least([partial(seconds, command, SCALE=scale) for scale in ("1", "10")], runs)
        row(f"{name}, ten times over", tenfold, "its usual size", usual)
    program = link("small", *SMALL)
    for count in 0, 2000:
        (OUT / f"skips{count}").write_text("".join(f"scale_{number}[05]$\n" for number in range(count)) + "scale_[1-9]\n")
    one, many = least([partial(seconds, [program, DEVICE, f"--skips={OUT}/skips{count}"], ROUNDS="100000")
                       for count in (0, 2000)], runs)
    row("skipping 100,000 tests by 2,000 patterns", many, "by one", one)


def host() -> None:
    for level in ("-O0", "-O2"):
        table = call([build("compare", "cc", "compare.c", level)])
        print(f"\nThe host's comparison at {level}:\n\n{table}", flush=True)


def compile_times() -> None:
    def compiling(compiler: str, source: str, *flags: str) -> Callable[[], float]:
        return lambda: seconds([compiler, "-I.", "-c", source, *flags, "-o", OUT / "compiled.o"])

    peer, alone, with_main = least([compiling("c++", "bench/small_gtest.cpp", "-std=c++17"),
                                    compiling("cc", "bench/small_gpucheck.c"),
                                    compiling("cc", "bench/small_gpucheck.c", "-DGPUCHECK_MAIN")])
    row("compiling a test file", alone, "the same test in GoogleTest", peer)
    row("compiling one with GPUCHECK_MAIN", with_main, "the same test in GoogleTest", peer)
    for compiler in ("gcc", "clang"):
        debug, release, optimised = least([
            compiling(compiler, "packaging/main.c", *flags.split())
            for flags in ("-O0", "-O2 -D_FORTIFY_SOURCE=2", "-O2 -D_FORTIFY_SOURCE=2 -DGPUCHECK_OPTIMIZE")], runs=3)
        row(f"compiling the implementation, {compiler} -O2", release, "-O0", debug)
        row("the same with GPUCHECK_OPTIMIZE", optimised, "-O0", debug)


def others() -> None:
    program = link("small", *SMALL)
    for _ in range(3):  # until the compile cache holds the kernel
        call([program, DEVICE])
    start, listing = least([lambda: seconds([program, DEVICE]), lambda: seconds([program, "--list"], ROUNDS="100000")], 3)
    row("a whole run of one test, by default", start)
    row("--list of 100,000 tests", listing)


def corpus() -> None:
    """It has a table of its own. On a GPU the tester gains nothing from a cache, so it is spared a third run."""
    words = ["--peer-runs=2", "nvidia-opencl", "cuda"] if GPU else ["pocl"]
    print(flush=True)
    subprocess.run([sys.executable, ROOT / "bench/corpus.py", *words], check=True)


def main() -> None:
    rows = {"small": small, "modes": modes, "large": large, "compile": compile_times, "others": others, "gemm": gemm,
            "score": score, "growth": growth, "corpus": corpus, "host": host}
    usual = [name for name in rows if name not in (("compile", "host") if GPU else ("gemm", "score"))]
    chosen = [word for word in sys.argv[1:] if word != "--gpu" and not word.startswith("--older=")] or usual
    if not set(chosen) <= rows.keys():
        sys.exit(__doc__)
    OUT.mkdir(parents=True, exist_ok=True)
    print("| Work | gpucheck | Peer | Its time | Ratio |\n| --- | --- | --- | --- | --- |")
    for name in chosen:
        rows[name]()


if __name__ == "__main__":
    main()
