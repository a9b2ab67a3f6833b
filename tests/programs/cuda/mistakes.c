/* Each test named wrong.* must fail, and each one named right.* must pass after it. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(opencl, "typedef float real;\n"
                    "typedef struct { int a, b, c; } triple;\n"
                    "kernel void put(global float *out, real value) { *out = value; }\n"
                    "kernel void take(triple t) {}\n"
                    "kernel void stray(global float *out, ulong far) { out[far] = 1; }\n"
                    "#ifdef PRINTS\n"
                    "kernel void say(global float *out) { printf(\"said %d %s\\n\", 42, \"aloud\"); }\n"
                    "#endif\n");

GPUC_SOURCE_CUDA(cpp, "typedef float real;\n"
                      "struct triple { int a, b, c; };\n"
                      "extern \"C\" __global__ void put(float *out, real value) { *out = value; }\n"
                      "__global__ void take(triple t) {}\n"
                      "template <class T> __global__ void any(T *out, T value) { *out = value; }\n"
                      "extern \"C\" __global__ void narrow(float *out, short value) { *out = value; }\n"
                      "__global__ void twin(int *) {}\n"
                      "__global__ void twin(float *) {}\n"
                      "__global__ void stray(float *out, unsigned long long far) { out[far] = 1; }\n");

/* Each step waits for the last, so 2^29 of them take a few seconds on any GPU. */
GPUC_SOURCE(slow, "kernel void spin(global float *out, uint steps) {\n"
                  "    float x = 0;\n"
                  "    for (uint i = 0; i < steps; i++) x = (x * x + 0.1f) * x * x + 0.2f;\n"
                  "    *out = x;\n"
                  "}\n");

#define WRONG(name, source, kernel, ...)                       \
    GPUC_TEST(wrong, name)                                     \
    {                                                          \
        gpuc_buffer *out = GPUC_BUFFER(float, 1);              \
        GPUC_LAUNCH(GPUC_KERNEL(source, kernel), __VA_ARGS__); \
        gpuc_name_buffer(out, "out");                          \
    }

#define WRONG_ARGUMENTS(source)                                                     \
    WRONG(source##_double_for_float, source, "put", gpuc_1d(1), out, 1.0)           \
    WRONG(source##_int_for_float, source, "put", gpuc_1d(1), out, 1)                \
    WRONG(source##_scalar_for_pointer, source, "put", gpuc_1d(1), (int64_t)0, 1.0f) \
    WRONG(source##_buffer_for_integer, source, "stray", gpuc_1d(1), out, out)       \
    WRONG(source##_too_few, source, "put", gpuc_1d(1), out)                         \
    WRONG(source##_too_many, source, "put", gpuc_1d(1), out, 1.0f, 1.0f)            \
    WRONG(source##_short_struct, source, "take", gpuc_1d(1), gpuc_bytes("abc", 4))  \
    WRONG(source##_no_such_kernel, source, "putt", gpuc_1d(1), out, 1.0f)

WRONG_ARGUMENTS(opencl)
WRONG_ARGUMENTS(cpp)
WRONG(cpp_template_argument, cpp, "any<float>", gpuc_1d(1), out, 1.0)
WRONG(cpp_too_large_for_a_short, cpp, "narrow", gpuc_1d(1), out, 40000)
WRONG(cpp_negative_for_unsigned, cpp, "stray", gpuc_1d(1), out, -1)
WRONG(cpp_overloaded, cpp, "twin", gpuc_1d(1), out)
WRONG(cpp_offset, cpp, "put", gpuc_offset(gpuc_1d(1), 1, 0, 0), out, 1.0f)
WRONG(cpp_tall_grid, cpp, "put", gpuc_group(gpuc_2d(1, 70000), 1, 1, 1), out, 1.0f)
WRONG(cpp_huge_shared, cpp, "put", gpuc_1d(1), out, 1.0f, gpuc_local(1 << 20))

#define RIGHT(name)                                                     \
    GPUC_TEST(right, name)                                              \
    {                                                                   \
        gpuc_buffer *out = GPUC_BUFFER(float, 1);                       \
        GPUC_LAUNCH(GPUC_KERNEL(opencl, "put"), gpuc_1d(1), out, 2.0f); \
        GPUC_EXPECT_EACH(out, i, 2);                                    \
    }

RIGHT(after_mismatches)
WRONG(illegal_address, opencl, "stray", gpuc_1d(1), out, (uint64_t)1 << 40)
RIGHT(after_illegal_address)
WRONG(cpp_illegal_address, cpp, "stray", gpuc_1d(1), out, (uint64_t)1 << 40)
RIGHT(after_cpp_illegal_address)

GPUC_TEST(wrong, slow_kernel)
{
    gpuc_kernel *spin = GPUC_KERNEL(slow, "spin");
    GPUC_TIMEOUT(2);
    GPUC_LAUNCH(spin, gpuc_1d(1), GPUC_BUFFER(float, 1), 1U << 29);
}

RIGHT(after_slow_kernel)

/* It fails so that its output is shown. */
GPUC_TEST(wrong, prints)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(GPUC_KERNEL(opencl, "say", "-DPRINTS"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 0);
}
