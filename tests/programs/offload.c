/* Run with --offload=always and with --offload=never: the verdicts, the reports and the data must be the
 * same. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <math.h>
#include <stdio.h>

enum { COUNT = 70001 };

static const gpuc_element elements[] = {{GPUC_TYPE_I8, 1},    {GPUC_TYPE_U16, 2},   {GPUC_TYPE_I32, 4},
                                        {GPUC_TYPE_U64, 8},   {GPUC_TYPE_HALF, 2},  {GPUC_TYPE_BF16, 2},
                                        {GPUC_TYPE_FLOAT, 4}, {GPUC_TYPE_DOUBLE, 8}};

static gpuc_buffer *buffer_of(gpuc_element element, int64_t count)
{
    return gpuc_impl_buffer(GPUC_HERE, element, count, GPUC_IMPL_GUARDED);
}

/* Prints a digest of the data, for the two runs to agree on. */
GPUC_TEST_EACH(random, fills, gpuc_element, elements)
{
    if (param->type == GPUC_TYPE_DOUBLE) GPUC_NEEDS(GPUC_FP64);
    gpuc_buffer *v = buffer_of(*param, COUNT);
    GPUC_FILL(v, i, 1);
    GPUC_FILL_RANDOM(gpuc_slice(v, 3, COUNT - 5),
                     param->type == GPUC_TYPE_U16 || param->type == GPUC_TYPE_U64 ? 0 : -100, 100);
    const unsigned char *bytes = gpuc_impl_read(GPUC_HERE, v, "v", gpuc_impl_element_of(GPUC_TYPE_BYTES, 1));
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT * param->size; i++)
        digest = digest * 31 + bytes[i];
    GPUC_NOTE("digest %llx", (unsigned long long)digest);
    GPUC_EXPECT_EACH(v, i, 0, gpuc_abs(100));
}

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 32 | *state << 32;
}

/* A pattern that is often at an edge: of a binade, of the denormals, of the range. */
static uint64_t edgy_bits(uint64_t *state, size_t size)
{
    const uint64_t random = next_random(state), width = 8 * size;
    const uint64_t top = next_random(state) >> (64 - width) & UINT64_MAX << (random % width);
    const uint64_t ends[] = {top, top, 0, UINT64_MAX >> (65 - width) & UINT64_MAX << (random >> 8) % width};
    return ends[random >> 16 & 3] + (random >> 20) % 5 - 2;
}

/* Most of these fail. Each round changes one pair, alone in its chunk, to a near match or a near miss. */
static void compare_one_pair(const void *data, void *self)
{
    (void)self;
    const gpuc_element element = *(const gpuc_element *)data;
    const gpuc_tolerance tolerances[] = {
        gpuc_equal(),    gpuc_bits(),    gpuc_ulp(1),    gpuc_ulp(2.5),   gpuc_abs(2),
        gpuc_abs(1e-40), gpuc_rel(1e-2), gpuc_rel(2e-7), gpuc_rel(3e-16), gpuc_close(1e-3, 1e-38)};
    if (element.type == GPUC_TYPE_DOUBLE) GPUC_NEEDS(GPUC_FP64);
    gpuc_buffer *got = buffer_of(element, COUNT + 1), *want = buffer_of(element, COUNT);
    GPUC_FILL(got, i, 1);
    GPUC_FILL(want, i, 1);
    uint64_t state = gpuc_seed();
    for (size_t round = 0; round < 2 * GPUC_COUNT_OF(tolerances); round++) {
        const int64_t at = (int64_t)(next_random(&state) % COUNT);
        const uint64_t wanted = edgy_bits(&state, element.size), step = next_random(&state);
        const uint64_t result =
            step % 16 ? wanted + (step >> 8) % 7 - 3 : wanted ^ UINT64_C(1) << (8 * element.size - 1);
        GPUC_FILL_ARRAY(gpuc_slice(want, at, 1), (const void *)&wanted, 1);
        GPUC_FILL_ARRAY(gpuc_slice(got, at + 1, 1), (const void *)&result, 1);
        gpuc_buffer *shifted = gpuc_slice(got, 1, COUNT);
        GPUC_EXPECT_BUFFER(shifted, want, tolerances[round / 2]);
        GPUC_FILL(gpuc_slice(want, at, 1), i, 1);
        GPUC_FILL(gpuc_slice(got, at + 1, 1), i, 1);
    }
}

GPUC_ADD_TESTS(pairs)
{
    for (size_t i = 0; i < GPUC_COUNT_OF(elements); i++) {
        char name[16];
        snprintf(name, sizeof name, "of_type_%d", (int)elements[i].type);
        const gpuc_test test = gpuc_test_of("pairs", name, compare_one_pair, &elements[i]);
        gpuc_add_test(&test);
    }
}

/* These fail. */
GPUC_TEST_EACH(unwritten, on_both_sides, gpuc_element, elements)
{
    gpuc_buffer *got = buffer_of(*param, COUNT), *want = buffer_of(*param, COUNT);
    for (int side = 0; side < 2; side++) {
        GPUC_FILL(gpuc_slice(side ? got : want, 0, 40000), i, 1);
        GPUC_FILL(gpuc_slice(side ? got : want, 40001, COUNT - 40001), i, 1);
    }
    GPUC_EXPECT_BUFFER(got, want, gpuc_abs(1));
}

GPUC_TEST(plants, are_put_back)
{
    gpuc_buffer *got = GPUC_BUFFER(float, COUNT), *want = GPUC_BUFFER(float, COUNT);
    GPUC_FILL(got, i, i);
    GPUC_FILL(want, i, i);
    GPUC_EXPECT_BUFFER(got, want);
    GPUC_EXPECT_EACH(got, i, i);
}

/* Fails, whatever the driver does. */
GPUC_TEST(plants, hide_no_mismatch)
{
    gpuc_buffer *got = GPUC_BUFFER(float, COUNT), *want = GPUC_BUFFER(float, COUNT);
    GPUC_FILL(got, i, i + (i == 12345));
    GPUC_FILL(want, i, i);
    GPUC_EXPECT_BUFFER(got, want, gpuc_abs(0.5));
}

/* Fails: in the second of the windows that threads screen, and then in every thread's share. */
GPUC_TEST(threads, miss_nothing)
{
    enum { LARGE = 5000000 };
    gpuc_buffer *v = GPUC_BUFFER(float, LARGE);
    GPUC_FILL(v, i, i);
    const float *want = GPUC_READ(float, v);
    GPUC_EXPECT_ARRAY(v, want, LARGE);
    GPUC_FILL(gpuc_slice(v, 4194303, 1), i, NAN);
    GPUC_EXPECT_ARRAY(v, want, LARGE, gpuc_ulp(1));
    GPUC_FILL(v, i, -1);
    GPUC_EXPECT_ARRAY(v, want, LARGE);
}
