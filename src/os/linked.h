/* Reaches a function that the user's program may have been linked with, statically too. */
#ifndef GPUC_OS_LINKED_H
#define GPUC_OS_LINKED_H

#include <stddef.h>

/* Declares `alias` as the function `name`, an int (void). It is NULL if the program lacks that. */
#ifdef __ELF__
#define GPUC_IF_LINKED(alias, name) static int alias(void) __attribute__((__weakref__(name)))
#else
#define GPUC_IF_LINKED(alias, name) static int (*alias)(void) = NULL
#endif

#endif
