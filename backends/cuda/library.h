/* Finds a vendor's library and loads one of the tables in api.h from it. */
#ifndef GPUC_CUDA_LIBRARY_H
#define GPUC_CUDA_LIBRARY_H

#include "src/os/file.h"

/* Adds each place where `file` may be: the system's search path, beside `neighbour` if that is not NULL, and
 * the toolkit's folders. */
GPUC_INTERNAL void gpuc_cu_add_places(gpuc_names *places, bool hip, const char *file,
                                      gpuc_function neighbour);

/* NULL if it cannot be loaded or lacks a function, with a line about that in `tried`. `names` has one for
 * each function in `calls`; those that are empty or among the `optional` words may be missing. */
GPUC_INTERNAL void *gpuc_cu_load_library(const char *path, const char *const *names, const char *optional,
                                         void *calls, size_t size, gpuc_text *tried);

/* Appends the folder of the library that holds the function, with a slash after it. */
GPUC_INTERNAL bool gpuc_cu_library_folder(gpuc_function function, gpuc_text *folder);

#endif
