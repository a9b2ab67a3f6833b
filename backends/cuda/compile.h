/* From source to the bytes that the driver loads. Nothing here needs a context, or a device but its name. */
#ifndef GPUC_CUDA_COMPILE_H
#define GPUC_CUDA_COMPILE_H

#include "backends/cuda/device.h"
#include "src/compile/code_object.h"

/* Adds the user's options as words, and the source's folder. "-D X" becomes "-DX". */
GPUC_INTERNAL gpuc_status gpuc_cu_option_words(const gpuc_program_desc *desc, gpuc_names *words,
                                               gpuc_log *log);
/* The last word that starts with `prefix`, or NULL. */
GPUC_INTERNAL const char *gpuc_cu_find_option(const gpuc_names *words, const char *prefix);

/* Appends the architecture that the options name, such as "sm_90a". False if they name none. */
GPUC_INTERNAL bool gpuc_cu_named_target(const char *options, gpuc_text *target);

/* CUDA C++, by NVRTC or hipRTC. Templates are instantiated for each of `names`. `symbols` gets one for each
 * name, empty where the compiler cannot tell. */
GPUC_INTERNAL gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                              const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                              gpuc_log *log);

/* Appends C++ to a source. It compiles to an empty kernel, whose symbol spells out the parameters of
 * `kernel`. */
GPUC_INTERNAL void gpuc_cu_add_probe(gpuc_text *source, size_t index, const char *kernel);
/* Sets the parameters of `entry` to what that probe found. False if the image lacks it. */
GPUC_INTERNAL bool gpuc_cu_read_probe(const gpuc_code_info *image, size_t index, gpuc_code_kernel *entry);

/* OpenCL C reads what CUDA and HIP do not tell a kernel from GPUC_RANGE_VARIABLE, whose words are in the
 * order of NVIDIA's %envreg registers. A range too large for one grid is launched in parts. */
typedef struct {
    uint64_t first_group[3]; /* of this part */
    uint64_t first_id[3];    /* of this part, with the range's offset */
    uint64_t groups[3];      /* of the whole range */
    uint64_t dimensions;
} gpuc_cu_range;

/* Appends PTX in which a `local` pointer parameter is an offset into dynamic shared memory, and which has no
 * kernels that take images. False, with the reason, if the text uses such a pointer or %envreg otherwise. */
GPUC_INTERNAL bool gpuc_cu_adapt_ptx(const char *ptx, gpuc_text *adapted, gpuc_log *log);

/* What every OpenCL C compiler here has. */
#define GPUC_CU_EXTENSIONS                                                        \
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics " \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "       \
    "cl_khr_local_int32_extended_atomics"

/* A way to compile OpenCL C for one device. */
struct gpuc_cu_route {
    /* NULL while the route is known only from the cache. */
    gpuc_status (*compile)(const gpuc_cu_device *device, const gpuc_program_desc *desc, gpuc_text *code,
                           gpuc_log *log);
    void *compiler;
    const char *name;
    const char *extensions;
    uint32_t version;
    uint32_t capabilities; /* beyond those that every device has */
    bool has_signed_ids;   /* its code reads the range as 32-bit integers */
    bool is_proven;
    gpuc_text note;     /* for each build, if a better compiler is installed and is of no use */
    gpuc_text facts;    /* the cache's entry, which the strings may lie in */
    gpuc_status status; /* of the search for it, and later of its self-test */
    gpuc_text problem;  /* why that is not GPUC_OK */
};

/* Each fills the route and returns GPUC_OK, or says why not. */
GPUC_INTERNAL gpuc_status gpuc_cu_find_nvidia_opencl(const gpuc_cu_device *device, gpuc_cu_route *route,
                                                     gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_find_libclc(const gpuc_cu_device *device, gpuc_cu_route *route,
                                              gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_find_comgr(const gpuc_cu_device *device, gpuc_cu_route *route,
                                             gpuc_log *log);

/* Appends the source, after OpenCL C that has its work-item functions read GPUC_RANGE_VARIABLE. */
GPUC_INTERNAL void gpuc_cu_put_ranged_source(gpuc_text *source, const gpuc_program_desc *desc);

/* The device's route, which is looked for the first time. */
GPUC_INTERNAL gpuc_cu_route *gpuc_cu_find_route(gpuc_cu_device *device);
/* By that route, through the cache. A hit loads no compiler. */
GPUC_INTERNAL gpuc_status gpuc_cu_compile_opencl(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                                 gpuc_text *code, gpuc_log *log);
/* Appends a user's PTX, marked so that the driver's own cache answers for it only when ours would. */
GPUC_INTERNAL void gpuc_cu_put_marked_ptx(const gpuc_program_desc *desc, gpuc_text *code);

/* HIP cannot size a `local` parameter, so a kernel that has one is launched through another, named with this
 * prefix, that takes addresses as `uint`. */
#define GPUC_CU_WRAPPER "gpuc_with_locals_"

#endif
