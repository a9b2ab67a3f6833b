/* PTX as text: what it declares, and the changes that let CUDA launch what was compiled for OpenCL. */
#ifndef GPUC_COMPILE_PTX_H
#define GPUC_COMPILE_PTX_H

#include "src/compile/code_object.h"

/* OpenCL C reads what CUDA and HIP do not tell a kernel from this variable: 64-bit words, in the order of
 * the %envreg registers that NVIDIA's OpenCL has them in. A range too large for one grid is launched in
 * parts. */
#define GPUC_CU_RANGE_VARIABLE "gpuc_launch"
typedef struct {
    uint64_t first_group[3]; /* of this part */
    uint64_t first_id[3];    /* of this part, with the range's offset */
    uint64_t groups[3];      /* of the whole range */
    uint64_t dimensions;
} gpuc_cu_range;

/* Where a note on an earlier kernel starts. Notes are comments that keep what PTX has no place for:
 *     parameter KERNEL INDEX NAME TYPE
 *     group KERNEL X Y Z */
#define GPUC_PTX_NOTE "\n//gpuc "

/* False if it is no PTX. */
GPUC_INTERNAL bool gpuc_ptx_read(const char *ptx, gpuc_cu_image *image);

/* Appends the adapted text, in which a `local` pointer parameter is an offset into dynamic shared memory,
 * and from which kernels that take images are left out.
 * False, with the reason in `log`, for a use of those or of %envreg that it does not know. */
GPUC_INTERNAL bool gpuc_ptx_adapt(const char *ptx, gpuc_text *adapted, gpuc_log *log);

#endif
