"""The example plug-in, and the OpenCL runtimes that Unified Runtime can run SPIR-V on."""

from pathlib import Path

from support.building import DEPS, library
from support.runtimes import OPENCL, Variables

FOLDER = DEPS / "unified-runtime"
RUNTIMES: dict[str, Variables] = {name: OPENCL[name] for name in ("pocl7", "intel")}


def plugin(*flags: str) -> Path:
    return library("ur.so", ["examples/plugin/unified_runtime.c", "examples/plugin/to_spirv.c"], *flags,
                   "-isystem", f"{FOLDER}/include", f"-L{FOLDER}/lib", "-lur_loader", f"-Wl,-rpath,{FOLDER}/lib")


def plugin_flags() -> list[str]:
    """For a run on the plug-in's devices alone, with validation on."""
    return [f"--plugin={plugin()}", "--device=ur", "--validate"]
