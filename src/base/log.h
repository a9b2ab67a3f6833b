/* What backends leave behind: a gpuc_log that collects into text, and the name of their last call. */
#ifndef GPUC_BASE_LOG_H
#define GPUC_BASE_LOG_H

#include "include/log.h"
#include "src/base/text.h"

typedef struct {
    gpuc_log log; /* first, so that `print` can find the text */
    gpuc_text text;
} gpuc_text_log;

/* Empty. Free its text when done. */
GPUC_INTERNAL gpuc_text_log gpuc_new_text_log(void);

/* Remembers a string literal that names the call into a driver that comes next, for the report of a crash. */
GPUC_INTERNAL void gpuc_note_call(const char *name);
/* NULL before the first. */
GPUC_INTERNAL const char *gpuc_last_call(void);

#endif
