/* What a driver that runs nothing can show of CUDA C++. Each test passes on one. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>

GPUC_SOURCE_CUDA(
    all,
    "#include <hip/hip_runtime.h>\n"
    "struct triple { int a, b, c; };\n"
    "enum colour { red };\n"
    "typedef float real;\n"
    "extern \"C\" __global__ void plain(const int *, real, triple, colour, bool, double2) {}\n"
    "namespace demo { template <class T> __global__ void put(T *out, T value) { *out = value; } }\n"
    "namespace a { namespace b { __global__ void deep(short) {} } }\n"
    "namespace { __global__ void hidden(long long) {} }\n"
    "static __global__ void private_one() {}\n"
    "namespace a { __global__ void words(const real *, const real *__restrict__, volatile void **, bool,\n"
    "    signed char, unsigned short, unsigned, unsigned long long, real, double, const real *) {} }\n"
    "__global__ void twice(triple *, triple, triple *) {}\n"
    "__global__ void digit(colour) {}\n");

typedef struct {
    const char *kernel, *parameters;
} signature;
static const signature signatures[] = {{"plain", "p8 r4 s12 i4 i1 s16 "},
                                       {"demo::put<double>", "p8 r8 "},
                                       {"demo::put<unsigned>", "p8 i4 "},
                                       {"demo::put<triple>", "p8 s12 "},
                                       {"a::b::deep", "i2 "},
                                       {"::a::b::deep", "i2 "},
                                       {"hidden", "i8 "},
                                       {"private_one", ""},
                                       {"a::words", "p8 p8 p8 i1 i1 i2 i4 i8 r4 r8 p8 "},
                                       {"twice", "p8 s12 p8 "},
                                       {"digit", "i4 "}};

GPUC_TEST_EACH(cpp, signatures, signature, signatures)
{
    const gpuc_kernel_info *info = gpuc_kernel_attributes(GPUC_KERNEL(all, param->kernel));
    char got[100] = "";
    GPUC_REQUIRE(info->parameters != NULL);
    for (size_t i = 0, at = 0; i < info->parameter_count; i++)
        at += (size_t)snprintf(got + at, sizeof got - at, "%c%zu ", "?plirs"[info->parameters[i].kind],
                               info -> parameters[i].size);
    GPUC_EXPECT_STREQ(got, param->parameters);
}

GPUC_SOURCE_CUDA(options, "static_assert(WIDTH == 4 && sizeof(TEXT) == 4, \"options\");\n");

GPUC_TEST(cpp, options)
{
    GPUC_EXPECT_BUILD(options, "-D WIDTH=4 \"-DTEXT=\\\"a b\\\"\" -std=c++14");
    GPUC_EXPECT_BUILD_ERROR(options, "-DWIDTH=5 -DTEXT=0", "options:1:");
    GPUC_EXPECT_BUILD_ERROR(options, "-DWIDTH=4 -DTEXT=0 --no-such-option", "no-such-option");
}

GPUC_SOURCE_CUDA(halves, "#include <cuda_fp16.h>\n"
                         "__global__ void take(__half) {}\n");

GPUC_TEST(cuda, takes_halves_and_all_shared_memory)
{
    GPUC_NEEDS_BACKEND("cuda");
    const gpuc_half zero = {0};
    GPUC_LAUNCH(GPUC_KERNEL(halves, "take"), gpuc_group(gpuc_2d(14, 3), 7, 1, 1), zero,
                gpuc_local(gpuc_device()->local_memory_bytes));
}
