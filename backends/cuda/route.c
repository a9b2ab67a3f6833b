/* Chooses a device's OpenCL C compiler, and holds what the two that are built on clang share. */
#include "backends/cuda/compile.h"
#include "src/compile/workarounds.h"

#include <string.h>

void gpuc_cu_put_ranged_source(gpuc_text *source, const gpuc_program_desc *desc)
{
    /* The variable is weak so that the compiler does not take its zeros for granted. OpenCL C 1.1 has no
     * `static`. */
    gpuc_text_put(
        source,
        "__attribute__((weak, visibility(\"protected\"))) __constant ulong " GPUC_RANGE_VARIABLE
        "[10] = {0};\n"
        "#define GPUC_QUERY inline __attribute__((always_inline))\n"
        "#define GPUC_RANGE(at, beyond) (gpuc_d < 3 ? " GPUC_RANGE_VARIABLE "[at + gpuc_d] : beyond)\n"
        "GPUC_QUERY uint gpuc_work_dim(void) { return (uint)" GPUC_RANGE_VARIABLE "[9]; }\n"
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

/* Returns whether it found the vendor's own compiler. */
static bool gpuc_cu_search_route(const gpuc_cu_device *device, gpuc_cu_route *route)
{
    const gpuc_cu_vendor *vendor = device->driver->vendor;
    gpuc_text_log log = gpuc_new_text_log();
    gpuc_text_printf(&log.text, "OpenCL C needs %s\n", vendor->opencl_advice);
    route->status = GPUC_ABSENT;
    for (size_t i = 0; i < GPUC_COUNT_OF(vendor->routes) && vendor->routes[i] && route->status == GPUC_ABSENT;
         i++) {
        route->kind = vendor->routes[i];
        route->status = route->kind->find(device, route, &log.log);
    }
    gpuc_text_free(&route->problem);
    route->problem = log.text;
    return !route->status && route->kind == vendor->routes[0];
}

/* An empty entry in the cache says that the vendor's own compiler works, which spares loading it. */
gpuc_cu_route *gpuc_cu_find_route(gpuc_cu_device *device)
{
    if (device->route) return device->route;
    device->route = GPUC_NEW(gpuc_cu_route, 1);
    device->route->kind = device->driver->vendor->routes[0];
    if (gpuc_is_verbatim()) {
        device->route->status = GPUC_ABSENT;
        device->route->problem =
            gpuc_new_text("OpenCL C runs here only once it is rewritten, which --verbatim forbids\n");
        return device->route;
    }
    gpuc_cache_entry entry;
    if (!gpuc_cache_lookup(&entry, &device->cache, NULL, "route") &&
        gpuc_cu_search_route(device, device->route))
        gpuc_cache_save(&entry);
    gpuc_cache_close(&entry, NULL, NULL);
    return device->route;
}

static void gpuc_cu_mark_ptx(gpuc_text *code)
{
    gpuc_text_truncate(code, strlen(gpuc_text_string(code)));
    gpuc_text_printf(code, "\n// %s\n", gpuc_new_salt().option);
}

static gpuc_status gpuc_cu_run_route(gpuc_cu_device *device, const gpuc_program_desc *desc, gpuc_text *code,
                                     gpuc_log *log)
{
    gpuc_cu_route *route = device->route;
    const char *name = route->kind->name;
    if (!route->compile && !gpuc_cu_search_route(device, route)) {
        gpuc_text_printf(&route->problem, "%s worked in an earlier run, and now does not\n", name);
        log->print(log, "%s", route->problem.data);
        return route->status = GPUC_BROKEN;
    }
    const gpuc_status status = route->compile(device, desc, code, log);
    if (!status && device->driver->vendor->quirks & GPUC_CU_COMPILES_PTX) gpuc_cu_mark_ptx(code);
    return status;
}

gpuc_status gpuc_cu_compile_opencl(gpuc_cu_device *device, const gpuc_program_desc *desc, gpuc_text *code,
                                   gpuc_log *log)
{
    gpuc_cache_entry entry;
    gpuc_status status = GPUC_OK;
    if (!gpuc_cache_lookup(&entry, &device->cache, desc, device->route->kind->name)) {
        status = gpuc_cu_run_route(device, desc, &entry.code, &entry.notes.log);
        if (!status) gpuc_cache_save(&entry);
    }
    gpuc_cache_close(&entry, code, log);
    return status;
}

void gpuc_cu_put_marked_ptx(const gpuc_cu_device *device, const gpuc_program_desc *desc, gpuc_text *code)
{
    gpuc_cache_entry entry;
    if (!gpuc_cache_lookup(&entry, &device->cache, desc, "PTX")) {
        gpuc_text_put(&entry.code, desc->code + (gpuc_starts_with(desc->code, "\xef\xbb\xbf") ? 3 : 0));
        gpuc_cu_mark_ptx(&entry.code);
        gpuc_cache_save(&entry);
    }
    gpuc_cache_close(&entry, code, NULL);
}
