"""CUDA, NVIDIA's OpenCL and the HIP stand-in on an NVIDIA GPU. Each run's output is kept in build/gpu.

Besides the toolkit it needs ROCm's headers (Debian's libamdhip64-dev and libamd-comgr-dev), clang and libclc."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.building import BUILD, ROOT
from support.cuda import TOOLKIT_LIBRARIES, cuda_program, first_on_library_path, hip_stand_in, last_error_program
from support.cuda_mistakes import CPP, OPENCL_C, assert_fails_with, assert_targets
from support.running import Run, run
from support.runtimes import Variables
from support.suites import assert_conforms, conformance, example

NO_SUCH_FEATURE = ["opencl_c.sub_groups", "opencl_c.uneven_groups", "native.level_zero_*"]
FAULTS = {"wrong.illegal_address": "launch 1, of stray", "wrong.slow_kernel": "timed out",
          "wrong.prints": "said 42 aloud"}
CPP_FAULTS = {"wrong.cpp_illegal_address": "launch 1, of stray"}


class OnDevice(unittest.TestCase):
    device = "cuda:0"
    env: Variables = {}

    def run_here(self, program: Path, *flags: str) -> Run:
        done = run(program, f"--device={self.device}", *flags, env=self.env)
        kept = BUILD.parent / "gpu" / f"{self.id()}.txt"
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(done.output)
        return done

    def assert_passes(self, program: Path, *skips: str) -> None:
        done = self.run_here(program)
        done.assert_passed()
        self.assertEqual(sorted(done.reports("SKIP")), sorted(skips), done.output)

    def assert_only_mistakes_fail(self, expected: dict[str, str], *flags: str) -> None:
        done = self.run_here(cuda_program("mistakes"), *flags)
        assert_fails_with(done, expected)
        self.assertEqual(done.counts().passed, 4, done.output)


class Cuda(OnDevice):
    def test_opencl_c(self) -> None:
        self.assert_passes(cuda_program("opencl_c"), "images.need_opencl")

    def test_mistakes(self) -> None:
        self.assert_only_mistakes_fail(OPENCL_C | CPP | FAULTS | CPP_FAULTS)

    def test_the_runtimes_last_error_stays_within_its_test(self) -> None:
        for runtime in ("-lcudart_static", "-lcudart"):
            program = last_error_program(f"-L{TOOLKIT_LIBRARIES}", f"-Wl,-rpath,{TOOLKIT_LIBRARIES}", runtime, "-lstdc++")
            self.run_here(program, "--jobs=1").assert_passed()


class CudaCpp(OnDevice):
    def test_architectures_and_the_sizes_that_a_kernel_names(self) -> None:
        assert_targets(self.run_here(cuda_program("targets")))

    def test_with_binaries(self) -> None:
        source = Path(self.enterContext(tempfile.TemporaryDirectory())) / "put.cu"
        source.write_text("namespace demo { __global__ void put(float *out, float value) { *out = value; } }\n")
        cubin = BUILD / "put.cubin"
        BUILD.mkdir(parents=True, exist_ok=True)
        subprocess.run(["nvcc", "-cubin", "-arch=native", source, "-o", cubin], check=True)
        self.assert_passes(cuda_program("cpp", f'-DCUBIN="{cubin}"'))

    def test_disturbed_cooperative_and_clustered_launches(self) -> None:
        cubin = BUILD / "disturbed.cubin"
        BUILD.mkdir(parents=True, exist_ok=True)
        subprocess.run(["nvcc", "-cubin", "-arch=native", ROOT / "tests/programs/cuda/disturbed.cu", "-o", cubin],
                       check=True)
        done = self.run_here(cuda_program("disturbed", f'-DCUBIN="{cubin}"'), "--jobs=1")
        assert_fails_with(done, {"wrong.not_cooperative": "use gpuc_cooperative(range)",
                                 "wrong.too_many_to_cooperate": "must all fit on the device at once",
                                 "wrong.race_in_a_cluster": "elements differ",
                                 "wrong.unset_shared_memory": "what local memory held",
                                 "wrong.unset_shared_memory_in_a_cubin": "what local memory held",
                                 "wrong.just_past_a_shared_array": "writes just past the end",
                                 "wrong.race_after_a_long_loop": "order of work-items"})
        self.assertEqual(done.counts().passed, 16, done.output)
        self.assertNotIn("as written, since", done.output)

    def test_conforms(self) -> None:
        assert_conforms(self.run_here(conformance()), [*NO_SUCH_FEATURE, "opencl_c.fp16", "opencl_c.images_*"])


class NvidiaOpenCl(OnDevice):
    def setUp(self) -> None:
        listing = run(cuda_program("opencl_c"), "--list-devices", env={}).output
        self.device = re.findall(r"^(opencl:\d+) +NVIDIA", listing, re.M)[0]

    def test_opencl_c(self) -> None:
        self.assert_passes(cuda_program("opencl_c"))

    def test_mistakes(self) -> None:
        self.assert_only_mistakes_fail(OPENCL_C | FAULTS)


class ClangRoute(OnDevice):
    def setUp(self) -> None:
        # A file that cannot be loaded hides the real one.
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "libnvidia-opencl.so.1").touch()
        self.env = first_on_library_path(folder)

    def test_opencl_c(self) -> None:
        self.assert_passes(cuda_program("opencl_c"), "images.need_opencl", "images.spare_the_other_kernels")

    def test_mistakes(self) -> None:
        self.assert_only_mistakes_fail(OPENCL_C, "--filter=wrong.opencl_*:right.*")

    def test_conforms(self) -> None:
        assert_conforms(self.run_here(conformance()),
                        [*NO_SUCH_FEATURE, "opencl_c.fp16", "opencl_c.images_*", "opencl_c.int64_atomics"])


class HipStandIn(OnDevice):
    device = "hip:0"

    def setUp(self) -> None:
        self.env = first_on_library_path(hip_stand_in())

    def test_opencl_c(self) -> None:
        self.assert_passes(cuda_program("opencl_c"), "images.need_opencl")

    def test_cpp(self) -> None:
        self.assert_passes(cuda_program("cpp"), "headers.cuda_fp16", "binaries.ptx")

    def test_mistakes(self) -> None:
        self.assert_only_mistakes_fail(OPENCL_C | CPP | FAULTS | CPP_FAULTS)

    def test_conforms(self) -> None:
        # AMD's compiler has arithmetic on half, and the one behind the stand-in does not.
        done = self.run_here(conformance(), "--filter=-opencl_c.fp16")
        assert_conforms(done, [*NO_SUCH_FEATURE, "opencl_c.images_*"])

    def test_examples(self) -> None:
        for name in ("device_global", "cache_preference"):
            self.assert_passes(example(name))
