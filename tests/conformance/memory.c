/* Allocations, transfers, fills and views. Suite `memory` needs no compiler. */
#include "conformance.h"

/* Around the sizes of a word, a page, and the pieces that transfers are cut into. */
static const int64_t byte_counts[] = {1, 2, 3, 5, 4095, 4096, 4097, 32769, 1000003, (17 << 20) + 1};

static uint8_t byte_at(int64_t i)
{
    return (uint8_t)(i % 101);
}

static void round_trip(gpuc_buffer *bytes)
{
    GPUC_FILL(bytes, i, byte_at(i));
    GPUC_EXPECT_EACH(bytes, i, byte_at(i));
}

GPUC_TEST_EACH(memory, round_trip, int64_t, byte_counts)
{
    round_trip(GPUC_BUFFER(uint8_t, *param));
}

GPUC_TEST(memory, plain_round_trip)
{
    round_trip(GPUC_BUFFER_PLAIN(uint8_t, 1));
    round_trip(GPUC_BUFFER_PLAIN(uint8_t, 100003));
}

GPUC_TEST(memory, writes_at_odd_offsets_leave_their_neighbours)
{
    gpuc_buffer *bytes = GPUC_BUFFER(uint8_t, 70001);
    GPUC_FILL(bytes, i, 1);
    GPUC_FILL(gpuc_slice(bytes, 3, 2), i, 2);
    GPUC_FILL(gpuc_slice(bytes, 4097, 60001), i, 3);
    GPUC_EXPECT_EACH(bytes, i, i == 3 || i == 4 ? 2 : i >= 4097 && i < 64098 ? 3 : 1);
    GPUC_EXPECT_EACH(gpuc_slice(bytes, 64097, 3), i, i == 0 ? 3 : 1);
}

GPUC_TEST(memory, writes_keep_their_order)
{
    gpuc_buffer *values = GPUC_BUFFER(int32_t, 20000);
    for (int round = 0; round < 20; round++)
        GPUC_FILL(gpuc_slice(values, round, 20000 - round), i, round);
    GPUC_EXPECT_EACH(values, i, i < 19 ? i : 19);
}

GPUC_TEST(memory, allocations_are_apart)
{
    gpuc_buffer *buffers[200];
    for (int64_t b = 0; b < 200; b++) {
        buffers[b] = GPUC_BUFFER_PLAIN(int32_t, b + 1);
        GPUC_FILL(buffers[b], i, 1000 * b + i);
    }
    for (int64_t b = 0; b < 200; b++)
        GPUC_EXPECT_EACH(buffers[b], i, 1000 * b + i);
}

GPUC_TEST(memory, matrices_keep_their_padding)
{
    gpuc_buffer *matrix = GPUC_MATRIX(int16_t, 301, 67, 71);
    GPUC_FILL(matrix, i, i);
    GPUC_EXPECT_EACH(matrix, i, i);
}

/* Poison is put there by the backend's fill. Copied out as bytes, it can be looked at. */
TEST_IN_BOTH(fills_reach_every_word)
{
    GPUC_RUN_ONCE(); /* later runs have other poison */
    enum { COUNT = 16411 };
    gpuc_buffer *poisoned = GPUC_BUFFER(float, COUNT), *seen = GPUC_BUFFER(uint32_t, COUNT);
    GPUC_LAUNCH(CORE("copy_bytes"), gpuc_1d(4 * COUNT), seen, poisoned);
    const uint32_t first = *GPUC_READ(uint32_t, seen);
    GPUC_EXPECT_GT(first & 0x7fffffffU, 0x7f800000U);
    GPUC_EXPECT_EACH(seen, i, first);
}

TEST_IN_BOTH(kernels_see_transfers)
{
    gpuc_buffer *from = GPUC_BUFFER(uint8_t, 1001), *to = GPUC_BUFFER_PLAIN(uint8_t, 1001);
    GPUC_FILL(from, i, byte_at(i));
    GPUC_LAUNCH(CORE("copy_bytes"), gpuc_1d(1001), to, from);
    GPUC_FILL(from, i, 0); /* must wait for the launch */
    GPUC_EXPECT_EACH(to, i, byte_at(i));
}

static void add_to_slice(const dialect *in, gpuc_buffer *values, int64_t first)
{
    GPUC_FILL(values, i, i);
    GPUC_LAUNCH(CORE("add"), gpuc_1d(64), gpuc_slice(values, first, 64), 100000);
    GPUC_EXPECT_EACH(values, i, i >= first && i < first + 64 ? i + 100000 : i);
}

TEST_IN_BOTH(aligned_slices)
{
    const int64_t first = gpuc_device()->view_alignment; /* elements, so a multiple of that many bytes */
    add_to_slice(in, GPUC_BUFFER(int32_t, first + 100), 0);
    add_to_slice(in, GPUC_BUFFER(int32_t, first + 100), first);
    add_to_slice(in, GPUC_BUFFER_PLAIN(int32_t, first + 100), first);
}

TEST_IN_BOTH(unaligned_slices)
{
    add_to_slice(in, GPUC_BUFFER(int32_t, 100), 3);
    gpuc_buffer *bytes = GPUC_BUFFER(uint8_t, 2100);
    GPUC_FILL(bytes, i, byte_at(i));
    GPUC_LAUNCH(CORE("copy_bytes"), gpuc_1d(1001), gpuc_slice(bytes, 1, 1001), gpuc_slice(bytes, 1051, 1001));
    GPUC_EXPECT_EACH(bytes, i, byte_at(i >= 1 && i <= 1001 ? i + 1050 : i));
}

TEST_IN_BOTH(shared_memory)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *values = GPUC_BUFFER_SHARED(int32_t, 100);
    add_to_slice(in, values, 3);
    gpuc_sync();
    int32_t *host = (int32_t *)gpuc_native_buffer(values);
    GPUC_REQUIRE(host != NULL);
    GPUC_EXPECT_EQ(host[3], 100003);
    for (int i = 0; i < 100; i++)
        host[i] = -i;
    GPUC_LAUNCH(CORE("add"), gpuc_1d(64), values, 1);
    gpuc_sync();
    GPUC_EXPECT_EQ(host[63], -62);
    GPUC_EXPECT_EACH(values, i, (i < 64) - i);
}
