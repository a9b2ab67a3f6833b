"""The compile cache on an NVIDIA GPU."""

import unittest

from support.cache import check_edits, look_ups


class Cache(unittest.TestCase):
    def test_opencl(self) -> None:
        check_edits(self, {}, "--device=NVIDIA CUDA")

    def test_a_hit_on_cuda_loads_no_compiler(self) -> None:
        for ending, compiler in (("cl", "libnvidia-opencl"), ("cu", "libnvrtc")):
            with self.subTest(ending):
                project = check_edits(self, {}, "--device=cuda:0", ending=ending)
                self.assertIn(compiler, project.run("--in-process", LD_DEBUG="files").output)
                hit = project.run("--in-process", LD_DEBUG="files")
                self.assertEqual((hit.code, look_ups(hit), compiler in hit.output), (0, {"hit"}, False))
