/* An open device: its contexts and queues, and the outcome of calls into its backend.
 *
 * The session keeps the first call that fails. Until that failure has been reported and cleared, and for good
 * once the device is broken, every function in src/device does nothing and returns false or NULL. So a caller
 * may make several calls and check only the last. */
#ifndef GPUC_DEVICE_DEVICE_H
#define GPUC_DEVICE_DEVICE_H

#include "src/base/log.h"
#include "src/base/memory.h"
#include "src/device/adversity.h"
#include "src/device/drivers.h"

typedef struct gpuc_session gpuc_session;
typedef struct gpuc_context gpuc_context;
typedef struct gpuc_block gpuc_block;
typedef struct gpuc_program gpuc_program;
typedef struct gpuc_held_launch gpuc_held_launch;
typedef GPUC_LIST(gpuc_block *) gpuc_blocks;

typedef struct {
    gpuc_context *context;
    void *handle;
    bool busy;         /* it has work that nobody has waited for */
    bool transferring; /* some of that is not a launch, so launches in other queues must wait for it */
    void *test_handle; /* the gpuc_queue that a test last got for it */
    gpuc_held_launch *first_held, *last_held; /* see holding.h */
} gpuc_device_queue;

struct gpuc_context {
    gpuc_session *session;
    void *handle;
    gpuc_device_queue queue;                    /* transfers go here */
    gpuc_device_queue bypass;                   /* or here, while this has a handle */
    GPUC_LIST(gpuc_device_queue *) more_queues; /* these two last until the test ends */
    GPUC_LIST(void *) samplers;
    size_t allocated_bytes; /* of device memory, in blocks */
    gpuc_blocks spare_blocks, spare_staging;
    gpuc_blocks pending_staging; /* released, but the queue may still read or write them */
    size_t pending_bytes;
    GPUC_LIST(gpuc_program *) programs; /* most recently used last */

    /* These are for holding.h. */
    void (*run_held)(gpuc_context *context); /* NULL until a launch has been held */
    struct {
        void *kernel;
        uint32_t steps, left;
    } delay;
};

/* Whether gpucheck's own kernels compare and fill buffers. By default they do so for large ones on a GPU. */
typedef enum { GPUC_OFFLOAD_AUTO, GPUC_OFFLOAD_ALWAYS, GPUC_OFFLOAD_NEVER } gpuc_offload;

struct gpuc_session {
    const gpuc_backend *backend;
    void *driver;
    uint32_t device;
    char *id;
    bool trace; /* these five are from gpuc_session_options */
    bool quick, verbatim;
    gpuc_offload offload;
    uint64_t most_inputs;
    gpuc_device_info info;
    bool features_known;

    GPUC_LIST(gpuc_context *) contexts; /* the primary one first; the others last for one test */
    gpuc_context *active;               /* the thread's current one; NULL if the thread may have changed */
    uint64_t test_number;
    uint64_t transfer_number;
    gpuc_adversity adversity; /* these two are set anew for each run of a test */
    gpuc_adverse_findings found;
    bool expects_refusal; /* inside GPUC_EXPECT_REFUSED, where the driver must be the one to refuse */
    int64_t refusal_code;

    bool is_locked;     /* an operation is under way, and holds the lock */
    bool is_in_call;    /* it is inside the backend, and has given up the test's mutex meanwhile */
    gpuc_status status; /* of the call that failed, with its reason in `log` */
    bool broken;
    gpuc_text_log log;
};

/* For the files of src/device. A call into the backend always goes like this:
 *
 *     gpuc_begin_call(context, "create queue") && GPUC_CALL_OR_FAIL(context, create_queue, ...)
 *
 * gpuc_begin_call is false after an earlier failure. Otherwise it makes the context current, and under
 * --trace names the call. The macros add the log to the slot's arguments; the last two also record the
 * call's status. */
GPUC_INTERNAL bool gpuc_begin_call(gpuc_context *context, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL void gpuc_enter_backend(gpuc_session *session, const char *slot);
GPUC_INTERNAL gpuc_status gpuc_leave_backend(gpuc_session *session, gpuc_status status);
#define GPUC_CALL_SLOT(context, slot, ...)          \
    (gpuc_enter_backend((context)->session, #slot), \
     gpuc_leave_backend((context)->session,         \
                        (context)->session->backend->slot(__VA_ARGS__, &(context)->session->log.log)))
#define GPUC_CALL_OR_SKIP(context, ...) \
    gpuc_record_status((context)->session, GPUC_CALL_SLOT(context, __VA_ARGS__))
#define GPUC_CALL_OR_FAIL(context, ...) \
    gpuc_require_success((context)->session, GPUC_CALL_SLOT(context, __VA_ARGS__))
/* Whether a slot that version 2 added is filled. The table of a version 1 plug-in ends before it. */
#define GPUC_HAS_LATER_SLOT(session, slot) ((session)->backend->version >= 2 && (session)->backend->slot)
/* Gives the handle of the queue that takes the context's transfers, and marks it as busy with one. */
GPUC_INTERNAL void *gpuc_transfer_queue(gpuc_context *context);

/* Records a call's status, and returns whether the call succeeded. GPUC_ABSENT will skip the test. */
GPUC_INTERNAL bool gpuc_record_status(gpuc_session *session, gpuc_status status);
/* The same for what every device must be able to do, so GPUC_ABSENT means that it is broken. */
GPUC_INTERNAL bool gpuc_require_success(gpuc_session *session, gpuc_status status);
/* Returns `is_filled`. Without the slot, the test will be skipped, as its backend cannot do `what`. */
GPUC_INTERNAL bool gpuc_require_slot(gpuc_session *session, bool is_filled, const char *what);
/* Forgets a failure that has been dealt with. */
GPUC_INTERNAL void gpuc_clear_status(gpuc_session *session);
/* For optional work: returns `done`, and forgets the work's failure unless the device is broken. */
GPUC_INTERNAL bool gpuc_ignore_refusal(gpuc_session *session, bool done);

/* Makes the context current on this thread. */
GPUC_INTERNAL bool gpuc_activate(gpuc_context *context);
/* Does nothing with NULL. */
GPUC_INTERNAL void gpuc_release(gpuc_context *context, gpuc_handle_kind kind, void *handle);

/* The device's info, completed with the facts that are slow to find out. */
GPUC_INTERNAL const gpuc_device_info *gpuc_device_features(gpuc_session *session);
/* Whether the driver picks a group size for a launch that has none. */
GPUC_INTERNAL bool gpuc_chooses_groups(const gpuc_session *session);

/* Counts from the context's first queue, through its `more_queues`. */
GPUC_INTERNAL gpuc_device_queue *gpuc_queue_at(gpuc_context *context, size_t index);
/* Waits for what gpucheck has put in this queue. */
GPUC_INTERNAL bool gpuc_finish(gpuc_device_queue *queue);
/* Waits for the transfers that a launch in this queue may depend on. */
GPUC_INTERNAL bool gpuc_await_transfers(gpuc_device_queue *queue);
/* Waits for every queue but `except`, which may be NULL. Held launches run first. */
GPUC_INTERNAL bool gpuc_finish_others(gpuc_session *session, const gpuc_device_queue *except);
/* Also waits for what a test queued through the vendor's API. */
GPUC_INTERNAL bool gpuc_finish_device(gpuc_session *session);
/* Whether gpuc_finish_device also covers the queues that a test or a library made by itself. */
GPUC_INTERNAL bool gpuc_can_finish_contexts(const gpuc_session *session);

/* Waits for every queue, but returns true if one makes no progress for that long, as behind a user event. It
 * returns false at once if the backend cannot tell. */
GPUC_INTERNAL bool gpuc_is_stalled(gpuc_session *session, int64_t nanoseconds);
/* Why the device is broken, if a kernel broke it and the backend can tell. */
GPUC_INTERNAL gpuc_fault_kind gpuc_device_fault(const gpuc_session *session);
/* Until the test ends, a race that the driver reports is no failure. */
GPUC_INTERNAL void gpuc_excuse_races(gpuc_session *session);

/* Starts the device's clock on this queue. False, with no failure recorded, if the device has none. With
 * `native`, the test may queue the timed work through the vendor's handle. */
GPUC_INTERNAL bool gpuc_start_device_clock(gpuc_device_queue *queue, bool native);
/* Must follow each start that succeeded. It waits for the timed work. */
GPUC_INTERNAL bool gpuc_stop_device_clock(gpuc_device_queue *queue, int64_t *nanoseconds);

/* The context owns the sampler. The caller releases the image. */
GPUC_INTERNAL void *gpuc_create_sampler(gpuc_context *context, const gpuc_sampler_desc *desc);
GPUC_INTERNAL void *gpuc_create_image(gpuc_context *context, const gpuc_image_desc *desc);
/* Queues a copy between a whole image and a region. */
GPUC_INTERNAL bool gpuc_copy_image(gpuc_context *context, void *image, const gpuc_image_desc *desc,
                                   gpuc_direction direction, gpuc_region region);

/* Whether the API's kernels keep their arguments, so that the driver can check them. */
GPUC_INTERNAL bool gpuc_kernels_keep_arguments(const gpuc_session *session);
GPUC_INTERNAL bool gpuc_set_arguments(gpuc_context *context, void *kernel,
                                      const gpuc_launch_argument *arguments, size_t count);

/* The backend's `native`, `symbol` and `error_name`. These only look up, and work after a failure too. */
GPUC_INTERNAL void *gpuc_vendor_handle(const gpuc_session *session, gpuc_handle_kind kind, void *handle);
GPUC_INTERNAL gpuc_function gpuc_vendor_function(const gpuc_context *context, const char *name);
GPUC_INTERNAL const char *gpuc_error_name(const gpuc_context *context, int64_t code);

#endif
