/* Finds a vendor's library and loads one of the tables in api.h from it. */
#ifndef GPUC_CUDA_LIBRARY_H
#define GPUC_CUDA_LIBRARY_H

#include "include/backend.h"
#include "src/os/file.h"

/* Starts zeroed. */
typedef struct {
    gpuc_names places; /* files, and bare names for the system's own search; the best comes first */
    size_t named;      /* how many of the first lie in a toolkit that a variable names */
    size_t next;
    void *library;   /* the last that was loaded */
    gpuc_text tried; /* a line for each library that is there and is of no use */
} gpuc_cu_search;

/* Adds the folders of CUDA's or ROCm's toolkits. Returns how many of them, the first, a variable names. */
GPUC_INTERNAL size_t gpuc_cu_list_toolkits(bool hip, gpuc_names *roots);
/* Adds the loaded library whose name starts like this, if there is one. */
GPUC_INTERNAL void gpuc_cu_add_loaded(gpuc_cu_search *search, const char *stem);
/* Adds each place where one of `files`, which has spaces between them, may be: beside `neighbour` if that is
 * not NULL, in a named toolkit, on the system's search path, and in the other toolkits. */
GPUC_INTERNAL void gpuc_cu_add_places(gpuc_cu_search *search, bool hip, const char *files,
                                      gpuc_function neighbour);

/* On Windows, appends each name that a library of AMD's SDK may have, such as hiprtc0604.dll. The runtime
 * comes with the display driver, so their minor versions often differ. */
GPUC_INTERNAL void gpuc_cu_put_sdk_names(gpuc_text *files, const char *stem, int major);

/* Loads the next library that has all the functions. `names` has one for each in `calls`; those that are
 * empty or among the `optional` words may be missing. GPUC_ABSENT if none is left. GPUC_BROKEN for a file
 * that does not load, since passing on to another would hide that. */
GPUC_INTERNAL gpuc_status gpuc_cu_load_next(gpuc_cu_search *search, const char *const *names,
                                            const char *optional, void *calls, size_t size);
GPUC_INTERNAL void gpuc_cu_end_search(gpuc_cu_search *search);

/* Appends the folder of the library that holds the function, with a slash after it. */
GPUC_INTERNAL bool gpuc_cu_library_folder(gpuc_function function, gpuc_text *folder);

#endif
