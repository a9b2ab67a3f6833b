/* Finding and loading OpenCL drivers, and describing their devices. */
#ifndef GPUC_OPENCL_DRIVER_H
#define GPUC_OPENCL_DRIVER_H

#include "backends/opencl/calls.h"
#include "backends/opencl/quirks.h"
#include "src/base/memory.h"

typedef struct {
    const gpuc_cl_api *api;
    void *library; /* that `api` came from */
    void *platform;
    void *id;

    /* The rest is set by gpuc_cl_examine. */
    bool examined;
    gpuc_device_info info;
    uint32_t quirks;                              /* of gpuc_cl_quirk */
    const char *source_name;                      /* as in gpuc_cl_runtime */
    const char *first_standard, *second_standard; /* as in gpuc_compiler */
    uint32_t version; /* the lower of the device's and the platform's, times ten */
    size_t max_parameter_bytes;
    bool has_compiler;
    bool is_discrete;
    gpuc_clCreateProgramWithIL load_spirv; /* NULL if the device runs none */
    uint32_t spirv_version;                /* the latest that it takes, times ten */
    struct {
        gpuc_clSharedMemAllocINTEL allocate; /* where NULL, shared memory is fine-grained SVM */
        gpuc_clMemBlockingFreeINTEL release;
        gpuc_clSetKernelArgMemPointerINTEL pass;
    } usm;
} gpuc_cl_device;

typedef struct gpuc_cl_driver gpuc_cl_driver;
struct gpuc_cl_driver {
    gpuc_cl_api api;
    GPUC_LIST(gpuc_cl_device) devices;
    gpuc_cl_driver *previous;
};

GPUC_INTERNAL void gpuc_cl_list_drivers(void (*found)(void *listener, const char *driver), void *listener);
GPUC_INTERNAL gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                       gpuc_log *log);
/* An extension function of the device's platform, or NULL. */
GPUC_INTERNAL gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name);
#define GPUC_CL_EXTENSION(device, name) ((gpuc_cl##name)gpuc_cl_extension(device, "cl" #name))

/* Sets an environment variable for the length of a call. The second takes what the first returned. */
GPUC_INTERNAL char *gpuc_cl_swap_variable(const char *name, const char *value);
GPUC_INTERNAL void gpuc_cl_restore_variable(const char *name, char *saved);

GPUC_INTERNAL gpuc_status gpuc_cl_examine(gpuc_cl_device *device, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_describe(void *driver, uint32_t device, gpuc_device_info *info,
                                           gpuc_log *log);

#endif
