/* Where a backend explains itself. */
#ifndef GPUC_INCLUDE_LOG_H
#define GPUC_INCLUDE_LOG_H

#include "include/compiler.h"

/* A backend calls `log->print(log, format, ...)` as often as it likes, and the pieces are joined. */
typedef struct gpuc_log gpuc_log;
struct gpuc_log {
    void (*print)(gpuc_log *log, const char *format, ...) GPUC_PRINTF(2, 3);
};

#endif
