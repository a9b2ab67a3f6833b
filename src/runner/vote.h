/* Compares what several devices gave for one test's agreements, and names the odd ones out. */
#ifndef GPUC_RUNNER_VOTE_H
#define GPUC_RUNNER_VOTE_H

#include "src/runner/outputs.h"

typedef struct {
    gpuc_test_result *result;
    gpuc_kept_outputs *outputs;
    /* The rest starts zeroed. */
    size_t unjudged; /* all outputs before this one are done */
    bool skipped;    /* before the vote */
    bool is_alone, is_split;
    size_t disagreements;
    const gpuc_kept_output *majority; /* at the first check where it was an odd one out; or NULL */
    uint64_t outvoted_at;             /* that check's number */
} gpuc_voter;

/* Fails or skips the results, as their outputs deserve. */
GPUC_INTERNAL void gpuc_hold_vote(gpuc_voter *voters, size_t count);

#endif
