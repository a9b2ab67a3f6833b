/* A program-scope variable, reached from a fixture that is built on another. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(bank, "global int balance = 10;\n"
                  "kernel void deposit(int amount) { balance += amount; }\n");

GPUC_FIXTURE(program)
{
    gpuc_kernel *deposit;
};

GPUC_SETUP(program)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    self->deposit = GPUC_KERNEL(bank, "deposit");
}

GPUC_FIXTURE_ON(account, program)
{
    gpuc_buffer *balance;
};

GPUC_SETUP(account)
{
    self->balance = GPUC_GLOBAL(bank, "balance", int, 1);
}

GPUC_TEST_F(account, is_written_changed_and_read_back)
{
    GPUC_FILL(self->balance, i, 100);
    GPUC_LAUNCH(GPUC_BASE(program)->deposit, gpuc_1d(1), 23);
    GPUC_EXPECT_EACH(self->balance, i, 123);
}

GPUC_TEST_F(account, starts_afresh_in_each_test)
{
    GPUC_EXPECT_EACH(self->balance, i, 10);
}
