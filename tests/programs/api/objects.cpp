#include "kernels.h"

#include <stdexcept>
#include <thread>
#include <vector>

GPUC_FIXTURE(objects)
{
    std::vector<int> values{4, 5, 6};
    int zeroed;
};

GPUC_TEST_F(objects, are_constructed)
{
    enum class level : short { low = -2 };
    GPUC_EXPECT_EQ(level::low, -2);
    GPUC_EXPECT_EQ(self->zeroed, 0);
    gpuc_buffer *v = GPUC_BUFFER_FROM(int, self->values.data(), self->values.size());
    GPUC_EXPECT_EACH(v, i, self->values.at(static_cast<size_t>(i)));
}

GPUC_TEST_F(spread, is_set_up_in_c)
{
    GPUC_EXPECT_EQ(self->value, 7);
}

GPUC_TEST(threads, share_the_test)
{
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads)
        thread = std::thread([] {
            for (int round = 0; round < 20; round++) {
                gpuc_buffer *v = GPUC_BUFFER(int, 30000);
                GPUC_FILL(v, i, i + round);
                GPUC_LAUNCH(GPUC_KERNEL(api, "bump"), gpuc_1d(30000), v);
                GPUC_EXPECT_EACH(v, i, i + round + 1);
            }
        });
    for (std::thread &thread : threads)
        thread.join();
}

/* fails: from a thread */
GPUC_HOST_TEST(threads, can_fail_it)
{
    std::thread([] { GPUC_FAIL("from a thread"); }).join();
}

/* fails: left before its last element */
GPUC_TEST(exceptions, do_not_cut_a_check_short)
{
    const std::vector<int> want(3);
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, 0);
    try {
        GPUC_EXPECT_EACH(v, i, want.at(static_cast<size_t>(i)));
    } catch (const std::out_of_range &) {
        GPUC_EXPECT(want.size() == 3);
    }
}

GPUC_FIXTURE(throwing)
{
    int unused;
};

GPUC_TEARDOWN(throwing)
{
    GPUC_FAIL("the teardown ran");
}

/* fails: an exception was not caught: from the body ... no std::exception ... the teardown ran */
GPUC_TEST_F(throwing, is_torn_down)
{
    gpuc_defer([](void *) { throw 1; }, nullptr);
    throw std::runtime_error("from the body");
}

GPUC_FIXTURE_ON(throwing_setup, throwing)
{
    int unused;
};

GPUC_SETUP(throwing_setup)
{
    throw std::runtime_error("from the setup");
}

GPUC_TEARDOWN(throwing_setup)
{
    throw std::runtime_error("from the teardown");
}

/* fails: from the setup ... from the teardown ... the teardown ran */
GPUC_TEST_F(throwing_setup, runs_no_body)
{
    std::terminate();
}

GPUC_FIXTURE_ON(throwing_field, throwing)
{
    int field = std::vector<int>().at(0);
};

GPUC_TEARDOWN(throwing_field)
{
    std::terminate();
}

/* fails: an exception was not caught ... the teardown ran */
GPUC_TEST_F(throwing_field, runs_nothing_on_it)
{
    std::terminate();
}

/* fails: an exception was not caught: 2 */
GPUC_TEST_GRID(exceptions, leave_a_grid, "n = 2")
{
    throw std::runtime_error(gpuc_axis("n"));
}
