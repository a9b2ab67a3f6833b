"""How the time for a declarative test grows with its values: python3 bench/parse_scaling.py, after `make`."""

import resource
import subprocess
import tempfile
from pathlib import Path

GPUCHECK = Path(__file__).resolve().parents[1] / "build" / "gpucheck"


def test_file(count: int) -> str:
    rows = (" ".join(f"{value % 1000}.25" for value in range(first, first + 10)) for first in range(0, count, 10))
    values = " \\\n".join(rows)
    return (f"/*!\n[config]\nkernel_name: keep\n[test]\narg_in: 0 buffer float[{count}] {values}\n"
            f"arg_out: 0 buffer float[{count}] {values}\n!*/\nkernel void keep(global float *values) {{}}\n")


def processor_seconds(*words: str | Path) -> float:
    """The least of three runs, with the workers' time."""
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([GPUCHECK, *words], check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def main() -> None:
    print("values      parse    run")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.cl"
        for count in (30_000, 300_000, 3_000_000):
            path.write_text(test_file(count))
            parse, run = processor_seconds("--list", path), processor_seconds("--device=opencl", "--quick", path)
            print(f"{2 * count:9,}  {parse:.3f} s  {run:.3f} s")


if __name__ == "__main__":
    main()
