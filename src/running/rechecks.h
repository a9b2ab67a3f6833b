/* A recheck is a check that passed for what may be a wrong reason. The test runs again, under conditions that
 * tell a right result from a lucky one, until each recheck has been cleared or has failed the test. */
#ifndef GPUC_RUNNING_RECHECKS_H
#define GPUC_RUNNING_RECHECKS_H

#include "src/running/running.h"
#include "src/verify/compare.h"

typedef struct {
    gpuc_run_reason reason;
    uint64_t key; /* by which a rerun finds it */
    gpuc_place place;
    uint32_t trials; /* reruns that upheld the suspicion; the first that does not clears the recheck */

    gpuc_suspects suspects;  /* the elements that equal their poison */
    bool is_read;            /* they were read, not compared with expected values */
    uint64_t fingerprint;    /* of the NaNs' places, or of the workspaces beside a reused output */
    gpuc_index_run elements; /* the first NaN and the number of them; or the reused elements */
} gpuc_recheck;

/* What lasts from one run of a test to the next. */
struct gpuc_reruns {
    GPUC_LIST(gpuc_recheck) open; /* between runs, it is sorted by reason and key */
    size_t storages;              /* how many the run that raised them made */
    bool must_start_over, started_over, failed;
    bool used_fresh_process, runs_once;
    bool risked_memory; /* a kernel that took probes for indices may have written anywhere */
};

/* Only a run as written may raise one. */
GPUC_INTERNAL gpuc_recheck *gpuc_raise_recheck(gpuc_running *test, gpuc_run_reason reason, uint64_t key);
/* NULL unless it is open, and this run is for its reason. */
GPUC_INTERNAL gpuc_recheck *gpuc_find_recheck(const gpuc_running *test, gpuc_run_reason reason, uint64_t key);
/* Fails the test, also in a muted run, and frees the report. */
GPUC_INTERNAL void gpuc_confirm_recheck(gpuc_running *test, gpuc_text *report);

/* After a run, with the lock held: whether the test must run again, and how. */
GPUC_INTERNAL bool gpuc_choose_rerun(gpuc_running *test, gpuc_run_desc *next);
GPUC_INTERNAL void gpuc_drop_rechecks(gpuc_reruns *reruns);

#endif
