/* PTX as text: its tokens, and what it declares. */
#ifndef GPUC_COMPILE_PTX_H
#define GPUC_COMPILE_PTX_H

#include "src/compile/code_info.h"

/* Starts a note on an earlier kernel. Notes are comments that keep what PTX has no place for:
 *     parameter KERNEL INDEX NAME [const] TYPE
 *     group KERNEL X Y Z */
#define GPUC_PTX_NOTE "\n//gpuc "

/* False if the text is not PTX. */
GPUC_INTERNAL bool gpuc_ptx_read(const char *ptx, gpuc_code_info *info);

/* A word, a directive with its dot, a string or one other character. It is empty at the end of the text. */
typedef struct {
    const char *start, *end;
} gpuc_ptx_token;

GPUC_INTERNAL gpuc_ptx_token gpuc_ptx_token_at(const char *at);
GPUC_INTERNAL gpuc_ptx_token gpuc_ptx_after(gpuc_ptx_token token);
GPUC_INTERNAL size_t gpuc_ptx_size(gpuc_ptx_token token);
GPUC_INTERNAL bool gpuc_ptx_is(gpuc_ptx_token token, const char *word);
/* The first token from here on that starts with one of `marks`, or the end. */
GPUC_INTERNAL gpuc_ptx_token gpuc_ptx_find(gpuc_ptx_token token, const char *marks);
/* The brace that opens a function's body, or the semicolon that ends a declaration, and not a .pragma's. */
GPUC_INTERNAL gpuc_ptx_token gpuc_ptx_find_body(gpuc_ptx_token token);
/* The name that a declaration gives, after its directives, their numbers and a function's result. */
GPUC_INTERNAL gpuc_ptx_token gpuc_ptx_declared(gpuc_ptx_token token);

#endif
