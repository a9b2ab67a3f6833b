/* OpenCL C to SPIR-V, by libocloc or by clang. */
#include "backends/level_zero/program.h"
#include "backends/library.h"
#include "src/compile/options.h"
#include "src/compile/standards.h"
#include "src/os/system.h"

#include <stdio.h>
#include <string.h>

/* Level Zero cannot say whether a device has these. Only ocloc, which knows each device, offers them. */
#define GPUC_ZE_IF_OCLOC (UINT32_C(1) << 31)

/* OpenCL C's extensions and features, each with the capabilities that it needs. */
static const struct {
    const char *name;
    uint32_t needs;
} gpuc_ze_features[] = {
    {"cl_khr_byte_addressable_store", 0},
    {"cl_khr_global_int32_base_atomics", 0},
    {"cl_khr_global_int32_extended_atomics", 0},
    {"cl_khr_local_int32_base_atomics", 0},
    {"cl_khr_local_int32_extended_atomics", 0},
    {"cl_khr_int64_base_atomics", GPUC_INT64_ATOMICS},
    {"cl_khr_int64_extended_atomics", GPUC_INT64_ATOMICS},
    {"cl_khr_fp16", GPUC_FP16},
    {"cl_khr_fp64", GPUC_FP64},
    {"cl_khr_subgroups", GPUC_SUB_GROUPS},
    {"cl_khr_subgroup_ballot", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_clustered_reduce", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_extended_types", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_non_uniform_arithmetic", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_non_uniform_vote", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_shuffle", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_shuffle_relative", GPUC_ZE_IF_OCLOC},
    {"cl_intel_required_subgroup_size", GPUC_ZE_IF_OCLOC},
    {"cl_intel_subgroups", GPUC_ZE_IF_OCLOC},
    {"__opencl_c_atomic_order_acq_rel", 0},
    {"__opencl_c_atomic_order_seq_cst", 0},
    {"__opencl_c_atomic_scope_device", 0},
    {"__opencl_c_fp64", GPUC_FP64},
    {"__opencl_c_generic_address_space", 0},
    {"__opencl_c_images", GPUC_IMAGES},
    {"__opencl_c_int64", GPUC_INT64},
    {"__opencl_c_program_scope_global_variables", GPUC_DEVICE_GLOBALS},
    {"__opencl_c_read_write_images", GPUC_IMAGES},
    {"__opencl_c_subgroups", GPUC_SUB_GROUPS},
    {"__opencl_c_work_group_collective_functions", 0},
};

/* Loads libocloc if that is worth trying, and returns whether it can be used. */
static bool gpuc_ze_uses_ocloc(gpuc_ze_device *device)
{
    if (!(device->quirks & GPUC_ZE_HAS_OCLOC) || device->ocloc_fails) return false;
    gpuc_text_log ignored = gpuc_new_text_log();
    void *library = NULL;
    const gpuc_status status =
        gpuc_load_library(GPUC_OS_PICK("libocloc.so", "ocloc64.dll"), &library, &ignored.log);
    gpuc_text_free(&ignored.text);
    if (status == GPUC_ABSENT) return false;
    if (library) device->invoke_ocloc = (gpuc_ocloc_invoke)gpuc_os_symbol(library, "oclocInvoke");
    if (library)
        device->free_ocloc_output = (gpuc_ocloc_free_output)gpuc_os_symbol(library, "oclocFreeOutput");
    device->ocloc_fails = !device->invoke_ocloc || !device->free_ocloc_output;
    return !device->ocloc_fails;
}

/* ocloc's options cannot hold a quote of their own, so macros go into the source, ahead of its #line. */
static gpuc_status gpuc_ze_make_ocloc_input(const char *standard, const gpuc_program_desc *desc,
                                            gpuc_text *options, gpuc_text *code, gpuc_log *log)
{
    gpuc_names words = GPUC_ZEROED;
    if (gpuc_parse_options(desc->options, &words, log)) {
        gpuc_names_free(&words);
        return GPUC_REJECTED;
    }
    /* -s says where the source lies. Without it, a header in the working folder hides one in the source's. */
    if (desc->folder)
        gpuc_text_printf(options, "-s \"%s/gpucheck-source.cl\" -I \"%s\"", desc->folder, desc->folder);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *folder = gpuc_value_after(word, "-I");
        const char *quote = strpbrk(word, " \t") ? "\"" : "";
        if (gpuc_starts_with(word, "-cl-std="))
            standard = word;
        else if (!gpuc_put_macro_line(code, word))
            gpuc_text_printf(options, " %s%s%s%s", folder ? "-I " : "", quote, folder ? folder : word, quote);
    }
    gpuc_text_printf(options, " %s", standard);
    gpuc_text_append(code, desc->code, desc->size);
    gpuc_names_free(&words);
    return GPUC_OK;
}

static gpuc_status gpuc_ze_run_ocloc(const void *self, const char *standard, const gpuc_program_desc *desc,
                                     gpuc_text *spirv, gpuc_log *log)
{
    const gpuc_ze_device *device = (const gpuc_ze_device *)self;
    const int refused_source = -11, refused_options = -43;
    char id[16];
    snprintf(id, sizeof id, "0x%04x", (unsigned)device->properties.deviceId);
    gpuc_text options = GPUC_ZEROED, code = GPUC_ZEROED;
    if (gpuc_ze_make_ocloc_input(standard, desc, &options, &code, log)) return GPUC_REJECTED;
    const char *file = "kernel.cl";
    const char *command[] = {"ocloc",     "compile", "-q", "-file",    file,
                             "-spv_only", "-device", id,   "-options", options.data};
    const uint8_t *source = (const uint8_t *)code.data;
    const uint64_t size = code.size + 1;
    uint32_t count = 0;
    uint8_t **outputs = NULL;
    uint64_t *sizes = NULL;
    char **names = NULL;
    const int error = device->invoke_ocloc(GPUC_COUNT_OF(command), command, 1, &source, &size, &file, 0, NULL,
                                           NULL, NULL, &count, &outputs, &sizes, &names);
    for (uint32_t i = 0; i < count; i++) {
        if (!error && gpuc_ends_with(names[i], ".spv")) gpuc_text_append(spirv, outputs[i], (size_t)sizes[i]);
        if (error && gpuc_ends_with(names[i], ".log"))
            log->print(log, "%.*s\n", (int)sizes[i], (const char *)outputs[i]);
    }
    if (outputs) device->free_ocloc_output(&count, &outputs, &sizes, &names);
    gpuc_text_free(&options);
    gpuc_text_free(&code);
    if (!error && spirv->size > 0) return GPUC_OK;
    if (error == refused_source || error == refused_options) return GPUC_REJECTED;
    log->print(log, "oclocInvoke made no SPIR-V, and returned %d\n", error);
    return GPUC_BROKEN;
}

static gpuc_status gpuc_ze_translate(const gpuc_ze_device *device, const gpuc_text *bitcode, gpuc_text *spirv,
                                     gpuc_log *log)
{
    /* llvm-spirv 14 and 15 know nothing later than 1.4. */
    char version[32];
    snprintf(version, sizeof version, "--spirv-max-version=1.%u",
             (unsigned)GPUC_MIN(device->spirv_version & 0xffff, 4));
    const char *command[] = {device->clang.companion,
                             version,
                             "--preserve-ocl-kernel-arg-type-metadata-through-string",
                             "-o",
                             "-",
                             NULL};
    /* clang has accepted the source, so a refusal here is no fault of it. */
    return gpuc_run_llvm_tool(command, bitcode->data, bitcode->size, spirv, log) ? GPUC_BROKEN : GPUC_OK;
}

static gpuc_status gpuc_ze_run_clang(const void *self, const char *standard, const gpuc_program_desc *desc,
                                     gpuc_text *spirv, gpuc_log *log)
{
    const gpuc_ze_device *device = (const gpuc_ze_device *)self;
    gpuc_text features = gpuc_new_text("-cl-ext=-all"), bitcode = GPUC_ZEROED;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_ze_features); i++)
        if (!(gpuc_ze_features[i].needs & ~device->capabilities))
            gpuc_text_printf(&features, ",+%s", gpuc_ze_features[i].name);
    /* Optimising is left to the driver: LLVM's passes make integers of odd widths, which SPIR-V lacks. As
     * nothing is inlined, inline functions need GNU's rule to get a body. */
    const char *target[] = {"-target",
                            "spir64",
                            "-c",
                            "-emit-llvm",
                            standard,
                            "-Xclang",
                            features.data,
                            "-Xclang",
                            "-disable-llvm-passes",
                            "-fgnu89-inline",
                            "-fno-discard-value-names",
                            "-D__OPENCL_VERSION__=300",
                            device->capabilities & GPUC_IMAGES ? "-D__IMAGE_SUPPORT__=1"
                                                               : "-U__IMAGE_SUPPORT__",
                            NULL};
    gpuc_status status = gpuc_run_clang(&device->clang, target, desc, &bitcode, log);
    if (!status) status = gpuc_ze_translate(device, &bitcode, spirv, log);
    gpuc_text_free(&features);
    gpuc_text_free(&bitcode);
    return status;
}

static gpuc_status gpuc_ze_run_compiler(gpuc_ze_device *device, const gpuc_program_desc *desc,
                                        gpuc_text *spirv, gpuc_text_log *said)
{
    gpuc_log *log = &said->log;
    gpuc_compiler compiler = {gpuc_ze_run_ocloc, device, "-cl-std=CL3.0", "-cl-std=CL1.2"};
    if (gpuc_ze_uses_ocloc(device)) {
        const gpuc_status status = gpuc_build_opencl_c(&compiler, desc, spirv, log);
        /* An ocloc that is older than the device, or lacks its front end, fails on every source. */
        device->ocloc_fails = status == GPUC_ABSENT ||
                              (status == GPUC_BROKEN && gpuc_build_trial(&compiler, compiler.second, log));
        if (gpuc_is_verbatim()) device->ocloc_fails = false;
        if (!device->ocloc_fails) return status;
        gpuc_text_truncate(&said->text, 0);
    }
    if (!device->clang.path && gpuc_find_clang("llvm-spirv", &device->clang, log)) {
        log->print(log,
                   "or, for an Intel GPU, a libocloc that knows it: Level Zero has no OpenCL C compiler\n");
        return GPUC_ABSENT;
    }
    compiler.build = gpuc_ze_run_clang;
    const gpuc_status status = gpuc_build_opencl_c(&compiler, desc, spirv, log);
    if (status == GPUC_ABSENT)
        log->print(log, "%s cannot build for this device: install a later clang\n", device->clang.path);
    return status;
}

gpuc_status gpuc_ze_compile(gpuc_ze_device *device, const gpuc_program_desc *desc, gpuc_text *spirv,
                            gpuc_log *log)
{
    gpuc_cache_entry entry;
    gpuc_status status = GPUC_OK;
    if (!gpuc_cache_lookup(&entry, &device->cache, desc, "SPIR-V")) {
        status = gpuc_ze_run_compiler(device, desc, &entry.code, &entry.notes);
        if (!status && device->ocloc_fails) gpuc_add_word(&entry.facts, "ocloc fails");
        if (!status) gpuc_cache_save(&entry);
    }
    if (entry.facts.count) {
        device->ocloc_fails = true;
        gpuc_work_around("built programs with clang, since libocloc builds nothing for the device");
        log->print(log, "built by clang, since libocloc cannot build even an empty kernel for this device\n");
    }
    if (!status && gpuc_starts_with(gpuc_text_string(&entry.notes.text), "built with -cl-std"))
        gpuc_work_around(
            "built a program under a second -cl-std, since the compiler refused it under the first");
    gpuc_cache_close(&entry, spirv, log);
    return status;
}

/* Compiles a source in which each feature that the compiler has becomes a kernel named has_FEATURE. */
static gpuc_status gpuc_ze_probe_features(gpuc_ze_device *device, gpuc_code_info *module, gpuc_log *log)
{
    gpuc_text source = GPUC_ZEROED, spirv = GPUC_ZEROED;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_ze_features); i++)
        gpuc_text_printf(&source, "#ifdef %s\nkernel void has_%s(void) {}\n#endif\n",
                         gpuc_ze_features[i].name, gpuc_ze_features[i].name);
    const gpuc_program_desc desc = {GPUC_OPENCL_C, source.data, source.size, "", NULL};
    gpuc_status status = gpuc_ze_compile(device, &desc, &spirv, log);
    if (!status) status = gpuc_spirv_read(spirv.data, spirv.size, module, log);
    gpuc_text_free(&source);
    gpuc_text_free(&spirv);
    return status;
}

/* A feature is listed only if both the device and the compiler have it. */
gpuc_status gpuc_ze_describe_features(void *context, gpuc_device_info *info, gpuc_log *log)
{
    gpuc_ze_device *device = ((gpuc_ze_context *)context)->device;
    gpuc_code_info module;
    const gpuc_status status =
        device->spirv_version ? gpuc_ze_probe_features(device, &module, log) : GPUC_ABSENT;
    if (status) return status == GPUC_ABSENT ? GPUC_OK : GPUC_BROKEN;

    const uint32_t offered = device->capabilities | (gpuc_ze_uses_ocloc(device) ? GPUC_ZE_IF_OCLOC : 0);
    uint32_t probed = 0, found = 0;
    gpuc_text_truncate(&device->extensions, 0);
    gpuc_text_truncate(&device->features, 0);
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_ze_features); i++) {
        const char *name = gpuc_ze_features[i].name;
        probed |= gpuc_ze_features[i].needs;
        char kernel[64];
        snprintf(kernel, sizeof kernel, "has_%s", name);
        if (gpuc_ze_features[i].needs & ~offered || !gpuc_code_find_symbol(&module, kernel)) continue;
        found |= gpuc_ze_features[i].needs;
        gpuc_text *list = name[0] == '_' ? &device->features : &device->extensions;
        gpuc_text_printf(list, "%s%s", list->size ? " " : "", name);
    }
    gpuc_code_info_free(&module);
    info->capabilities = device->capabilities & (found | ~probed);
    info->opencl_c_version = 30;
    info->extensions = gpuc_text_string(&device->extensions);
    info->opencl_c_features = gpuc_text_string(&device->features);
    return GPUC_OK;
}
