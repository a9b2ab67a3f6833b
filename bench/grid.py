"""What a grid of 5,000 cases costs beside 5,000 plain tests: python3 bench/grid.py [--device=...]"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CASES, ROUNDS = 5000, 21


def processor_seconds(*command: str) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return used() - before


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        builds = {kind: processor_seconds("cc", "-I.", f"-D{kind}", "bench/grid.c", "-o", f"{folder}/{kind}")
                  for kind in ("GRID", "PLAIN")}
        rounds = [{kind: processor_seconds(f"{folder}/{kind}", "--jobs=1", "--quick", *sys.argv[1:]) for kind in builds}
                  for _ in range(ROUNDS)]
    for kind, build in builds.items():
        times = sorted(1e6 * each[kind] / CASES for each in rounds)
        print(f"{kind.lower():5}  build {build:.1f} s; a case {times[ROUNDS // 2]:.1f} us (least {times[0]:.1f})")


if __name__ == "__main__":
    main()
