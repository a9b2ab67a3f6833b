/* Compares what several devices gave for one test's agreements, and names the odd ones out. */
#ifndef GPUC_RUNNER_VOTE_H
#define GPUC_RUNNER_VOTE_H

#include "src/runner/outputs.h"

/* One device's run of a test. */
struct gpuc_voter {
    gpuc_test_result *result;
    gpuc_kept_outputs outputs;
    /* The rest starts zeroed. */
    size_t unjudged; /* all outputs before this one have been voted on */
    bool skipped;    /* the test had skipped before the vote */
    bool is_alone;   /* at some check, no other device took part */
    bool is_split;   /* at some check, there was no majority */
    size_t disagreements;
    const gpuc_kept_output *majority; /* at the first check where it was outvoted; or NULL */
    uint64_t outvoted_at;             /* that check's number */
};

/* Fails the results that disagree with the majority, and skips those that have nothing to agree with. */
GPUC_INTERNAL void gpuc_hold_vote(gpuc_voter *const *voters, size_t count);

#endif
