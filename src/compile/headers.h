/* Follows the user's own headers: those beside a source, or in a folder that its options name. Every branch
 * of an #if counts. The cache on disk needs the slower and stricter search of includes.h. */
#ifndef GPUC_COMPILE_HEADERS_H
#define GPUC_COMPILE_HEADERS_H

#include "include/backend.h"
#include "src/base/hash.h"
#include "src/os/alias.h"
#include "src/os/file.h"

/* A file or folder, and the name that a driver knows it by. */
typedef struct {
    char *path;
    gpuc_alias alias;
} gpuc_aliased_path;
typedef GPUC_LIST(gpuc_aliased_path) gpuc_aliases;

/* A digest of the headers' present texts, and not of their paths. */
GPUC_INTERNAL gpuc_digest gpuc_digest_headers(const gpuc_program_desc *desc);

/* Appends those texts, each on lines of its own. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_put_headers(gpuc_text *to, const gpuc_program_desc *desc);

/* A compiler looks beside a file first for that file's own #include "name", but it gets only a copy of the
 * source. So this appends the source with such names replaced by paths. If it cannot, as when a macro names a
 * header, it appends the source as it is and returns false: the folder must then be searched first. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_put_source_with_paths(gpuc_text *to,
                                                                     const gpuc_program_desc *desc);

/* OpenCL drivers look for a header in the working folder first, and no option stops that. So if that folder
 * holds another file of an included name, this copies each header to an alias, and rewrites `code`, `options`
 * and the copies to name the aliases. False, with the reason, if that cannot be done. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_pin_headers(const gpuc_program_desc *desc, gpuc_text *code,
                                                           gpuc_text *options, gpuc_aliases *copies,
                                                           gpuc_log *log);

#endif
