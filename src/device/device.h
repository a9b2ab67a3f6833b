/* An open device, as the api sees it: contexts, queues and the outcome of calls into the backend.
 *
 * The first call that fails is kept in the session. Until the api has reported and cleared it, and for good
 * once the device is broken, every function in src/device does nothing and returns false or NULL. */
#ifndef GPUC_DEVICE_DEVICE_H
#define GPUC_DEVICE_DEVICE_H

#include "src/base/log.h"
#include "src/base/memory.h"
#include "src/compile/cache.h"
#include "src/device/session.h"

typedef struct gpuc_context gpuc_context;
typedef struct gpuc_block gpuc_block;
typedef struct gpuc_staging gpuc_staging;
typedef struct gpuc_program gpuc_program;

typedef struct {
    gpuc_context *context;
    void *handle;
    bool busy;
    bool transferring; /* some of its work is not a launch, and launches in other queues must wait for it */
    void *test_handle; /* what the api last gave out for it */
} gpuc_device_queue;

struct gpuc_context {
    gpuc_session *session;
    void *handle;
    gpuc_device_queue queue; /* transfers go here */
    GPUC_LIST(gpuc_device_queue *) more_queues;
    size_t allocated_bytes; /* in blocks */
    GPUC_LIST(gpuc_block *) spare_blocks;
    GPUC_LIST(gpuc_staging *) spare_staging;
    GPUC_LIST(gpuc_staging *) pending_staging; /* the queue may still read or write these */
    size_t pending_bytes;
    GPUC_LIST(gpuc_program *) programs; /* most recently used last */
};

struct gpuc_session {
    const gpuc_backend *backend;
    void *driver;
    uint32_t device;
    char *id;
    bool trace;
    gpuc_offload offload;
    uint64_t most_inputs;
    gpuc_device_info info;
    bool features_known;
    gpuc_cache_scope cache;

    GPUC_LIST(gpuc_context *) contexts; /* the primary one first; the others last for one test */
    gpuc_context *active;               /* NULL whenever the thread may have changed */
    uint64_t test_number;
    uint64_t transfer_number;

    gpuc_status status;
    bool broken;
    gpuc_text_log log;
};

/* A slot that version 2 of the table added. A plug-in that was built for version 1 has no room for it. */
#define GPUC_LATER_SLOT(session, slot) ((session)->backend->version >= 2 ? (session)->backend->slot : NULL)

/* Keeps a slot's status, and returns whether it succeeded. Only `may` lets GPUC_ABSENT become a skip. */
GPUC_INTERNAL bool gpuc_must(gpuc_session *session, gpuc_status status);
GPUC_INTERNAL bool gpuc_may(gpuc_session *session, gpuc_status status);
/* Forgets a failure that has been dealt with. */
GPUC_INTERNAL void gpuc_clear_status(gpuc_session *session);
/* For work that can be left out: returns `done`, and forgets the failure unless the device is broken. */
GPUC_INTERNAL bool gpuc_unless_refused(gpuc_session *session, bool done);

/* Comes before each call into the backend: it activates the context and, under --trace, names the call. */
GPUC_INTERNAL bool gpuc_about_to(gpuc_context *context, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL bool gpuc_activate(gpuc_context *context);
/* Does nothing with NULL. */
GPUC_INTERNAL void gpuc_release(gpuc_context *context, gpuc_handle_kind kind, void *handle);

/* With the facts that are slow to find out. */
GPUC_INTERNAL const gpuc_device_info *gpuc_device_features(gpuc_session *session);

GPUC_INTERNAL gpuc_context *gpuc_add_context(gpuc_session *session);
GPUC_INTERNAL gpuc_device_queue *gpuc_add_queue(gpuc_context *context);

/* Marks it as busy with a transfer, and gives its handle. */
GPUC_INTERNAL void *gpuc_transfer_queue(gpuc_context *context);
/* Waits for what gpucheck has queued there. */
GPUC_INTERNAL bool gpuc_finish(gpuc_device_queue *queue);
/* The same for every queue but `except`, which may be NULL. */
GPUC_INTERNAL bool gpuc_finish_others(gpuc_session *session, const gpuc_device_queue *except);
/* Also waits for what a test queued through the vendor's API. */
GPUC_INTERNAL bool gpuc_finish_device(gpuc_session *session);

/* Whether gpuc_finish_device is one call for each context, which also covers queues that we never saw. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_can_finish_contexts(const gpuc_session *session);

/* Starts the device's clock on this queue. False, with no failure kept, if the device has none. With `native`,
 * the test may queue the timed work through the vendor's handle. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_start_device_clock(gpuc_device_queue *queue, bool native);
/* Must follow each start that succeeded. It waits for the timed work. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_stop_device_clock(gpuc_device_queue *queue, int64_t *nanoseconds);

/* "CL_INVALID_VALUE" for -30, or NULL. The name lasts until the next call. It works on a broken device too. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED const char *gpuc_error_name(const gpuc_context *context, int64_t code);

/* Release it as GPUC_HANDLE_IMAGE. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void *gpuc_create_image(gpuc_context *context, const gpuc_image_desc *desc);
/* Queues a copy between a whole image and a region. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_copy_image(gpuc_context *context, void *image, const gpuc_image_desc *desc,
                                   gpuc_direction direction, gpuc_region region);

/* With the device idle: drops the contexts and queues that a test added, and trims what is kept. */
GPUC_INTERNAL void gpuc_session_end_test(gpuc_session *session);

#endif
