"""CUDA's toolkit, and the stand-ins for HIP and for a CUDA driver."""

import contextlib
import os
from pathlib import Path

from support.building import DEPS, compile_c, library, program
from support.runtimes import NO_OPENCL, Variables

CONDA_TOOLKIT = DEPS / "cuda" / "targets" / "x86_64-linux"
TOOLKIT = CONDA_TOOLKIT if CONDA_TOOLKIT.exists() else Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
TOOLKIT_LIBRARIES = TOOLKIT / ("lib" if TOOLKIT == CONDA_TOOLKIT else "lib64")
HEADERS = ["-isystem", str(TOOLKIT / "include"), "-D__HIP_PLATFORM_AMD__"]
DRY_CUDA = "tests/drivers/dry_cuda.c"
DRY_CUDART = "tests/drivers/dry_cudart.c"
HIP_RUNTIME = "tests/drivers/hip/runtime.c"


def first_on_library_path(*folders: Path) -> Variables:
    return {"LD_LIBRARY_PATH": ":".join(filter(None, [*map(str, folders), os.environ.get("LD_LIBRARY_PATH")]))}


def cuda_program(name: str, *flags: str) -> Path:
    return program(f"tests/programs/cuda/{name}.c", *flags)


def internals() -> str:
    return str(compile_c("internals.o", ["tests/drivers/internals.c"], ["-c", "-fPIC"]))


def hip_stand_in() -> Path:
    """The folder of a HIP runtime, hipRTC and comgr that work on NVIDIA's GPUs. It needs ROCm's headers."""
    sources = [HIP_RUNTIME, "tests/drivers/hip/hiprtc.c", "tests/drivers/hip/comgr.c", internals()]
    runtime = library("libamdhip64.so.5", sources, *HEADERS, f"-L{TOOLKIT_LIBRARIES}", f"-L{TOOLKIT_LIBRARIES}/stubs",
                      "-lcuda", "-lnvrtc", f"-Wl,-rpath,{TOOLKIT_LIBRARIES}")
    with contextlib.suppress(FileExistsError):
        runtime.with_name("libamd_comgr.so.2").symlink_to(runtime.name)
    return runtime.parent


def dry_cuda() -> Variables:
    """A CUDA driver that prints its launches and runs none, with the real NVRTC."""
    driver = library("libcuda.so.1", [DRY_CUDA], *HEADERS)
    return NO_OPENCL | first_on_library_path(driver.parent) | {"CUDA_HOME": str(TOOLKIT)}


def dry_hip(*flags: str) -> Path:
    """The same for HIP, as a gfx90a, for --library. The flags say which ROCm's compilers it leads to."""
    return library("dry_hip.so", [HIP_RUNTIME, DRY_CUDA, internals()], *HEADERS, '-DTARGET="gfx90a:sramecc+:xnack-"',
                   *flags)


def last_error_program(*runtime: str) -> Path:
    """It is linked with a stand-in for CUDA's runtime, unless the flags name the real one."""
    sources = ["tests/programs/cuda/last_error.c", *([] if runtime else [DRY_CUDART])]
    return compile_c("last_error", sources, runtime)
