/* One accuracy check under way. Its inputs come in runs of 1,024. The strided runs come first, and step
 * evenly through the range. The drawn runs follow, with seeded edge values. A trial is one input with its
 * result. */
#ifndef GPUC_PARTS_ACCURACY_SWEEP_H
#define GPUC_PARTS_ACCURACY_SWEEP_H

#include "include/accuracy.h"
#include "include/launch.h"
#include "src/os/threads.h"
#include "src/running/running.h"
#include "src/verify/rule.h"

enum {
    GPUC_RUN_INPUTS = 1024,
    GPUC_MOST_QUEUED_RUNS = 4096,
    GPUC_MOST_COUNTED = 1 << 16 /* a thread counts this many wrong results, then only looks for worse ones */
};

/* A name for each is in check.c. */
typedef enum {
    GPUC_TRIAL_RIGHT,
    GPUC_TRIAL_FLUSHED,
    GPUC_TRIAL_OVERFLOWED,
    GPUC_TRIAL_OTHER_ZERO,
    GPUC_TRIAL_WRONG_ZERO, /* this and those after it fail */
    GPUC_TRIAL_WRONG,
    GPUC_TRIAL_UNWRITTEN,
    GPUC_TRIAL_KINDS
} gpuc_trial_kind;

typedef struct {
    uint64_t x[2], got; /* bits */
    unsigned char want[16];
    gpuc_trial_kind kind;
    double error; /* negative before there is a trial */
} gpuc_trial;

/* What one thread has found. */
typedef struct {
    uint64_t counts[GPUC_TRIAL_KINDS];
    gpuc_trial worst;
    bool stopped_counting;
    bool disproved; /* the device's reference failed a check */
} gpuc_sweep_share;

typedef struct {
    gpuc_accuracy asked;
    gpuc_place place;
    gpuc_rule rule;
    uint64_t sign, normal, infinity; /* the type's bits for -0, its least normal number and infinity */
    uint64_t seed;

    /* A key is a number's rank among all the values of its type, with the NaNs at both ends. */
    uint64_t low_key, high_key, first_key, stride;
    uint64_t strided, drawn; /* how many inputs there are of each kind */
    uint64_t strided_runs;

    gpuc_kernel *kernel;
    gpuc_buffer *buffers[3];  /* x, y and the results */
    unsigned char *arrays[3]; /* the host's copies of those */
    size_t room, queued;      /* in runs */
    uint64_t queue[GPUC_MOST_QUEUED_RUNS];

    uint64_t cleared; /* inputs that only the device judged */
    size_t threads;
    gpuc_sweep_share shares[GPUC_MOST_THREADS];
} gpuc_sweep;

#define GPUC_SWEEP_AT(sweep) (sweep)->place.file, (sweep)->place.line

/* inputs.c */

/* False if the range is empty. */
GPUC_INTERNAL bool gpuc_plan_inputs(gpuc_sweep *sweep, uint64_t most);
GPUC_INTERNAL size_t gpuc_run_length(const gpuc_sweep *sweep, uint64_t run);
GPUC_INTERNAL uint64_t gpuc_sweep_input(const gpuc_sweep *sweep, uint64_t run, size_t index, int argument);

/* judge.c */

/* Fills in the reference's value for `x`, and then the verdict on `got`. */
GPUC_INTERNAL void gpuc_judge_trial(const gpuc_sweep *sweep, gpuc_trial *trial);
GPUC_INTERNAL void gpuc_keep_worse(gpuc_trial *worst, const gpuc_trial *trial);
/* Judges one of the queue's runs, whose results are in the arrays. */
GPUC_INTERNAL void gpuc_judge_run(const gpuc_sweep *sweep, gpuc_sweep_share *share, size_t slot);

/* launches.c */

GPUC_INTERNAL gpuc_kernel *gpuc_sweep_kernel(const gpuc_sweep *sweep, const char *name, const char *body);
/* GPUC_READ, into the caller's memory and with no search for poison. False if the test has stopped. */
GPUC_INTERNAL bool gpuc_read_raw(const gpuc_sweep *sweep, gpuc_buffer *buffer, void *to, size_t count);
/* Queued runs are launched, and judged by the host, when the queue is full or is emptied. */
GPUC_INTERNAL void gpuc_queue_run(gpuc_sweep *sweep, uint64_t run);
GPUC_INTERNAL void gpuc_empty_queue(gpuc_sweep *sweep);
/* Launches one trial by itself, as an ordinary comparison that --capture can keep. */
GPUC_INTERNAL void gpuc_repeat_trial(gpuc_sweep *sweep, const gpuc_trial *trial);

/* on_device.c */

/* Queues the strided runs that the device does not clear. False if the device failed the host's checks. */
GPUC_INTERNAL bool gpuc_sweep_on_device(gpuc_sweep *sweep);

#endif
