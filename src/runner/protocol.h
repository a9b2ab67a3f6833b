/* What the supervisor and a worker say to each other.
 *
 * A worker's frames travel in one stream with all that it prints, so output belongs to the test whose end
 * comes next, with no need to wait for the supervisor between tests. A frame begins with a random mark. */
#ifndef GPUC_RUNNER_PROTOCOL_H
#define GPUC_RUNNER_PROTOCOL_H

#include "src/test/execute.h"

/* The supervisor sends the next command only after the last frame of the answer. */
typedef enum {
    GPUC_COMMAND_NAME,     /* load a plug-in: DRIVER frames, then DONE with its name */
    GPUC_COMMAND_DESCRIBE, /* open the driver named in the payload: DEVICE frames, then DONE */
    /* Open that driver and the device whose id follows it, or nothing for the host: DONE. If the device gives
     * no context, the status is GPUC_REJECTED for want of room, and GPUC_ABSENT for any other reason. */
    GPUC_COMMAND_USE,
    GPUC_COMMAND_CHECK, /* the health check: events, then DONE */
    GPUC_COMMAND_RUN,   /* the payload is jobs: events and an END for each, until one is the last */
    GPUC_COMMAND_QUIT   /* DONE, and exit */
} gpuc_command_kind;

#define GPUC_NO_BACKEND UINT32_MAX
#define GPUC_NO_JOB UINT32_MAX

typedef struct {
    uint64_t mark;
    uint64_t cases;    /* gpuc_hash_of_cases */
    uint64_t identity; /* of the device */
    uint32_t kind, backend, device;
    uint32_t size; /* of the payload */
} gpuc_command;

typedef struct {
    uint64_t seed;
    uint32_t job; /* the result's place in the run */
    uint32_t case_index;
    uint64_t conditions;
} gpuc_job;

/* They fit a command into 4 KiB. */
enum { GPUC_MOST_JOBS = 160 };
/* A batch ends early after this long, so that slow tests go back to be shared among workers. */
#define GPUC_BATCH_NANOSECONDS INT64_C(20000000)

typedef enum {
    GPUC_FRAME_PIECE,  /* the start of the next frame's text */
    GPUC_FRAME_EVENT,  /* the value is the gpuc_event */
    GPUC_FRAME_SHARE,  /* the value is a GPUC_EVENT_OUTPUT_ event */
    GPUC_FRAME_DRIVER, /* a name from list_drivers */
    GPUC_FRAME_DEVICE, /* from gpuc_pack_device */
    GPUC_FRAME_DONE,   /* the value is a gpuc_status, and the text its reason */
    GPUC_FRAME_DETOUR, /* the value is 1 as the cache takes one, and 0 as it is back */
    GPUC_FRAME_END,    /* of a job; the value is its time in nanoseconds */
    GPUC_FRAME_GONE /* never sent: the process ended. The value is a gpuc_departure, and the text says how */
} gpuc_frame_kind;

/* An END's flags, above the unmet gpuc_condition bits. */
enum { GPUC_END_UNMET = 0x3f, GPUC_END_SPENT = 0x40, GPUC_END_LAST = 0x80 };

typedef struct {
    uint64_t mark;
    int64_t value;
    uint32_t job;
    uint8_t kind, flags;
    uint16_t size; /* of the text that follows */
} gpuc_frame;

GPUC_INTERNAL void gpuc_pack_device(const gpuc_device_info *info, gpuc_text *packed);
/* Its strings are copies, never freed. */
GPUC_INTERNAL gpuc_device_info gpuc_unpack_device(const gpuc_text *packed);
/* Equal for the same device under the same driver. */
GPUC_INTERNAL uint64_t gpuc_device_identity(const gpuc_device_info *info);

#endif
