/* What the supervisor and a worker say to each other.
 *
 * A worker's frames travel in one stream with all that it prints. So output belongs to the test whose end
 * comes next, and the worker need not wait for the supervisor between tests. Each frame starts with a
 * marker that the supervisor chose at random. */
#ifndef GPUC_RUNNER_PROTOCOL_H
#define GPUC_RUNNER_PROTOCOL_H

#include "src/report/results.h"
#include "src/running/execution.h"

/* The supervisor sends the next command only after the last frame of the answer. */
typedef enum {
    GPUC_COMMAND_NAME,     /* load a plug-in. DONE has the text of gpuc_put_backend_names */
    GPUC_COMMAND_DESCRIBE, /* open the driver named in the payload: DEVICE frames, then DONE */
    /* Open that driver and the device whose id follows it, or nothing for the host: DONE. If the device gives
     * no context, the status is GPUC_REJECTED for want of room, and GPUC_ABSENT for any other reason. */
    GPUC_COMMAND_USE,
    GPUC_COMMAND_CHECK, /* run the health check: events, then DONE */
    GPUC_COMMAND_RUN,   /* the payload is a batch of jobs: events and an END for each, up to GPUC_END_LAST */
    GPUC_COMMAND_QUIT   /* DONE, and exit */
} gpuc_command_kind;

#define GPUC_NO_BACKEND UINT32_MAX
#define GPUC_NO_JOB UINT32_MAX

typedef struct {
    uint32_t kind, backend, device;
    uint32_t size;     /* of the payload */
    uint64_t identity; /* gpuc_device_identity */
    uint64_t cases;    /* gpuc_hash_of_cases */
    uint64_t marker;
} gpuc_command;

/* One run of a test. */
typedef struct {
    uint32_t id; /* its result's index in the run */
    uint32_t case_index;
    uint64_t seed;
    uint8_t conditions; /* gpuc_condition bits */
    gpuc_adverse_step step;
    uint64_t shape; /* see gpuc_drawn_axis */
} gpuc_job;

/* This many fit a command into 4 KiB. */
enum { GPUC_MOST_JOBS = 120 };
/* A batch ends early after this long, so that slow tests go back to be shared among workers. */
#define GPUC_BATCH_NANOSECONDS INT64_C(20000000)

typedef enum {
    GPUC_FRAME_PIECE,      /* the start of the next frame's text */
    GPUC_FRAME_EVENT,      /* the value is the gpuc_event */
    GPUC_FRAME_DEVICE,     /* the text is from gpuc_pack_device */
    GPUC_FRAME_DONE,       /* the value is a gpuc_status, and the text its reason */
    GPUC_FRAME_DETOUR,     /* the value is 1 as the compile cache starts a detour, and 0 as it ends one */
    GPUC_FRAME_COMPILE,    /* likewise for a run of an offline compiler */
    GPUC_FRAME_WORKAROUND, /* the text is from gpuc_work_around; the link notes it */
    GPUC_FRAME_END,        /* of a job; the value is its time in nanoseconds */
    GPUC_FRAME_GONE /* never sent: the process ended. The value is a gpuc_ending, and the text says how */
} gpuc_frame_kind;

/* An END's flags: the unmet gpuc_condition bits, whether the worker is spent, and whether the batch ends. */
enum { GPUC_END_UNMET = 0x3f, GPUC_END_SPENT = 0x40, GPUC_END_LAST = 0x80 };

typedef struct {
    uint64_t marker;
    int64_t value;
    uint32_t job;
    uint8_t kind, flags;
    uint16_t size; /* of the text that follows */
} gpuc_frame;

GPUC_INTERNAL gpuc_job gpuc_job_for(const gpuc_run *run, const gpuc_test_result *result, uint32_t conditions);
GPUC_INTERNAL gpuc_text gpuc_pack_device(const gpuc_device_info *info);
/* The result's strings are copies, which are never freed. */
GPUC_INTERNAL gpuc_device_info gpuc_unpack_device(const gpuc_text *packed);
/* Equal for the same device under the same driver. */
GPUC_INTERNAL uint64_t gpuc_device_identity(const gpuc_device_info *info);
/* Equal in two processes that have the same cases in the same order. */
GPUC_INTERNAL uint64_t gpuc_hash_of_cases(void);

#endif
