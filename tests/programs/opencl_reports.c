/* What the OpenCL backend tells of pointers, and what Oclgrind reports. Suite `found` is meant to fail. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>

GPUC_SOURCE(pointers, "typedef float real;\n"
                      "typedef float4 quad;\n"
                      "typedef struct { int a, b; } pair;\n"
                      "kernel void k(global const uchar4 *a, constant short *b, global int *const c,\n"
                      "              global const real *d, global quad *e, global const pair *f,\n"
                      "              global void *g, const float h, local const int *i) {}\n");

static void expect_pointees(gpuc_kernel *kernel, const gpuc_pointee *want, size_t count)
{
    const gpuc_kernel_info *info = gpuc_kernel_attributes(kernel);
    GPUC_REQUIRE(info->parameter_count == count && info->pointees != NULL);
    for (size_t i = 0; info->pointees && i < count; i++) {
        GPUC_EXPECT_EQ(info->pointees[i].kind, want[i].kind);
        GPUC_EXPECT_EQ(info->pointees[i].size, want[i].size);
        GPUC_EXPECT_EQ(info->pointees[i].is_const, want[i].is_const);
    }
}

GPUC_TEST(pointees, of_source)
{
    static const gpuc_pointee want[9] = {
        {GPUC_PARAMETER_INTEGER, 1, true, false},  {GPUC_PARAMETER_INTEGER, 2, true, false},
        {GPUC_PARAMETER_INTEGER, 4, false, false}, {GPUC_PARAMETER_REAL, 4, true, false},
        {GPUC_PARAMETER_UNKNOWN, 0, false, false}, {GPUC_PARAMETER_UNKNOWN, 0, true, false}};
    expect_pointees(GPUC_KERNEL(pointers, "k"), want, GPUC_COUNT_OF(want));
}

GPUC_TEST(pointees, of_spirv)
{
    static const gpuc_pointee want[3] = {{GPUC_PARAMETER_REAL, 4, true, false},
                                         {GPUC_PARAMETER_INTEGER, 2, false, false}};
    const gpuc_source source = {"k.spv", __FILE__, __LINE__, GPUC_SPIRV, NULL, 0, getenv("SPIRV_FILE")};
    expect_pointees(gpuc_impl_kernel(GPUC_HERE, &source, "k", ""), want, GPUC_COUNT_OF(want));
}

GPUC_SOURCE(racy, "kernel void last_wins(global int *out, int far) {\n"
                  "    *out = get_global_id(0);\n"
                  "    if (far) out[far] = 1;\n"
                  "}\n");

static void race(int items, int far)
{
    GPUC_LAUNCH(GPUC_KERNEL(racy, "last_wins"), gpuc_group(gpuc_1d(items), 8, 1, 1), GPUC_BUFFER(int, 1),
                far);
    gpuc_sync();
}

/* It has more races than Oclgrind reports by default. */
GPUC_TEST(allowed, race)
{
    GPUC_ALLOW_RACES();
    race(1200, 0);
}

GPUC_TEST(found, race)
{
    race(8, 0);
}

GPUC_TEST(found, stray_write_after_allowed_races)
{
    GPUC_ALLOW_RACES();
    race(1200, 0);
    race(8, 1 << 20);
}
