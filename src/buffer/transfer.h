/* Elements going to and from storage in windows of a few MiB, so that host memory stays small at any size.
 * Callers see them packed; the padding between rows is put in and taken out here. */
#ifndef GPUC_BUFFER_TRANSFER_H
#define GPUC_BUFFER_TRANSFER_H

#include "src/buffer/storage.h"

typedef struct {
    gpuc_storage *storage;
    int64_t next, end;
    gpuc_staging *staging; /* holds the window, whose first element is at `data` */
    char *data;
    int64_t window_first, window_end;
    gpuc_staging *coming;       /* a reader's next window, already on its way */
    gpuc_guard_damage *padding; /* if set, a reader inspects the padding as it goes */
    bool keeps_head;            /* a writer notes its first bytes in the storage's history */
} gpuc_cursor;

/* Gives fresh storage its guards and poison. */
GPUC_INTERNAL bool gpuc_prepare(gpuc_running *test, gpuc_storage *storage);

GPUC_INTERNAL gpuc_cursor gpuc_start_writing(gpuc_running *test, gpuc_storage *storage, int64_t first,
                                             int64_t count);
/* How many elements may go to `*to`. 0 at the end, or after a failure. */
GPUC_INTERNAL size_t gpuc_writer_room(gpuc_cursor *writer, void **to);
GPUC_INTERNAL void gpuc_writer_advance(gpuc_cursor *writer, size_t count);

/* Writes poison to the end. */
GPUC_INTERNAL void gpuc_write_poison(const gpuc_running *test, gpuc_cursor *writer);

/* Takes over the snapshot, if the storage has kept one. */
GPUC_INTERNAL gpuc_cursor gpuc_start_reading(gpuc_storage *storage, int64_t first, int64_t count);
/* How many elements are at `*from`; add those used to `next`. 0 at the end, or after a failure. */
GPUC_INTERNAL size_t gpuc_reader_peek(gpuc_cursor *reader, const void **from);

GPUC_INTERNAL void gpuc_close_cursor(gpuc_cursor *cursor);

/* Inspects the padding in all of a storage's bytes, as they lie on the device. */
GPUC_INTERNAL void gpuc_inspect_padding(const gpuc_storage *storage, const char *bytes,
                                        gpuc_guard_damage *damage);

#endif
