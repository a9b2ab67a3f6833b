"""Compares every declaration in backends/level_zero/api.h with the vendor's headers, through the compiler."""

import re
import subprocess
import unittest

from support.building import DEPS, ROOT
from support.level_zero import LOADERS

API = re.sub(r"/\*.*?\*/|\\\n", "", (ROOT / "backends" / "level_zero" / "api.h").read_text(), flags=re.S)
# From Level Zero 1.6 and 1.7. The stand-in's tests use both under the current loader and its validation layer.
LATER_THAN_THE_HEADER = {"zeCommandListHostSynchronize", "ZE_COMMAND_QUEUE_FLAG_IN_ORDER"}


def theirs(text: str) -> str:
    events = re.findall(r"#define GPUC_ZE_EVENTS (.*)", API)[0]
    return re.sub(r"\bgpuc_(ze_\w+)", r"\1_t", text.replace("GPUC_ZE_EVENTS", events))


def calls(api: str) -> list[tuple[str, str, str]]:
    return re.findall(r"X\((ze\w+),\s*(true|false),\s*(\([^)]*\))\)", api)


def claims(api: str) -> list[str]:
    constants = re.findall(r"GPUC_(ZE_\w+) =", api)
    constants += [f"ZE_RESULT_ERROR_{name}" for name in re.findall(r"X\((\w+), 0x", api)]
    found = [f"(long)GPUC_{name} == (long){name}" for name in constants if name not in LATER_THAN_THE_HEADER]
    found.append("__builtin_strcmp(GPUC_ZE_GLOBAL_OFFSET_EXP_NAME, ZE_GLOBAL_OFFSET_EXP_NAME) == 0")
    for body, names in re.findall(r"typedef struct \{(.*?)\} (.*?);", api, re.S):
        fields = re.findall(r"(\w+)(?:\[\d+\])?[,;]", body.replace("GPUC_ZE_TAGGED", "stype, pNext"))
        for ours in names.split(", "):
            found.append(f"sizeof({ours}) == sizeof({theirs(ours)})")
            found += [f"SAME_FIELD({ours}, {theirs(ours)}, {field})" for field in fields]
    return found + [f"_Generic({name}, ze_result_t (*){theirs(parameters)}: 1, default: 0)"
                    for name, _, parameters in calls(api) if name not in LATER_THAN_THE_HEADER]


def compiler_errors(source: str, *command: str) -> str:
    return subprocess.run([*command, "-fsyntax-only", f"-I{ROOT}", "-"], input=source, text=True,
                          capture_output=True).stderr


def errors(api: str) -> str:
    source = f"""#include <level_zero/ze_api.h>
        {api}
        #define SAME_FIELD(a, b, f) (offsetof(a, f) == offsetof(b, f) && sizeof ((a *)0)->f == sizeof ((b *)0)->f)
        """ + "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims(api))
    return compiler_errors(source, "gcc", "-x", "c")


class Declarations(unittest.TestCase):
    def test_each_matches_the_header(self) -> None:
        self.assertEqual(len(calls(API)), API.count("X(ze"))
        self.assertEqual(errors(API), "")

    def test_a_mistake_of_each_kind_is_found(self) -> None:
        for right, wrong in [("DEVICE_TYPE_VPU = 5", "DEVICE_TYPE_VPU = 4"), ("0x70000001", "0x70000009"),
                             ("vendorId, deviceId", "deviceId, vendorId"), ("uint8_t isNorm", "uint32_t isNorm"),
                             ("(gpuc_ze_context_handle, void *)", "(gpuc_ze_device_handle, void *)")]:
            with self.subTest(wrong):
                self.assertIn("static assertion failed", errors(API.replace(right, wrong)))

    def test_the_loaders_export_each_call(self) -> None:
        for loader, folder in LOADERS.items():
            exports = subprocess.check_output(["nm", "-D", f"{folder}/libze_loader.so.1"], text=True).split()
            missing = [name for name, required, _ in calls(API)
                       if name not in exports and (required == "true" or loader == "current")]
            self.assertEqual(missing, [])

    def test_ocloc_matches_its_header(self) -> None:
        source = """#include <ocloc_api.h>
            #include "backends/level_zero/api.h"
            gpuc_ocloc_invoke invoke = oclocInvoke;
            gpuc_ocloc_free_output free_output = oclocFreeOutput;"""
        self.assertEqual(compiler_errors(source, "g++", "-x", "c++", f"-I{DEPS}/intel-gpu/usr/include"), "")

    def test_gpucheck_goes_before_or_after_the_header(self) -> None:
        lines = ['#include "gpucheck.h"', "#include <level_zero/ze_api.h>"]
        for order in (lines, lines[::-1]):
            self.assertEqual(compiler_errors("\n".join(order), "gcc", "-x", "c", "-DGPUCHECK_IMPLEMENTATION"), "")
