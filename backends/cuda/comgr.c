/* OpenCL C to an AMD code object by comgr, the compiler library under HIP. */
#include "backends/cuda/compile.h"
#include "src/compile/amd_metadata.h"
#include "src/compile/options.h"
#include "src/compile/standards.h"
#include "src/os/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpuc_comgr_calls calls;
    const int *steps;
    gpuc_text target;
} gpuc_comgr;

/* After a call fails, the later ones are left out. */
typedef struct {
    const gpuc_comgr_calls *calls;
    gpuc_status status;
    gpuc_log *log;
} gpuc_comgr_job;

static void gpuc_comgr_check(gpuc_comgr_job *job, const char *call, int result)
{
    if (result == 0) return;
    job->log->print(job->log, "%s: error %d\n", call, result);
    job->status = GPUC_BROKEN;
}
#define GPUC_COMGR_ALWAYS(job, field, arguments) \
    gpuc_comgr_check(job, GPUC_CU_NAME(*(job)->calls, field), (job)->calls->field arguments)
#define GPUC_COMGR(job, field, arguments) ((job)->status ? (void)0 : GPUC_COMGR_ALWAYS(job, field, arguments))

static void gpuc_comgr_take(gpuc_comgr_job *job, gpuc_comgr_handle set, int kind, gpuc_text *text)
{
    gpuc_comgr_handle data = {0};
    size_t size = 0;
    GPUC_COMGR(job, take_from_set, (set, kind, 0, &data));
    GPUC_COMGR(job, get_data, (data, &size, NULL));
    char *bytes = GPUC_NEW(char, size + 1);
    GPUC_COMGR(job, get_data, (data, &size, bytes));
    gpuc_text_append(text, bytes, size);
    free(bytes);
    if (data.handle) GPUC_COMGR_ALWAYS(job, release_data, (data));
}

/* Replaces `set` with the step's results. */
static void gpuc_comgr_step(gpuc_comgr_job *job, int step, gpuc_comgr_handle action, gpuc_comgr_handle *set)
{
    gpuc_comgr_handle results = {0};
    GPUC_COMGR(job, create_set, (&results));
    if (job->status) return;
    const int result = job->calls->act(step, action, *set, results);
    if (result == GPUC_COMGR_ERROR) {
        gpuc_text errors = GPUC_ZEROED;
        gpuc_comgr_take(job, results, GPUC_COMGR_LOG, &errors);
        job->log->print(job->log, "%s", errors.data);
        gpuc_text_free(&errors);
        if (!job->status) job->status = GPUC_REJECTED;
    } else {
        gpuc_comgr_check(job, GPUC_CU_NAME(*job->calls, act), result);
    }
    GPUC_COMGR_ALWAYS(job, destroy_set, (*set));
    *set = results;
}

static gpuc_status gpuc_comgr_build(const gpuc_comgr *comgr, const gpuc_text *source,
                                    const gpuc_names *options, gpuc_text *code, gpuc_log *log)
{
    gpuc_comgr_job job = {&comgr->calls, GPUC_OK, log};
    gpuc_comgr_handle data = {0}, set = {0}, action = {0};
    const char *standard = gpuc_last_option(options, "-cl-std=");
    const bool old = standard && strstr(standard, "1.");
    GPUC_COMGR(&job, create_data, (GPUC_COMGR_SOURCE, &data));
    GPUC_COMGR(&job, set_data, (data, source->size, source->data));
    GPUC_COMGR(&job, name_data, (data, "kernels.cl"));
    GPUC_COMGR(&job, create_set, (&set));
    GPUC_COMGR(&job, add_to_set, (set, data));
    GPUC_COMGR(&job, create_action, (&action));
    GPUC_COMGR(&job, set_target, (action, comgr->target.data));
    GPUC_COMGR(&job, set_language, (action, old ? GPUC_COMGR_OPENCL_1_2 : GPUC_COMGR_OPENCL_2_0));
    GPUC_COMGR(&job, set_logging, (action, true));
    for (size_t i = 0; i < 5; i++) {
        /* Generating code takes the first option, the level of optimisation. Unless told, ROCm 5.2 links a
         * call of an undefined function. */
        static const char *const linking[] = {"-Wl,--no-undefined"};
        const size_t count = i < 2 ? options->count : i > 2;
        GPUC_COMGR(&job, set_options, (action, i < 4 ? (const char *const *)options->items : linking, count));
        gpuc_comgr_step(&job, comgr->steps[i], action, &set);
    }
    gpuc_text_truncate(code, 0);
    gpuc_comgr_take(&job, set, GPUC_COMGR_EXECUTABLE, code);
    if (action.handle) GPUC_COMGR_ALWAYS(&job, destroy_action, (action));
    if (set.handle) GPUC_COMGR_ALWAYS(&job, destroy_set, (set));
    if (data.handle) GPUC_COMGR_ALWAYS(&job, release_data, (data));
    return job.status;
}

/* Appends a kernel that takes each `local` pointer as a `uint`, and calls the user's. */
static void gpuc_comgr_put_wrapper(gpuc_text *source, const gpuc_code_kernel *entry)
{
    const uint64_t *group = entry->required_group;
    gpuc_text call = GPUC_ZEROED;
    gpuc_text_put(source, "\n\n__kernel ");
    if (group[0])
        gpuc_text_printf(source,
                         "__attribute__((reqd_work_group_size(%" PRIu64 ", %" PRIu64 ", %" PRIu64 "))) ",
                         group[0], group[1], group[2]);
    else if (entry->max_group_items)
        gpuc_text_printf(source, "__attribute__((amdgpu_flat_work_group_size(1, %" PRIu64 "))) ",
                         entry->max_group_items);
    gpuc_text_printf(source, "void " GPUC_CU_WRAPPER "%s(", entry->symbol);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const gpuc_parameter *parameter = &entry->parameters.items[i];
        const bool local = parameter->kind == GPUC_PARAMETER_LOCAL;
        const char *type = local ? "uint" : parameter->type ? parameter->type : "?";
        if (parameter->kind == GPUC_PARAMETER_BUFFER)
            type = i < GPUC_COUNT_OF(entry->points_to_constant) && entry->points_to_constant[i]
                       ? "__constant void *"
                       : "__global void *";
        gpuc_text_printf(source, "%s%s gpuc_%zu", i ? ", " : "", type, i);
        gpuc_text_printf(&call, "%s%sgpuc_%zu", i ? ", " : "", local ? "(__local void *)(size_t)" : "", i);
    }
    gpuc_text_printf(source, ") { %s(%s); }\n", entry->symbol, call.data);
    gpuc_text_free(&call);
}

/* Metadata names a typedef and does not resolve it. So for each such parameter this appends a kernel whose
 * required group size is the parameter's kind, as the compiler works it out. */
static void gpuc_comgr_put_probes(gpuc_text *source, const gpuc_code_kernel *entry)
{
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const gpuc_parameter *parameter = &entry->parameters.items[i];
        if (parameter->kind != GPUC_PARAMETER_UNKNOWN || !parameter->type || strchr(parameter->type, '('))
            continue;
        gpuc_text_printf(
            source,
            "\n\n#undef GPUC_CLASS\n#define GPUC_CLASS __builtin_classify_type(*(__global %s *)0)\n"
            "__kernel __attribute__((reqd_work_group_size(GPUC_CLASS == 8 ? %d : GPUC_CLASS >= 1 && "
            "GPUC_CLASS <= 3 ? %d : %d, 1, 1))) void " GPUC_AMD_KIND_PROBE "%zu_%s(void) {}\n",
            parameter->type, GPUC_PARAMETER_REAL, GPUC_PARAMETER_INTEGER, GPUC_PARAMETER_BYTES, i,
            entry->symbol);
    }
}

static void gpuc_comgr_add_kernels(gpuc_text *source, const gpuc_code_info *code_info)
{
    for (size_t i = 0; i < code_info->kernels.count; i++) {
        const gpuc_code_kernel *entry = &code_info->kernels.items[i];
        if (gpuc_code_takes_images(entry)) continue;
        if (gpuc_code_has_parameter(entry, GPUC_PARAMETER_LOCAL)) gpuc_comgr_put_wrapper(source, entry);
        gpuc_comgr_put_probes(source, entry);
    }
}

/* The options are those of AMD's OpenCL runtime, except for the macro that promises images. */
static gpuc_status gpuc_comgr_options(const gpuc_cu_device *device, const char *standard,
                                      const gpuc_program_desc *desc, gpuc_names *options, gpuc_log *log)
{
    gpuc_text own =
        gpuc_new_text("-O3 -fvisibility=protected -cl-kernel-arg-info -cl-uniform-work-group-size %s "
                      "-D__OPENCL_VERSION__=200 -DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=%zu",
                      standard, device->memory_bytes);
    gpuc_split_options(own.data, options);
    gpuc_text_free(&own);
    return gpuc_cu_option_words(desc, true, options, log);
}

/* The reason to skip a source that needs what is missing here, or NULL. */
static const char *gpuc_comgr_lack(const gpuc_code_info *code_info, const char *errors)
{
    /* HIP reads a printf buffer in a format of its own, and aborts. ROCm 5.7 does not even link the call. */
    if (code_info->has_printf_buffer || strstr(errors, "symbol: __printf_alloc"))
        return "HIP cannot run printf in OpenCL C: use the device through OpenCL";
    if (strstr(errors, "could not find file") && strstr(errors, "opencl-c-base.h"))
        return "comgr lacks opencl-c-base.h: install its clang's headers (Debian: libclang-common-N-dev)";
    return NULL;
}

static gpuc_status gpuc_comgr_compile(const void *self, const char *standard, const gpuc_program_desc *desc,
                                      gpuc_text *code, gpuc_log *log)
{
    const gpuc_cu_device *device = (const gpuc_cu_device *)self;
    const gpuc_comgr *comgr = (const gpuc_comgr *)device->route->compiler;
    gpuc_text source = GPUC_ZEROED;
    gpuc_text_log errors = gpuc_new_text_log();
    gpuc_names options = GPUC_ZEROED;
    gpuc_code_info code_info = GPUC_ZEROED;
    gpuc_cu_put_ranged_source(&source, desc);
    const size_t size = source.size;
    gpuc_status status = gpuc_comgr_options(device, standard, desc, &options, log);
    if (!status) status = gpuc_comgr_build(comgr, &source, &options, code, &errors.log);
    if (!status && gpuc_read_code_object(code, &code_info)) gpuc_comgr_add_kernels(&source, &code_info);
    const char *lack = gpuc_comgr_lack(&code_info, gpuc_text_string(&errors.text));
    if (lack) {
        log->print(log, "%s\n", lack);
        status = GPUC_ABSENT;
    } else if (source.size > size && gpuc_comgr_build(comgr, &source, &options, code, &errors.log)) {
        gpuc_text_put(&errors.text, "the source builds, but not with the kernels that gpucheck adds to it\n");
        status = GPUC_BROKEN;
    }
    if (!lack) log->print(log, "%s", gpuc_text_string(&errors.text));
    gpuc_code_info_free(&code_info);
    gpuc_text_free(&source);
    gpuc_text_free(&errors.text);
    gpuc_names_free(&options);
    return status;
}

static gpuc_status gpuc_cu_compile_by_comgr(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                            gpuc_text *code, gpuc_log *log)
{
    const gpuc_compiler comgr = {gpuc_comgr_compile, device, "-cl-std=CL2.0", "-cl-std=CL1.2"};
    return gpuc_build_opencl_c(&comgr, desc, code, log);
}

void gpuc_cu_put_sdk_names(gpuc_text *files, const char *stem, int major)
{
    for (int minor = GPUC_OS_PICK(-1, 20); minor >= 0; minor--)
        gpuc_text_printf(files, " %s%02d%02d.dll", stem, major, minor);
}

gpuc_status gpuc_cu_find_comgr(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log)
{
    static const char *const names[] = {GPUC_COMGR_CALLS(GPUC_CU_AS_HIP_NAME)};
    static const int steps[][5] = {{GPUC_COMGR_2_STEPS}, {GPUC_COMGR_3_STEPS}};
    const gpuc_cu_driver *driver = device->driver;
    /* Only the comgr that this runtime uses itself will do. Version 3 came with ROCm 6.4. */
    const bool third = driver->major * 100 + driver->minor >= 604;
    gpuc_text files = gpuc_new_text(GPUC_OS_PICK("libamd_comgr.so.%d", "amd_comgr_%d.dll"), third ? 3 : 2);
    gpuc_cu_put_sdk_names(&files, "amd_comgr", driver->major);
    gpuc_text_put(&files, GPUC_OS_PICK("", " amd_comgr_2.dll amd_comgr.dll"));
    gpuc_cu_search search = GPUC_ZEROED;
    gpuc_comgr comgr = GPUC_ZEROED;
    gpuc_cu_add_places(&search, &driver->vendor->toolkit, &files, (gpuc_function)driver->calls.init);
    const gpuc_status status = gpuc_cu_load_next(&search, names, &comgr.calls, sizeof comgr.calls);
    if (status) log->print(log, "%s", gpuc_text_string(&search.tried));
    gpuc_cu_end_search(&search);
    if (status) return status;

    /* On Windows the file's name does not tell the version. */
    size_t major = third ? 3 : 2, minor = 0;
    const gpuc_function get_version = gpuc_os_symbol(search.library, "amd_comgr_get_version");
    if (get_version) ((void (*)(size_t *, size_t *))get_version)(&major, &minor);
    comgr.steps = steps[major >= 3];
    gpuc_text_printf(&comgr.target, "amdgcn-amd-amdhsa--%s", device->target);
    route->compile = gpuc_cu_compile_by_comgr;
    route->compiler = gpuc_copy_bytes(&comgr, sizeof comgr);
    return GPUC_OK;
}
