/* Finds the files that a test names. */
#ifndef GPUC_RUNNING_LOCATE_H
#define GPUC_RUNNING_LOCATE_H

#include "include/backend.h"
#include "src/base/text.h"

/* Finds a file or folder that `declared_in`, a __FILE__, names by a path from its own folder, whatever the
 * working folder is. On failure `found` gives the reason, to follow the path in a sentence. */
GPUC_INTERNAL bool gpuc_locate(const char *declared_in, const char *path, gpuc_text *found);

/* Tells a kernel file's language by its ending. False if the ending is not known. */
GPUC_INTERNAL bool gpuc_language_of(const char *path, gpuc_language *language);
/* Shortens an absolute path to its folder. */
GPUC_INTERNAL void gpuc_cut_to_folder(gpuc_text *path);

#endif
