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

/* Appends the source. With `fills`, a kernel that has local memory gets more parameters: first a uint, the
 * `local_bytes` of gpuc_disturbance, and after each `local` pointer a uint with its size. Returns the number
 * of such kernels. */
GPUC_INTERNAL size_t gpuc_put_twin(gpuc_text *to, const char *code, const char *text, bool mirrors_items,
                                   bool mirrors_groups, bool fills);

#endif
