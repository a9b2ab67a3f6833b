/* Finds a vendor's library and loads one of the tables in api.h from it. */
#ifndef GPUC_CUDA_LIBRARY_H
#define GPUC_CUDA_LIBRARY_H

#include "include/backend.h"
#include "src/os/file.h"

/* Where a vendor's toolkits lie. */
typedef struct {
    const char *variables[3]; /* each may name one */
    const char *stem;         /* how their folders in /usr/local and /opt start */
} gpuc_cu_toolkit;

/* Starts zeroed. */
typedef struct {
    gpuc_names places; /* files, and bare names for the system's own search; the best comes first */
    size_t named;      /* how many of the first lie in a toolkit that a variable names */
    size_t next;
    void *library;   /* the last that was loaded */
    gpuc_text tried; /* a line for each library that is there and is of no use */
} gpuc_cu_search;

/* Adds the toolkits' folders. Those that a variable names come first, and their number is returned. */
GPUC_INTERNAL size_t gpuc_cu_list_toolkits(const gpuc_cu_toolkit *toolkit, gpuc_names *roots);
/* Adds each loaded library whose name starts with `stem`. */
GPUC_INTERNAL void gpuc_cu_add_loaded(gpuc_cu_search *search, const char *stem);
/* Adds each place where one of the space-separated `files` may be: beside the library of `neighbour` if that
 * is not NULL, in a named toolkit, on the system's search path, and in the other toolkits. Frees `files`. */
GPUC_INTERNAL void gpuc_cu_add_places(gpuc_cu_search *search, const gpuc_cu_toolkit *toolkit,
                                      gpuc_text *files, gpuc_function neighbour);

/* Fills `calls` from the next library that has all of `names`, empty and optional ones aside. GPUC_ABSENT if
 * none is left. GPUC_BROKEN for a file that does not load, since trying another would hide that. */
GPUC_INTERNAL gpuc_status gpuc_cu_load_next(gpuc_cu_search *search, const char *const *names, void *calls,
                                            size_t size);
GPUC_INTERNAL void gpuc_cu_end_search(gpuc_cu_search *search);

/* Appends the folder of the library that holds the function, with a slash after it. */
GPUC_INTERNAL bool gpuc_cu_library_folder(gpuc_function function, gpuc_text *folder);

#endif
