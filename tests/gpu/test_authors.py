"""What kernel authors use, on an NVIDIA GPU."""

import subprocess
import unittest
from pathlib import Path

from support.annotations import assert_as_annotated
from support.authors import assert_features_work, authors
from support.building import BUILD, ROOT, is_current
from support.planted import BUGS, assert_caught
from support.running import Counts, run
from support.suites import example

DEVICES = ["cuda:0", "NVIDIA CUDA"]


def with_nvcc(*sources: str, flags: tuple[str, ...] = ()) -> Path:
    output = BUILD / "nvcc" / Path(sources[0]).stem
    output.parent.mkdir(parents=True, exist_ok=True)
    if not is_current(output, [ROOT / source for source in (*sources, "gpucheck.h")]):
        subprocess.run(["nvcc", "-std=c++17", "-arch=native", "-I.", *sources, *flags, "-o", output], cwd=ROOT,
                       check=True)
    return output


class OwnLaunches(unittest.TestCase):
    def test_the_example_passes_and_is_timed(self) -> None:
        program = with_nvcc("examples/library/rms_norm_test.cu", "examples/library/rms_norm.cu")
        done = run(program, "--device=cuda:0", env={})
        self.assertEqual(done.counts(), Counts(passed=6), done.output)
        self.assertEqual(done.output.count("by the device's clock"), 6, done.output)


class OwnMistakes(unittest.TestCase):
    def test_each_is_named(self) -> None:
        source = "tests/programs/own_launches.cu"
        assert_as_annotated(run(with_nvcc(source), "--device=cuda:0", env={}), source)


class Libraries(unittest.TestCase):
    def test_cublas_and_cub_fail_only_where_a_call_is_wrong(self) -> None:
        source = "tests/programs/cuda/libraries.cu"
        program = with_nvcc(source, flags=("-lcublas",))
        assert_as_annotated(run(program, "--device=cuda:0", env={}), source)
        done = run(program, "--device=cuda:0", "--quick", "--filter=cub.scans_one_too_many", env={})
        self.assertEqual(done.counts(), Counts(passed=1), done.output)


class Features(unittest.TestCase):
    def test_on_each_backend(self) -> None:
        for device in DEVICES:
            with self.subTest(device):
                assert_features_work(run(authors(), f"--device={device}", env={}))
                for name, cases in (("gemm", 25), ("softmax", 24)):
                    done = run(example(name), f"--device={device}", env={})
                    self.assertEqual(done.counts(), Counts(passed=cases), done.output)


class PlantedOnCuda(unittest.TestCase):
    device = DEVICES[0]

    def test_each_is_caught(self) -> None:
        for name in BUGS:
            with self.subTest(name):
                assert_caught(name, self.device, {})


class PlantedOnOpenCL(PlantedOnCuda):
    device = DEVICES[1]
