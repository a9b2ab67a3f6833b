#include "backends/opencl_core/quirks.h"
#include "src/compile/workarounds.h"
#include "src/os/system.h"

#include <string.h>

gpuc_cl_runtime gpuc_cl_runtime_of(const gpuc_device_info *info, bool reports_variables)
{
    static const char pocl_data[] =
        "../share/pocl ../share/pocl/include ../../share/pocl ../../share/pocl/include";
    static const gpuc_cl_runtime runtimes[] = {
        /* PoCL 3.1 on a CPU. Under CL2.0 it has no vload for named address spaces without that macro. */
        {"Portable Computing Language",
         GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_PRIVATE_VARIABLES | GPUC_CL_COMPILES_ON_EXPORT |
             GPUC_CL_HOLDS_VIEWS,
         NULL, "-cl-std=CL2.0 -D__opencl_c_named_address_space_builtins=1", pocl_data},
        /* PoCL 7.1 */
        {"Portable Computing Language",
         GPUC_CL_EXPORT_SPOILS_VARIABLES | GPUC_CL_COMPILES_ON_EXPORT | GPUC_CL_HOLDS_VIEWS, NULL, NULL,
         pocl_data},
        /* 21.10 builds CL2.0 but cannot run generic pointers, and CL3.0 needs a list of features. */
        {"Oclgrind", GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_NO_SPIRV | GPUC_CL_SIMULATES, "input.cl:",
         "-cl-std=CL3.0 -cl-ext=+__opencl_c_program_scope_global_variables,+__opencl_c_fp64,"
         "+__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_read_write_images",
         NULL},
        /* Driver 580 */
        {"NVIDIA CUDA",
         GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_PTX_BINARIES | GPUC_CL_STICKY_WARNINGS |
             GPUC_CL_UNREADABLE_NAMES | GPUC_CL_STICKY_SVM,
         "<kernel>:", NULL, NULL},
        /* Mesa 22.3 */
        {"Clover", GPUC_CL_NO_IMAGES, NULL, NULL, NULL},
        /* Mesa 22.3 has the late events, and 26.2 ignores #line. */
        {"rusticl", GPUC_CL_LATE_EVENTS, "input.cl:", NULL, NULL},
        {NULL, 0, NULL, NULL, NULL}};
    const bool may_be_old_pocl = info->kind == GPUC_DEVICE_CPU && !reports_variables;
    const gpuc_cl_runtime *runtime = may_be_old_pocl ? runtimes : runtimes + 1;
    while (runtime->platform && strcmp(runtime->platform, info->platform) != 0)
        runtime++;
    gpuc_cl_runtime found = *runtime;
    /* These two quirks only describe the driver. All the others work round its faults. */
    if (gpuc_is_verbatim()) found.quirks &= GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_SIMULATES;
    return found;
}

/* This comes before a driver is loaded, when its platform is not known. Mesa reads its variables only at the
 * first build, so they all stay set. */
void gpuc_cl_direct_caches(const char *folder)
{
    static const struct {
        const char *folder, *on_or_off, *off;
    } caches[] = {{"POCL_CACHE_DIR", "POCL_KERNEL_CACHE", "0"},
                  {"MESA_SHADER_CACHE_DIR", "MESA_SHADER_CACHE_DISABLE", "true"},
                  {"CUDA_CACHE_PATH", "CUDA_CACHE_DISABLE", "1"},
                  {"NEO_CACHE_DIR", "NEO_CACHE_PERSISTENT", "0"}};
    for (size_t i = 0; i < GPUC_COUNT_OF(caches); i++)
        gpuc_os_set_variable(folder ? caches[i].folder : caches[i].on_or_off,
                             folder ? folder : caches[i].off);
}
