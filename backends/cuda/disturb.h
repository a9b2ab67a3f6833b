/* Disturbed launches on CUDA. A program's twin is a second module, from PTX with waits and fills. */
#ifndef GPUC_CUDA_DISTURB_H
#define GPUC_CUDA_DISTURB_H

#include "backends/cuda/program.h"

/* Half of them come first in the grid, and half last. The others run as written, which bounds the cost. */
enum { GPUC_CU_HELD_GROUPS = 256 };

/* The start of a twin's variable gpuc_waits. A counter for each warp of each held group follows it. */
typedef struct {
    uint32_t middle_groups;        /* how many are not held */
    uint32_t passes;               /* the number of barriers after which a warp waits */
    int32_t first_warp, warp_step; /* in cycles */
    uint32_t local_bytes;          /* all ones for no fill */
    uint32_t last_middle;          /* of the groups that share the third of the waits below */
    int32_t group_waits[5];        /* of the first two groups, those in between, and the last two */
    uint32_t cooperative;          /* all ones if the launch is */
} gpuc_cu_waits;

#ifndef GPUCHECK_NO_CUDA
/* Appends a twin's PTX, and returns the number of barriers in it. A kernel that is not one of the
 * space-separated `symbols` loses its body. */
GPUC_INTERNAL size_t gpuc_cu_disturb_ptx(const char *ptx, const char *symbols, gpuc_text *disturbed);

/* A slot of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_cu_disturb(void *context, void *queue, void *kernel,
                                          const gpuc_launch_desc *desc, const gpuc_disturbance *how,
                                          gpuc_log *log);
#endif

#endif
