/* The twin of a source in OpenCL C: its ids are mirrored, and its kernels fill their local memory first. This
 * reads the text with no preprocessor. What it gets wrong makes the twin fail to build, or shows in the
 * number of a kernel's parameters. */
#ifndef GPUC_COMPILE_TWIN_H
#define GPUC_COMPILE_TWIN_H

#include "src/base/text.h"

/* Below, `text` is a source followed by its headers, after this. */
GPUC_INTERNAL void gpuc_blank_comments(char *text);

/* A twin would have its own copies of them. */
GPUC_INTERNAL bool gpuc_may_have_variables(const char *text);
/* Whether it asks for ids, and has no other way to learn the true ones of its `items`, or else of its groups.
 */
GPUC_INTERNAL bool gpuc_can_mirror(const char *text, const char *options, bool items);

/* Appends the source. With `fills`, a kernel that has local memory gets more parameters: first a uint, the
 * `local_bytes` of gpuc_disturbance, and after each `local` pointer a uint with its size. Returns the number
 * of such kernels. */
GPUC_INTERNAL size_t gpuc_put_twin(gpuc_text *to, const char *code, const char *text, bool mirrors_items,
                                   bool mirrors_groups, bool fills);

#endif
