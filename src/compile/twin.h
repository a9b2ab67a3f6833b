/* The twin of a source in OpenCL C: its ids are mirrored, and its kernels fill their local memory first. This
 * reads the text with no preprocessor. What it gets wrong makes the twin fail to build, or shows in the
 * number of a kernel's parameters. */
#ifndef GPUC_COMPILE_TWIN_H
#define GPUC_COMPILE_TWIN_H

#include "src/base/text.h"

/* Replaces comments with spaces. The functions below take as `text` a source and its headers, so blanked. */
GPUC_INTERNAL void gpuc_blank_comments(char *text);

/* Whether the source may have program-scope variables, of which a twin would have its own copies. */
GPUC_INTERNAL bool gpuc_may_have_variables(const char *text);
/* Whether the source asks for ids, and cannot learn the true ones in another way. With `items` that is about
 * the ids of work-items, and otherwise about those of groups. */
GPUC_INTERNAL bool gpuc_can_mirror(const char *text, const char *options, bool items);

/* A fill ends in a barrier. An array is *late* if it is declared after other local memory has been used,
 * where that barrier could stand in for one that the kernel lacks. A twin that mirrors work-items leaves it
 * unfilled. */
typedef struct {
    bool has_any, has_late;
} gpuc_twin_fills;

/* Appends the source. With `fills`, a kernel that has local memory gets more parameters: first a uint, the
 * `local_bytes` of gpuc_disturbance, and after each `local` pointer a uint with its size. */
GPUC_INTERNAL gpuc_twin_fills gpuc_put_twin(gpuc_text *to, const char *code, const char *text,
                                            bool mirrors_items, bool mirrors_groups, bool fills);

#endif
