/* What compiled code declares. The readers of PTX, ELF and SPIR-V all fill this. */
#ifndef GPUC_COMPILE_CODE_INFO_H
#define GPUC_COMPILE_CODE_INFO_H

#include "include/backend.h"
#include "src/os/file.h"

typedef struct {
    const char *symbol;
    bool has_parameters; /* false if not even their number is known */
    bool is_declared;    /* the parameters' kinds come from the kernel's C++ declaration */
    GPUC_LIST(gpuc_parameter) parameters;
    GPUC_LIST(gpuc_pointee) pointees; /* as many as those */
    bool points_to_constant[256];     /* for each of the first parameters */
    uint64_t required_group[3];       /* zeros if the kernel names none */
    uint64_t cluster[3];              /* in groups; zeros if the kernel names none */
    bool grid_counts_clusters;        /* and not groups, as after __block_size__ */
    uint64_t max_group_items;         /* what AMD code was compiled for; else 0 */
} gpuc_code_kernel;

/* Starts zeroed. */
typedef struct {
    GPUC_LIST(gpuc_code_kernel) kernels;
    gpuc_names variables;        /* the symbols of the source's own; SPIR-V lists none */
    gpuc_names imports;          /* functions that PTX declares and does not define */
    gpuc_names strings;          /* the memory that symbols, names and types point into */
    const uint32_t *spirv_words; /* a copy of a SPIR-V module */
    int ptx_target;              /* 90 for sm_90a */
    char ptx_variant;            /* its letter: 'a' for that architecture alone, 'f' for its family */
    bool has_range;              /* it declares GPUC_RANGE_VARIABLE */
    bool is_opaque;              /* it is a container that only the driver can read */
    bool is_writable;            /* it has a variable that a kernel can change */
    bool has_printf_buffer;      /* it is AMD code that needs the runtime to give it one */
    bool asks_dimensions;        /* it is SPIR-V in which a kernel calls get_work_dim */
} gpuc_code_info;

/* On CUDA and HIP, OpenCL C reads the range of its launch from a variable of this name. */
#define GPUC_RANGE_VARIABLE "gpuc_launch"

GPUC_INTERNAL void gpuc_code_info_free(gpuc_code_info *info);
GPUC_INTERNAL void gpuc_code_free_parameters(gpuc_code_kernel *kernel);
/* NULL if no kernel has that symbol. */
GPUC_INTERNAL gpuc_code_kernel *gpuc_code_find_symbol(const gpuc_code_info *info, const char *symbol);
/* Sets the parameters and pointees, which then point into `kernel`, the required group and the cluster. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_code_describe(const gpuc_code_kernel *kernel,
                                                             gpuc_kernel_info *info);

/* Reads a pointer's type in OpenCL C, such as "float4*". For a typedef or a struct it sets only
 * `is_const`. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED gpuc_pointee gpuc_pointee_of_type(const char *type, bool is_const);

/* For the readers. The first makes a copy that lasts as long as `info`. */
GPUC_INTERNAL char *gpuc_code_keep(gpuc_code_info *info, const void *bytes, size_t size);
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void
gpuc_code_add_parameter(gpuc_code_kernel *kernel, gpuc_parameter parameter, gpuc_pointee pointee);
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_code_add_variable(gpuc_code_info *info, const char *symbol,
                                                                 size_t size, bool writable);

#endif
