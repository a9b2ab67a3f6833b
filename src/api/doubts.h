/* Elements that passed while they equalled their poison, and the further runs of a test that settle them. */
#ifndef GPUC_API_DOUBTS_H
#define GPUC_API_DOUBTS_H

#include "src/api/running.h"

/* The suspects of one look at one buffer. */
typedef struct {
    uint64_t look;
    gpuc_place place;
    bool is_read;
    uint32_t runs; /* in how many they held poison */
    gpuc_suspects suspects;
} gpuc_doubt;

struct gpuc_doubts {
    GPUC_LIST(gpuc_doubt) looks; /* in order between runs */
    uint32_t runs;   /* since they were gathered, that run included. The rest have flipped poison */
    size_t storages; /* how many that run made */
    bool started_over, failed;
};

/* NULL if the run that gathered them had none at this look. */
GPUC_INTERNAL gpuc_doubt *gpuc_find_doubt(const gpuc_running *test, uint64_t look);
/* Whether suspects that hold poison once more could still be chance, in data that differs from run to run. */
GPUC_INTERNAL bool gpuc_could_be_chance(const gpuc_doubt *doubt, size_t element_size);
/* As a run ends: whether the test must run again. It fails if this run could not settle what it should have.
 */
GPUC_INTERNAL bool gpuc_review_doubts(gpuc_running *test);
/* Leaves none, with their memory freed. */
GPUC_INTERNAL void gpuc_drop_doubts(gpuc_doubts *doubts);

#endif
