/* GPUC_TIMED. tests/support/authors.py looks at what is reported. */
#include "gpucheck.h"

GPUC_SOURCE(steps, "kernel void add(global uint *v, int rounds) {\n"
                   "    uint x = v[get_global_id(0)];\n"
                   "    for (int i = 0; i < rounds; i++) x = x * x + 1;\n"
                   "    v[get_global_id(0)] = x;\n"
                   "}\n"
                   "kernel void copy(global uint *to, global uint *from) {\n"
                   "    to[get_global_id(0)] = from[get_global_id(0)];\n"
                   "}\n");

static uint32_t after(uint32_t x, int rounds)
{
    while (rounds--)
        x = x * x + 1;
    return x;
}

static gpuc_buffer *twos(void)
{
    gpuc_buffer *v = GPUC_BUFFER(uint32_t, 4);
    GPUC_FILL(v, i, 2);
    return v;
}

static void add(gpuc_buffer *v, int items, int rounds)
{
    GPUC_LAUNCH(GPUC_KERNEL(steps, "add"), gpuc_1d(items), v, rounds);
}

GPUC_TEST(timed, starts_each_run_from_the_same_data)
{
    gpuc_buffer *brief = twos(), *slow = twos();
    GPUC_TIMED("brief", 32, 0) add(brief, 4, 1);
    GPUC_TIMED("slow \"one\"", 0, 8e6) add(slow, 4, 1000000);
    GPUC_EXPECT_EACH(brief, i, 5);
    GPUC_EXPECT_EACH(slow, i, after(2, 1000000));
}

GPUC_TEST(timed, two_queues_need_the_hosts_clock)
{
    gpuc_buffer *v = twos();
    gpuc_use_queue(gpuc_new_queue());
    GPUC_TIMED("elsewhere", 0, 0) add(v, 4, 1);
    GPUC_EXPECT_EACH(v, i, 5);
}

/* fails: got 5, want 6 */
GPUC_TEST(timed, wrong_result)
{
    gpuc_buffer *v = twos();
    GPUC_TIMED("withheld", 0, 0) add(v, 4, 1);
    GPUC_EXPECT_EACH(v, i, 6);
}

/* fails: written between its rows */
GPUC_TEST(timed, stray_write_in_one_run)
{
    gpuc_buffer *v = GPUC_MATRIX(uint32_t, 2, 1, 2);
    GPUC_FILL(v, i, 2);
    int run = 0;
    GPUC_TIMED("withheld", 0, 0) add(v, ++run == 4 ? 2 : 1, 1);
    GPUC_EXPECT_EACH(v, i, i ? 2 : 5);
}

/* fails: @: GPUC_TIMED("withheld") must be followed by a check */
GPUC_TEST(timed, checked_only_before)
{
    gpuc_buffer *v = twos(), *other = twos();
    add(v, 4, 1);
    GPUC_EXPECT_EACH(v, i, 5);
    GPUC_TIMED("withheld", 0, 0) add(v, 4, 1); /* @ */
    GPUC_EXPECT_EACH(other, i, 2);
}

/* fails: must be followed by a check */
GPUC_TEST(timed, another_launch_is_checked)
{
    gpuc_buffer *v = twos();
    GPUC_TIMED("withheld", 0, 0) add(v, 4, 1);
    add(v, 4, 1);
    GPUC_EXPECT_EACH(v, i, 26);
}

/* fails: was left before its last run */
GPUC_TEST(timed, left_early)
{
    gpuc_buffer *v = twos();
    int run = 0;
    GPUC_TIMED("withheld", 0, 0)
    {
        add(v, 4, 1);
        if (++run == 4) break;
    }
    GPUC_EXPECT_EACH(v, i, 5);
}

/* fails: must be followed by a check of a buffer that it changed */
GPUC_TEST(timed, only_the_input_is_read)
{
    gpuc_buffer *from = twos(), *to = GPUC_BUFFER(uint32_t, 4);
    GPUC_TIMED("withheld", 0, 0) GPUC_LAUNCH(GPUC_KERNEL(steps, "copy"), gpuc_1d(4), to, from);
    GPUC_READ_DOUBLES(from);
}

/* fails: GPUC_TIMED("withheld") changed no buffer */
GPUC_TEST(timed, an_earlier_launch_did_the_work)
{
    gpuc_buffer *v = twos();
    add(v, 4, 1);
    GPUC_TIMED("withheld", 0, 0) add(v, 4, 0);
    GPUC_EXPECT_EACH(v, i, 5);
}
