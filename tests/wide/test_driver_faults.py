"""Every listed driver fault shows on its drivers, and its file passes on another."""

import unittest

from support.faults import FOLDER, assert_all_fail, assert_all_pass, listed
from support.runtimes import OPENCL

RUNTIMES = {"Intel": "intel", "PoCL 3.1": "pocl", "PoCL 7.1": "pocl7", "rusticl": "rusticl", "Clover": "clover",
            "Oclgrind": "oclgrind"}


class DriverFaults(unittest.TestCase):
    def test_the_page_lists_every_file_with_known_drivers(self) -> None:
        self.assertEqual(set(listed()), set(FOLDER.iterdir()))
        self.assertEqual({driver for drivers in listed().values() for driver in drivers}, {*RUNTIMES, "NVIDIA"})

    def test_each_fails_on_its_drivers(self) -> None:
        for driver, runtime in RUNTIMES.items():
            with self.subTest(driver):
                assert_all_fail(driver, "--device=opencl", OPENCL[runtime])

    def test_each_passes_on_another(self) -> None:
        intels = {path for path, drivers in listed().items() if "Intel" in drivers}
        halves = {path for path in intels if "half" in path.stem}
        assert_all_pass(listed().keys() - intels, OPENCL["intel"])
        assert_all_pass(intels - halves, OPENCL["pocl"])
        assert_all_pass(halves, OPENCL["clover"])
