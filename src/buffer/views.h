/* Views: spans whose elements are not their storage's, in type or in order. They are gathered and scattered
 * on the host, so all else treats their storage as any other. */
#ifndef GPUC_BUFFER_VIEWS_H
#define GPUC_BUFFER_VIEWS_H

#include "src/buffer/transfer.h"

/* These take any span. A view's elements are all on the host at once. */
GPUC_INTERNAL gpuc_cursor gpuc_start_reading_span(gpuc_running *test, const gpuc_span *span);
GPUC_INTERNAL gpuc_cursor gpuc_start_writing_span(gpuc_running *test, const gpuc_span *span);
/* Follows the writer's last element, and closes it. */
GPUC_INTERNAL bool gpuc_end_writing_span(gpuc_running *test, const gpuc_span *span, gpuc_cursor *writer);

/* Poison has the storage's type. For a view of another type, this gives the same memory as a span in which
 * poison can be told, and otherwise false. */
GPUC_INTERNAL bool gpuc_span_for_poison(const gpuc_span *span, gpuc_span *searched);

#endif
