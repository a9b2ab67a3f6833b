/* A gpuc_log that collects into text. */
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

#endif
