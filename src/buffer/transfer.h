/* Elements going to and from storage in windows of a few MiB, so that host memory stays small at any size.
 * Callers see them packed; the padding between rows is put in and taken out here. */
#ifndef GPUC_BUFFER_TRANSFER_H
#define GPUC_BUFFER_TRANSFER_H

#include "src/buffer/storage.h"

typedef struct {
    gpuc_storage *storage;
    size_t size; /* of an element */
    int64_t next, end;
    char *piece;           /* the elements that were handed out last. They end at `next` */
    gpuc_staging *staging; /* holds the window, whose first element is at `data` */
    char *data;
    int64_t window_first, window_end;
    bool is_direct;             /* all the elements are at `data`, and there is nothing to transfer */
    char *owned;                /* freed as the cursor closes */
    gpuc_block *copy;           /* if set, a reader reads this in place of the storage */
    size_t copy_start;          /* where that begins, in bytes from the storage's first element */
    gpuc_staging *coming;       /* a reader's next window, already on its way */
    gpuc_guard_damage *padding; /* if set, a reader inspects the padding as it goes */
    bool keeps_head;            /* a writer notes its first bytes in the storage's history */
} gpuc_cursor;

/* Gives fresh storage its guards and poison. */
GPUC_INTERNAL bool gpuc_prepare(gpuc_running *test, gpuc_storage *storage);
/* The same for an image, or for storage that the test is about to get the handle of. Poison that waited
 * behind a user event would land on what the test has since written through another queue. */
GPUC_INTERNAL bool gpuc_prepare_past_gate(gpuc_running *test, gpuc_storage *storage);
GPUC_INTERNAL bool gpuc_send_guards(gpuc_storage *storage);
/* Writes poison up to the writer's end. */
GPUC_INTERNAL void gpuc_write_poison(const gpuc_running *test, gpuc_cursor *writer);

GPUC_INTERNAL gpuc_cursor gpuc_start_writing(gpuc_running *test, gpuc_storage *storage, int64_t first,
                                             int64_t count);
/* Takes over the snapshot, if the storage has kept one. */
GPUC_INTERNAL gpuc_cursor gpuc_start_reading(gpuc_storage *storage, int64_t first, int64_t count);
GPUC_INTERNAL gpuc_cursor gpuc_start_reading_copy(const gpuc_storage_copy *copy, int64_t first,
                                                  int64_t count);

/* A direct cursor over a view's elements, in memory that it owns. With no room, it stops the test. */
GPUC_INTERNAL gpuc_cursor gpuc_start_in_memory(gpuc_running *test, const gpuc_span *span);

/* These two hand out the next piece, of at most `most` elements, and return its length: 0 at the end, or
 * after a failure. A written piece is sent by a later call. Cursors over the same elements give the same
 * pieces. */
GPUC_INTERNAL size_t gpuc_next_to_write(gpuc_cursor *writer, size_t most);
GPUC_INTERNAL size_t gpuc_next_to_read(gpuc_cursor *reader, size_t most);
/* A cursor closes itself when it is asked for elements and has none. One that is left earlier needs this. */
GPUC_INTERNAL void gpuc_close_cursor(gpuc_cursor *cursor);

/* Closes up the rows in which these elements lie at `data`. With `damage`, it inspects the padding first. */
GPUC_INTERNAL void gpuc_pack_rows(const gpuc_storage *storage, char *data, int64_t first, int64_t end,
                                  gpuc_guard_damage *damage);

#endif
