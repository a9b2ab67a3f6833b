#!/usr/bin/env python3
"""Prints the version, for Meson, which can read no file before it has one."""

import re
from pathlib import Path

interface = (Path(__file__).resolve().parents[1] / "include" / "interface.h").read_text(encoding="utf-8")
print(*re.findall(r"^#define GPUCHECK_VERSION_[A-Z]+ (\d+)$", interface, re.M), sep=".")
