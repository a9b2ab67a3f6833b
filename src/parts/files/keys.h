/* What the keys of [config] and [test] mean. */
#ifndef GPUC_PARTS_FILES_KEYS_H
#define GPUC_PARTS_FILES_KEYS_H

#include "src/parts/files/format.h"

GPUC_INTERNAL bool gpuc_clf_is_key(const char *word, size_t size);
/* Applies "key: value" to the last test, or to the whole file while it has none. The reader's word is the
 * key. The file keeps pointers into the value. */
GPUC_INTERNAL bool gpuc_clf_apply_key(gpuc_clf_file *file, gpuc_clf_reader *reader, const char *value,
                                      int line);

#endif
