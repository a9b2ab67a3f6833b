/* The MessagePack note in which an AMD code object, of version 3 or later, describes its kernels. */
#ifndef GPUC_COMPILE_AMD_METADATA_H
#define GPUC_COMPILE_AMD_METADATA_H

#include "src/compile/code_info.h"

/* The required group size of a kernel named gpuc_probe_2_sum is the kind of parameter 2 of `sum`. */
#define GPUC_AMD_KIND_PROBE "gpuc_probe_"

/* Takes an ELF section of notes. False if it is damaged. */
GPUC_INTERNAL bool gpuc_amd_read_notes(const char *notes, uint64_t size, gpuc_code_info *info);

#endif
