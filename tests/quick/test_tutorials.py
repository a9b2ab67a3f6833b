"""The tutorials' files, commands and outputs are right, word for word."""

import tempfile
import unittest
from pathlib import Path

from support.tutorials import DRIVER_TEAM, KERNEL_AUTHOR, follow


class Tutorials(unittest.TestCase):
    def test_kernel_author(self) -> None:
        with tempfile.TemporaryDirectory() as home:
            follow(KERNEL_AUTHOR, Path(home))

    def test_driver_team(self) -> None:
        with tempfile.TemporaryDirectory() as home:
            follow(DRIVER_TEAM, Path(home))
