"""The variables that make one Level Zero driver the only device of a run."""

from support.building import DEPS, ROOT, library
from support.cuda import internals
from support.runtimes import NO_OPENCL, Variables

INTEL_CPU = DEPS / "intel" / "lib"
INTEL_GPU = DEPS / "intel-gpu" / "usr" / "lib" / "x86_64-linux-gnu"
# The folder to search first, by loader.
LOADERS = {"debian": "/usr/lib/x86_64-linux-gnu", "current": str(DEPS / "level-zero" / "lib")}


def stand_in_library() -> str:
    sources = sorted(str(path) for path in (ROOT / "tests" / "drivers" / "level_zero").glob("*.c"))
    sources += [internals()]
    runtime = INTEL_CPU / "intel-ocl-cpu"
    return str(library("libze_stand_in.so", sources, f"-L{runtime}", "-lintelocl", f"-Wl,-rpath,{runtime}"))


def stand_in(loader: str = "current", ocloc: bool = False) -> Variables:
    """Runs kernels, with validation on. OpenCL C goes through clang, or else through Intel's libocloc."""
    return NO_OPENCL | ({"STAND_IN_DEVICE_ID": "0xff20"} if ocloc else {}) | {
        "ZE_ENABLE_ALT_DRIVERS": stand_in_library(),
        "ZE_ENABLE_VALIDATION_LAYER": "1",
        "ZE_ENABLE_PARAMETER_VALIDATION": "1",
        "LD_LIBRARY_PATH": LOADERS[loader] + (f":{INTEL_GPU}" if ocloc else ""),
        # Debian's loader would bring in a libstdc++ that is too old for Intel's runtime.
        "LD_PRELOAD": str(INTEL_CPU / "libstdc++.so.6"),
    }


def intel_without_hardware(loader: str = "current") -> Variables:
    """Intel's real driver, which takes every call and runs no kernel. It writes a trace into the working folder."""
    return NO_OPENCL | {
        "LD_LIBRARY_PATH": f"{LOADERS[loader]}:{INTEL_GPU}",
        "NEOReadDebugKeys": "1",
        "SetCommandStreamReceiver": "1",
        "ProductFamilyOverride": "tgllp",
    }
