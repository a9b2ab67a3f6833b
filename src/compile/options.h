/* A kernel compiler's options, as words. */
#ifndef GPUC_COMPILE_OPTIONS_H
#define GPUC_COMPILE_OPTIONS_H

#include "src/os/file.h"

/* Adds the words of `options`. White space parts them, except between double quotes, which are dropped.
 * Inside quotes or out, \" is a quote that is kept. False if a quote is left open. */
GPUC_INTERNAL bool gpuc_split_options(const char *options, gpuc_names *words);
/* Adds the folders of a list such as PATH. An empty one is the working folder. */
GPUC_INTERNAL void gpuc_split_search_path(const char *list, gpuc_names *folders);
/* Adds the values of -I, -include, -isystem and their like. */
GPUC_INTERNAL void gpuc_list_named_paths(const char *options, gpuc_names *paths);
/* Adds a copy of one word. */
GPUC_INTERNAL void gpuc_add_word(gpuc_names *words, const char *word);

#endif
