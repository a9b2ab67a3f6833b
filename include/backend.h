/* The contract between gpucheck and a vendor API. Built-in backends and plug-ins fill the same table,
 * gpuc_backend. Tests use a few of its types too: capabilities, device and kernel info, image formats,
 * samplers, languages and cache preferences.
 *
 * For every slot:
 * - It runs in a worker process, except list_drivers. Calls come one at a time, from any thread, and the
 *   context that owns their handles has been activated on that thread.
 * - It returns GPUC_OK only if every vendor call that it made succeeded. Otherwise it writes the cause to
 *   `log`, naming the vendor's call and error, and leaves nothing to release.
 * - It copies what it keeps of its arguments. What it returns lives as long as the handle that it describes.
 * - It is required, unless it says what NULL means. */
#ifndef GPUC_INCLUDE_BACKEND_H
#define GPUC_INCLUDE_BACKEND_H

#include "include/log.h"

/* The version of this contract, which goes up with every change to its layout or meaning. A plug-in that was
 * built for version 1 still loads. */
#define GPUC_BACKEND_VERSION 2

/* What a slot returns. */
typedef enum {
    GPUC_OK,
    GPUC_ABSENT,   /* no such library, hardware, compiler or feature: a skip. Say what to install */
    GPUC_REJECTED, /* the request is at fault and the device is sound: the test fails */
    GPUC_BROKEN    /* the driver failed or its state is unknown: the test fails and the worker is replaced */
} gpuc_status;

/* Devices */

/* What a kernel built with no options can use, and what the backend can do. */
typedef enum {
    GPUC_FP16 = 1 << 0, /* arithmetic on half; loads and stores of it need nothing */
    GPUC_FP64 = 1 << 1,
    GPUC_INT64 = 1 << 2,
    GPUC_INT64_ATOMICS = 1 << 3,
    GPUC_DENORMALS = 1 << 4, /* for float */
    GPUC_IMAGES = 1 << 5,
    GPUC_DEVICE_GLOBALS = 1 << 6,
    GPUC_LINEAR_IDS = 1 << 7, /* get_global_linear_id and get_local_linear_id */
    GPUC_SUB_GROUPS = 1 << 8,
    GPUC_UNEVEN_GROUPS = 1 << 9,  /* a group size that does not divide the range */
    GPUC_SHARED_MEMORY = 1 << 10, /* one address for host and device */
    GPUC_CACHE_PREFERENCE = 1 << 11,
    GPUC_COOPERATIVE = 1 << 12, /* launches whose groups all run at once */
    GPUC_CLUSTERS = 1 << 13     /* of groups */
} gpuc_capability;

/* What sort of processor a device is. */
typedef enum { GPUC_DEVICE_OTHER, GPUC_DEVICE_CPU, GPUC_DEVICE_GPU } gpuc_device_kind;

/* A device's names and limits. The backend gets it zeroed, with empty strings. Version numbers are times ten:
 * 12 is 1.2. */
typedef struct {
    const char *id;      /* "cuda:0"; gpucheck sets it */
    const char *backend; /* "cuda"; gpucheck sets it */
    const char *name;
    const char *vendor;
    const char *platform;
    const char *driver_version;
    const char *api_version; /* as the driver words it */
    gpuc_device_kind kind;
    uint32_t compute_units;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t local_memory_bytes;
    uint64_t max_group_items;
    uint64_t max_group_size[3];
    uint32_t view_alignment; /* in bytes, a power of two: what the offset of a view must be a multiple of */

    /* The rest may wait for describe_features. */
    uint32_t capabilities;     /* of gpuc_capability */
    uint32_t opencl_c_version; /* the lowest of language, device and platform; 0 with no such compiler */
    const char *extensions;    /* OpenCL C's, between spaces */
    const char *platform_extensions; /* between spaces */
    const char *opencl_c_features;   /* "__opencl_c_int64" and the like; empty before OpenCL 3.0 */
} gpuc_device_info;

/* Which driver to open, and how. */
typedef struct {
    const char *driver;  /* a name from list_drivers; NULL for all that the vendor's loader finds */
    const char *library; /* the user's own library file, to load in place of the usual one; or NULL */
    bool validate;       /* turn on the vendor's validation layer, if it has one */
    bool verbatim;       /* give the driver just what the test wrote, and work round none of its faults */
} gpuc_driver_desc;

/* Memory */

/* Who can reach an allocation. */
typedef enum {
    GPUC_MEMORY_DEVICE,
    GPUC_MEMORY_SHARED, /* needs GPUC_SHARED_MEMORY; the host may touch it while the queues are idle */
    GPUC_MEMORY_STAGING /* host memory that transfers are fastest with; GPUC_ABSENT if malloc's is as good */
} gpuc_memory_kind;

/* Which end of an allocation touches a fence: a wide stretch of addresses that no kernel can use. */
typedef enum { GPUC_FENCE_AFTER, GPUC_FENCE_BEFORE } gpuc_fence;

/* Why a kernel has broken the device. */
typedef enum { GPUC_FAULT_UNKNOWN, GPUC_FAULT_UNMAPPED, GPUC_FAULT_MISALIGNED } gpuc_fault_kind;

/* A part of an allocation. */
typedef struct {
    void *memory;
    size_t offset;
    size_t bytes; /* never 0 */
} gpuc_region;

/* Which way a copy of an image or a variable goes. */
typedef enum { GPUC_FROM_REGION, GPUC_TO_REGION } gpuc_direction;

/* The channels of an image's pixel. This enum and the next three have OpenCL's numbers. */
typedef enum {
    GPUC_CHANNELS_R = 0x10B0,
    GPUC_CHANNELS_A,
    GPUC_CHANNELS_RG,
    GPUC_CHANNELS_RA,
    GPUC_CHANNELS_RGB,
    GPUC_CHANNELS_RGBA,
    GPUC_CHANNELS_BGRA,
    GPUC_CHANNELS_ARGB,
    GPUC_CHANNELS_INTENSITY,
    GPUC_CHANNELS_LUMINANCE,
    GPUC_CHANNELS_RX,
    GPUC_CHANNELS_RGX,
    GPUC_CHANNELS_RGBX
} gpuc_channels;

/* How each channel is stored. */
typedef enum {
    GPUC_SNORM_INT8 = 0x10D0,
    GPUC_SNORM_INT16,
    GPUC_UNORM_INT8,
    GPUC_UNORM_INT16,
    GPUC_UNORM_SHORT_565,
    GPUC_UNORM_SHORT_555,
    GPUC_UNORM_INT_101010,
    GPUC_SIGNED_INT8,
    GPUC_SIGNED_INT16,
    GPUC_SIGNED_INT32,
    GPUC_UNSIGNED_INT8,
    GPUC_UNSIGNED_INT16,
    GPUC_UNSIGNED_INT32,
    GPUC_HALF_FLOAT,
    GPUC_FLOAT
} gpuc_channel_type;

/* What a sampler gives outside the image. */
typedef enum {
    GPUC_ADDRESS_NONE = 0x1130,
    GPUC_ADDRESS_CLAMP_TO_EDGE,
    GPUC_ADDRESS_CLAMP,
    GPUC_ADDRESS_REPEAT,
    GPUC_ADDRESS_MIRRORED_REPEAT
} gpuc_addressing;

/* What a sampler gives between pixels. */
typedef enum { GPUC_FILTER_NEAREST = 0x1140, GPUC_FILTER_LINEAR } gpuc_filtering;

/* How an image's pixels are laid out. A plug-in of version 1 gets only the first. */
typedef enum {
    GPUC_SHAPE_2D,
    GPUC_SHAPE_1D,
    GPUC_SHAPE_3D,
    GPUC_SHAPE_1D_ARRAY, /* `height` counts its layers */
    GPUC_SHAPE_2D_ARRAY, /* `depth` does */
    GPUC_SHAPE_BUFFER    /* one row, whose pixels are those of `memory` */
} gpuc_image_shape;

/* An image. Its size is in pixels, and is 1 in each dimension that its shape lacks. */
typedef struct {
    gpuc_channels channels;
    gpuc_channel_type channel_type;
    size_t width, height;
    size_t depth; /* 0 counts as 1 */
    gpuc_image_shape shape;
    void *memory; /* a view or a whole allocation, which outlasts the image */
} gpuc_image_desc;

/* A sampler. With `normalized`, coordinates run from 0 to 1. */
typedef struct {
    bool normalized;
    gpuc_addressing addressing;
    gpuc_filtering filtering;
} gpuc_sampler_desc;

/* Programs */

/* What a source is written in. */
typedef enum {
    GPUC_OPENCL_C,
    GPUC_CUDA_CPP,
    GPUC_SPIRV,
    GPUC_PTX,
    GPUC_CUBIN,
    GPUC_HSACO,
    GPUC_OPENCL_BINARY /* one driver's own, as CL_PROGRAM_BINARIES gives it */
} gpuc_language;

/* What to build. */
typedef struct {
    gpuc_language language;
    const char *code; /* a NUL follows it. OpenCL C and CUDA C++ open with a #line that names the source */
    size_t size;
    const char *options; /* the user's, never NULL; double quotes keep spaces in a word */
    const char *folder;  /* absolute, where #include "..." looks first; it may hold spaces; or NULL */
} gpuc_program_desc;

/* What a kernel's parameter takes. */
typedef enum {
    GPUC_PARAMETER_UNKNOWN, /* anything of the right size fits */
    GPUC_PARAMETER_BUFFER,
    GPUC_PARAMETER_LOCAL,
    GPUC_PARAMETER_INTEGER,
    GPUC_PARAMETER_REAL,
    GPUC_PARAMETER_BYTES, /* a struct or a vector */
    GPUC_PARAMETER_IMAGE,
    GPUC_PARAMETER_SAMPLER
} gpuc_parameter_kind;

/* A kernel's parameter, seen through typedefs as far as the backend can. */
typedef struct {
    gpuc_parameter_kind kind;
    size_t size;      /* of a value; 0 if unknown */
    const char *name; /* or NULL */
    const char *type; /* as the source spells it, or NULL */
} gpuc_parameter;

/* What lies behind a parameter that takes a buffer. */
typedef struct {
    gpuc_parameter_kind kind; /* integer or real, also for a vector of them; else unknown */
    size_t size;              /* of one such number */
    bool is_const;            /* the kernel promises not to write there */
    bool is_bfloat;           /* a real of 2 bytes is bfloat16, not half */
} gpuc_pointee;

/* A kernel's parameters and limits. The backend gets it zeroed. */
typedef struct {
    size_t parameter_count;
    const gpuc_parameter *parameters; /* NULL if not even the count is known */
    uint64_t max_group_items;
    uint64_t required_group[3]; /* zeros if the kernel names none */
    uint64_t group_multiple;    /* the warp or SIMD width; 0 if unknown */
    uint64_t local_bytes;       /* declared in the kernel */
    uint64_t private_bytes;
    uint32_t registers;           /* 0 if unknown */
    uint64_t cluster[3];          /* groups in a cluster; zeros if the kernel names none */
    const gpuc_pointee *pointees; /* one for each parameter, or NULL */
} gpuc_kernel_info;

/* A kernel that a test made. Both handles are released as usual, and the test keeps the vendor's own. */
typedef struct {
    void *program, *kernel;
    const char *name;
    gpuc_language language; /* a binary one */
} gpuc_adopted_kernel;

/* How to divide on-chip memory between local memory and the L1 cache. */
typedef enum { GPUC_PREFER_NONE, GPUC_PREFER_LOCAL, GPUC_PREFER_L1, GPUC_PREFER_EQUAL } gpuc_cache_preference;

/* Launches */

/* How an argument reaches the kernel. */
typedef enum {
    GPUC_PASS_VALUE,  /* `size` bytes at `value` */
    GPUC_PASS_MEMORY, /* `handle` is a view or a whole allocation; NULL for null. If `size` is not 0, it is
                         the test's own, and may be any handle or address that the API has */
    GPUC_PASS_SHARED, /* `handle` is an address inside shared or addressed memory */
    GPUC_PASS_LOCAL,  /* `size` bytes. CUDA C++ has no such parameter: it is then an extra last argument,
                         and sizes `extern __shared__` */
    GPUC_PASS_IMAGE,
    GPUC_PASS_SAMPLER
} gpuc_passing;

/* One argument, as the backend gets it. */
typedef struct {
    gpuc_passing passing;
    void *handle;
    const void *value;
    size_t size;
} gpuc_launch_argument;

/* What to launch. Unused dimensions have a size and group of 1 and an offset of 0. */
typedef struct {
    uint32_t dimensions;
    uint64_t size[3];  /* work-items, each at least 1; exactly this many must run */
    uint64_t group[3]; /* divides `size` unless GPUC_UNEVEN_GROUPS; zeros only with `chooses_groups` */
    uint64_t offset[3];
    const gpuc_launch_argument *arguments; /* already checked against gpuc_kernel_info */
    size_t argument_count;
    bool cooperative;    /* needs GPUC_COOPERATIVE */
    uint64_t cluster[3]; /* groups in a cluster, or zeros; needs GPUC_CLUSTERS */
} gpuc_launch_desc;

/* Changes to the way that a launch runs, none of which a sound kernel can notice. */
typedef struct {
    bool holds_items, holds_groups; /* so that they run in turn, in a fixed order */
    bool last_goes_first;
    bool fills_local;     /* as a group starts */
    uint32_t local_bytes; /* its four bytes are the filling, each eight times over; never all ones */
} gpuc_disturbance;

/* What a handle that is given to `release` or `native` stands for. */
typedef enum {
    GPUC_HANDLE_DEVICE, /* for `native` only, and the handle is a context */
    GPUC_HANDLE_CONTEXT,
    GPUC_HANDLE_QUEUE,
    GPUC_HANDLE_MEMORY,
    GPUC_HANDLE_SHARED_MEMORY,
    GPUC_HANDLE_STAGING_MEMORY,
    GPUC_HANDLE_VIEW,
    GPUC_HANDLE_IMAGE,
    GPUC_HANDLE_SAMPLER,
    GPUC_HANDLE_PROGRAM,
    GPUC_HANDLE_KERNEL,
    GPUC_HANDLE_PLATFORM /* as GPUC_HANDLE_DEVICE */
} gpuc_handle_kind;

struct gpuc_cache_scope; /* private */

/* The table that a backend fills. */
typedef struct {
    uint32_t version;    /* GPUC_BACKEND_VERSION; first in every version */
    const char *name;    /* lower case; device ids are "name:0" and up */
    bool chooses_groups; /* the driver picks a group size where the test gives none */

    /* Names the drivers that can be opened apart, so that one's crash spares the others. It runs in the
     * supervisor and must load nothing. NULL, or no name, means one driver, opened as NULL. */
    void (*list_drivers)(void (*found)(void *listener, const char *driver), void *listener);
    /* Loads the driver for the rest of the process. GPUC_ABSENT, with all that was tried, if there is no
     * library or no hardware behind it, however the vendor spells that. If a named driver opens, users are
     * shown its log, which names the devices that it left out. */
    gpuc_status (*open)(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count, gpuc_log *log);
    /* Fills in `info`. It must be quick, so it makes no context and compiles nothing. */
    gpuc_status (*describe)(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log);
    /* Adds what is slow to find out, once, when a test first asks. NULL if describe gives everything. */
    gpuc_status (*describe_features)(void *context, gpuc_device_info *info, gpuc_log *log);

    /* The primary context is the one that the vendor's own libraries use, where the API has such a thing.
     * GPUC_REJECTED if the device has no room for another just now, as in exclusive-process mode: the worker
     * then waits its turn. */
    gpuc_status (*create_context)(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log);
    /* Makes the context current on the calling thread. NULL if the API has no current context. */
    gpuc_status (*activate)(void *context, gpuc_log *log);
    /* Makes a queue that runs its commands in order. */
    gpuc_status (*create_queue)(void *context, void **queue, gpuc_log *log);
    /* Blocks until all that was queued is done, and reports any of it that failed. */
    gpuc_status (*finish)(void *queue, gpuc_log *log);
    /* The same for all of its queues, those that the user made natively too. NULL if the API cannot. */
    gpuc_status (*finish_context)(void *context, gpuc_log *log);

    /* Contents are undefined. Shared and staging memory's handle is its host address. GPUC_REJECTED if
     * there is no room. */
    gpuc_status (*allocate)(void *context, gpuc_memory_kind kind, size_t bytes, void **memory, gpuc_log *log);
    /* The native handle of part of some device memory. NULL if memory handles are device addresses. */
    gpuc_status (*create_view)(void *context, gpuc_region region, void **view, gpuc_log *log);
    /* These four queue a command on device memory and need not wait: `host` stays valid and untouched
     * until the queue is finished. */
    gpuc_status (*write)(void *queue, gpuc_region to, const void *host, gpuc_log *log);
    gpuc_status (*read)(void *queue, gpuc_region from, void *host, gpuc_log *log);
    gpuc_status (*copy)(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log);
    /* Repeats four bytes; offset and size are multiples of four. If NULL or GPUC_ABSENT, `write` is used. */
    gpuc_status (*fill)(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log);

    /* NULL without GPUC_IMAGES. GPUC_ABSENT for a format or a shape that the device lacks. */
    gpuc_status (*create_image)(void *context, const gpuc_image_desc *desc, void **image, gpuc_log *log);
    gpuc_status (*create_sampler)(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                  gpuc_log *log);
    /* Queues a copy of the whole image, in rows with no padding. */
    gpuc_status (*copy_image)(void *queue, void *image, const gpuc_image_desc *desc, gpuc_direction direction,
                              gpuc_region region, gpuc_log *log);

    /* GPUC_REJECTED, with the compiler's log, means only that a working compiler refused this source or
     * these options. A language or compiler that is missing is GPUC_ABSENT. */
    gpuc_status (*build)(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log);
    /* Called before a later test uses the program, with none of its kernels queued: its variables get their
     * initial values, in this queue's order. Its kernels stay valid. Near free for a program with no
     * variables. It is needed even without GPUC_DEVICE_GLOBALS, as a source may declare them anyway. */
    gpuc_status (*reset_program)(void *queue, void *program, gpuc_log *log);
    /* `name` is as in the source, "ns::sum<float>" too. If there is none, GPUC_REJECTED and a list. */
    gpuc_status (*create_kernel)(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                 gpuc_log *log);
    /* Queues a copy of a whole program-scope variable, which all of the program's kernels share.
     * GPUC_REJECTED if there is none, or if its size is not the region's. NULL without GPUC_DEVICE_GLOBALS.
     * On success, what it logs becomes a note of the test. */
    gpuc_status (*copy_global)(void *queue, void *program, const char *name, gpuc_direction direction,
                               gpuc_region region, gpuc_log *log);
    /* NULL without GPUC_CACHE_PREFERENCE. */
    gpuc_status (*set_cache_preference)(void *kernel, gpuc_cache_preference preference, gpuc_log *log);
    /* Queues a launch. GPUC_REJECTED for a range or an argument that this kernel cannot take. */
    gpuc_status (*launch)(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log);

    /* Called with the queues idle, and on what a handle contains before the handle itself: kernels go before
     * their program, views before their memory, and all else before the context. */
    gpuc_status (*release)(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log);

    /* The vendor's handle for a device, context, queue or kernel, and from version 2 for a program or a
     * platform, or NULL. Those of memory, views, images and samplers are the vendor's own already. */
    void *(*native)(gpuc_handle_kind kind, void *handle);
    /* A vendor function by its exported or extension name, or NULL. */
    gpuc_function (*symbol)(void *context, const char *name);
    /* "CL_INVALID_VALUE" for -30, or NULL. It need last only until the next call. Success is always 0. */
    const char *(*error_name)(void *context, int64_t code);

    /* Starts timing what is queued from here on; with `native`, the test may queue it through the vendor's
     * handle. NULL or GPUC_ABSENT, with nothing in the log: gpucheck uses the host's clock. */
    gpuc_status (*start_clock)(void *queue, bool native, gpuc_log *log);
    /* Follows each start, before the queue is released. Waits for that work, and gives the device's time. */
    gpuc_status (*stop_clock)(void *queue, int64_t *nanoseconds, gpuc_log *log);

    /* Version 1 ends here. */

    /* Allocates device memory that kernels can also be given by address, at any offset. NULL if there are no
     * views. GPUC_ABSENT, with nothing in the log, if the device has none. */
    gpuc_status (*allocate_addressed)(void *context, size_t bytes, void **memory, void **address,
                                      gpuc_log *log);
    /* Forgets what the vendor keeps of a test on this thread, such as its last error. May be NULL. */
    void (*end_test)(void *context);
    /* Gives a built-in backend its part of the compile cache, before any build. A plug-in leaves it NULL. */
    void (*use_cache)(void *driver, uint32_t device, const struct gpuc_cache_scope *scope);
    /* Allocates device memory of just this size, with one end at a fence. With the fence after it, its start
     * is only as aligned as its size. `address` is where kernels see it. NULL, or GPUC_ABSENT with nothing in
     * the log, if the device has no fences, cannot survive a fault, or has no room for another. */
    gpuc_status (*allocate_fenced)(void *context, size_t bytes, gpuc_fence fence, void **memory,
                                   void **address, gpuc_log *log);
    /* Called after GPUC_BROKEN. NULL if a kernel's fault is a signal in the process, or cannot be told. */
    gpuc_fault_kind (*fault_kind)(void *context);
    /* Until end_test, a race that the driver reports is no failure. NULL if it reports none. */
    void (*allow_races)(void *context);

    /* Lets a test's own handle or address serve as device memory of `bytes`, until it is released, which must
     * not free it. `address` is set if kernels take it as GPUC_PASS_SHARED, and it then needs no views. NULL
     * if memory handles are device addresses, which are then used as they are and never released. */
    gpuc_status (*adopt_memory)(void *context, void *memory, size_t bytes, void **address, gpuc_log *log);
    /* As create_kernel, for the vendor's handle of a kernel that a test made. GPUC_REJECTED for one of
     * another context. May be NULL. */
    gpuc_status (*adopt_kernel)(void *context, void *native, gpuc_adopted_kernel *adopted,
                                gpuc_kernel_info *info, gpuc_log *log);
    /* Sets the arguments of the vendor's kernel, for a launch that the test queues. NULL if the API's kernels
     * keep none. */
    gpuc_status (*set_arguments)(void *kernel, const gpuc_launch_argument *arguments, size_t count,
                                 gpuc_log *log);
    /* Waits for the queue, but sets `stalled` and returns once it has made no progress for so long. NULL if
     * nothing can hold a queue back for ever. */
    gpuc_status (*is_stalled)(void *queue, int64_t nanoseconds, bool *stalled, gpuc_log *log);
    /* Comes before each launch of a test's kernel, and makes it run as `how` says, or as written if that is
     * all zeros. With no kernel, it queues work that fills all local memory. GPUC_ABSENT if the kernel is of
     * a kind that cannot be altered, and GPUC_REJECTED if that failed. If NULL, gpucheck alters OpenCL C
     * itself. */
    gpuc_status (*disturb)(void *context, void *queue, void *kernel, const gpuc_launch_desc *desc,
                           const gpuc_disturbance *how, gpuc_log *log);
    /* Fills in those of a kernel's `pointees` that take a compile, once a test needs them. May be NULL. */
    gpuc_status (*find_pointees)(void *kernel, gpuc_log *log);
} gpuc_backend;

/* A plug-in is a shared library that defines this; --plugin=FILE loads it, in workers only. It has gpucheck's
 * types, but cannot call its functions. */
GPUC_API GPUC_EXPORT const gpuc_backend *gpuc_plugin_backend(void);
/* Compiles a backend in. Call it before gpuc_main. */
GPUC_API void gpuc_add_backend(const gpuc_backend *backend);

#endif
