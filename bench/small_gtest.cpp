/* The usual GoogleTest fixture: a context for the suite, and a build in each test. */
#include "small_opencl.h"

#include <gtest/gtest.h>

class Blas : public testing::TestWithParam<int>
{
  protected:
    static void SetUpTestSuite()
    {
        device = small_open();
    }
    void SetUp() override
    {
        objects = small_make(&device);
    }
    void TearDown() override
    {
        clReleaseMemObject(objects.x);
        clReleaseMemObject(objects.y);
        clReleaseKernel(objects.kernel);
        clReleaseProgram(objects.program);
    }

    static inline small_device device;
    small_objects objects{};
};

TEST_P(Blas, Scale)
{
    EXPECT_EQ(small_run(&device, &objects), 0);
}

INSTANTIATE_TEST_SUITE_P(Rounds, Blas, testing::Range(0, small_rounds()));
