/* Elements going to and from storage in windows of a few MiB, so that host memory stays small at any size.
 * Callers see them packed; the padding between rows is put in and taken out here. */
#ifndef GPUC_BUFFER_TRANSFER_H
#define GPUC_BUFFER_TRANSFER_H

#include "src/buffer/storage.h"

typedef struct {
    gpuc_storage *storage;
    int64_t next, end;
    char *piece;           /* the elements that were handed out last. They end at `next` */
    gpuc_staging *staging; /* holds the window, whose first element is at `data` */
    char *data;
    int64_t window_first, window_end;
    gpuc_block *copy;           /* if set, a reader reads this in place of the storage */
    gpuc_staging *coming;       /* a reader's next window, already on its way */
    gpuc_guard_damage *padding; /* if set, a reader inspects the padding as it goes */
    bool keeps_head;            /* a writer notes its first bytes in the storage's history */
} gpuc_cursor;

/* Gives fresh storage its guards and poison. */
GPUC_INTERNAL bool gpuc_prepare(gpuc_running *test, gpuc_storage *storage);
/* Writes poison up to the writer's end. */
GPUC_INTERNAL void gpuc_write_poison(const gpuc_running *test, gpuc_cursor *writer);

GPUC_INTERNAL gpuc_cursor gpuc_start_writing(gpuc_running *test, gpuc_storage *storage, int64_t first,
                                             int64_t count);
/* Takes over the snapshot, if the storage has kept one. */
GPUC_INTERNAL gpuc_cursor gpuc_start_reading(gpuc_storage *storage, int64_t first, int64_t count);
GPUC_INTERNAL gpuc_cursor gpuc_start_reading_copy(const gpuc_storage_copy *copy, int64_t first,
                                                  int64_t count);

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
