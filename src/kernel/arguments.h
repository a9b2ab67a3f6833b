/* Whether a launch's arguments fit its kernel. Drivers accept many that do not. */
#ifndef GPUC_KERNEL_ARGUMENTS_H
#define GPUC_KERNEL_ARGUMENTS_H

#include "src/buffer/call.h"

/* False, with the test stopped, if they do not. */
GPUC_INTERNAL bool gpuc_check_arguments(gpuc_running *test, const gpuc_call *call);
/* Stops the test with a message that names this argument and its parameter. Returns false. */
GPUC_INTERNAL bool gpuc_refuse_argument(gpuc_running *test, const gpuc_call *call, size_t index,
                                        const char *format, ...) GPUC_PRINTF(4, 5);

GPUC_INTERNAL gpuc_parameter_kind gpuc_parameter_kind_at(const gpuc_call *call, size_t index);

#endif
