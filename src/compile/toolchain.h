/* The identity of the driver's and the compilers' files.
 *
 * A driver loads some libraries late, and unloads others again, so what counts is all the libraries, bitcode,
 * headers and LLVM tools in a folder: in each that a library was loaded from, and each on the search paths.
 */
#ifndef GPUC_COMPILE_TOOLCHAIN_H
#define GPUC_COMPILE_TOOLCHAIN_H

#include "src/base/hash.h"
#include "src/base/text.h"

/* After a folder's name: every file below it counts. */
#define GPUC_WHOLE_TREE "/..all"

/* Adds a folder, or one file, that compiles depend on: `relative`, from the folder that `file` really lies
 * in.
 */
GPUC_INTERNAL void gpuc_toolchain_add(const char *file, const char *relative);
/* Adds the folders of the libraries that are loaded. Which of their files are loaded varies: NVIDIA's OpenCL
 * (580) needs its compiler for a context only while its own cache is empty. */
GPUC_INTERNAL void gpuc_toolchain_name(gpuc_digest *digest);
/* Appends the state of all that has been used so far. False if some of it has changed since this process
 * began, and may not be what it loaded. */
GPUC_INTERNAL bool gpuc_toolchain_describe(gpuc_text *description);
/* The size of the description that `text` starts with, or 0 if it no longer holds. */
GPUC_INTERNAL size_t gpuc_toolchain_check(const char *text);

#endif
