/* What gpucheck does in a driver's place, or to get round its faults. Under --verbatim it does none of that,
 * and otherwise the summary names each. */
#ifndef GPUC_COMPILE_WORKAROUNDS_H
#define GPUC_COMPILE_WORKAROUNDS_H

#include "src/base/compiler.h"

/* Comes before any driver is opened. `watcher`, which may be NULL, is told of every workaround. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_watch_workarounds(bool is_verbatim,
                                                                 void (*watcher)(const char *what));
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_is_verbatim(void);
/* Asks to apply a workaround, and is false under --verbatim. `what` is a clause, such as "built a
 * program from source again, since the driver refused its own binary". */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_work_around(const char *what);

#endif
