/* gpuc_parallel_for. The implementation is compiled as C, and linked with no flag. */
#include "gpucheck.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <sched.h>
#include <stdexcept>
#include <thread>
#include <vector>

static void count_call(int64_t index, void *calls)
{
    static_cast<int *>(calls)[index]++;
}

GPUC_HOST_TEST(parallel, calls_each_index_once)
{
    for (const int count : {0, 1, 2, 63, 64, 65, 100003}) {
        std::vector<int> calls(static_cast<size_t>(count) + 1);
        gpuc_parallel_for(count, count_call, calls.data());
        GPUC_EXPECT_EQ(std::count(calls.begin(), calls.end() - 1, 1), count);
        GPUC_EXPECT_EQ(calls.back(), 0);
    }
}

GPUC_HOST_TEST(parallel, runs_two_at_once_in_the_callers_mode)
{
    cpu_set_t allowed;
    GPUC_REQUIRE_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    if (CPU_COUNT(&allowed) < 2) return;
    std::atomic<int> arrived{0};
    std::fesetround(FE_UPWARD);
    gpuc_parallel_for(2, [&](int64_t) {
        arrived++;
        for (int wait = 0; wait < 20000 && arrived < 2; wait++)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        GPUC_EXPECT_EQ(arrived.load(), 2);
        GPUC_EXPECT_EQ(std::fegetround(), FE_UPWARD);
    });
}

/* fails: @ ... 777 */
GPUC_HOST_TEST(parallel, keeps_a_failed_check)
{
    gpuc_parallel_for(1000, [](int64_t index) { GPUC_EXPECT_NE(index, 777); }); /* @ */
}

/* fails: an exception was not caught: no reference */
GPUC_HOST_TEST(parallel, catches_exceptions)
{
    gpuc_parallel_for(1000, [](int64_t) { throw std::runtime_error("no reference"); });
}

/* fails: needs a count of 0 or more */
GPUC_HOST_TEST(parallel, refuses_a_negative_count)
{
    gpuc_parallel_for(-1, count_call, nullptr);
}
