/* Times the same work that a test checks. */
#ifndef GPUC_INCLUDE_TIMING_H
#define GPUC_INCLUDE_TIMING_H

#include "include/values.h"

/* Runs the statement after it several times, each from the same contents of every buffer, and reports the
 * time. A check of what the last run wrote must follow. `bytes` and `flops` are the work of one run, or 0. */
#define GPUC_TIMED(name, bytes, flops)                                                       \
    for (gpuc_impl_timer *const gpuc_timed = gpuc_impl_start_timer(                          \
             GPUC_HERE, name, GPUC_IMPL_CAST(double, bytes), GPUC_IMPL_CAST(double, flops)); \
         gpuc_impl_timer_next(gpuc_timed);)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

typedef struct gpuc_impl_timer gpuc_impl_timer;

GPUC_API gpuc_impl_timer *gpuc_impl_start_timer(const char *file, int line, const char *name, double bytes,
                                                double flops);
/* Ends one run, and returns whether it wants another. */
GPUC_API bool gpuc_impl_timer_next(gpuc_impl_timer *timer);

#endif
