#include "kernels.h"

GPUC_TEST(launches, need_no_arguments_and_no_check)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "nothing"), gpuc_3d(2, 3, 5));
}

GPUC_TEST(launches, take_a_null_buffer)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(api, "is_null"), gpuc_1d(1), v, gpuc_native_arg(NULL));
    GPUC_EXPECT_EACH(v, i, 1);
}

static const int64_t starts[] = {0, 1, 1024};

GPUC_TEST_EACH(launches, take_a_slice_at_any_start, int64_t, starts)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 2000), *part = gpuc_slice(v, *param, 7);
    GPUC_FILL(v, i, 0);
    for (int round = 0; round < 2; round++)
        GPUC_LAUNCH(GPUC_KERNEL(api, "bump"), gpuc_1d(7), part);
    GPUC_EXPECT_EACH(v, i, i >= *param && i < *param + 7 ? 2 : 0);
}

/* fails: @: v: written past its end, at element 9 of 8 ... found 42 ... written by launch 2, of poke */
GPUC_TEST(launches, a_stray_write_is_traced_to_its_line)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(GPUC_KERNEL(api, "count"), gpuc_1d(8), v);
    GPUC_LAUNCH(GPUC_KERNEL(api, "poke"), gpuc_1d(1), v, 9); /* @ */
    GPUC_LAUNCH(GPUC_KERNEL(api, "bump"), gpuc_1d(8), v);
}

/* fails: v: written before its start, at element -16000 */
GPUC_TEST(launches, a_skip_does_not_hide_a_stray_write)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 100000);
    GPUC_LAUNCH(GPUC_KERNEL(api, "poke"), gpuc_1d(1), v, -16000);
    GPUC_SKIP("too late");
}

/* fails: @: poke: parameter 1 (int at) cannot take 1.0f ... an integer of 4 bytes ... (float) */
GPUC_TEST(launches, name_the_parameter)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "poke"), gpuc_1d(1), GPUC_BUFFER(int, 2), 1.0f); /* @ */
}

/* fails: poke takes 2 arguments, not 1: there is none for parameter 1 (int at) */
GPUC_TEST(launches, keep_no_argument_from_the_last)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 2);
    GPUC_LAUNCH(GPUC_KERNEL(api, "poke"), gpuc_1d(1), v, 1);
    GPUC_LAUNCH(GPUC_KERNEL(api, "poke"), gpuc_1d(1), v);
}

/* fails: cannot take host: it needs a buffer */
GPUC_TEST(launches, refuse_host_memory)
{
    int host[4];
    GPUC_LAUNCH(GPUC_KERNEL(api, "count"), gpuc_1d(4), host);
}

/* fails: bytes of local memory */
GPUC_TEST(launches, keep_within_local_memory)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "scratch"), gpuc_1d(1), gpuc_local((size_t)1 << 30));
}

/* fails: dimension 1 of the range has 0 items */
GPUC_TEST(launches, are_never_empty)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "nothing"), gpuc_2d(4, 0));
}

/* fails: do not divide the range */
GPUC_TEST(launches, groups_divide_the_range)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "nothing"), gpuc_group(gpuc_1d(10), 4, 1, 1));
}

/* fails: is too large */
GPUC_TEST(launches, groups_fit_the_device)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "nothing"), gpuc_group(gpuc_2d(1024, 1024), 1024, 1024, 1));
}

/* fails: the buffer belongs to another context */
GPUC_TEST(launches, stay_in_their_context)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    gpuc_use_queue(gpuc_new_context());
    GPUC_LAUNCH(GPUC_KERNEL(api, "count"), gpuc_1d(1), v);
}

GPUC_TEST(launches, in_a_second_queue_follow_fills)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 300000);
    gpuc_use_queue(gpuc_new_queue());
    for (int round = 0; round < 3; round++) {
        GPUC_FILL(v, i, i + round);
        GPUC_LAUNCH(GPUC_KERNEL(api, "bump"), gpuc_1d(300000), v);
        GPUC_EXPECT_EACH(v, i, i + round + 1);
    }
}

/* fails: @: finish(NULL) returned CL_INVALID_COMMAND_QUEUE (-36), not success */
GPUC_TEST(native, errors_have_names)
{
    int (*finish)(void *) = (int (*)(void *))gpuc_symbol("clFinish");
    GPUC_CALL(finish(NULL)); /* @ */
}

/* fails: no function clFinnish */
GPUC_TEST(native, a_missing_function_can_be_called)
{
    GPUC_CALL(((int (*)(void))gpuc_symbol("clFinnish"))());
}

/* fails: its size is negative */
GPUC_TEST(launches, a_negative_local_size)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "scratch"), gpuc_1d(1), gpuc_local((size_t)-4));
}

/* fails: y: written past its end, at elements 12..15 */
GPUC_TEST(launches, a_shifted_copy_of_one_guard_onto_another)
{
    GPUC_SOURCE(shift, "kernel void next(global const float *x, global float *y) {\n"
                       "    y[get_global_id(0)] = x[get_global_id(0) + 1];\n"
                       "}\n");
    gpuc_buffer *x = GPUC_BUFFER(float, 13);
    gpuc_buffer *y = GPUC_BUFFER(float, 12);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(shift, "next"), gpuc_1d(16), x, y);
    GPUC_EXPECT_EACH(y, i, i + 1);
}
