/* A library's set-up, done once, twice and not at all: cc -I../.. wipe_test.c wipe.c */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include "wipe.h"

static wipe_status start(void)
{
    return wipe_start(gpuc_device()->backend, gpuc_symbol, gpuc_native_queue());
}

GPUC_FIXTURE(wipe)
{
    gpuc_buffer *bytes;
};

GPUC_SETUP(wipe)
{
    GPUC_NEEDS_BACKEND("opencl,cuda,hip");
    self->bytes = GPUC_BUFFER(uint8_t, 100);
    GPUC_REQUIRE_EQ(start(), WIPE_OK);
}

GPUC_TEARDOWN(wipe)
{
    wipe_stop();
}

GPUC_TEST_F(wipe, zeroes_a_buffer)
{
    GPUC_REQUIRE_EQ(wipe_bytes(gpuc_native_buffer(self->bytes), 100), WIPE_OK);
    GPUC_EXPECT_EACH(self->bytes, i, 0);
}

GPUC_TEST_F(wipe, refuses_a_second_setup)
{
    GPUC_EXPECT_EQ(start(), WIPE_ALREADY_STARTED);
}

/* A process that has run the tests above would answer WIPE_STOPPED. */
GPUC_TEST(wipe, notices_a_missed_setup)
{
    GPUC_NEEDS_FRESH_PROCESS();
    gpuc_buffer *bytes = GPUC_BUFFER(uint8_t, 100);
    GPUC_EXPECT_EQ(wipe_bytes(gpuc_native_buffer(bytes), 100), WIPE_NEVER_STARTED);
}
