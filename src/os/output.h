/* Takes what this process writes to standard output for a while, as a driver does for a kernel's printf. */
#ifndef GPUC_OS_OUTPUT_H
#define GPUC_OS_OUTPUT_H

#include "src/base/text.h"

/* Does nothing if it is under way. A failure leaves its reason in errno. */
GPUC_INTERNAL bool gpuc_os_divert_output(void);
/* Puts standard output back, writes there what was taken, and appends that to `taken`, which may be NULL. */
GPUC_INTERNAL void gpuc_os_restore_output(gpuc_text *taken);
/* Does the same, but leaves the file open. With NULL it allocates nothing, so it is safe after a crash. */
GPUC_INTERNAL void gpuc_os_pass_on_output(gpuc_text *taken);

#endif
