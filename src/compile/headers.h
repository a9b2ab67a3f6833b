/* The user's own headers: those beside a source, or in a folder that its options name. includes.h, for the
 * cache, must also find those of the system. Every branch of an #if counts. */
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

/* Of their texts as they are now, wherever they lie. */
GPUC_INTERNAL gpuc_digest gpuc_digest_headers(const gpuc_program_desc *desc);

/* Drivers look for a header in the working folder first, and no option stops that. So if that folder holds
 * another file of an included name, this rewrites `code` and `options`, which come from `desc`, to name each
 * header by an alias. It leads to a copy that is rewritten likewise. False, with the reason, if that cannot
 * be done. */
GPUC_INTERNAL bool gpuc_pin_headers(const gpuc_program_desc *desc, gpuc_text *code, gpuc_text *options,
                                    gpuc_aliases *copies, gpuc_log *log);

#endif
