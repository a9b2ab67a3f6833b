"""Which libraries, compilers and architectures the CUDA and HIP backends choose, and what they say of it."""

import fcntl
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from support.building import DEPS, compile_c, library
from support.cuda import (DRY_CUDART, HEADERS, TOOLKIT, TOOLKIT_LIBRARIES, cuda_program, dry_cuda, dry_hip, internals,
                          last_error_program)
from support.cuda_mistakes import assert_targets
from support.running import Counts, Run, run
from support.runtimes import NO_OPENCL, POCL, Variables
from support.windows import windows_program, wine_variables

ROCM_5 = ("-Wl,--no-as-needed", "-l:libamdhip64.so.5")
REAL_NVRTC = TOOLKIT_LIBRARIES / "libnvrtc.so.13"
LATER_LIBCLC = """
#define BUILT_IN __attribute__((overloadable))
float __nv_sinf(float);
BUILT_IN float sin(float x) { return __nv_sinf(x); }
BUILT_IN size_t get_local_id(uint d) { return d; }
BUILT_IN size_t get_local_size(uint d) { return d; }
BUILT_IN size_t get_group_id(uint d) { return d; }
BUILT_IN void barrier(uint flags) {}
"""
PROOF = {"DRY_CUDA_PROOF": "1"}


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def put(self, name: str, contents: str | Path) -> Path:
        """Text is written, and a path is linked to."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, Path):
            path.symlink_to(contents)
        else:
            path.write_text(contents)
        return path

    def at(self, name: str) -> str:
        return str(self.folder / name)

    def cuda(self, **more: str) -> Variables:
        """The dry driver, with the folder "system" on the library path and no toolkit named."""
        env = dry_cuda() | {"CUDA_HOME": "", "CUDA_PATH": "", "CONDA_PREFIX": ""}
        return env | {"LD_LIBRARY_PATH": f"{self.at('system')}:{env['LD_LIBRARY_PATH']}"} | more

    def build(self, env: Variables, *flags: str, source: str = "__global__ void k() {}", name: str = "k.cu",
              options: str = "") -> Run:
        variables = {"KERNEL_FILE": str(self.put(name, source)), "KERNEL_NAME": "k", "KERNEL_OPTIONS": options}
        return run(cuda_program("build_file"), "--in-process", *flags, env=env | variables)

    def assert_says(self, done: Run, code: int, *patterns: str) -> None:
        self.assertEqual(done.code, code, done.output)
        for pattern in patterns:
            self.assertRegex(done.output, pattern)


class Targets(InFolder):
    def test_architectures_and_the_sizes_that_a_kernel_names(self) -> None:
        done = run(cuda_program("targets"), "--in-process", "--quick", env=dry_cuda() | {"DRY": "1"})
        assert_targets(done)
        for count, launch in [(1, "k in 4x1x1 groups of 3x"), (2, "_Z5blockPi in 8x1x1 groups of 64x"),
                              (4, "_Z4bothPi in 4x1x1 groups of 64x"), (2, "_Z7clusterPi in 4x1x1 groups of 128x")]:
            self.assertEqual(done.output.count(f"launched {launch}"), count, done.output)
        self.assertRegex(done.output, r"set attribute 14 to 1\nlaunched _Z5large\w+ in 16x1x1 groups of 32x")

    def test_another_amd_processor_is_a_skip(self) -> None:
        flag = f"--library=hip={dry_hip(*ROCM_5)}"
        self.assert_says(self.build(NO_OPENCL, flag, options="--offload-arch=gfx1100"), 77, "another device than gfx90a")
        self.build(NO_OPENCL, flag, options="--offload-arch=gfx90a").assert_passed()


class LastError(InFolder):
    def test_on_hip(self) -> None:
        done = run(last_error_program(), "--jobs=1", f"--library=hip={dry_hip(*ROCM_5)}", env=NO_OPENCL | PROOF)
        self.assertEqual(done.counts(), Counts(passed=4), done.output)

    def test_of_cudas_runtime(self) -> None:
        for shared in ("", str(library("libcudart.so.13", [DRY_CUDART]))):
            done = run(last_error_program(), "--jobs=1", env=dry_cuda() | PROOF | {"SHARED_RUNTIME": shared})
            self.assertEqual(done.counts(), Counts(passed=4), done.output)


class Exclusive(InFolder):
    def test_workers_take_turns(self) -> None:
        path, program = self.put("lock", ""), cuda_program("signatures")
        with open(path) as lock, ThreadPoolExecutor(1) as pool:
            fcntl.flock(lock, fcntl.LOCK_EX)
            running = pool.submit(run, program, "--jobs=4", "--no-cache", env=dry_cuda() | {"DRY_CUDA_EXCLUSIVE": str(path)})
            while not running.done() and path.stat().st_size < 8:
                wait([running], 0.05)
            fcntl.flock(lock, fcntl.LOCK_UN)
        done = running.result()
        self.assertEqual((done.code, done.counts()), (0, Counts(passed=13)), done.output)

    def test_the_cause_is_named_if_another_program_keeps_the_gpu(self) -> None:
        with open(self.put("lock", "")) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            done = run(cuda_program("signatures"), "--filter=cpp.options", "--timeout=3",
                       env=dry_cuda() | {"DRY_CUDA_EXCLUSIVE": lock.name})
        self.assert_says(done, 1, "exclusive-process mode, and another process holds it")


class Runtimes(InFolder):
    def test_a_loaded_hip_wins_and_then_a_named_one(self) -> None:
        six, seven, eight = (dry_hip(f"-DVERSION={version}") for version in (60300000, 70200000, 80100000))
        self.put("rocm/lib/libamdhip64.so.6", six)
        self.put("later/lib/libamdhip64.so.8", eight)
        self.put("system/libamdhip64.so.7", seven)
        env = NO_OPENCL | {"LD_LIBRARY_PATH": self.at("system"), "CONDA_PREFIX": ""}
        for variable, folder, version in [("ROCM_PATH", "empty", "7.2"), ("ROCM_PATH", "rocm", "6.3"),
                                          ("CONDA_PREFIX", "rocm", "6.3"), ("HIP_PATH", "later", "8.1")]:
            with self.subTest(f"{variable}={folder}"):
                done = run(cuda_program("signatures"), "--list-devices", env=env | {variable: self.at(folder)})
                self.assert_says(done, 0, f"HIP {version}")
        # The real ROCm 5 has no device here.
        done = self.build(env | {"ROCM_PATH": self.at("rocm"), "LD_PRELOAD": "libamdhip64.so.5"})
        self.assert_says(done, 77, "hipInit: hipErrorInvalidDevice")

    def test_a_library_that_does_not_load_is_an_error(self) -> None:
        self.put("rocm/lib/libamdhip64.so.6", "")
        self.put("system/libcuda.so.1", "")
        self.put("cuda/lib/libnvrtc.so.13", "")
        for env, name in [(NO_OPENCL | {"ROCM_PATH": self.at("rocm")}, "libamdhip64.so.6"), (self.cuda(), "libcuda.so.1"),
                          (dry_cuda() | {"CUDA_HOME": self.at("cuda"), "CUDA_PATH": str(TOOLKIT)}, "libnvrtc.so.13")]:
            with self.subTest(name):
                self.assert_says(self.build(env), 1, f"cannot load .*{name}")

    def test_hiprtc_searches_rocms_headers(self) -> None:
        self.put("rocm/include/hip/hip_bf16.h", "#define FOUND\n")
        self.put("rocm/include/hip/hip_runtime.h", "#error for host compilers\n")
        folder = self.folder / "rocm" / "lib"
        folder.mkdir()
        shutil.copy(DEPS / "hip" / "lib" / "libhiprtc.so.6", folder)
        shutil.copy(dry_hip("-DVERSION=60300000"), folder / "libamdhip64.so.6")
        env = NO_OPENCL | {"LD_LIBRARY_PATH": f"{folder}:{DEPS / 'hip' / 'lib'}"}
        source = "#include <hip/hip_runtime.h>\n#include <hip/hip_bf16.h>\nFOUND __global__ void k() {}"
        self.build(env, source=source).assert_passed()

    def test_the_names_of_amds_compilers_on_windows(self) -> None:
        tool = windows_program("inspect", ["tests/programs/cuda/inspect.c", "tests/drivers/internals.c"],
                               "-Wno-attributes")
        empty = windows_program("empty", [DRY_CUDART], "-shared")
        for name, version, source in [("amd_comgr.dll", "507", "k.cl"), ("amd_comgr0604.dll", "604", "k.cl"),
                                      ("amd_comgr0602.dll", "604", "k.cl"), ("hiprtc0602.dll", "604", "k.cu")]:
            with self.subTest(name):
                self.put(f"{name}/bin/{name}", empty)
                self.put(source, "")
                done = run("wine", tool, "gfx90a", version, source, "", "code", cwd=self.folder,
                           env=wine_variables() | {"HIP_PATH": "Z:" + self.at(name)})
                self.assertIn(f"{name} lacks ", done.output)


class Nvrtc(InFolder):
    def old_nvrtc(self) -> Path:
        return library("old_nvrtc.so", ["tests/drivers/old_nvrtc.c"], *HEADERS, "-Wl,--no-as-needed", str(REAL_NVRTC),
                       f"-Wl,-rpath,{TOOLKIT_LIBRARIES}")

    def test_a_named_one_wins_and_an_older_target_gets_a_note(self) -> None:
        self.put("named/lib/libnvrtc.so.12", self.old_nvrtc())
        self.put("system/libnvrtc.so.13", REAL_NVRTC)
        for variable in ("CUDA_HOME", "CONDA_PREFIX"):
            env = self.cuda(**{variable: self.at("named")})
            for _ in ("compiled", "cached"):
                self.assert_says(self.build(env), 0, "loaded PTX for sm_80", "built for compute_80, .* not know sm_90")
        self.assertNotIn("built for", self.build(env, options="-arch=compute_80").output)

    def test_else_one_that_knows_the_device_wins(self) -> None:
        self.put("system/libnvrtc.so.14", self.old_nvrtc())
        self.put("system/libnvrtc.so.13", REAL_NVRTC)
        done = self.build(self.cuda(DRY_CUDA_VERSION="14000"))
        self.assert_says(done, 0, "loaded a cubin")
        self.assertNotIn("built ", done.output)

    def test_one_that_is_too_new_is_named(self) -> None:
        too_new = "is too new for the driver, which is for CUDA 1[23]"
        self.put("system/libnvrtc.so.13", REAL_NVRTC)
        self.assert_says(self.build(self.cuda(DRY_CUDA_VERSION="12040")), 77, f"libnvrtc.so.13 {too_new}")
        done = self.build(self.cuda(DRY_CUDA_VERSION="13000"), options="-arch=compute_90")
        self.assert_says(done, 77, f"NVRTC {too_new}")
        self.put("named/lib/libnvrtc.so.14", REAL_NVRTC)
        self.assert_says(self.build(self.cuda(CUDA_HOME=self.at("named"))), 0, f"libnvrtc.so.14 {too_new}")


class Clang(InFolder):
    def build_opencl(self, env: Variables, body: str = "*v = 1;") -> Run:
        return self.build(env | PROOF, source=f"kernel void k(global float *v) {{ {body} }}", name="k.cl")

    def test_a_toolkit_does_not_make_its_ptx_too_new(self) -> None:
        self.put("cuda/include/cuda.h", "#define CUDA_VERSION 11050\n")
        self.put("cuda/nvvm/libdevice/libdevice.10.bc", "")
        self.put("cuda/lib64/libcudart.so", "")
        self.put("cuda/bin/ptxas", "").chmod(0o755)
        env = self.cuda(DRY_CUDA_VERSION="11000", PATH=f"{self.at('cuda/bin')}:/usr/bin")
        self.build_opencl(env).assert_passed()

    def test_a_later_libclc_lies_in_the_resource_folder_and_needs_libdevice(self) -> None:
        clang = self.put("bin/clang-39", f"""#!/bin/sh
            [ "$1" != -print-resource-dir ] || exec echo {self.folder}/resources
            exec /usr/bin/clang-15 "$@"\n""")
        clang.chmod(0o755)
        libclc = self.put("resources/lib/nvptx64-nvidia-cuda/libclc.bc", "")
        subprocess.run(["clang-15", "-target", "nvptx64-unknown-nvcl", "-c", "-emit-llvm", "-o", libclc,
                        self.put("libclc.cl", LATER_LIBCLC)], check=True)
        env = self.cuda(PATH=f"{clang.parent}:/usr/bin")
        self.build_opencl(env | {"CUDA_HOME": str(DEPS / "nvcc")}, "*v = sin(*v);").assert_passed()
        # A libdevice that lacks the function stands for none, since the machine may have a toolkit.
        self.put("cuda/nvvm/libdevice/libdevice.10.bc", libclc)
        done = self.build_opencl(env | {"CUDA_HOME": self.at("cuda")}, "*v = sin(*v);")
        self.assert_says(done, 77, "__nv_sinf from NVIDIA's libdevice, which is missing")

    def test_it_stands_in_for_a_broken_opencl_driver_with_a_note(self) -> None:
        self.assertNotIn("built by", self.build_opencl(self.cuda()).output)
        self.put("system/libnvidia-opencl.so.1", "")
        self.assert_says(self.build_opencl(self.cuda()), 0, "built by clang, since NVIDIA's OpenCL cannot be used")

    def test_nvidias_opencl_must_have_the_same_model(self) -> None:
        self.put("system/libnvidia-opencl.so.1",
                 library("to_pocl.so", [DRY_CUDART], "-Wl,--no-as-needed", "-l:libpocl.so.2"))
        listing = run(cuda_program("signatures"), "--list-devices", env=POCL).output
        model = listing.splitlines()[0].split(None, 1)[1].strip()
        tool = compile_c("inspect", ["tests/programs/cuda/inspect.c", internals()])
        for name, is_same in [(model, True), (model + " MIG 1g.5gb", True), (model + "0", False), (model + " Ti", False)]:
            env = {"LD_LIBRARY_PATH": self.at("system"), "DEVICE_NAME": name}
            done = run(tool, "sm_90", "1300", self.put("k.cl", "kernel void k(void) {}"), "", self.at("code"), env=env)
            # PoCL stands in for it, and makes no PTX.
            self.assertEqual("gave no PTX" in done.output, is_same, f"{name}: {done.output}")
