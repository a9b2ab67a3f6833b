/* The one parser of a kernel compiler's options, and helpers for lists of words. */
#ifndef GPUC_COMPILE_OPTIONS_H
#define GPUC_COMPILE_OPTIONS_H

#include "include/backend.h"
#include "src/os/file.h"

/* Adds the words of `options`. White space parts them, except between double quotes, which are dropped.
 * Inside quotes or out, \" is a quote that is kept. False if a quote is left open. */
GPUC_INTERNAL bool gpuc_split_options(const char *options, gpuc_names *words);
/* Appends a word to options, quoted so that gpuc_split_options gives it back. */
GPUC_INTERNAL void gpuc_put_option(gpuc_text *options, const char *word);
/* Adds the user's build options, one to a word: the value of -D, -U or -I is joined on, so "-D X" becomes
 * "-DX". GPUC_REJECTED if a quote is left open. `log` may be NULL. */
GPUC_INTERNAL gpuc_status gpuc_parse_options(const char *options, gpuc_names *words, gpuc_log *log);
/* "X=1" for the word "-DX=1" and the prefix "-D". NULL if the word has another prefix, or no value. */
GPUC_INTERNAL const char *gpuc_value_after(const char *word, const char *prefix);
/* If the word is a -D or -U, appends the #define or #undef that does the same, and returns true. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_put_macro_line(gpuc_text *source, const char *word);
/* The last of the words that start with `prefix`, or NULL. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED const char *gpuc_last_option(const gpuc_names *words,
                                                                  const char *prefix);
/* Adds the folders of a list such as PATH. An empty one is the working folder. */
GPUC_INTERNAL void gpuc_split_search_path(const char *list, gpuc_names *folders);
/* Adds the values of -I, -include, -isystem and their like. */
GPUC_INTERNAL void gpuc_list_named_paths(const char *options, gpuc_names *paths);

/* Adds a copy of one word, and returns the copy. */
GPUC_INTERNAL const char *gpuc_add_word(gpuc_names *words, const char *word);
/* Where the word first occurs, or the number of words. */
GPUC_INTERNAL size_t gpuc_word_index(const gpuc_names *words, const char *word);
GPUC_INTERNAL bool gpuc_is_listed(const gpuc_names *words, const char *word);

#endif
