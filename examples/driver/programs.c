/* The compiler, the linker, printf and SPIR-V. */
#include "suite.h"

GPUC_SOURCE(
    language,
    "kernel void version(global int *out) { *out = __OPENCL_C_VERSION__; }\n"
    "kernel void limit(global int *x) { x[get_global_id(0)] = clamp(x[get_global_id(0)], -3, 4); }\n");

/* Only --verbatim gives the compiler no -cl-std. */
GPUC_TEST(compiler, default_version_is_at_least_1_2)
{
    GPUC_NEEDS_BACKEND("opencl");
    GPUC_NEEDS_VERSION(1, 2);
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(language, "version"), gpuc_1d(1), out);
    const int default_version = *GPUC_READ(int, out);
    GPUC_EXPECT_GE(default_version, 120);
}

GPUC_TEST(compiler, built_in_clamp)
{
    GPUC_NEEDS_BACKEND("opencl");
    gpuc_buffer *clamped = GPUC_BUFFER(int, 16);
    GPUC_FILL(clamped, i, i - 8);
    GPUC_LAUNCH(GPUC_KERNEL(language, "limit"), gpuc_1d(16), clamped);
    GPUC_EXPECT_EACH(clamped, i, i < 5 ? -3 : i > 12 ? 4 : i - 8);
}

GPUC_TEST(linker, joins_two_units)
{
    GPUC_NEEDS_BACKEND("opencl");
    GPUC_NEEDS_VERSION(1, 2);
    const char *texts[] = {
        "int square(int x);\n"
        "kernel void squares(global int *out) { out[get_global_id(0)] = square(get_global_id(0)); }\n",
        "int square(int x) { return x * x; }\n"};
    cl_program units[2];
    for (int i = 0; i < 2; i++) {
        CREATE(program, unit, CreateProgramWithSource, CONTEXT, 1, &texts[i], NULL);
        GPUC_CALL(CL(CompileProgram)(unit, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
        units[i] = unit;
    }
    CREATE(program, linked, LinkProgram, CONTEXT, 0, NULL, "", 2, units, NULL, NULL);
    CREATE(kernel, squares, CreateKernel, linked, "squares");
    gpuc_buffer *out = GPUC_BUFFER(int, 40);
    GPUC_LAUNCH(gpuc_adopt_kernel(squares), gpuc_1d(40), out);
    GPUC_EXPECT_EACH(out, i, i * i);
}

GPUC_SOURCE(printing,
            "kernel void greet(int n) { printf(\"%s %04d %v2hld\\n\", \"item\", n, (int2)(n, -n)); }\n");

GPUC_TEST(printing, formats_strings_widths_and_vectors)
{
    GPUC_NEEDS_BACKEND("opencl");
    GPUC_NEEDS_VERSION(1, 2);
    GPUC_LAUNCH(GPUC_KERNEL(printing, "greet"), gpuc_1d(1), 42);
    GPUC_EXPECT_PRINTED("item 0042 42,-42\n");
}

/* Tests of a module run on every backend that takes SPIR-V. */
GPUC_SOURCE_FILE(module, "module.spv");

static void expect_constants(const char *options, int count, float scale)
{
    gpuc_buffer *counts = GPUC_BUFFER(int, 1), *scales = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(GPUC_KERNEL(module, "constants", options), gpuc_1d(1), counts, scales);
    GPUC_EXPECT_EACH(counts, i, count);
    GPUC_EXPECT_EACH(scales, i, scale);
}

GPUC_TEST(spirv, specialization_constants_replace_their_defaults)
{
    expect_constants("", 3, 0.5f);
    expect_constants("--spec-const=7:f32:2.25", 3, 2.25f);
    expect_constants("--spec-const=1:i32:-64 --spec-const=7:f32:1e3", -64, 1000);
}

GPUC_TEST(spirv, device_global_is_reached_by_its_symbol)
{
    gpuc_kernel *bump = GPUC_KERNEL(module, "bump");
    gpuc_buffer *variable = GPUC_GLOBAL(module, "_Z7dev_var", int, 1);
    GPUC_EXPECT_EACH(variable, i, 10);
    GPUC_FILL(variable, i, 100);
    GPUC_LAUNCH(bump, gpuc_1d(1), 23);
    GPUC_EXPECT_EACH(variable, i, 123);
}
