/* Checks that passed for what may be a wrong reason, and the further runs of a test that settle them. */
#ifndef GPUC_RUNNING_RECHECKS_H
#define GPUC_RUNNING_RECHECKS_H

#include "src/running/running.h"

/* They are settled in this order, each kind in runs of its own. */
typedef enum {
    GPUC_RECHECK_POISON,       /* elements equal their poison */
    GPUC_RECHECK_NANS,         /* see nans.h */
    GPUC_RECHECK_LASTING_NANS, /* the same, tried with larger numbers */
    GPUC_RECHECK_REUSE,        /* see reuse.h */
    GPUC_RECHECK_KINDS
} gpuc_recheck_kind;

typedef struct {
    uint64_t key;  /* by which a later run finds it */
    uint32_t runs; /* in how many of its kind's runs it has stood */

    gpuc_place place; /* these three are for poison */
    bool is_read;
    gpuc_suspects suspects;
    uint64_t fingerprint;    /* of the NaNs' places, or of the workspaces beside a reused output */
    gpuc_index_run elements; /* the first NaN and the number of them; or the reused elements */
} gpuc_recheck;

typedef GPUC_LIST(gpuc_recheck) gpuc_recheck_list;

struct gpuc_rechecks {
    gpuc_recheck_list open[GPUC_RECHECK_KINDS]; /* sorted between runs */
    gpuc_recheck_kind kind;                     /* that this run is to settle */
    uint32_t runs;   /* for poison, the one that gathered it included. The rest have flipped poison */
    uint32_t trial;  /* counts the runs for a later kind, from 1 */
    size_t storages; /* how many the gathering run made */
    bool started_over, failed;
    bool risked_memory; /* a kernel that took probes for indices may have written anywhere */
};

/* Whether this run raises doubts, as opposed to settling them. */
GPUC_INTERNAL bool gpuc_gathers_rechecks(const gpuc_running *test);
/* The number of this run among those for that kind, from 1; or 0 if it is not one of them. */
GPUC_INTERNAL uint32_t gpuc_trial_of(const gpuc_running *test, gpuc_recheck_kind kind);
GPUC_INTERNAL gpuc_recheck *gpuc_raise_recheck(gpuc_running *test, gpuc_recheck_kind kind, uint64_t key);
/* NULL unless this run is to settle it. Add one to its `runs` if it still stands. */
GPUC_INTERNAL gpuc_recheck *gpuc_find_recheck(const gpuc_running *test, gpuc_recheck_kind kind, uint64_t key);
/* Fails the test, also in a muted run. */
GPUC_INTERNAL void gpuc_confirm_recheck(gpuc_running *test, const char *report);

/* Whether suspects that hold poison once more could still be chance, in data that differs from run to run. */
GPUC_INTERNAL bool gpuc_could_be_chance(const gpuc_recheck *recheck, size_t element_size);
/* As a run ends: whether the test must run again. It fails if this run could not settle what it should have.
 */
GPUC_INTERNAL bool gpuc_review_rechecks(gpuc_running *test);
/* Leaves none, with their memory freed. */
GPUC_INTERNAL void gpuc_drop_rechecks(gpuc_rechecks *rechecks);

#endif
