/* Chooses a device's OpenCL C compiler, and holds what the two that are built on clang share. */
#include "backends/cuda/compile.h"
#include "backends/cuda/ptx.h"
#include "src/base/log.h"

void gpuc_cu_put_ranged_source(gpuc_text *source, const gpuc_program_desc *desc)
{
    /* The variable is weak so that the compiler does not take its zeros for granted. */
    gpuc_text_put(
        source,
        "__attribute__((weak, visibility(\"protected\"))) __constant ulong " GPUC_CU_RANGE_VARIABLE
        "[10] = {0};\n"
        "#define GPUC_QUERY static inline __attribute__((unused, always_inline))\n"
        "#define GPUC_RANGE(at, beyond) (gpuc_d < 3 ? " GPUC_CU_RANGE_VARIABLE "[at + gpuc_d] : beyond)\n"
        "GPUC_QUERY uint gpuc_work_dim(void) { return (uint)" GPUC_CU_RANGE_VARIABLE "[9]; }\n"
        "GPUC_QUERY size_t gpuc_local_size(uint gpuc_d) { return gpuc_d < 3 ? get_local_size(gpuc_d) : 1; }\n"
        "GPUC_QUERY size_t gpuc_num_groups(uint gpuc_d) { return GPUC_RANGE(6, 1); }\n"
        "GPUC_QUERY size_t gpuc_group_id(uint gpuc_d) { return GPUC_RANGE(0, 0) + get_group_id(gpuc_d); }\n"
        "GPUC_QUERY size_t gpuc_global_size(uint gpuc_d) { return GPUC_RANGE(6, 1) * "
        "gpuc_local_size(gpuc_d); }\n"
        "GPUC_QUERY size_t gpuc_global_offset(uint gpuc_d) {\n"
        "    return GPUC_RANGE(3, 0) - GPUC_RANGE(0, 0) * get_local_size(gpuc_d); }\n"
        "GPUC_QUERY size_t gpuc_global_id(uint gpuc_d) {\n"
        "    return GPUC_RANGE(3, 0) + get_group_id(gpuc_d) * get_local_size(gpuc_d) + get_local_id(gpuc_d); "
        "}\n"
        "#define GPUC_INDEX(d) (gpuc_global_id(d) - gpuc_global_offset(d))\n"
        "GPUC_QUERY size_t gpuc_global_linear_id(void) {\n"
        "    return (GPUC_INDEX(2) * gpuc_global_size(1) + GPUC_INDEX(1)) * gpuc_global_size(0) + "
        "GPUC_INDEX(0); }\n"
        "GPUC_QUERY size_t gpuc_local_linear_id(void) {\n"
        "    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
        "get_local_id(0); }\n");
    static const char *const queries[] = {"work_dim",  "local_size",       "num_groups",
                                          "group_id",  "global_size",      "global_offset",
                                          "global_id", "global_linear_id", "local_linear_id"};
    for (size_t i = 0; i < GPUC_COUNT_OF(queries); i++)
        gpuc_text_printf(source, "#define get_%s gpuc_%s\n", queries[i], queries[i]);
    gpuc_text_append(source, desc->code, desc->size);
}

gpuc_cu_route *gpuc_cu_find_route(gpuc_cu_device *device)
{
    if (device->route) return device->route;
    gpuc_cu_route *route = device->route = GPUC_NEW(gpuc_cu_route, 1);
    gpuc_text_log log = gpuc_new_text_log();
    const bool hip = device->driver->hip;
    gpuc_text_printf(&log.text, "OpenCL C needs %s\n",
                     hip ? "comgr, which comes with ROCm"
                         : "NVIDIA's OpenCL driver, or else clang and libclc");
    route->status = (hip ? gpuc_cu_find_comgr : gpuc_cu_find_nvidia_opencl)(device, route, &log.log);
    if (!hip && route->status == GPUC_ABSENT) route->status = gpuc_cu_find_libclc(device, route, &log.log);
    route->problem = log.text;
    return route;
}
