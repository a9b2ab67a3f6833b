#include "kernels.h"

/* fails: typo does not build ... typo:2: ... line 2 of typo is at ... @: v[0] = missing; */
GPUC_TEST(sources, a_log_leads_to_the_line)
{
    GPUC_SOURCE(typo, "kernel void k(global int *v) {\n"
                      "    v[0] = missing;\n" /* @ */
                      "}\n");
    GPUC_LAUNCH(GPUC_KERNEL(typo, "k"), gpuc_1d(1), GPUC_BUFFER(int, 1));
}

/* fails: cuont ... count */
GPUC_TEST(sources, a_wrong_name_lists_the_kernels)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "cuont"), gpuc_1d(1));
}

GPUC_TEST(sources, are_made_at_run_time)
{
    for (int value = 1; value <= 2; value++) {
        GPUC_SOURCE_PRINTF(made, GPUC_OPENCL_C, "kernel void k(global int *v) { *v = %d; }", value);
        gpuc_buffer *v = GPUC_BUFFER(int, 1);
        GPUC_LAUNCH(GPUC_KERNEL(made, "k"), gpuc_1d(1), v);
        GPUC_EXPECT_EACH(v, i, value);
    }
}

GPUC_SOURCE(picky, "#ifdef REFUSE\n#error refused here\n#endif\nkernel void k(void) {}\n");

GPUC_TEST(sources, an_expected_error)
{
    GPUC_EXPECT_BUILD_ERROR(picky, "-DREFUSE", "refused here");
}

/* fails: its log lacks "something else" ... picky builds, and was expected not to */
GPUC_TEST(sources, another_error_or_none)
{
    GPUC_EXPECT_BUILD_ERROR(picky, "-DREFUSE", "something else");
    GPUC_EXPECT_BUILD_ERROR(picky, "", "");
}

GPUC_SOURCE_CUDA(foreign, "this is not C++");

/* skips: only OpenCL C */
GPUC_TEST(sources, a_missing_compiler_is_no_expected_error)
{
    GPUC_EXPECT_BUILD_ERROR(foreign, "", "");
}

GPUC_SOURCE_FILE(absent, "absent.cl");

/* fails: absent.cl is not found; tried */
GPUC_TEST(sources, a_missing_file_is_no_expected_error)
{
    GPUC_EXPECT_BUILD_ERROR(absent, "", "");
}
