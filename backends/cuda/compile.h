/* From source to the bytes that the driver loads. Nothing here needs a context or a running device. */
#ifndef GPUC_CUDA_COMPILE_H
#define GPUC_CUDA_COMPILE_H

#include "backends/cuda/device.h"
#include "src/compile/code_object.h"

/* Adds a new salt, the source's folder if wanted, and the user's options, as words. */
GPUC_INTERNAL gpuc_status gpuc_cu_option_words(const gpuc_program_desc *desc, bool with_folder,
                                               gpuc_names *words, gpuc_log *log);

/* CUDA C++ */

/* nvcc or hipcc. */
typedef struct {
    const char *names;   /* of programs that will do, between spaces */
    const char *advice;  /* if it is missing */
    const char *headers; /* what to install if one of the toolkit's headers is */
    /* Appends the options that make code for the device, and keep any PTX in `scratch`. They end with what
     * goes before the path of a response file for the preprocessor. */
    void (*put_options)(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc, const char *scratch,
                        gpuc_text *options);
} gpuc_cu_offline;

/* NVRTC or hipRTC, as chosen for one device. */
struct gpuc_cu_rtc {
    gpuc_cu_rtc_calls calls;
    gpuc_status status;
    gpuc_text remarks; /* why there is none; or a note, if it is not the one that the user named */
    gpuc_text target;  /* as an option */
    gpuc_names includes;
    const gpuc_cu_offline *offline;
};

/* The value of the last option that has one of the names, which spaces separate. It is empty if none has. */
typedef struct {
    char text[256];
} gpuc_cu_value;
GPUC_INTERNAL gpuc_cu_value gpuc_cu_option_value(const char *options, const char *names);
/* The architecture that the options name, such as "sm_90a". */
#define GPUC_CU_NAMED_TARGET(options) gpuc_cu_option_value(options, "-arch --gpu-architecture --offload-arch")

/* Templates are instantiated for each of `names`. `symbols` gets one for each name, which is empty where the
 * compiler cannot tell. It may be NULL. */
GPUC_INTERNAL gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                              const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                              gpuc_log *log);
/* That code ends with a NUL and the PTX that it was made from, or is that PTX. This gives it: "" on HIP. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED const char *gpuc_cu_ptx_of(const gpuc_text *code);
/* Whether the PTX calls CUDA's device runtime, under its names since version 12 or before it. */
#define GPUC_CU_NEEDS_LINKER(ptx) (strstr(ptx, " __cudaCDP") || strstr(ptx, " cudaLaunchDevice"))

/* Sets the parameters' type names and pointees from a list of C++ types, if it has one for each. Returns
 * where the list ends. */
GPUC_INTERNAL const char *gpuc_cu_set_types(gpuc_code_kernel *kernel, const char *types);

/* What any working compiler takes. */
#define GPUC_CU_TRIAL "__global__ void empty() {}\n"
/* Adds the target and the version of C++, unless the user's options, which are among the words, name them. */
GPUC_INTERNAL void gpuc_cu_add_defaults(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                        gpuc_names *words);
/* NVIDIA's compilers write a place as "file(5):". This prints it as all others do: "file:5:". */
GPUC_INTERNAL void gpuc_cu_print_errors(const char *errors, gpuc_log *log);
GPUC_INTERNAL gpuc_cu_rtc *gpuc_cu_find_rtc(const gpuc_cu_device *device, gpuc_cu_search *search);
/* Fills the entry with the code, a symbol for each name as its facts, and the notes. */
GPUC_INTERNAL gpuc_status gpuc_cu_run_rtc(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                          const gpuc_names *names, gpuc_cache_entry *entry);
/* Fills `code`, and saves it in the cache under `what`. GPUC_ABSENT says what to install. */
GPUC_INTERNAL gpuc_status gpuc_cu_compile_offline(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                                  const gpuc_names *names, const char *what, gpuc_text *code,
                                                  gpuc_log *log);
/* Appends what that saved, if it still holds. */
GPUC_INTERNAL bool gpuc_cu_recall_offline(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                          const char *what, gpuc_text *code);

/* OpenCL C */

/* OpenCL C reads what CUDA and HIP do not tell a kernel from GPUC_RANGE_VARIABLE, whose words are in the
 * order of NVIDIA's %envreg registers. A range too large for one grid is launched in parts. */
typedef struct {
    uint64_t first_group[3]; /* of this part */
    uint64_t first_id[3];    /* of this part, with the range's offset */
    uint64_t groups[3];      /* of the whole range */
    uint64_t dimensions;
} gpuc_cu_range;

/* How the name of a kernel's wrapper starts: see GPUC_CU_WRAPS_LOCALS. */
#define GPUC_CU_WRAPPER "gpuc_with_locals_"

/* What every OpenCL C compiler here has. */
#define GPUC_CU_EXTENSIONS                                                        \
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics " \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "       \
    "cl_khr_local_int32_extended_atomics"
#define GPUC_CU_INT64_ATOMICS " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"

/* A route is a way to compile OpenCL C for CUDA or HIP. */
struct gpuc_cu_route_kind {
    const char *name;
    /* Sets the route's `compile` and `compiler`, or says why it cannot. */
    gpuc_status (*find)(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log);
    const char *extensions;
    uint32_t version;
    uint32_t capabilities; /* beyond those that every device has */
    bool has_signed_ids;   /* its code reads the range as 32-bit integers */
};

/* The route of one device. */
struct gpuc_cu_route {
    const gpuc_cu_route_kind *kind;
    /* NULL while the route is known only from the cache. */
    gpuc_status (*compile)(const gpuc_cu_device *device, const gpuc_program_desc *desc, gpuc_text *code,
                           gpuc_log *log);
    void *compiler;
    bool is_proven;
    gpuc_text note;     /* for each build, if a better compiler is installed and is of no use */
    gpuc_status status; /* of the search for it, and later of its self-test */
    gpuc_text problem;  /* why that is not GPUC_OK */
};

/* Appends the source, after OpenCL C that has its work-item functions read GPUC_RANGE_VARIABLE. */
GPUC_INTERNAL void gpuc_cu_put_ranged_source(gpuc_text *source, const gpuc_program_desc *desc);

/* The device's route. The first call searches for it. */
GPUC_INTERNAL gpuc_cu_route *gpuc_cu_find_route(gpuc_cu_device *device);
/* Compiles by that route, through the cache. A hit loads no compiler. */
GPUC_INTERNAL gpuc_status gpuc_cu_compile_opencl(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                                 gpuc_text *code, gpuc_log *log);
/* Appends a user's PTX, marked so that the driver's own cache answers for it only when gpucheck's would. */
GPUC_INTERNAL void gpuc_cu_put_marked_ptx(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                          gpuc_text *code);

#ifndef GPUCHECK_NO_CUDA
GPUC_INTERNAL const gpuc_cu_vendor *gpuc_cu_nvidia(void);
GPUC_INTERNAL gpuc_status gpuc_cu_find_nvidia_opencl(const gpuc_cu_device *device, gpuc_cu_route *route,
                                                     gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_find_libclc(const gpuc_cu_device *device, gpuc_cu_route *route,
                                              gpuc_log *log);
/* Appends PTX in which a `local` pointer parameter is an offset into dynamic shared memory, and which has no
 * kernels that take images. False, with the reason, if the text uses such a pointer or %envreg otherwise. */
GPUC_INTERNAL bool gpuc_cu_adapt_ptx(const char *ptx, gpuc_text *adapted, gpuc_log *log);
#endif

#ifndef GPUCHECK_NO_HIP
GPUC_INTERNAL const gpuc_cu_vendor *gpuc_cu_amd(void);
GPUC_INTERNAL gpuc_status gpuc_cu_find_comgr(const gpuc_cu_device *device, gpuc_cu_route *route,
                                             gpuc_log *log);
/* On Windows, appends each name that a library of AMD's SDK may have, such as hiprtc0604.dll. The runtime
 * comes with the display driver, so their minor versions often differ. */
GPUC_INTERNAL void gpuc_cu_put_sdk_names(gpuc_text *files, const char *stem, int major);
#endif

#endif
