/* What compiled code holds, read from the code itself: PTX, a cubin or an AMD code object. */
#ifndef GPUC_COMPILE_CODE_OBJECT_H
#define GPUC_COMPILE_CODE_OBJECT_H

#include "include/backend.h"
#include "src/os/file.h"

typedef struct {
    char *symbol;
    bool has_parameters; /* false if not even their number is known */
    bool is_probed;      /* their kinds are those of its C++ declaration */
    GPUC_LIST(gpuc_parameter) parameters;
    uint64_t constant_pointers[4]; /* a bit for each of the first parameters that points to `constant` */
    uint64_t required_group[3];
    uint64_t cluster[3];       /* in groups; zeros if the kernel names none */
    bool grid_counts_clusters; /* and not groups, as after __block_size__ */
    uint64_t max_group_items;  /* what AMD code was compiled for; else 0 */
} gpuc_cu_entry;

/* Starts zeroed. */
typedef struct {
    GPUC_LIST(gpuc_cu_entry) entries;
    gpuc_names variables; /* the source's own, by symbol */
    gpuc_names imports;   /* functions that PTX declares and does not define */
    gpuc_names strings;   /* what the parameters' names and types point to */
    int ptx_target;       /* 90 for sm_90a */
    char ptx_variant;     /* its letter: 'a' for that architecture alone, 'f' for its family */
    bool is_ptx;
    bool has_range;         /* it has GPUC_CU_RANGE_VARIABLE */
    bool is_opaque;         /* a container that only the driver can read */
    bool is_writable;       /* a kernel can change a variable */
    bool has_printf_buffer; /* AMD code that needs the runtime to give it one */
} gpuc_cu_image;

/* Then "2_sum": a kernel in AMD code whose required group size is the kind of parameter 2 of `sum`. */
#define GPUC_CU_KIND_PROBE "gpuc_probe_"

/* False if the code is damaged. */
GPUC_INTERNAL bool gpuc_cu_read_image(const gpuc_text *code, gpuc_cu_image *image);
GPUC_INTERNAL void gpuc_cu_free_image(gpuc_cu_image *image);
GPUC_INTERNAL gpuc_cu_entry *gpuc_cu_find_entry(const gpuc_cu_image *image, const char *symbol);
/* By its symbol or its name in the source. NULL for an overloaded name too. */
GPUC_INTERNAL gpuc_cu_entry *gpuc_cu_find_only_entry(const gpuc_cu_image *image, const char *name);
GPUC_INTERNAL bool gpuc_cu_has_parameter(const gpuc_cu_entry *entry, gpuc_parameter_kind kind);
GPUC_INTERNAL bool gpuc_cu_takes_images(const gpuc_cu_entry *entry);
GPUC_INTERNAL bool gpuc_cu_is_constant(const gpuc_cu_entry *entry, size_t parameter);

/* Appends "ns::sum" for _ZN2ns3sumEPf. False for a template, whose arguments are left out, and for what it
 * cannot read, which is appended as it is. */
GPUC_INTERNAL bool gpuc_cu_source_name(const char *symbol, gpuc_text *name);
/* Sets a C++ kernel's parameters from its symbol. False unless all are of built-in types or point to such. */
GPUC_INTERNAL bool gpuc_cu_read_symbol(gpuc_cu_entry *entry);
/* Whether `name` is the symbol or its name in the source. */
GPUC_INTERNAL bool gpuc_cu_is_named(const char *symbol, const char *name);

/* For the readers of each format. */
GPUC_INTERNAL bool gpuc_cu_read_elf(const char *code, size_t size, gpuc_cu_image *image);
GPUC_INTERNAL bool gpuc_cu_read_amd_metadata(const char *bytes, size_t size, gpuc_cu_image *image);
GPUC_INTERNAL void gpuc_cu_add_variable(gpuc_cu_image *image, const char *symbol, size_t size, bool writable);
GPUC_INTERNAL const char *gpuc_cu_keep_string(gpuc_cu_image *image, const char *bytes, size_t size);
GPUC_INTERNAL void gpuc_cu_mark_constant(gpuc_cu_entry *entry, size_t parameter);

#endif
