/* The calling thread's floating-point mode, which -ffast-math, libraries and drivers change. */
#ifndef GPUC_OS_FLOAT_MODE_H
#define GPUC_OS_FLOAT_MODE_H

#include "src/base/compiler.h"

typedef struct {
    uint64_t vector_control;
    uint16_t x87_control;
} gpuc_float_mode;

/* Rounds to nearest, keeps denormals and masks traps. Returns the mode that was in force. */
GPUC_INTERNAL gpuc_float_mode gpuc_os_standard_float_mode(void);
GPUC_INTERNAL void gpuc_os_restore_float_mode(gpuc_float_mode mode);

#endif
