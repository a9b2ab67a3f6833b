/* Tests that are at fault themselves, and would otherwise prove nothing. */
#include "twins.h"

#include <math.h>
#include <stdlib.h>

/* fails: the test made no check and no launch */
TWINS(nothing_checked)
{
    gpuc_buffer *values = counting(4);
    if (!bug) GPUC_EXPECT_EACH(values, i, i);
}

/* fails: values has 4 elements and want has 3 */
TWINS(reference_too_short)
{
    const int32_t want[] = {0, 1, 2, 3};
    gpuc_buffer *values = counting(4);
    GPUC_EXPECT_ARRAY(values, want, 4 - bug);
}

/* fails: is compared with itself */
TWINS(buffer_against_itself)
{
    gpuc_buffer *values = counting(4);
    GPUC_EXPECT_BUFFER(values, bug ? values : counting(4));
}

static const double bad_margins[] = {-1, (double)NAN};

/* fails: a tolerance cannot be negative or NaN */
TWINS_EACH(senseless_tolerance, double, bad_margins)
{
    GPUC_EXPECT_EACH(counting(4), i, i, gpuc_abs(bug ? row : 1));
}

/* fails: there are no elements to compare */
TWINS(empty_slice)
{
    GPUC_EXPECT_EACH(gpuc_slice(counting(4), 0, 1 - bug), i, i);
}

/* fails: a slice of 3 elements from 2 */
TWINS(slice_beyond_its_buffer)
{
    GPUC_EXPECT_EACH(gpuc_slice(counting(4), 2, 2 + bug), i, i + 2);
}

/* fails: bytes holds int8_t, and element 128 cannot be 128 */
TWINS(input_that_does_not_fit)
{
    gpuc_buffer *bytes = GPUC_BUFFER(int8_t, 128 + bug);
    GPUC_FILL(bytes, i, (double)i);
    GPUC_EXPECT_EACH(bytes, i, (int8_t)i);
}

/* fails: holds int32_t, and cannot be read as float */
TWINS(read_as_another_type)
{
    gpuc_buffer *values = counting(1);
    GPUC_EXPECT(bug ? *GPUC_READ(float, values) == 0 : *GPUC_READ(int32_t, values) == 0);
}

/* fails: expected bug == 0 */
TWINS(failure_before_a_skip)
{
    if (!GPUC_EXPECT_EQ(bug, 0)) GPUC_SKIP("too late");
}

/* fails: exit */
TWINS(exit_with_success)
{
    GPUC_EXPECT_EACH(counting(4), i, i);
    if (bug) exit(0);
}

GPUC_SOURCE(typo, "kernel void one(global int *out) {\n"
                  "    *out = ONE;\n"
                  "}\n");

/* fails: typo ... ONE */
TWINS(source_that_does_not_build)
{
    GPUC_LAUNCH(GPUC_KERNEL(typo, "one", bug ? "" : "-DONE=1"), gpuc_1d(1), counting(1));
}

/* fails: typo builds, and was expected not to */
TWINS(expected_error_does_not_come)
{
    GPUC_EXPECT_BUILD_ERROR(typo, bug ? "-DONE=1" : "", "ONE");
}

/* fails: its log lacks "TWO" */
TWINS(another_error_than_expected)
{
    GPUC_EXPECT_BUILD_ERROR(typo, "", bug ? "TWO" : "ONE");
}

GPUC_SOURCE(table, "global int cells[4];\n"
                   "kernel void touch(void) { cells[0]++; }\n");

/* fails: sells */
TWINS(global_name_mistyped)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_EXPECT_EACH(GPUC_GLOBAL(table, bug ? "sells" : "cells", int32_t, 4), i, 0);
}

/* fails: cells ... 16 ... 12 */
TWINS(global_of_another_size)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_EXPECT_EACH(GPUC_GLOBAL(table, "cells", int32_t, 4 - bug), i, 0);
}
