"""Follows a tutorial as its reader would, in one shell.

An `sh` block is typed, and the `output` block after it is what it prints. Any other block is saved as the file that the
sentence before it ends by naming.
"""

import re
import shlex
from pathlib import Path

from support.building import ROOT
from support.manual import assert_shown, blocks
from support.running import Run, run
from support.runtimes import POCL

KERNEL_AUTHOR = ROOT / "docs/tutorial-kernel-author.md"
DRIVER_TEAM = ROOT / "docs/tutorial-driver-team.md"
WORKFLOW = ".github/workflows/tests.yml"
# Tests install nothing. This stands in for sudo, and fails unless `make setup` installs each package that is named.
NO_SUDO = f"""sudo() {{
    [ "$*" != "apt-get update" ] || return 0
    [ "$1 $2 $3 $4" = "apt-get install -y --no-install-recommends" ] || return 1
    shift 4
    for package; do tr ' ' '\\n' < {shlex.quote(str(ROOT / "scripts/setup.sh"))} | grep -qx -- "$package" || return 1; done
}}
"""


def script(page: Path) -> str:
    """After each `sh` block it prints the exit code."""
    lines = page.read_text().splitlines()
    steps = []
    for block in blocks(page):
        if block.language == "sh":
            steps.append(" && ".join(block.text.splitlines()) + '; echo "exit code $?"')
        elif block.language != "output":
            named = re.search(r"`([^`]+)`:$", lines[block.line - 4])
            assert named, f"{page}:{block.line}: no file is named for this block"
            steps.append(f"mkdir -p {Path(named[1]).parent}; cat > {named[1]} <<'END'\n{block.text}END")
    return "\n".join(steps)


def assert_followed(page: Path, printed: str) -> None:
    """Commands must exit with 1 if their shown output counts a failure, and else with 0."""
    # Only the tests choose a driver in this way.
    printed = re.sub(r"env OCL_ICD_VENDORS=\S+ ", "", printed)
    results = re.findall(r"(.*?)^exit code (\d+)\n", printed, re.M | re.S)
    found = blocks(page)
    for block, after in zip(found, [*found[1:], found[0]]):
        if block.language == "sh":
            assert results, f"{page}:{block.line}: the shell ended early:\n{printed}"
            output, code = results.pop(0)
            shown = after.text if after.language == "output" else ""
            assert_shown(shown, output)
            wanted = 1 if re.search(r"passed, [1-9]\d* failed", shown) else 0
            assert int(code) == wanted, f"{page}:{block.line}: exit {code}, not {wanted}:\n{output}"
            assert "warning:" not in output, f"{page}:{block.line}:\n{output}"


def shell(commands: str, home: Path, **variables: str) -> Run:
    return run("bash", "-c", NO_SUDO + commands, env=POCL | {"HOME": str(home)} | variables, cwd=home)


def follow(page: Path, home: Path) -> Path:
    """Starts in an empty home folder, and gives the folder that the reader has made."""
    (home / "gpucheck").symlink_to(ROOT)
    assert_followed(page, shell(script(page), home).output)
    return next(home.glob("*-tests"))
