/* PoCL trusts the files of its cache, and a restore that was cut short leaves one of them incomplete. So the
 * cache keeps a list of the drivers' files and their sizes. Each function takes the real path of the user's
 * folder. */
#ifndef GPUC_COMPILE_INVENTORY_H
#define GPUC_COMPILE_INVENTORY_H

#include "src/os/file.h"

/* Whether the list was written in this very folder, and was not copied there. */
GPUC_INTERNAL bool gpuc_inventory_is_own(const char *home);
/* These two need the drivers' folder to be out of use. The first writes one list in place of all. */
GPUC_INTERNAL void gpuc_take_inventory(const char *home, const gpuc_names *files);
/* Removes each file that no list has at its present size. Folders that were joined have several lists. */
GPUC_INTERNAL void gpuc_enforce_inventory(const char *home);

#endif
