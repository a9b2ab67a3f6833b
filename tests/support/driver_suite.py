"""The regression suite for drivers, in examples/driver."""

from pathlib import Path

from support.building import ROOT, compile_c

FOLDER = ROOT / "examples" / "driver"


def driver_suite(*flags: str) -> Path:
    """It is built whole and with no library, as a driver's repository would build it."""
    return compile_c("driver_suite", sorted(FOLDER.glob("*.c")), [*flags, f"-I{FOLDER}"])
