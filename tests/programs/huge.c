/* Buffers of more than 2^32 bytes and elements. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <sys/resource.h>

#define COUNT ((INT64_C(1) << 32) + 4096)

GPUC_SOURCE(huge, "kernel void count(global uchar *v, ulong wrong) {\n"
                  "    v[get_global_id(0)] = get_global_id(0) % 61 + (get_global_id(0) == wrong);\n"
                  "}\n");

static long peak_kibibytes(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss : -1;
}

static gpuc_buffer *counted(int64_t wrong)
{
    gpuc_buffer *v = GPUC_BUFFER(uint8_t, COUNT);
    GPUC_LAUNCH(GPUC_KERNEL(huge, "count"), gpuc_1d(COUNT), v, wrong);
    return v;
}

GPUC_TEST(huge, takes_little_host_memory)
{
    gpuc_buffer *v = counted(-1);
    gpuc_sync();
    const long before = peak_kibibytes();
    GPUC_EXPECT_EACH(v, i, (uint8_t)(i % 61));
    GPUC_EXPECT_GT(before, 0);
    GPUC_EXPECT_LT(peak_kibibytes() - before, 64L * 1024);
    GPUC_NOTE("the check took %ld KiB", peak_kibibytes() - before);
}

/* fails: 1 of 4294971392 elements differ ... at 4294967300: */
GPUC_TEST(huge, shows_one_wrong_byte)
{
    gpuc_buffer *got = counted(INT64_C(4294967300)), *want = counted(-1);
    GPUC_EXPECT_BUFFER(got, want);
}
