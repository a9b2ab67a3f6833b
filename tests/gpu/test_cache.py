"""The compile cache on an NVIDIA GPU."""

import unittest

from support.cache import check_edits


class Cache(unittest.TestCase):
    def test_opencl(self) -> None:
        check_edits(self, {}, "--device=NVIDIA CUDA")

    def test_a_hit_on_cuda_loads_no_compiler(self) -> None:
        for ending, compiler in (("cl", "libnvidia-opencl"), ("cu", "libnvrtc")):
            with self.subTest(ending):
                project = check_edits(self, {"LD_DEBUG": "files"}, "--device=cuda:0", "--in-process", ending=ending)
                self.assertNotIn(compiler, project.expect(1, "hit").output)
                self.assertIn(compiler, project.expect(1, "unused", "--no-cache").output)
