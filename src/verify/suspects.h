/* Tells poison that was never overwritten from data that equals it by chance, over two runs of a test. */
#ifndef GPUC_VERIFY_SUSPECTS_H
#define GPUC_VERIFY_SUSPECTS_H

#include "src/verify/compare.h"

/* Past the list's cap, the first run keeps only a fingerprint of where the suspects are, and the second looks
 * for the first run's poison again. If the same elements hold it, all were written, since the buffer began
 * with other bits this time. The fingerprint is the list's last entry, with a negative count. */
typedef struct {
    gpuc_suspects *list, *still_suspect;
    bool flipped;
    size_t next;
    int64_t listed_below; /* where the fingerprint takes over */
    uint64_t fingerprint;
} gpuc_suspicion;

GPUC_INTERNAL void gpuc_suspicion_start(gpuc_suspicion *suspicion, const gpuc_comparison_desc *desc);
/* Takes, in ascending order, each element that passes while it holds poison on the `sides` (1 for the result,
 * 2 for the expected value). Returns whether it was never written. */
GPUC_INTERNAL bool gpuc_suspicion_add(gpuc_suspicion *suspicion, int64_t index, unsigned sides);
/* False if an element past the cap may never have been written. */
GPUC_INTERNAL bool gpuc_suspicion_finish(gpuc_suspicion *suspicion);

#endif
