/* Each kind of argument, in an order that leaves padding between them; and what items of a group share. */
#include "conformance.h"
#include "kernels/record.h"

#define BYTES_OF(value) gpuc_bytes(&(value), sizeof(value))

TEST_IN_BOTH(no_arguments)
{
    GPUC_LAUNCH(CORE("nothing"), gpuc_1d(1));
}

TEST_IN_BOTH(scalars)
{
    const int32_t want[] = {-7, 250, -30000, 11, 65000, -2000000000, 99, 2000000000};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 8);
    GPUC_LAUNCH(CORE("scalars"), gpuc_1d(1), (int8_t)-7, out, (uint8_t)250, (int16_t)-30000, 2.75F,
                (uint16_t)65000, -2000000000, (int8_t)99, 4000000000U);
    GPUC_EXPECT_ARRAY(out, want, 8);
}

GPUC_TEST(cuda_cpp, wide_scalars)
{
    gpuc_buffer *whole = GPUC_BUFFER(int64_t, 1), *real = GPUC_BUFFER(double, 1);
    GPUC_FILL(whole, i, 1);
    GPUC_LAUNCH(GPUC_KERNEL(core_cu, "wide_scalars"), gpuc_1d(1), (int8_t)2, INT64_C(1) << 60, 1.0F, 0x1p-50,
                whole, real);
    GPUC_EXPECT_EACH(whole, i, (INT64_C(1) << 60) + 3);
    GPUC_EXPECT_EACH(real, i, 1 + 0x1p-50);
}

TEST_IN_BOTH(vectors)
{
    const float float4[] = {1, 2, 3, 4};
    const int16_t short2[] = {5, 6};
    const int32_t int3[] = {7, 8, 9, 0}, want[] = {-1, 4321, 65, 987, 2468};
    const uint8_t uchar4[] = {8, 6, 4, 2};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 5);
    GPUC_LAUNCH(CORE("vectors"), gpuc_1d(1), (int8_t)-1, BYTES_OF(float4), BYTES_OF(short2),
                gpuc_bytes(int3, in->language == GPUC_OPENCL_C ? 16 : 12), BYTES_OF(uchar4), out);
    GPUC_EXPECT_ARRAY(out, want, 5);
}

GPUC_TEST(opencl_c, wide_vector)
{
    const int32_t int16[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 16);
    GPUC_LAUNCH(GPUC_KERNEL(core_cl, "wide_vector"), gpuc_1d(1), (int8_t)100, BYTES_OF(int16), out);
    GPUC_EXPECT_EACH(out, i, 100 + i);
}

TEST_IN_BOTH(structs)
{
    static const record records[] = {{1, 20, 4000, {0, 0, 300}}, {5, 60, 8000, {0, 0, 700}}};
    const int32_t want[] = {9, 4321, 8765, sizeof(record)};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 4);
    GPUC_LAUNCH(CORE("structs"), gpuc_1d(1), (int8_t)9, records[0], GPUC_BUFFER_FROM(record, records, 2),
                out);
    GPUC_EXPECT_ARRAY(out, want, 4);
}

TEST_IN_BOTH(struct_with_padding_at_its_end)
{
    static const padded value = {100, 20};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(CORE("padded_struct"), gpuc_1d(1), value, (int8_t)3, out);
    GPUC_EXPECT_EACH(out, i, 123);
}

TEST_IN_BOTH(null_buffer)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(CORE("is_null"), gpuc_1d(1), zeros(1), out);
    GPUC_EXPECT_EACH(out, i, 0);
    GPUC_LAUNCH(CORE("is_null"), gpuc_1d(1), gpuc_native_arg(NULL), out);
    GPUC_EXPECT_EACH(out, i, -1);
}

TEST_IN_BOTH(queued_launches_keep_their_own_arguments)
{
    gpuc_buffer *values[] = {zeros(64), zeros(64)};
    gpuc_kernel *add = CORE("add");
    for (int amount = 0; amount < 1000; amount++)
        GPUC_LAUNCH(add, gpuc_1d(64), values[amount % 2], amount);
    GPUC_EXPECT_EACH(values[0], i, 249500);
    GPUC_EXPECT_EACH(values[1], i, 250000);
}

TEST_IN_BOTH(constant_memory)
{
    const int primes[] = {2, 3, 5, 7};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(CORE("constants"), gpuc_1d(64), counting(64), out);
    GPUC_EXPECT_EACH(out, i, i * primes[i % 4]);
}

GPUC_TEST(opencl_c, halves_load_and_store)
{
    gpuc_buffer *values = GPUC_BUFFER(gpuc_half, 33);
    GPUC_FILL(values, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(pointers_cl, "halve_halves"), gpuc_1d(33), values);
    GPUC_EXPECT_EACH(values, i, 0.5 * (double)i);
}

TEST_IN_BOTH(local_arguments_beside_static_arrays)
{
    const gpuc_range range = gpuc_group(gpuc_1d(32), 8, 1, 1);
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 32);
    if (in->language == GPUC_OPENCL_C)
        GPUC_LAUNCH(CORE("three_locals"), range, gpuc_local(9), out, gpuc_local(128));
    else
        GPUC_LAUNCH(CORE("two_shared"), range, out, gpuc_local(32));
    GPUC_EXPECT_EACH(out, i, i / 8 * 8 + 1101 * (7 - i % 8));
}

static void sum_groups(const dialect *in, size_t local_bytes)
{
    /* More than a warp, where the device allows it. */
    const int64_t group = gpuc_kernel_attributes(CORE("sum_groups"))->max_group_items >= 128 ? 128 : 32;
    gpuc_buffer *sums = GPUC_BUFFER(int32_t, 5);
    GPUC_LAUNCH(CORE("sum_groups"), gpuc_group(gpuc_1d(5 * group), group, 1, 1), counting(5 * group), sums,
                (int32_t)(local_bytes / 4), gpuc_local(local_bytes));
    GPUC_EXPECT_EACH(sums, i, group * group * i + group * (group - 1) / 2);
}

TEST_IN_BOTH(barriers)
{
    sum_groups(in, 512);
}

/* Drivers keep a little for themselves. */
TEST_IN_BOTH(most_of_local_memory)
{
    sum_groups(in, (size_t)gpuc_device()->local_memory_bytes / 32 * 28);
}

TEST_IN_BOTH(atomics)
{
    const int32_t want[] = {1024 * 1023 / 2, 1023, 0xfffff, 9, 1, 2048};
    gpuc_buffer *out = zeros(6);
    GPUC_LAUNCH(KERNEL_IN(in->pointers, "atomics"), gpuc_group(gpuc_1d(1024), 32, 1, 1), out);
    GPUC_EXPECT_ARRAY(out, want, 6);
}
