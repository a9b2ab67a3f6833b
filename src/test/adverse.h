/* A test that has passed runs twice more, under all the adverse conditions that could show something. If such
 * a run fails, further ones try the conditions singly, to name the cause. Any of them may cost the process,
 * so the search is a sequence of steps, and the supervisor hands the last one to a new worker. */
#ifndef GPUC_TEST_ADVERSE_H
#define GPUC_TEST_ADVERSE_H

#include "src/running/running.h"

typedef struct {
    gpuc_adverse_step step;
    uint32_t useful[GPUC_ROUND_COUNT]; /* as the run as written found them */
    size_t buffers;
    char cause[256];         /* of a failure in this step */
    gpuc_text first_failure; /* of a muted run, unless that was in another process */
} gpuc_adverse_search;

/* After the run as written: notes what is worth trying. */
GPUC_INTERNAL void gpuc_plan_adverse_runs(gpuc_adverse_search *search, const gpuc_running *test);
/* After a run, with the lock held: returns whether an adverse run follows, and if so sets up `next`. */
GPUC_INTERNAL bool gpuc_choose_adverse_run(gpuc_adverse_search *search, gpuc_running *test,
                                           gpuc_running *next);
/* Call it as a run ends, before the test's buffers go; or with the address of a fault, as the process dies.
 * Returns whether a kernel has touched a fence. */
GPUC_INTERNAL bool gpuc_notice_fence(gpuc_adverse_search *search, gpuc_running *test, const void *address);

#endif
