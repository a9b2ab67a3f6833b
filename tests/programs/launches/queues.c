/* Two steps in two queues, with and without something to order them. */
#include "launches.h"

typedef struct {
    gpuc_buffer *x, *between, *y;
    gpuc_queue *queues[3];
} pipeline;

static pipeline start(void)
{
    const pipeline made = {counting(),
                           GPUC_BUFFER(int, N),
                           GPUC_BUFFER(int, N),
                           {gpuc_current_queue(), gpuc_new_queue(), gpuc_new_queue()}};
    return made;
}

static void add_in(gpuc_queue *queue, gpuc_buffer *from, gpuc_buffer *to, int n)
{
    gpuc_use_queue(queue);
    GPUC_LAUNCH(GPUC_KERNEL(steps, "add"), gpuc_1d(N), from, to, n);
}

/* The first run is made to pass, so that only a held queue can fail the test. */
static void race(int first, int second)
{
    static int runs[3][3];
    const pipeline line = start();
    add_in(line.queues[first], line.x, line.between, 1);
    if (runs[first][second]++ == 0) gpuc_sync();
    add_in(line.queues[second], line.between, line.y, 2);
    GPUC_EXPECT_EACH(line.y, i, i + 3);
}

/* fails: queue ... line.y */
GPUC_TEST(queues, from_the_first_to_a_later_one)
{
    race(0, 1);
}

/* fails: queue ... line.y */
GPUC_TEST(queues, from_a_later_one_to_the_first)
{
    race(1, 0);
}

/* fails: queue ... line.y */
GPUC_TEST(queues, between_later_ones)
{
    race(1, 2);
}

GPUC_TEST(queues, one_keeps_its_order)
{
    race(1, 1);
}

GPUC_TEST(queues, a_sync_a_fill_and_a_check_order_them)
{
    const pipeline line = start();
    add_in(line.queues[1], line.x, line.between, 1);
    gpuc_sync();
    add_in(line.queues[0], line.between, line.y, 2);
    GPUC_FILL(line.between, i, 0);
    add_in(line.queues[2], line.y, line.x, 4);
    GPUC_EXPECT_EACH(line.between, i, 0);
    add_in(line.queues[1], line.x, line.between, 8);
    GPUC_EXPECT_EACH(line.between, i, i + 15);
}

GPUC_TEST(queues, a_held_launch_keeps_its_values_and_its_buffers)
{
    const pipeline line = start();
    gpuc_use_queue(line.queues[1]);
    for (int n = 1; n <= 2; n++)
        GPUC_LAUNCH(GPUC_KERNEL(steps, "add"), gpuc_1d(N - 1), line.x,
                    gpuc_slice(n == 1 ? line.between : line.y, n - 1, N - 1), gpuc_bytes(&n, sizeof n));
    gpuc_free(line.x);
    GPUC_EXPECT_EACH(gpuc_slice(line.between, 0, N - 1), i, i + 1);
    GPUC_EXPECT_EACH(gpuc_slice(line.y, 1, N - 1), i, i + 2);
}

GPUC_TEST(queues, with_native_handles_none_is_held)
{
    const pipeline line = start();
    for (int n = 0; n < 3; n++) {
        add_in(line.queues[n], line.x, line.y, n);
        gpuc_native_queue();
        GPUC_EXPECT_EACH(line.y, i, i + n);
    }
}
