/* Pages of this process's address space. */
#ifndef GPUC_OS_PAGES_H
#define GPUC_OS_PAGES_H

#include "src/base/compiler.h"

/* Reserves addresses that nothing can use. NULL if there is no room. */
GPUC_INTERNAL char *gpuc_os_reserve(size_t bytes);
/* Makes whole pages of them usable. */
GPUC_INTERNAL bool gpuc_os_commit(char *start, size_t bytes);
/* Takes just what gpuc_os_reserve gave. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_os_unreserve(char *start, size_t bytes);
GPUC_INTERNAL size_t gpuc_os_page_bytes(void);

/* Copies a word from an address that may be unreadable. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL bool gpuc_os_peek(const void *address, void **word);

#endif
