/* Growing text, and small questions about strings. */
#ifndef GPUC_BASE_TEXT_H
#define GPUC_BASE_TEXT_H

#include "src/base/compiler.h"

#include <stdarg.h>

/* Starts zeroed. It may hold any bytes, and once `data` is set a NUL follows them. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} gpuc_text;

/* A text that starts as printf would write it. */
GPUC_INTERNAL gpuc_text gpuc_new_text(const char *format, ...) GPUC_PRINTF(1, 2);
/* The functions that append do nothing to a NULL text, so a caller that needs no reason can pass NULL. */
GPUC_INTERNAL void gpuc_text_append(gpuc_text *text, const void *bytes, size_t size);
GPUC_INTERNAL void gpuc_text_put(gpuc_text *text, const char *string);
/* Not for %f, %g or %e, which follow the locale: see gpuc_text_real. */
GPUC_INTERNAL void gpuc_text_printf(gpuc_text *text, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL void gpuc_text_vprintf(gpuc_text *text, const char *format, va_list arguments)
    GPUC_PRINTF(2, 0);
/* Like %.*Lg, with a decimal point in every locale. */
GPUC_INTERNAL void gpuc_text_real(gpuc_text *text, long double value, int digits);
/* Appends a number that has a decimal point as this locale writes it, for strtod to read. */
GPUC_INTERNAL void gpuc_text_localize(gpuc_text *text, const char *number, size_t size);
/* Never NULL. */
GPUC_INTERNAL const char *gpuc_text_string(const gpuc_text *text);
GPUC_INTERNAL void gpuc_text_truncate(gpuc_text *text, size_t size);
/* Leaves the text empty and usable. */
GPUC_INTERNAL void gpuc_text_free(gpuc_text *text);

GPUC_INTERNAL bool gpuc_starts_with(const char *string, const char *prefix);
/* If the string at `*at` starts with the prefix, moves past it and returns true. */
GPUC_INTERNAL bool gpuc_skip_prefix(const char **at, const char *prefix);
/* Reads decimal digits and moves past them. False if there are none, or if the number exceeds `most`. */
GPUC_INTERNAL bool gpuc_read_decimal(const char **at, uint64_t most, uint64_t *number);
GPUC_INTERNAL bool gpuc_ends_with(const char *string, const char *suffix);
/* Whether `word` is one of the space-separated `words`. */
GPUC_INTERNAL bool gpuc_has_word(const char *words, const char *word);
/* Whether the text holds the name, other than as a part of a longer one. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL bool gpuc_mentions(const char *text, const char *name);
/* With * and ? in the pattern, which stops at `end`. */
GPUC_INTERNAL bool gpuc_pattern_matches(const char *pattern, const char *end, const char *name);
/* These four know ASCII only, whatever the locale. */
GPUC_INTERNAL char gpuc_lower(char letter);
#define GPUC_IS_DIGIT(c) ((c) >= '0' && (c) <= '9')
#define GPUC_IS_LETTER(c) (((c) >= 'a' && (c) <= 'z') || ((c) >= 'A' && (c) <= 'Z'))
#define GPUC_IS_NAME_CHAR(c) (GPUC_IS_LETTER(c) || GPUC_IS_DIGIT(c) || (c) == '_')
/* "plus" for +, for use in a name. NULL unless it is an operator. */
GPUC_INTERNAL const char *gpuc_operator_word(char sign);
/* How many letters must be added, dropped or changed to make the first word of `name`, which is in lower
 * case. Only the first 31 that were typed count. */
GPUC_INTERNAL size_t gpuc_edit_distance(const char *typed, size_t length, const char *name);

#endif
