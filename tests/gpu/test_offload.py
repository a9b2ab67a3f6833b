"""Comparisons and random fills on an NVIDIA GPU, and a buffer beyond 4 GiB."""

import unittest

from support.annotations import assert_as_annotated
from support.building import program
from support.offload import assert_offload_changes_nothing
from support.running import run


class Offload(unittest.TestCase):
    def test_the_device_agrees_with_the_host(self) -> None:
        assert_offload_changes_nothing({}, "--device=cuda:0", "--repeat=10")


class Huge(unittest.TestCase):
    def test_indices_and_memory_hold(self) -> None:
        source = "tests/programs/huge.c"
        assert_as_annotated(run(program(source, "-O2"), "--device=cuda:0", "--jobs=1", env={}), source)
