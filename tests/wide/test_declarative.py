"""Declarative test files, through the gpucheck program and through a C program."""

import os
import shlex
import struct
import unittest
from pathlib import Path

from support.building import ROOT, program
from support.declarative import FILES, assert_as_commented, folder_with, gpucheck, statuses
from support.running import Counts, Run, run
from support.runtimes import NO_OPENCL

KERNEL = "kernel void k(global int *out) { *out = 7; }\n"


def block(config: str = "", test: str = "arg_out: 0 buffer int[1] 7") -> str:
    """`config` is line 4, and `test` starts at line 7."""
    return f"/*!\n[config]\nkernel_name: k\n{config}\n[test]\nname: seven\n{test}\n!*/\n{KERNEL}"


def run_files(*words: str | Path, cwd: Path = ROOT) -> Run:
    return run(gpucheck(), "--device=opencl", *words, cwd=cwd)


def listed(*words: str | Path, cwd: Path = ROOT) -> list[str]:
    return run(gpucheck(), "--list", *words, cwd=cwd).output.split()


class Meaning(unittest.TestCase):
    def test_values_and_comparisons(self) -> None:
        done = run_files(FILES / "values.cl")
        assert_as_commented(done, FILES / "values.cl")
        self.assertRegex(done.output, r"PASS values.no_output .*\n  note: .*no output was checked")

    def test_a_vector_must_have_its_parameters_lanes(self) -> None:
        files = {f"k{n}.cl": block(test=f"arg_in: 0 {value}").replace(KERNEL, "kernel void k(float2 pair) {}")
                 for n, value in enumerate(("uint2 0 3", "double 3", "float2 0 3"))}
        done = run_files(folder_with(self, files))
        self.assertEqual(statuses(done), {"k0.seven": "Fail", "k1.seven": "Fail", "k2.seven": "Pass"})
        self.assertEqual(done.output.count(".cl:7: parameter 0 is of type float2"), 2, done.output)

    def test_a_note_tells_what_is_not_taken_as_typed(self) -> None:
        noted = {"arg_out: 0 buffer char[4] 263 0 0 0": "wraps around",
                 "arg_in: 0 buffer int[1] 3000000000": "wraps around",
                 "arg_in: 0 buffer half[2] 1 65530": "read as infinity",
                 "arg_in: 0 buffer float[1] 1e-60": "read as 0",
                 "arg_in: 0 buffer float[1] 0x3f800000": "not as its bits",
                 "name: seven": "replaces an earlier one",
                 "global_size: 1 4 1\ndimensions: 1": "unused"}
        plain = ["arg_in: 0 buffer int[2] 0xffffffff -2147483648", "arg_in: 0 buffer float[3] 0x0 0e-99 0x1p-149",
                 "kernel_name: k\narg_in: 0 buffer half[2] 65504 -0"]
        tests = [test if "arg_" in test else f"{test}\narg_out: 0 buffer int[1] 7" for test in [*noted, *plain]]
        done = run_files(folder_with(self, {f"k{n}.cl": block(test=test) for n, test in enumerate(tests)}))
        self.assertEqual(done.counts(), Counts(passed=len(tests)), done.output)
        for n, note in enumerate(noted.values()):
            self.assertRegex(done.output, rf"k{n}\.cl:7: .*{note}")
        self.assertNotRegex(done.output, rf"k[{len(noted)}-9]\.cl:[78]")

    def test_a_numpy_input_must_fit_its_integer_type(self) -> None:
        def npy(kind: str, code: str, value: float) -> bytes:
            header = f"{{'descr': '<{kind}', 'fortran_order': False, 'shape': (1,)}}".encode()
            return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack(f"<{code}", value)

        arrays = {"wraps": npy("i8", "q", 1 << 32), "fraction": npy("f8", "d", 1.5),
                  "fits": npy("i8", "q", -5), "whole": npy("f4", "f", -0.0)}
        tests = {f"{name}.cl": block(test=f"arg_in: 0 buffer int[1] npy {name},1.npy").encode() for name in arrays}
        done = run_files(folder_with(self, tests | {f"{name},1.npy": data for name, data in arrays.items()}))
        self.assertEqual(done.counts(), Counts(passed=2, failed=2), done.output)
        for name in ("wraps", "fraction"):
            self.assertIn(f"{name}.cl:7: element 0 of the file does not fit", done.output)

    def test_advice_is_in_the_files_own_terms(self) -> None:
        wanted = {"int[1] 9": "2", "float[1] 0 tolerance 3e-45": "9.81e-45", "float[1] 1.2e-44": "2 ulp"}
        folder = folder_with(self, {f"k{n}.cl": block(test=f"arg_out: 0 buffer {out}") for n, out in enumerate(wanted)})
        reports = run_files(folder).reports("FAIL")
        for n, tolerance in enumerate(wanted.values()):
            self.assertIn(f" tolerance {tolerance} would have passed", reports[f"k{n}.seven"])

    def test_images_and_inline_source(self) -> None:
        assert_as_commented(run_files(FILES / "images.program_test"), FILES / "images.program_test")

    def test_the_example_passes(self) -> None:
        self.assertEqual(run_files(ROOT / "examples" / "global_offsets.cl").counts(), Counts(passed=4))


class Files(unittest.TestCase):
    def test_gates_and_builds(self) -> None:
        def only_built(config: str, source: str) -> str:
            return f"/*!\n[config]\n{config}\n!*/\n{source}\n"

        expected = {
            "device.cl": (block("device_regex: ^no such device$"), "Skip"),
            "platform.cl": (block("platform_regex: portable"), "Skip"),
            "extension.cl": (block("require_device_extensions: cl_khr_fp64 cl_khr_fp"), "Skip"),
            "platform_extension.cl": (block("require_platform_extensions: cl_no_such"), "Skip"),
            "feature.cl": (block("require_device_features: no_such"), "Skip"),
            "version.cl": (block("clc_version_min: 40"), "Skip"),
            "cuda.cu": (block(), "Skip"),
            "all_met.cl": (block("platform_regex: (Port|Mov)able C.+\ndevice_regex: .\nclc_version_min: 12\n"
                                 "require_device_extensions: cl_khr_fp64, cl_khr_byte_addressable_store\n"
                                 "require_device_features: int64\n"
                                 "require_platform_extensions: cl_khr_icd"), "Pass"),
            "capped.cl": (only_built("clc_version_max: 11\nbuild_options: -DWANT=110",
                                     "#if __OPENCL_C_VERSION__ != WANT\n#error\n#endif\n" + KERNEL), "Pass"),
            "no_block.cl": ("/*! A comment for Doxygen. */\n" + KERNEL, "Pass"),
            "broken.cl": ("kernel void k(", "Fail"),
            "refused.cl": (only_built("expect_build_fail: true", "kernel void k("), "Pass"),
            "not_refused.cl": (only_built("expect_build_fail: true", KERNEL), "Fail"),
            "lacks_kernel.cl": (only_built("kernel_name: other", KERNEL), "Fail"),
            "named.program_test": ("[config]\nprogram_source_file: in/body.cl\nbuild_options: -DK=k\nkernel_name: k", "Pass"),
        }
        folder = folder_with(self, {name: text for name, (text, _) in expected.items()} |
                             {"in/body.cl": '#include "type.h"\nkernel void K(global T *out) { *out = 7; }\n',
                              "in/type.h": "typedef int T;\n"})
        done = run_files(folder)
        by_suite = {name.split(".")[0]: status for name, status in statuses(done).items()}
        self.assertEqual(by_suite, {name.replace(".cu", "_cu").split(".")[0]: status
                                    for name, (_, status) in expected.items()}, done.output)

    def test_files_as_people_save_them(self) -> None:
        clean = block(test="arg_out: 0 buffer int[1] \\\n  repeat 7 # seven")
        config, kernel = clean.split("!*/")
        variants = {
            "crlf": clean.replace("\n", "\r\n"),
            "cr": clean.replace("\n", "\r"),
            "bom": "\ufeff" + clean,
            "upper": config.upper().replace(": K", ": k") + "!*/" + kernel,
            "spaced": config.replace("[", " [ ").replace("]", "\t]").replace(":", " : ").replace("\n", " \t\n") + "!*/" + kernel,
            "tight": clean.replace(": ", ":").replace("/*!\n", "/*!").replace(" # seven\n", ""),
            "last_wins": clean.replace("kernel_name: k", "kernel_name: other\nkernel_name: k"),
            "blank_ends_a_value": clean.replace("name: seven", "name: seven \\\n# nothing"),
            "doxygen_above": "/*! \\file\n * name: seven\n * arg_out: the result\n */\n/*! Fast !*/\n" + clean,
            "doxygen_below": clean + "/*! \\brief Not a block. */\n/* Mind this!*/\n// [test] above is enough\n",
            "marks_in_other_places": '// The /*! block follows.\nconstant char mark[] = "/*";\n' + clean,
            "prose_like_an_argument": clean + "// arg_in: 0 is the output\n/* arg_out: 1 buffer of sums */\n"
                                              "// arg_in: 2 int count, \\\n// or arg_in: 3\n",
            "disabled": clean + "/*\n# [test]\n# arg_out: 0 buffer int[1] 8\n*/\n",
            "no_break_space_in_text": clean.replace("name: seven", "name: seven\u00a0 # \u00a0"),
        }
        done = run_files(folder_with(self, {f"{name}.CL": text for name, text in variants.items()}))
        self.assertEqual({name.lower(): status for name, status in statuses(done).items()},
                         {f"{name}.seven": "Pass" for name in variants}, done.output)

    def test_a_c_program_finds_its_files_from_anywhere(self) -> None:
        registered = program("tests/programs/clfile/registered.c")
        done = run(registered, "--device=opencl", "--filter=global_offsets.no_*:images.repeat", cwd=Path("/"))
        self.assertEqual(statuses(done), {"global_offsets.no_offset": "Pass", "images.repeat": "Pass",
                                          "no_such_folder.malformed": "Fail"}, done.output)


class Refusals(unittest.TestCase):
    MALFORMED = [
        (block("dimension: 2"), 4, 'unknown key "dimension"; the nearest is dimensions'),
        (block("[tset]"), 4, "the nearest is test"),
        (block("[config]"), 4, "only one [config]"),
        (block("build_options:"), 4, "expected a value"),
        (block("dimensions: 4"), 4, "from 1 to 3"),
        (block("global_size: 4"), 4, "three numbers"),
        (block("global_size: 1 1 1 1"), 4, "the end of the line"),
        (block("need_image_support: yes"), 4, "true or false"),
        (block("name: a/b"), 4, "cannot hold /"),
        (block("device_regex: (a"), 4, "regular expression"),
        (block("device_regex: ((a{200}){200}){200}"), 4, "repeats"),
        (block("clc_version_min: 12\nclc_version_max: 11"), 5, "below clc_version_min"),
        (block("arg_in: 0 int 1"), 4, "belongs in a [test]"),
        (block("expect_build_fail: true"), 2, "rules out"),
        (block("program_source_file: k.cl"), 4, ".program_test"),
        (block("kernel_name: NULL"), 5, "kernel_name"),
        (block(test="build_options: -w"), 7, "belongs in [config]"),
        (block(test="arg_out: 0 buffer int[99999999999] repeat 0"), 7, "1 GiB"),
        (block(test="arg_out: 0 buffer int[0] repeat 0"), 7, "a count from 1"),
        (block(test="arg_out: 0 buffer int[3] 1 2\n3"), 7, "expected 3 values, not 2"),
        (block(test="arg_out: 0 buffer int[1] 1\ntolerance 2"), 8, "must end in \\"),
        (block(test="arg_out: 0 buffer int[3] 1 \\\n 1-2 \\\n 3"), 8, '"1-2"'),
        (block(test="arg_out: 0 buffer int[1] 09"), 7, '"09"'),
        (block(test="arg_out: 0 buffer int[1] 1.5"), 7, '"1.5"'),
        (block(test="arg_out: 0 buffer uint[1] -1"), 7, '"-1"'),
        (block(test="arg_out: 0 buffer ulong[1] 18446744073709551616"), 7, "expected a value"),
        (block(test="arg_out: 0 buffer float[1] 1,5"), 7, "a comma separates"),
        (block(test="arg_out: 0 buffer float[4] repeat 1,5"), 7, "the comma after 1 is unclear"),
        (block(test="arg_out: 0 buffer int[4] repeat 1,000"), 7, "the comma after 1 is unclear"),
        (block(test="arg_out: 0 buffer int[4] repeat 1,,2"), 7, '","'),
        (block(test="arg_out: 0 buffer int[2] 1 \\\n 4294967296000"), 8, "4294967296000 is out of the range"),
        (block(test="arg_out: 0 buffer int[1] -2147483649"), 7, "out of the range"),
        (block(test="arg_out: 0 buffer long[1] -9223372036854775809"), 7, "out of the range"),
        (block(test="arg_out: 0 buffer ushort[1] 0x10000"), 7, "out of the range"),
        (block(test="arg_out: 0 buffer char[1] 65536"), 7, "out of the range"),
        (block(test="arg_in: 0 uchar 256"), 7, "out of the range"),
        (block(test="arg_in: 0 half 65530"), 7, "out of the range"),
        (block(test="arg_out: 0 buffer half[1] 1e6"), 7, "out of the range"),
        (block(test="arg_out: 0 buffer float[1] 3.5e38"), 7, "out of the range"),
        (block(test="arg_out: 0 buffer float[1] " + "9" * 39), 7, "out of the range"),
        (block(test="arg_out: 0 buffer double[1] -0x1p1024"), 7, "out of the range"),
        (block(test="arg_in: 0 image int 1 image_type 2d image_width 1 image_height 1 image_channel_order R "
                    "image_channel_data_type FLOAT"), 7, "stores real numbers"),
        (block("global_size: 4 4 1"), 4, "add a dimensions key"),
        (block(test="global_offset: 0 0 1"), 7, "add a dimensions key"),
        (block("clc_version_min: 2"), 4, "a version times ten"),
        (block('require_device_extensions: "cl_khr_fp64"'), 4, "expected a name"),
        (block("build_options: -DA \\\n-DB\u00a0-DC"), 5, "no-break space"),
        (block("\u00a0[test]"), 4, "no-break space"),
        (block(test="arg_out: 0 buffer int[1] \u22121"), 7, "\\xe2\\x88\\x92"),
        (block(test="arg_out: 0 buffer float[1] 1e"), 7, '"1e"'),
        (block(test="arg_out: 0 buffer int[2] 1\u00a02"), 7, "no-break space"),
        (block(test="arg_out: 0 buffer flaot[1] 1"), 7, "the nearest is float"),
        (block(test="arg_out: 0 buffer int5[1] 1"), 7, "a width"),
        (block(test="arg_out: 0 buffer int[1] repeat 1 2"), 7, "to repeat, not 2"),
        (block(test="arg_out: 0 buffer int[1] random"), 7, "expected values"),
        (block(test="arg_out: 0 int 1"), 7, "buffer or image"),
        (block(test="arg_out: 0 buffer int[1] 1 tolerance -1"), 7, "tolerance"),
        (block(test="arg_out: 0 buffer float[1] 1 tolerance nan"), 7, "tolerance"),
        (block(test="arg_out: 0 buffer float[1] 1 tolerance 0.5 ulp"), 7, "whole"),
        (block(test="arg_out: 0 buffer int[1] 1 tolerance 1 ulp"), 7, "floating-point"),
        (block(test="arg_in: 0 buffer int[1] 1 tolerance 1"), 7, "the end of the line"),
        (block(test="arg_in: 0 int 1\narg_in: 0 int 2"), 8, "twice"),
        (block(test="arg_in: 0 int 1\narg_out: 0 buffer int[1] 2"), 8, "only a buffer"),
        (block(test="arg_in: 0 buffer int[2] 1 2\narg_out: 0 buffer int[1] 2"), 8, "another size"),
        (block(test="arg_in: 0 image int 1 image_type 3d"), 7, "expected 2d"),
        (block(test="name: lost \\\narg_out: 0 buffer int[1] 8"), 7, "swallow"),
        (block().replace("!*/", "*/"), 1, "no !*/"),
        (block() + "/*!\n[test]\n*/", 10, "no !*/"),
        (block() + "/*\n[test]\nname: lost\n*/", 11, "outside the block"),
        (block() + "void f(void) {} /* [Test] name: lost */", 10, "outside the block"),
        (block() + "/**\n * [test] # lost\n */", 11, "outside the block"),
        (block() + "// arg_out: 1 buffer int[1] 8\n", 10, "outside the block"),
        (block() + "/* arg_in: 1 int 8 */\n", 10, "outside the block"),
        (block() + "/*\narg_out: 1 buffer int[4] 1 2 \\\n 3 4\n*/\n", 11, "outside the block"),
        ("// [test]\n" + block(), 1, "outside the block"),
        (block() + "/*! build_options: -DLOST !*/", 10, "only one block"),
        (block().replace("/*!", "/* !"), 2, "no /*!"),
        (block().replace("[config]\n", ""), 2, "expected [config]"),
        ("".join(f"> {line}\n" for line in block().splitlines()), 2, "quoted"),
        ("/*!\n!*/" + KERNEL, 1, "no [config]"),
        (block().encode("utf-16").decode("latin-1"), 1, "UTF-16"),
        (" \n", 1, "empty"),
    ]
    MALFORMED_ALONE = [
        ("[config]\nname: nothing\n", 1, "no program"),
        ("[config]\nprogram_source_file: gone.cl\n", 2, "gone.cl"),
        ("[config]\nprogram_source_file: a\n[program source]\n", 3, "line 2 gave the program"),
    ]

    def test_each_names_its_line_and_cause(self) -> None:
        cases = {f"bad{number}.cl": case for number, case in enumerate(self.MALFORMED)}
        cases |= {f"alone{number}.program_test": case for number, case in enumerate(self.MALFORMED_ALONE)}
        done = run_files(folder_with(self, {name: case[0] for name, case in cases.items()} | {"good.cl": block()}))
        self.assertEqual((done.code, done.counts()), (1, Counts(passed=1, failed=len(cases))), done.output)
        for name, (_, line, cause) in cases.items():
            with self.subTest(name):
                report = done.reports("FAIL")[name.split(".")[0] + ".malformed"]
                self.assertIn(f"{name}:{line}: ", report)
                self.assertIn(cause, report)

    def test_a_no_break_space_in_the_kernel_is_named(self) -> None:
        done = run_files(folder_with(self, {"k.cl": block().replace("*out = 7", "*out =\u00a0\u00a0int")}))
        self.assertIn("holds a no-break space", done.reports("FAIL")["k.seven"])

    def test_a_file_past_the_limit(self) -> None:
        path = folder_with(self, {"huge.cl": block()}) / "huge.cl"
        os.truncate(path, (64 << 20) + 1)
        self.assertIn("limit of 64 MiB", run(gpucheck(), path).reports("FAIL")["huge.malformed"])

    def test_nothing_hides_a_malformed_file(self) -> None:
        folder = folder_with(self, {"bad.cl": block("nmae: x"), "good.cl": block()})
        self.assertEqual(run(gpucheck(), folder, env=NO_OPENCL).code, 1)
        for pattern in ("bad.seven", "*.seven", "good.*:b?d.s*", "-good.*"):
            self.assertIn("bad.malformed", listed(f"--filter={pattern}", folder), pattern)
        for pattern in ("good.*", "good.seven", "-bad.*", "go*.*:good.*"):
            self.assertEqual(listed(f"--filter={pattern}", folder), ["good.seven"], pattern)

    def test_operands_that_give_no_test(self) -> None:
        folder = folder_with(self, {"notes.txt": "", "host.cu": "int main() {}"})
        for words in (list[Path](), [folder], [folder / "gone.cl", FILES]):
            self.assertEqual(run_files(*words).code, 2, words)
        self.assertEqual(run_files(folder / "notes.txt").code, 1)


class Names(unittest.TestCase):
    def test_of_tests(self) -> None:
        names = ["a+b", "a-b", "-a", "a, b: *?", "same", "same", "é", "x_y  2.0", "сумма-двух чисел", "加法。", "a\u00a0\u2013 c"]
        tests = "".join(f"[test]\nname: {name}\n" for name in names)
        folder = folder_with(self, {"f-1.0.cl": f"/*!\n[config]\nkernel_name: k\n{tests}[test]\n!*/"})
        self.assertEqual(listed(folder), ["f_1_0." + name for name in (
            "a_plus_b", "a_b", "minus_a", "a_b_times", "same", "same/2", "é", "x_y_2_0",
            "сумма_двух_чисел", "加法", "a_c", "unnamed")])

    def test_of_suites(self) -> None:
        paths = ["x/t/k.cl", "y/t/k.cl", "y/k.cl", "y/k.cu", "a-b.cl", "a_b.cl", "x/lone.cl", ".hidden/h.cl"]
        folder = folder_with(self, {path: block() for path in paths})
        (folder / "x" / "up").symlink_to(folder)
        suites = ["a_b", "a_b/2", "lone", "x/t/k", "y/k", "k_cu", "y/t/k"]
        for words in ([str(folder)], ["."], ["y/", "./x/../a_b.cl", "x", f"{folder}/x/lone.cl", "a-b.cl"]):
            self.assertEqual(listed(*words, cwd=folder), [f"{suite}.seven" for suite in suites], words)
        self.assertEqual(listed("x/lone.cl", cwd=folder), ["lone.seven"])

    def test_replay_lines_work(self) -> None:
        wrong = block(test="arg_out: 0 buffer int[1] 8")
        done = run_files(folder_with(self, {"x/k.cl": wrong, "y/k.cl": block(), "один.cl": wrong.replace("seven", "七")}))
        self.assertEqual(statuses(done), {"x/k.seven": "Fail", "y/k.seven": "Pass", "один.七": "Fail"})
        for name, report in done.reports("FAIL").items():
            self.assertEqual(statuses(run(*shlex.split(report.split("replay: ")[1]))), {name: "Fail"})
