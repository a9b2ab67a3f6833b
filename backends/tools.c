#include "backends/tools.h"
#include "src/os/process.h"
#include "src/os/run.h"

#include <string.h>

/* Starts each line of compute-sanitizer's. A test might well print its usual one, a row of = signs. */
#define GPUC_TOOL_PREFIX "==cs=="

const gpuc_tool *gpuc_tool_at(size_t index)
{
    static const char toolkit[] = "the CUDA toolkit's compute-sanitizer, on PATH or in CUDA_HOME";
    static const gpuc_tool tools[] = {{"oclgrind", "opencl", "oclgrind, on PATH", false, false, false},
                                      {"memcheck", "cuda", toolkit, true, false, false},
                                      {"racecheck", "cuda", toolkit, true, true, false},
                                      {"initcheck", "cuda", toolkit, true, false, true},
                                      {"synccheck", "cuda", toolkit, true, false, false}};
    return index < GPUC_COUNT_OF(tools) ? &tools[index] : NULL;
}

const gpuc_tool *gpuc_tool_labelled(const char *label)
{
    size_t index = 0;
    while (gpuc_tool_at(index) && strcmp(gpuc_tool_at(index)->label, label) != 0)
        index++;
    return gpuc_tool_at(index);
}

const gpuc_tool *gpuc_tool_of_worker(void)
{
    const char *label = gpuc_os_has_parent() ? gpuc_os_variable(GPUC_TOOL_VARIABLE) : NULL;
    return label ? gpuc_tool_labelled(label) : NULL;
}

/* Takes the path, and adds its real form to the words if it names a file. */
static bool gpuc_add_if_file(gpuc_names *words, gpuc_text path)
{
    gpuc_text real = GPUC_ZEROED;
    const bool found = gpuc_os_path_kind(path.data) == GPUC_PATH_FILE && gpuc_os_real_path(path.data, &real);
    if (found) *GPUC_PUSH(char *, *words) = real.data;
    gpuc_text_free(&path);
    return found;
}

/* Distributions give it no .icd file, since it would then be a device of every program. */
static bool gpuc_locate_oclgrind(gpuc_names *words)
{
    static const char *const folders[] = {"lib/oclgrind", "lib64/oclgrind", "lib", "lib64"};
    gpuc_text command = GPUC_ZEROED, real = GPUC_ZEROED;
    bool found = false;
    if (gpuc_os_find_tool("oclgrind", &command) && gpuc_os_real_path(command.data, &real))
        for (size_t i = 0; i < GPUC_COUNT_OF(folders) && !found; i++)
            found = gpuc_add_if_file(words, gpuc_new_text("%.*s../%s/liboclgrind-rt-icd.so",
                                                          (int)(gpuc_path_name(real.data) - real.data),
                                                          real.data, folders[i]));
    gpuc_text_free(&command);
    gpuc_text_free(&real);
    return found;
}

static bool gpuc_locate_compute_sanitizer(gpuc_names *words)
{
    gpuc_text command = GPUC_ZEROED;
    if (gpuc_os_find_tool("compute-sanitizer", &command)) return gpuc_add_if_file(words, command);
    gpuc_text_free(&command);
    const char *root = gpuc_os_variable("CUDA_HOME");
    if (!root) root = gpuc_os_variable("CUDA_PATH");
    return gpuc_add_if_file(words,
                            gpuc_new_text("%s/bin/compute-sanitizer", root ? root : "/usr/local/cuda"));
}

bool gpuc_locate_tool(const gpuc_tool *tool, gpuc_names *words)
{
    /* gpucheck judges API errors itself, and reads back whole buffers, unset parts too. The tool prints
     * nothing after its limit, so a worker is replaced after a finding. */
    static const char *const flags[] = {("--prefix=" GPUC_TOOL_PREFIX),
                                        "--print-limit=3",
                                        "--show-backtrace=device",
                                        "--report-api-errors=no",
                                        "--check-api-memory-access=no",
                                        "--require-cuda-init=no",
                                        "--target-processes=application-only"};
    if (GPUC_OS_PICK(false, true)) return false;
    if (!tool->wraps) return gpuc_locate_oclgrind(words);
    if (!gpuc_locate_compute_sanitizer(words)) return false;
    *GPUC_PUSH(char *, *words) = gpuc_new_text("--tool=%s", tool->label).data;
    for (size_t i = 0; i < GPUC_COUNT_OF(flags); i++)
        *GPUC_PUSH(char *, *words) = gpuc_copy_string(flags[i]);
    return true;
}

bool gpuc_under_compute_sanitizer(void)
{
    return gpuc_os_variable("NV_SANITIZER_INJECTION_PORT_BASE") != NULL;
}

const char *gpuc_tool_watching(const gpuc_device_info *info)
{
    if (strcmp(info->platform, "Oclgrind") == 0) return "Oclgrind";
    return strcmp(info->backend, "cuda") == 0 && gpuc_under_compute_sanitizer() ? "compute-sanitizer" : NULL;
}

bool gpuc_tool_seeks_unwritten(const gpuc_device_info *info)
{
    const char *setting = gpuc_os_variable("OCLGRIND_UNINITIALIZED");
    if (strcmp(info->platform, "Oclgrind") == 0) return setting && strcmp(setting, "1") == 0;
    /* The user's own command does not tell which of the four it is. */
    return gpuc_tool_watching(info) && (!gpuc_tool_of_worker() || gpuc_tool_of_worker()->finds_unset_memory);
}

/* gpucheck looks its calls up in the loader, and so would pass a preloaded library by. */
gpuc_text gpuc_preloaded_driver(void)
{
    static const char library[] = "liboclgrind-rt.so";
    const char *list = gpuc_os_variable("LD_PRELOAD"), *name = list ? strstr(list, library) : NULL;
    const char *first = name;
    const gpuc_text none = GPUC_ZEROED;
    while (first && first > list && !strchr(": ", first[-1]))
        first--;
    return name ? gpuc_new_text("opencl=%.*s%s", (int)(name - first), first, library) : none;
}

const char *gpuc_advice_on_tool(void)
{
    return gpuc_under_compute_sanitizer()
               ? "gpucheck cannot see what compute-sanitizer prints, so a finding of racecheck or initcheck "
                 "fails no test: give it --error-exitcode=1, or use --sanitize in its place"
               : NULL;
}

/* A report is a line, and those after it that are indented. Those of a kernel's fault say where it is. */
gpuc_tool_report gpuc_read_tool_output(const gpuc_text *output, gpuc_text *report)
{
    gpuc_tool_report worst = GPUC_TOOL_IS_SILENT;
    gpuc_text lines = GPUC_ZEROED, kept = GPUC_ZEROED;
    for (size_t done = 0; done < output->size; done += strlen(output->data + done) + 1) {
        for (const char *at = output->data + done; (at = strstr(at, GPUC_TOOL_PREFIX " ")) != NULL;) {
            gpuc_text_truncate(&lines, 0);
            do {
                at += sizeof GPUC_TOOL_PREFIX;
                at += strspn(at, " ");
                gpuc_text_printf(&lines, "%s%.*s", lines.size ? "\n  " : "", (int)strcspn(at, "\n"), at);
                at += strcspn(at, "\n");
            } while (gpuc_starts_with(at, "\n" GPUC_TOOL_PREFIX "   ") && at++);
            if (!lines.size || strstr(lines.data, "COMPUTE-SANITIZER") || strstr(lines.data, " SUMMARY: "))
                continue;
            const bool is_finding = strstr(lines.data, "\n  at ") || strstr(lines.data, "Race reported");
            if (worst >= (is_finding ? GPUC_TOOL_HAS_FINDING : GPUC_TOOL_COMPLAINS)) continue;
            worst = is_finding ? GPUC_TOOL_HAS_FINDING : GPUC_TOOL_COMPLAINS;
            gpuc_text_free(&kept);
            kept = gpuc_new_text("compute-sanitizer %s: %s", is_finding ? "reports" : "says", lines.data);
        }
    }
    gpuc_text_put(report, gpuc_text_string(&kept));
    gpuc_text_free(&lines);
    gpuc_text_free(&kept);
    return worst;
}

bool gpuc_is_tool_finding(const char *failure)
{
    /* Oclgrind logs in the same way what it has not implemented. */
    return (strstr(failure, "Oclgrind reports:") && !strstr(failure, "OCLGRIND FATAL ERROR")) ||
           strstr(failure, "compute-sanitizer reports:");
}

bool gpuc_is_driver_setting(const char *setting, const char *backend)
{
    /* A vendor's OpenCL driver heeds the variables that choose its devices. A plug-in may heed any. */
    static const char all[] = "opencl cuda hip level-zero";
    // clang-format off
    static const struct { const char *start, *backends; } rows[] = {
        {"OCL_ICD_", "opencl"}, {"OPENCL_VENDOR_PATH=", "opencl"}, {"POCL_", "opencl"}, {"RUSTICL_", "opencl"},
        {"LP_CL=", "opencl"}, {"OCLGRIND_", "opencl"}, {"CL_CONFIG_", "opencl"},
        {"CUDA_VISIBLE_DEVICES=", "cuda hip opencl"}, {"CUDA_DEVICE_ORDER=", "cuda hip opencl"},
        {"CUDA_HOME=", "cuda"}, {"CUDA_PATH=", "cuda"}, {"HIP_VISIBLE_DEVICES=", "hip"}, {"ROCM_PATH=", "hip"},
        {"ROCR_VISIBLE_DEVICES=", "hip opencl"}, {"HSA_OVERRIDE_", "hip opencl"}, {"ZE_", "level-zero opencl"},
        {"UR_ADAPTERS_", ""}, {"ONEAPI_DEVICE_SELECTOR=", ""}, {"LD_LIBRARY_PATH=", all}};
    // clang-format on
    for (size_t i = 0; i < GPUC_COUNT_OF(rows); i++)
        if (gpuc_starts_with(setting, rows[i].start) && !strstr(setting, "_CACHE_DIR="))
            return !backend || !gpuc_has_word(all, backend) || gpuc_has_word(rows[i].backends, backend);
    return false;
}
