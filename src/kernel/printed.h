/* GPUC_EXPECT_PRINTED. Drivers print to standard output, so that is diverted before a kernel can print. That
 * delays the output, and a kill loses it, so it is done only in a program that has such a check. */
#ifndef GPUC_KERNEL_PRINTED_H
#define GPUC_KERNEL_PRINTED_H

#include "src/device/program.h"
#include "src/running/running.h"

/* Call it before this program can run. NULL stands for whatever the test may launch by itself. */
GPUC_INTERNAL void gpuc_watch_output(gpuc_running *test, const gpuc_program *program);

#endif
