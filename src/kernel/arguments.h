/* Checks that a launch's arguments fit its kernel, because drivers accept many that do not. */
#ifndef GPUC_KERNEL_ARGUMENTS_H
#define GPUC_KERNEL_ARGUMENTS_H

#include "src/buffer/call.h"

/* Copies the arguments, and gives each integer the size of its parameter if that holds its value. Release the
 * copy with free. */
GPUC_INTERNAL gpuc_arg *gpuc_resize_integers(const gpuc_running *test, const gpuc_call *call);
/* False, with the test stopped, if they do not. */
GPUC_INTERNAL bool gpuc_check_arguments(gpuc_running *test, const gpuc_call *call);
/* Never NULL: a parameter that the backend could not describe has the kind "unknown". */
GPUC_INTERNAL const gpuc_parameter *gpuc_parameter_at(const gpuc_call *call, size_t index);

#endif
