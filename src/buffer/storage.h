/* The memory behind a buffer: a guard, the elements in rows with padding between them, and another guard. */
#ifndef GPUC_BUFFER_STORAGE_H
#define GPUC_BUFFER_STORAGE_H

#include "include/buffers.h"
#include "src/device/block.h"
#include "src/device/program.h"
#include "src/device/staging.h"
#include "src/running/running.h"
#include "src/verify/compare.h"
#include "src/verify/guard.h"

/* A launch that was given the storage, and how the test spelled that argument. */
typedef struct {
    gpuc_launch_record launch;
    const char *arguments;
    size_t index;
} gpuc_use;

enum {
    GPUC_HEAD_BYTES = 256,
    GPUC_LARGEST_STEP = 16 << 20 /* an element, a gap or a guard must fit in a transfer */
};

/* What has been done with a storage since its last fill. reuse.c tells outputs from inputs by this. */
typedef struct {
    bool filled;                         /* by the host, and not with poison */
    unsigned char head[GPUC_HEAD_BYTES]; /* the first bytes of that fill, or of the poison */
    size_t head_bytes;                   /* 0 if they are not known */
    const gpuc_built_kernel *producer;   /* the kernel that got it blank, or seemed to make its result anew */
    const gpuc_built_kernel *last_kernel;
    uint64_t last_launch;
    size_t workspace_of; /* the number of the recheck that takes it for a workspace, or 0 */
    bool had_company;    /* it has been launched beside other buffers */
    bool is_input;       /* it was launched beside a new output */
    bool checked;        /* since its last launch */

    /* A round is some launches and the check that follows them. */
    uint64_t round, last_round; /* hashes of their kernels and lines, or 0 */
    uint64_t clear_rounds;      /* how many in a row were not seen to leave the storage as it was */
    gpuc_index_run seen;        /* covers what was checked; all, unless like rounds have checked new parts */
} gpuc_history;

/* What lay between a storage's guards at some time. */
typedef struct {
    gpuc_storage *storage;
    gpuc_block *block;
    bool is_workspace; /* see reuse.c */
} gpuc_storage_copy;

typedef GPUC_LIST(gpuc_storage_copy) gpuc_storage_copies;

/* Follows the launches that reuse a storage after its last result was checked: see reuse.h. */
typedef struct {
    gpuc_launch_record since;      /* the first of them; its number is 0 if there is no watch */
    gpuc_storage_copies copies;    /* of this storage and then their other buffers, from before they ran */
    gpuc_index_run passed, probed; /* the elements that they were given, and those that got probes */
    gpuc_index_run unwritten;      /* the first element that kept its probe, and how many did */
    bool some_written;             /* some element lost its probe */
    bool may_idle;         /* a kernel gets a filled buffer again, and may be adding an empty batch to it */
    bool is_light;         /* it has no copy of the other buffers, and with no `since` none at all */
    size_t recheck_number; /* from 1 among the open rechecks; or 0 */
} gpuc_watch;

/* Elements that launches have had only through const pointers: see constants.h. */
typedef struct {
    gpuc_index_run elements;        /* none if no launch has promised anything */
    gpuc_launch_record first, last; /* the launches */
    gpuc_block *copy;               /* of the elements; NULL if the storage's `known` has them */
    uint32_t costs;                 /* how many copies and waits the storage's promises have taken */
} gpuc_promise;

typedef struct gpuc_host_copy gpuc_host_copy;

struct gpuc_storage {
    gpuc_element element;
    int64_t count;
    gpuc_layout layout;     /* its strides descend, so that the index follows the addresses */
    int64_t columns, pitch; /* a row has no gaps, and a flat buffer is one. Only a matrix has one pitch */
    bool is_matrix;
    bool loose_padding;                  /* kernels may write between the rows */
    size_t rank;                         /* of a GPUC_STRIDED, or 0 */
    size_t axes[GPUC_MOST_STRIDED_AXES]; /* which of its axes each of the layout's is */

    uint32_t flags;                  /* of gpuc_impl_buffer_flag */
    size_t guard_bytes, guard_after; /* before the first element, and after the last row */
    size_t bytes;                    /* between the guards */
    size_t overread[2];              /* how far kernels may read before and after those */
    gpuc_guard guard;
    uint32_t poison;
    gpuc_block *block;

    /* An image or a device global lives elsewhere, and its values get there and back through the block. */
    void *image;
    gpuc_image_desc image_desc;
    gpuc_program *program;
    char *global;

    uint32_t ordinal; /* its index in the test's storages */
    uint32_t readbacks;
    gpuc_place made;
    char *name; /* or NULL */

    bool fresh;    /* the block holds nothing yet, so a whole fill spares it the poison */
    bool poisoned; /* the host has not filled all of it */
    bool native;   /* the test has the vendor's handle */
    bool exposed;  /* it is in the test's list of that name */
    bool damaged;  /* a stray write has been reported */
    bool is_fenced;
    uintptr_t fenced_at; /* where kernels see the first element, if so */
    bool has_fields;     /* a view reads more of it than it shows */
    bool freed;
    bool had_aligned_copy;
    uint64_t sound_after;         /* the launch after which its guards were last known to be whole */
    gpuc_use first_use, last_use; /* since then */
    uint64_t inspections;         /* of large storage with gaps, which are not all looked at each time */

    bool *timing_checked; /* a readback sets this flag of the GPUC_TIMED that was the last to change it */
    gpuc_history history;
    gpuc_watch watch;

    gpuc_promise promise;
    char *known;          /* the elements of a small storage, as the host last sent or saw them; or NULL */
    uint64_t known_after; /* the last launch at that time */
    bool is_known;        /* nothing has been able to change them since */
    bool was_writable;    /* a kernel has been free to write it */

    uint64_t changes;            /* counts the host's writes */
    gpuc_host_copy *host_copies; /* the last that GPUC_READ gave */

    /* Inspecting a small storage downloads all of it, and the reader that follows can take that over. */
    bool keeps_snapshot;
    gpuc_staging *snapshot;
};

/* What a gpuc_buffer handle stands for. */
typedef struct {
    gpuc_storage *storage; /* NULL in a stopped test */
    gpuc_element element;
    int64_t first, count;
    /* With no axes, `first` counts the storage's elements. Otherwise it counts those of a view, which lie as
     * this says in the storage's bytes, with its gaps left out. */
    gpuc_layout layout;
    void *view;
    void *owned_view;
    gpuc_block *aligned_copy; /* see src/kernel/slices.h */
} gpuc_span;

typedef struct {
    gpuc_element element;
    int64_t rows, columns, pitch;
    bool is_matrix;
    uint32_t flags; /* of gpuc_impl_buffer_flag */
} gpuc_storage_desc;

#define GPUC_NEVER_FENCED (GPUC_IMPL_HOST_VISIBLE | GPUC_IMPL_STAGED)

/* The test owns it. NULL after a failure. */
GPUC_INTERNAL gpuc_storage *gpuc_new_storage(gpuc_running *test, gpuc_context *context,
                                             const gpuc_storage_desc *desc);
/* The same over memory that the test made. Host memory has no context, and is not in the test's storages. */
GPUC_INTERNAL gpuc_storage *gpuc_adopt_storage(gpuc_running *test, gpuc_context *context,
                                               gpuc_element element, const void *memory, int64_t count);
/* Chooses the storage's guards, and takes a block that suits this run. With `addressed`, false need be no
 * failure: see gpuc_take_block. */
GPUC_INTERNAL bool gpuc_place_storage(gpuc_running *test, gpuc_context *context, gpuc_storage *storage,
                                      bool addressed);

/* With the device idle, gives back the storage's memory. What is left has no bytes. */
GPUC_INTERNAL void gpuc_empty_storage(gpuc_running *test, gpuc_storage *storage);
/* Releases what its spans hold of the device, with the device idle. */
GPUC_INTERNAL void gpuc_release_views(gpuc_running *test, const gpuc_storage *storage);

/* Makes a handle. A stopped test gets one too, with no storage, so that it can still count and read it. */
GPUC_INTERNAL gpuc_buffer *gpuc_own_span(gpuc_running *test, gpuc_storage *storage, gpuc_element element,
                                         int64_t first, int64_t count);
/* NULL if `test` is. Stops the test if the handle is not one of its buffers, or has been freed. A stopped
 * test still gets the span, but may use only its element and count. */
GPUC_INTERNAL gpuc_span *gpuc_find_any_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text);
/* The same, but NULL if the test has stopped. */
GPUC_INTERNAL gpuc_span *gpuc_find_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text);

/* gpuc_enter, or gpuc_enter_host for a host buffer, which a host test or a driver's callback may use. */
GPUC_INTERNAL gpuc_running *gpuc_enter_for(const char *file, int line, const gpuc_buffer *buffer);
/* The same, but NULL if the test has stopped. */
GPUC_INTERNAL gpuc_running *gpuc_enter_buffer(const char *file, int line, const gpuc_buffer *buffer,
                                              const char *doing);
/* Whether no call into the device has failed. */
#define GPUC_DEVICE_IS_WELL(test) (!(test)->session || (test)->session->status == GPUC_OK)

#define GPUC_IS_ON_HOST(storage) (!(storage)->block->context)
#define GPUC_HAS_GAPS(storage) ((storage)->bytes > (size_t)(storage)->count * (storage)->element.size)
/* Whether it is so small that moving all of it, guards too, costs no more than moving a part. */
GPUC_INTERNAL bool gpuc_is_small(const gpuc_storage *storage);
/* In bytes from the first element. The index may be `count`. */
GPUC_INTERNAL size_t gpuc_offset_of(const gpuc_storage *storage, int64_t index);
/* The inverse, for a storage that has elements. In a gap, it gives the element before. */
GPUC_INTERNAL int64_t gpuc_index_at(const gpuc_storage *storage, int64_t offset);
/* Whether the span's elements follow one another as the storage's do. */
GPUC_INTERNAL bool gpuc_is_dense(const gpuc_span *span);
/* The storage's elements that the span lies among. */
GPUC_INTERNAL gpuc_index_run gpuc_span_reach(const gpuc_span *span);
/* From a dense span's first element to the end of its last, or of all the storage. It has at least a byte. */
GPUC_INTERNAL gpuc_region gpuc_span_region(const gpuc_span *span);
GPUC_INTERNAL bool gpuc_is_whole(const gpuc_span *span);
/* The vendor's handle. The span must start where a view can. */
GPUC_INTERNAL void *gpuc_span_view(gpuc_span *span);
/* The length of a row if the span is a whole matrix, or a whole view of several axes; or else 0. */
GPUC_INTERNAL int64_t gpuc_span_columns(const gpuc_span *span);
/* The name that the test gave it, or else `text`. */
GPUC_INTERNAL const char *gpuc_span_name(const gpuc_span *span, const char *text);

/* Appends the name that the test gave it or last launched it by, or else where it was made. */
GPUC_INTERNAL void gpuc_put_storage_name(gpuc_text *to, const gpuc_storage *storage);
/* Appends "element 17", "row 1, column 7" or "[1, 0, 7]" for a byte from the first element on, also in a gap.
 */
GPUC_INTERNAL void gpuc_put_offset(gpuc_text *to, const gpuc_storage *storage, int64_t offset);
/* Appends a line that blames one launch, or those from the first to the last. */
GPUC_INTERNAL void gpuc_put_writers(gpuc_text *to, const gpuc_launch_record *first,
                                    const gpuc_launch_record *last);

/* Notes what all of a small storage holds now. */
GPUC_INTERNAL void gpuc_learn_contents(gpuc_storage *storage, const void *elements);
/* Comes before any change to the elements, and ends their promise unjudged. */
GPUC_INTERNAL void gpuc_forget_contents(gpuc_storage *storage);

/* Copies between the block and the image or global. Does nothing for other storage. */
GPUC_INTERNAL bool gpuc_mirror(gpuc_storage *storage, gpuc_direction direction);

/* Copies the storage into the block, which the list then owns. */
GPUC_INTERNAL bool gpuc_add_copy(gpuc_storage_copies *copies, gpuc_storage *storage, gpuc_block *block);
GPUC_INTERNAL bool gpuc_restore_copy(const gpuc_storage_copy *copy);
/* Leaves the list empty. */
GPUC_INTERNAL void gpuc_drop_copies(gpuc_storage_copies *copies);
GPUC_INTERNAL void gpuc_end_watch(gpuc_storage *storage);

#endif
