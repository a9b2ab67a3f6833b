#include "backends/opencl/quirks.h"

#include <string.h>

const gpuc_cl_runtime *gpuc_cl_runtime_of(const gpuc_device_info *info, bool reports_variables)
{
    static const gpuc_cl_runtime runtimes[] = {
        /* PoCL 3.1 on a CPU. Under CL2.0 it has no vload for named address spaces without that macro. */
        {"Portable Computing Language",
         GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_PRIVATE_VARIABLES | GPUC_CL_COMPILES_ON_EXPORT |
             GPUC_CL_HOLDS_VIEWS,
         NULL, "-cl-std=CL2.0 -D__opencl_c_named_address_space_builtins=1"},
        /* PoCL 7.1 */
        {"Portable Computing Language",
         GPUC_CL_EXPORT_SPOILS_VARIABLES | GPUC_CL_COMPILES_ON_EXPORT | GPUC_CL_HOLDS_VIEWS, NULL, NULL},
        /* 21.10 reports 1.2. It builds CL2.0 and cannot run generic pointers, and CL3.0 needs a feature list.
         */
        {"Oclgrind", GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_LOGS_FAULTS | GPUC_CL_NO_SPIRV, "input.cl:",
         "-cl-std=CL3.0 -cl-ext=+__opencl_c_program_scope_global_variables,+__opencl_c_fp64,"
         "+__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_read_write_images"},
        /* 580 */
        {"NVIDIA CUDA",
         GPUC_CL_UNREPORTED_VARIABLES | GPUC_CL_PTX_BINARIES | GPUC_CL_STICKY_WARNINGS |
             GPUC_CL_UNREADABLE_NAMES | GPUC_CL_STICKY_SVM,
         "<kernel>:", NULL},
        /* 22.3 */
        {"Clover", GPUC_CL_NO_IMAGES, NULL, NULL},
        /* 22.3 has the quirk, and 26.2 the name. */
        {"rusticl", GPUC_CL_LATE_EVENTS, "input.cl:", NULL},
        {NULL, 0, NULL, NULL}};
    const bool may_be_old_pocl = info->kind == GPUC_DEVICE_CPU && !reports_variables;
    const gpuc_cl_runtime *runtime = may_be_old_pocl ? runtimes : runtimes + 1;
    while (runtime->platform && strcmp(runtime->platform, info->platform) != 0)
        runtime++;
    return runtime;
}

/* Oclgrind numbers a line as #line says, and finds its text by counting line feeds. So the lines up to the
 * first #line end in carriage returns, which only the compiler counts. */
void gpuc_cl_put_quotable(gpuc_text *out, const char *source)
{
    const char *line = strstr(source, "#line 1 \""), *body = line ? strchr(line, '\n') + 1 : source;
    for (; source < body; source++)
        gpuc_text_append(out, *source == '\n' ? "\r" : source, 1);
    /* The space keeps the last carriage return from pairing with a line feed. */
    gpuc_text_printf(out, "%s%s", *body == '\n' ? " " : "", body);
}

/* A quote of line 1 starts with those lines, which are left out here. */
void gpuc_cl_put_faults(const char *entries, size_t size, gpuc_log *log)
{
    gpuc_text text = GPUC_ZEROED;
    size_t line_start = 0;
    for (size_t i = 0; i < size; i++) {
        if (entries[i] == '\r' && i + 1 < size && entries[i + 1] != '\n')
            gpuc_text_truncate(&text, line_start + strspn(gpuc_text_string(&text) + line_start, " \t"));
        else
            gpuc_text_append(&text, entries + i, 1);
        if (entries[i] == '\n') line_start = text.size;
    }
    log->print(log, "Oclgrind reports:%s", gpuc_text_string(&text));
    gpuc_text_free(&text);
}
