/* Timing beside checking. */
#ifndef GPUC_API_PUBLIC_TIMING_H
#define GPUC_API_PUBLIC_TIMING_H

#include "src/api/public/values.h"

typedef struct gpuc_timer gpuc_timer;

GPUC_API gpuc_timer *gpuc_timer_at(const char *file, int line, const char *name, double bytes, double flops);
/* Ends one run, and returns whether it wants another. */
GPUC_API bool gpuc_timer_next(gpuc_timer *timer);

/* Runs the statement after it several times, each from the same contents of every buffer. A check of what the
 * last run wrote must follow. `bytes` and `flops` are the work of one run, or 0. */
#define GPUC_TIMED(name, bytes, flops)                                                           \
    for (gpuc_timer *const gpuc_timed =                                                          \
             gpuc_timer_at(GPUC_HERE, name, GPUC_CAST(double, bytes), GPUC_CAST(double, flops)); \
         gpuc_timer_next(gpuc_timed);)

#endif
