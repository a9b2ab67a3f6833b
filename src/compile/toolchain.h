/* Notices changes to the files of drivers and compilers. A driver loads some libraries late, and unloads
 * others again, so whole folders count: each that a library was loaded from, and each on the search paths.
 * Files count by their contents, so that a copy of the machine has the same state. */
#ifndef GPUC_COMPILE_TOOLCHAIN_H
#define GPUC_COMPILE_TOOLCHAIN_H

#include "src/base/hash.h"
#include "src/base/text.h"

/* After a folder's name: every file below it counts. */
#define GPUC_WHOLE_TREE "/..all"

/* Adds a folder or file that compiles depend on. Its path is relative to the real folder of `file`. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_toolchain_add(const char *file, const char *relative);
/* Adds the folders of the loaded libraries to a digest, but not their names, which vary: NVIDIA's OpenCL
 * (580) loads its compiler for a context only while its own cache is empty. */
GPUC_INTERNAL void gpuc_toolchain_name(gpuc_digest *digest);
/* Appends the state of all that has been used so far. False if some of it has changed since this process
 * began, and may not be what it loaded. */
GPUC_INTERNAL bool gpuc_toolchain_describe(gpuc_text *description);
/* The size of the description that `text` starts with, or 0 if it no longer holds. */
GPUC_INTERNAL size_t gpuc_toolchain_check(const char *text);

/* An offline compiler may take minutes over a sound file, so the test's time limit waits for it. */
GPUC_INTERNAL void gpuc_watch_slow_compiles(void (*watcher)(bool has_begun));
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_note_slow_compile(bool has_begun);

#endif
