"""CUDA and HIP files as libraries hold them, through the real nvcc and hipcc, under a driver that runs nothing."""

import re
import subprocess
import time

from support.building import DEPS, program
from support.cuda import cuda_program, dry_cuda, dry_hip
from support.running import Run, run
from support.runtimes import NO_OPENCL, Variables
from wide.test_cuda_toolkits import ROCM_5, InFolder

NVCC = DEPS / "nvcc" / "bin" / "nvcc"
KERNELS = """
struct pair { int a, b; };
enum colour { red, green };
typedef float real;
template <class T> __device__ T twice(T x) { return x + x; }
namespace { __device__ int calls; __global__ void hidden(long long *n) { *n = calls++; } }
extern "C" __global__ void plain(const real *, pair, unsigned short *, const pair *, float *const *) {}
namespace ns {
template <class T, int N, bool B = true> static __global__ void sum(const T *__restrict__, T *, pair, colour) {}
}
template <class T, T (*F)(T), class... More> __global__ void map(const T *, float4 *, T, More...) {}
"""
HOST = """
#include <stdint.h>
#include <type_traits>
#include <vector>
std::vector<int> launch() {
    ns::sum<float, -64><<<1, 1>>>(0, 0, {}, red);
    map<double, twice<double>, int, const char *><<<1, 1>>>(0, 0, 0, 0, 0);
    return {};
}
"""
MADE = {"hidden": "p8:i8", "ns::sum<float,-64, true>": "p8:const r4, p8:r4, s8, i4",
        "map<double, twice<double>, int, char const*>": "p8:const r8, p8:r4, r8, i4, p8:const i1"}
ASKED = {"plain": "p8:const r4, s8, p8:i2, p8:const ?0, p8:const ?0", "ns::sum<real, -64>": MADE["ns::sum<float,-64, true>"],
         "ns::sum<unsigned, 1 + 1>": "p8:const i4, p8:i4, s8, i4"}


class Files(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.put("bin/nvcc", f'#!/bin/sh\necho >> "{self.at("runs")}"\nexec "{NVCC}" "$@"\n').chmod(0o755)
        (self.folder / "scratch").mkdir()
        self.env = dry_cuda() | {"PATH": f"{self.at('bin')}:/usr/bin:/bin", "TMPDIR": self.at("scratch"),
                                 "GPUCHECK_CACHE_DIR": self.at("cache")}
        # Nothing is cached by a compiler that is as new as the process.
        time.sleep(0.05)

    def describe(self, file: str, names: str, *flags: str, options: str = "", env: Variables | None = None) -> Run:
        self.put("runs", "")
        variables = {"KERNEL_FILE": self.at(file), "BUILD_KERNELS": names, "KERNEL_OPTIONS": options}
        done = run(cuda_program("describe_file"), "--in-process", "--quick", *flags, env=(env or self.env) | variables,
                   cwd=self.folder)
        self.assertEqual(list(self.folder.glob("scratch/gpucheck*")), [])
        return done

    def runs(self) -> int:
        return (self.folder / "runs").read_text().count("\n")

    def assert_describes(self, file: str, kernels: dict[str, str], *flags: str, env: Variables | None = None) -> None:
        done = self.describe(file, ";".join(kernels), *flags, env=env)
        done.assert_passed()
        for name, parameters in kernels.items():
            self.assertIn(f"{name}({parameters})", done.output.splitlines())

    def test_instances_that_the_file_has_take_one_run_and_others_one_each(self) -> None:
        self.put("k.cuh", KERNELS + HOST)
        for kernels, runs in [(MADE, 1), (MADE | ASKED, 3), (MADE | ASKED, 0)]:
            self.assert_describes("k.cuh", kernels)
            self.assertEqual(self.runs(), runs)

    def test_half_and_bfloat16_are_told_apart(self) -> None:
        self.put("k.cu", "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
                         "__global__ void k(__half2 *, const __nv_bfloat16 *, __nv_bfloat162 *) {}\n"
                         'extern "C" __global__ void plain(half *, nv_bfloat16 *) {}')
        self.assert_describes("k.cu", {"k": "p8:r2, p8:const b2, p8:b2", "plain": "p8:r2, p8:b2"})

    def test_with_no_variable_in_use_each_instance_is_cached_apart(self) -> None:
        self.put("k.cu", "#include <stdio.h>\n#include <cuda/std/iterator>\nstatic const __device__ int k_table[] = {1, 2};\n"
                         "template <class T> __global__ void k(T) {}")
        for kernels, runs in [({"k<int>": "i4", "k<float>": "r4"}, 3), ({"k<float>": "r4", "k<int>": "i4"}, 0)]:
            self.assert_describes("k.cu", kernels)
            self.assertEqual(self.runs(), runs)

    def test_nvrtc_keeps_what_it_can_take(self) -> None:
        self.put("k.cu", KERNELS)
        self.assert_describes("k.cu", MADE | ASKED)
        self.assertEqual(self.runs(), 0)

    def test_hipcc(self) -> None:
        self.put("k.hip", "#include <hip/hip_runtime.h>\n" + KERNELS + HOST)
        self.assert_describes("k.hip", MADE | ASKED, f"--library=hip={dry_hip(*ROCM_5)}", env=NO_OPENCL)

    def test_ptx_takes_the_names_of_instances(self) -> None:
        subprocess.run([NVCC, "-ptx", "-arch=compute_90", self.put("k.cu", KERNELS + HOST), "-o", self.at("k.ptx")],
                       check=True, capture_output=True)
        done = self.describe("k.ptx", "ns::sum<float, -64, true>;ns::sum<int, 1, true>",
                             env=self.env | {"DRY_CUDA_VERSION": "13020"})
        self.assert_says(done, 1, r"true>\(\S8:const r4, \S8:r4, s8, i4\)", "the program has .*ns::sum<float, -64, true>")

    def test_an_edit_to_any_header_is_noticed(self) -> None:
        self.put("a $b/k.cu", '#include <stdio.h>\n#include "near.h"\n#include <far.h>\n__global__ void k(NEAR, FAR) {}')
        self.put("a $b/stdio.h", "#error hidden")
        self.put("system/far.h", "#include <farther.h>")
        for name, text, parameters, runs in [("system/farther.h", "#define FAR char", "", 0),
                                             ("more/near.h", "#define NEAR int", "i4, i1", 1),
                                             ("other.h", "", "i4, i1", 0),
                                             ("system/farther.h", "#define FAR long", "i4, i8", 1),
                                             ("a $b/near.h", "#define NEAR float", "r4, i8", 1)]:
            self.put(name, text)
            if parameters:
                done = self.describe("a $b/k.cu", "k", options="-I more", env=self.env | {"CPATH": self.at("system")})
                self.assertEqual((f"k({parameters})" in done.output, self.runs()), (True, runs), done.output)

    def test_only_the_source_looks_beside_itself_first(self) -> None:
        self.put("src/config.h", "#define BESIDE char\n#define NAMED char")
        self.put("lib/config.h", "#define NAMED float")
        self.put("lib/other/library.h", '#include "config.h"')
        self.put("src/fallback.h", "#define NAMED short")
        for head, flag, env in [("", "--device=cuda", self.env), ("#include <vector>\n", "--device=cuda", self.env),
                                ("", f"--library=hip={dry_hip(*ROCM_5)}", NO_OPENCL)]:
            for lines, parameter in [("#include <library.h>", "r4"), ("#include <config.h>", "r4"),
                                     ('#include "config.h"', "i1"), ('#define NAME "config.h"\n#include NAME', "i1"),
                                     ("#include <fallback.h>", "i2")]:
                with self.subTest(head=head, flag=flag, lines=lines):
                    self.put("src/k.cu", f"{head}{lines}\n__global__ void k(NAMED) {{}}")
                    options = f"-I{self.at('lib/other')} -I{self.at('lib')}"
                    self.assertIn(f"k({parameter})", self.describe("src/k.cu", "k", flag, options=options, env=env).output)

    def test_a_new_header_that_hides_another_is_noticed(self) -> None:
        self.put("src/k.cu", "#include <stdio.h>\n#include <type.h>\n__global__ void k(T) {}")
        for folder, name, parameter in ("src", "char", "i1"), ("second", "int", "i4"), ("first", "float", "r4"):
            self.put(f"{folder}/type.h", f"#define T {name}")
            self.assertIn(f"k({parameter})", self.describe("src/k.cu", "k", options="--include-path=first,second").output)

    def test_the_temporary_folder_hides_no_header(self) -> None:
        self.put("src/k.cu", '#include <stdio.h>\n#include "../common.h"\n__global__ void k(T) {}')
        self.put("common.h", "#define T float")
        self.put("scratch/common.h", "#define T char")
        self.assert_describes("src/k.cu", {"k": "r4"})

    def test_a_temporary_folder_with_a_comma(self) -> None:
        self.put("a,b/k.cu", "#include <stdio.h>\n__global__ void k(int) {}")
        self.assert_describes("a,b/k.cu", {"k": "i4"}, env=self.env | {"TMPDIR": self.at("a,b")})

    def test_a_name_that_fits_no_one_instance_is_explained(self) -> None:
        self.put("k.cu", "#include <stdio.h>\ntemplate <int N, class T> __global__ void k(T *) {}")
        done = self.describe("k.cu", "k<4>")
        self.assert_says(done, 1, "template argument that has no default")
        self.assertNotIn("gpuc_codes_of", done.output)
        self.assert_says(self.describe("k.cu", "k<4, floot>"), 1, '"floot" is undefined')

    def test_a_wrong_name_lists_each_template_once(self) -> None:
        instances = "".join(f"template __global__ void reduce<{n}>();\n" for n in range(100))
        self.put("k.cu", f"template <int N> __global__ void reduce() {{}}\n{instances}"
                         "__global__ void twice(int) {}\n__global__ void twice(float) {}")
        done = self.describe("k.cu", "reduse")
        self.assertEqual(re.findall(r"reduce<[^>]*>", done.output), ["reduce<...>"], done.output)
        self.assertEqual(len(re.findall(r"reduce<\d+>(?! \(_Z)", self.describe("k.cu", "reduce").output)), 8)
        self.assert_says(self.describe("k.cu", "twice"), 1, r"twice \(_Z5twicei\)", r"twice \(_Z5twicef\)")

    def test_host_code_for_an_older_toolkit_gets_advice_that_works(self) -> None:
        for host in ("cudaDeviceProp p; cudaThreadSynchronize(); return p.clockRate;",
                     "return cudaMemAdvise(0, 0, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);"):
            self.put("k.cu", f"__global__ void k() {{}}\nint main() {{ {host} }}")
            output = self.describe("k.cu", "k", options="--threads=0").output
            self.assertNotIn("refused it too", output)
            self.describe("k.cu", "k", options=" ".join(re.findall(r"-D\S+=\S+", output))).assert_passed()

    def test_a_kernel_that_launches_another_is_linked(self) -> None:
        nested = "__global__ void child() {}\nstatic __global__ void k(int *) { child<<<1, 1>>>(); }"
        for head in ("", "#include <stdio.h>\n"):
            self.put("k.cu", head + nested)
            self.assert_says(self.describe("k.cu", "k"), 1, "add the option -rdc=true")
            self.assert_says(self.describe("k.cu", "k", options="-rdc=true"), 0, r"k\(p8:i4\)")
            self.assertGreater(self.runs(), 0)
        self.put("k.cu", "#include <stdio.h>\n__device__ void elsewhere();\n__global__ void k() { elsewhere(); }")
        self.assert_says(self.describe("k.cu", "k", options="-rdc=true"), 1, "Undefined reference to .*elsewhere")
        self.put("k.cu", "#include <stdio.h>\n__global__ void k() {}")
        self.describe("k.cu", "k", options="-rdc=false").assert_passed()

    def test_a_makefiles_list_of_targets_gets_advice(self) -> None:
        self.put("k.cu", "__global__ void k() {}")
        options = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"
        self.assert_says(self.describe("k.cu", "k", options=options), 1, "leave out -gencode")

    def test_options_stay_text(self) -> None:
        text = f"$(touch {self.at('ran')}), `touch {self.at('ran')}` \\\\ 'a'"
        self.put("k.cu", f'#include <string_view>\nstatic_assert(std::string_view(TEXT) == "{text}");\n'
                         "static_assert(__cplusplus > 201703);\n__global__ void k() {}")
        self.describe("k.cu", "k", options=f'"-DTEXT=\\"{text}\\"" -std=c++20 --use_fast_math -Xptxas=-O1').assert_passed()
        self.assert_says(self.describe("k.cu", "k", options=f'-Xcompiler "$(touch {self.at("ran")})"'), 1, "to a shell")
        self.assertFalse((self.folder / "ran").exists())

    def test_a_real_error_gets_the_log_that_names_it(self) -> None:
        self.put("k.cu", "#include <stdint.h>\n__global__ void k(int32_t *v) { *v = nothing; }")
        done = self.describe("k.cu", "k")
        self.assert_says(done, 1, 'file:2: error: identifier "nothing" is undefined', "line 2 of file: __global__")
        self.assertNotIn("open source file", done.output)
        self.put("k.cu", "#include <stdint.h>\n#include <nvshmem.h>")
        self.assert_says(self.describe("k.cu", "k"), 1, "if nvshmem.h is part of CUDA's toolkit, install")

    def test_an_expected_error_in_a_test_starts_no_nvcc(self) -> None:
        self.put("runs", "")
        run(cuda_program("signatures"), "--filter=cpp.options", env=self.env).assert_passed()
        self.assertEqual(self.runs(), 0)

    def test_an_nvcc_that_cannot_be_used_is_a_skip_only_for_what_needs_it(self) -> None:
        self.put("host.cu", "#include <math.h>\n__global__ void k() {}")
        self.put("wrong.cu", "__global__ void k() { nothing; }")
        self.assert_says(self.describe("host.cu", "k", "--verbatim"), 77, "no second attempt")
        self.assert_says(self.describe("host.cu", "k", env=self.env | {"DRY_CUDA_VERSION": "12040"}), 77, "nvcc is too new")
        no_gcc = self.env | {"PATH": self.at("bin")}
        self.assert_says(self.describe("host.cu", "k", env=no_gcc), 77, "need nvcc, with a host C\\+\\+ compiler: install")
        self.assert_says(self.describe("wrong.cu", "k", env=no_gcc), 1, '"nothing" is undefined')

    def test_the_time_limit_waits_for_nvcc(self) -> None:
        self.put("bin/nvcc", f'#!/bin/sh\nsleep 4\nexec "{NVCC}" "$@"\n')
        variables = {"KERNEL_FILE": str(self.put("k.cu", "#include <math.h>\n__global__ void k() {}")), "KERNEL_NAME": "k"}
        run(cuda_program("build_file"), "--timeout=3", env=self.env | variables).assert_passed()

    def test_the_example_builds(self) -> None:
        done = run(program("examples/library/row_max_test.c"), "--in-process", env=self.env)
        self.assertEqual(done.output.count("launched _Z7row_maxIiLi64"), 3, done.output)
