/* One launch as it happened, and the steps from that to a file. A step that returns a string returns NULL, or
 * the obstacle that prevents a capture. */
#ifndef GPUC_PARTS_CAPTURE_RECORDING_H
#define GPUC_PARTS_CAPTURE_RECORDING_H

#include "src/buffer/recorder.h"
#include "src/os/file.h"

#define GPUC_NOT_CAPTURED "not captured: "

typedef struct {
    gpuc_arg given;
    const gpuc_span *span;   /* NULL unless it is a buffer */
    size_t start, bytes;     /* of the span in its storage */
    gpuc_text before, after; /* all of the storage, or a value's bytes */
    uint64_t came_from;      /* the launch that wrote it, if no check has seen it since; or 0 */
    uint32_t readbacks;      /* how often the storage had been checked or read before the launch */

    /* Its arg_out, if `want` holds anything. */
    gpuc_text want;
    gpuc_type lane;
    gpuc_tolerance tolerance;
    bool unfilled; /* it gets no arg_in */
    bool as_left;  /* only its padding is known to be wrong, so it expects what the launch left */
} gpuc_recorded_argument;

typedef struct {
    gpuc_launch_record record;
    const gpuc_built_kernel *kernel;
    gpuc_launch_desc range;
    gpuc_recorded_argument *arguments;
    size_t count;
    size_t users; /* it is freed when this falls to 0 */
    const char *obstacle;
    const char *beyond_piglit; /* why piglit cannot be trusted to run the file, or NULL */
} gpuc_recording;

/* The widest unsigned integer that divides the size. */
GPUC_INTERNAL gpuc_type gpuc_bits_type(size_t size);
/* Gives the argument an arg_out of what the launch left, with the padding between rows as it was before. */
GPUC_INTERNAL void gpuc_expect_as_left(gpuc_recorded_argument *argument);
/* Gives the argument an arg_out that fails this launch, and passes every result that the check passes. */
GPUC_INTERNAL const char *gpuc_expect_as_checked(gpuc_recording *recording, gpuc_recorded_argument *argument,
                                                 const gpuc_readback *readback, bool unwritten);

/* Appends source that needs no other file and holds no closing mark, and options that the block can hold. */
GPUC_INTERNAL const char *gpuc_gather_source(const gpuc_program *program, gpuc_text *source,
                                             gpuc_text *options);

GPUC_INTERNAL bool gpuc_same_text(const gpuc_text *a, const gpuc_text *b);
/* Removes the files, and empties the list. */
GPUC_INTERNAL void gpuc_withdraw_files(gpuc_names *written);
/* Writes the capture's files in the place of those in `written`. Returns whether it did, and says where they
 * are, or why there are none, in the empty `message`. */
GPUC_INTERNAL bool gpuc_write_capture(const gpuc_running *test, gpuc_recording *recording, const char *stem,
                                      const char *failure, gpuc_names *written, gpuc_text *message);

#endif
