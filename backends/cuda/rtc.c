/* CUDA C++ through NVRTC and hipRTC. */
#include "backends/cuda/compile.h"
#include "backends/tools.h"
#include "src/compile/headers.h"
#include "src/compile/options.h"
#include "src/compile/toolchain.h"
#include "src/compile/workarounds.h"
#include "src/os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under --verbatim, a source gets only the options that it cannot do without. */
static bool gpuc_cu_adds_folders(const gpuc_program_desc *desc)
{
    return !gpuc_is_verbatim() || strstr(desc->code, "include");
}

static void gpuc_cu_add_folder(const gpuc_program_desc *desc, gpuc_names *words)
{
    if (desc->folder && gpuc_cu_adds_folders(desc))
        *GPUC_PUSH(char *, *words) = gpuc_new_text("-I%s", desc->folder).data;
}

gpuc_status gpuc_cu_option_words(const gpuc_program_desc *desc, bool with_folder, gpuc_names *words,
                                 gpuc_log *log)
{
    if (!gpuc_is_verbatim()) gpuc_add_word(words, gpuc_new_salt().option);
    if (with_folder) gpuc_cu_add_folder(desc, words);
    return gpuc_parse_options(desc->options, words, log);
}

gpuc_cu_value gpuc_cu_option_value(const char *options, const char *names)
{
    gpuc_cu_value found = {""};
    gpuc_names words = GPUC_ZEROED;
    gpuc_parse_options(options, &words, NULL);
    for (size_t i = words.count; i-- > 0 && !*found.text;) {
        char *word = words.items[i], *sign = strchr(word, '=');
        if (sign) *sign = '\0';
        const char *value = sign ? sign + 1 : i + 1 < words.count ? words.items[i + 1] : "";
        if (gpuc_has_word(names, word)) snprintf(found.text, sizeof found.text, "%s", value);
    }
    gpuc_names_free(&words);
    return found;
}

const char *gpuc_cu_ptx_of(const gpuc_text *code)
{
    const char *start = gpuc_text_string(code), *ptx = start + code->size;
    while (ptx > start && ptx[-1])
        ptx--;
    return ptx;
}

/* Adds the include folder under `root` to the options, if it has the vendor's headers. */
static void gpuc_cu_try_headers(const gpuc_cu_vendor *vendor, const char *root, const char *step,
                                gpuc_names *includes)
{
    /* The cache watches these whole, as packages that are updated apart. The folder may be /usr/include. */
    static const char *const packages[] = {"hip",    "cccl", "cub", "cuda",
                                           "thrust", "nv",   "crt", "cooperative_groups"};
    gpuc_text sample = gpuc_new_text("%s%s/include/%s", root, step, vendor->sample_header);
    if (gpuc_os_path_kind(sample.data) != GPUC_PATH_MISSING) {
        gpuc_toolchain_add(sample.data, "");
        for (size_t i = 0; i < GPUC_COUNT_OF(packages); i++) {
            char tree[64];
            snprintf(tree, sizeof tree, "%s" GPUC_WHOLE_TREE, packages[i]);
            gpuc_toolchain_add(sample.data, tree);
        }
        *GPUC_PUSH(char *, *includes) = gpuc_new_text("-I%s%s/include/", root, step).data;
        if (vendor->inner_includes)
            *GPUC_PUSH(char *, *includes) =
                gpuc_new_text("-I%s%s/include/%s", root, step, vendor->inner_includes).data;
    }
    gpuc_text_free(&sample);
}

/* Looks where toolkits, conda and pip keep the headers, seen from the compiler's folder; then in each toolkit
 * that a variable names. */
static void gpuc_cu_find_headers(const gpuc_cu_vendor *vendor, const char *home, gpuc_names *includes)
{
    static const char *const steps[] = {"..", "../..", "../../cuda_runtime"};
    gpuc_names roots = GPUC_ZEROED;
    const size_t named = gpuc_cu_list_toolkits(&vendor->toolkit, &roots);
    for (size_t i = 0; i < GPUC_COUNT_OF(steps) && !includes->count; i++)
        gpuc_cu_try_headers(vendor, home, steps[i], includes);
    for (size_t i = 0; i < named && !includes->count; i++)
        gpuc_cu_try_headers(vendor, roots.items[i], "", includes);
    gpuc_names_free(&roots);
}

gpuc_cu_rtc *gpuc_cu_find_rtc(const gpuc_cu_device *device, gpuc_cu_search *search)
{
    const gpuc_cu_vendor *vendor = device->driver->vendor;
    gpuc_cu_rtc *rtc = GPUC_NEW(gpuc_cu_rtc, 1);
    gpuc_text home = GPUC_ZEROED;
    rtc->status = vendor->load_rtc(device, search, rtc);
    if (rtc->status)
        gpuc_text_printf(&rtc->remarks, "CUDA C++ needs %s to its toolkit's folder\n%s", vendor->rtc_advice,
                         gpuc_text_string(&search->tried));
    else if (gpuc_cu_library_folder((gpuc_function)rtc->calls.compile, &home))
        gpuc_cu_find_headers(vendor, home.data, &rtc->includes);
    gpuc_text_free(&home);
    return rtc;
}

static gpuc_status gpuc_cu_rtc_check(const char *call, int result, gpuc_log *log)
{
    if (result != 0) log->print(log, "%s: error %d\n", call, result);
    return result == 0 ? GPUC_OK : GPUC_BROKEN;
}
#define GPUC_CU_RTC_CALL(rtc, field, arguments, log) \
    gpuc_cu_rtc_check(GPUC_CU_NAME((rtc)->calls, field), (rtc)->calls.field arguments, log)

/* Appends a program's code or log. Returns the compiler's error. */
static int gpuc_cu_rtc_fetch(void *program, int (*measure)(void *, size_t *), int (*get)(void *, char *),
                             gpuc_text *text)
{
    size_t size = 0;
    int result = measure(program, &size);
    if (result != 0 || size == 0) return result;
    char *bytes = GPUC_NEW(char, size + 1);
    result = get(program, bytes);
    gpuc_text_append(text, bytes, size);
    free(bytes);
    return result;
}

void gpuc_cu_print_errors(const char *errors, gpuc_log *log)
{
    while (*errors) {
        const size_t size = strcspn(errors, "\n");
        const char *end = *errors == ' ' ? NULL : (const char *)memchr(errors, ')', size), *line = end;
        while (line && line > errors && GPUC_IS_DIGIT(line[-1]))
            line--;
        if (line != end && line > errors && line[-1] == '(' && end[1] == ':') {
            log->print(log, "%.*s:%.*s", (int)(line - 1 - errors), errors, (int)(end - line), line);
            errors = end + 1;
        }
        log->print(log, "%.*s\n", (int)strcspn(errors, "\n"), errors);
        errors += strcspn(errors, "\n");
        errors += *errors == '\n';
    }
}

static gpuc_status gpuc_cu_rtc_build(const gpuc_cu_rtc *rtc, void *program, const gpuc_names *options,
                                     gpuc_text *code, gpuc_log *log)
{
    const gpuc_cu_rtc_calls *calls = &rtc->calls;
    int result = calls->compile(program, (int)options->count, (const char *const *)options->items);
    if (result != 0) {
        gpuc_text errors = GPUC_ZEROED;
        gpuc_cu_rtc_fetch(program, calls->log_size, calls->log, &errors);
        gpuc_cu_print_errors(gpuc_text_string(&errors), log);
        gpuc_text_free(&errors);
        if (result == GPUC_CU_RTC_COMPILATION || result == GPUC_CU_RTC_INVALID_OPTION) return GPUC_REJECTED;
        return gpuc_cu_rtc_check(GPUC_CU_NAME(*calls, compile), result, log);
    }
    result = gpuc_cu_rtc_fetch(program, calls->code_size, calls->code, code);
    if (code->size) gpuc_text_append(code, "", 1);
    const size_t binary_size = code->size;
    if (result == 0 && calls->ptx) result = gpuc_cu_rtc_fetch(program, calls->ptx_size, calls->ptx, code);
    gpuc_text_truncate(code, binary_size + strlen(gpuc_text_string(code) + binary_size));
    if (GPUC_CU_NEEDS_LINKER(gpuc_cu_ptx_of(code))) {
        log->print(log, "NVRTC cannot link the device runtime, which a kernel calls\n");
        return GPUC_REJECTED;
    }
    if (result != 0 || *gpuc_text_string(code))
        return gpuc_cu_rtc_check(GPUC_CU_NAME(*calls, code), result, log);
    log->print(log,
               "the compiler made no code that can be loaded: options that leave it to a linker, such as "
               "-dlto, are not supported\n");
    return GPUC_REJECTED;
}

void gpuc_cu_add_defaults(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc, gpuc_names *words)
{
    if (!*GPUC_CU_NAMED_TARGET(desc->options).text && !gpuc_last_option(words, "-gencode"))
        gpuc_add_word(words, rtc->target.data);
    if (!gpuc_last_option(words, "-std") && !gpuc_last_option(words, "--std") && !gpuc_is_verbatim())
        gpuc_add_word(words, "-std=c++17");
    /* Without this, compute-sanitizer cannot name a kernel's line. Only NVIDIA's targets start so. */
    if (gpuc_under_compute_sanitizer() && gpuc_starts_with(rtc->target.data, "--gpu") && !gpuc_is_verbatim())
        gpuc_add_word(words, "-lineinfo");
}

static gpuc_status gpuc_cu_rtc_compile(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                       const gpuc_names *names, gpuc_cache_entry *result)
{
    /* These headers are replaced by empty ones: they are for host compilers, and the rest is built in. */
    static const char *const headers[] = {"cuda_runtime.h", "hip/hip_runtime.h"};
    static const char *const empty[] = {"\n", "\n"};
    gpuc_log *log = &result->notes.log;
    gpuc_names options = GPUC_ZEROED;
    void *program = NULL;
    /* NVRTC looks for headers beside this name first. hipRTC makes a file of it in a folder of its own. */
    gpuc_text file = GPUC_ZEROED, source = GPUC_ZEROED;
    if (desc->folder && rtc->calls.ptx) gpuc_text_printf(&file, "%s/", desc->folder);
    gpuc_text_put(&file, "kernels.cu");
    const bool has_paths = gpuc_put_source_with_paths(&source, desc);
    gpuc_status status = gpuc_cu_option_words(desc, !has_paths, &options, log);
    gpuc_cu_add_defaults(rtc, desc, &options);
    for (size_t i = 0; i < rtc->includes.count && gpuc_cu_adds_folders(desc); i++)
        gpuc_add_word(&options, rtc->includes.items[i]);
    if (has_paths) gpuc_cu_add_folder(desc, &options);
    const int replaced = gpuc_is_verbatim() ? 0 : 2;
    if (!status)
        status =
            GPUC_CU_RTC_CALL(rtc, create, (&program, source.data, file.data, replaced, empty, headers), log);
    for (size_t i = 0; i < names->count && !status; i++)
        status = GPUC_CU_RTC_CALL(rtc, add_name, (program, names->items[i]), log);
    if (!status) status = gpuc_cu_rtc_build(rtc, program, &options, &result->code, log);
    for (size_t i = 0; i < names->count && !status; i++) {
        const char *symbol = NULL;
        const bool known = rtc->calls.lowered_name(program, names->items[i], &symbol) == 0 && symbol;
        gpuc_add_word(&result->facts, known ? symbol : "");
    }
    if (program && GPUC_CU_RTC_CALL(rtc, destroy, (&program), log)) status = GPUC_BROKEN;
    gpuc_names_free(&options);
    gpuc_text_free(&file);
    gpuc_text_free(&source);
    return status;
}

static bool gpuc_cu_rtc_builds_trial(const gpuc_cu_rtc *rtc, const char *options)
{
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, GPUC_CU_TRIAL, strlen(GPUC_CU_TRIAL), options, NULL};
    const gpuc_names none = GPUC_ZEROED;
    gpuc_cache_entry result = GPUC_ZEROED;
    result.notes = gpuc_new_text_log();
    const bool builds = gpuc_cu_rtc_compile(rtc, &desc, &none, &result) == GPUC_OK;
    gpuc_cache_close(&result, NULL, NULL);
    return builds;
}

/* Such as sm_90a or compute_120. Anything else is a misspelling, and not an architecture that NVRTC lacks. */
static bool gpuc_cu_is_nvidia_target(const char *target)
{
    if (!gpuc_starts_with(target, "sm_") && !gpuc_starts_with(target, "compute_")) return false;
    const char *number = strchr(target, '_') + 1, *variant = number + strspn(number, "0123456789");
    return variant - number >= 2 && (!*variant || gpuc_has_word("a f", variant));
}

/* The source is to blame for a refusal only if the compiler takes an empty kernel for the same target. */
static gpuc_status gpuc_cu_judge_refusal(const gpuc_cu_device *device, const char *target, gpuc_log *log)
{
    const bool lists_targets = device->rtc->calls.targets != NULL;
    if (!gpuc_cu_rtc_builds_trial(device->rtc, "")) {
        log->print(log, "%s cannot build even an empty kernel for %s\n", device->driver->vendor->rtc_name,
                   device->target);
        /* hipRTC may be older than the device. NVRTC has said that it knows the target. */
        return lists_targets ? GPUC_BROKEN : GPUC_ABSENT;
    }
    char option[sizeof(gpuc_cu_value) + 8];
    snprintf(option, sizeof option, "-arch=%s", target);
    if (!lists_targets || !gpuc_cu_is_nvidia_target(target) || gpuc_cu_rtc_builds_trial(device->rtc, option))
        return GPUC_REJECTED;
    log->print(log, "this version of NVRTC has no architecture %s\n", target);
    return GPUC_ABSENT;
}

/* Whether the target is one AMD processor, such as gfx90a, and not the device's. */
static bool gpuc_cu_is_other_processor(const gpuc_cu_device *device, const char *target)
{
    const size_t size = strcspn(target, ":");
    return gpuc_starts_with(target, "gfx") && size >= 6 &&
           size == 3 + strspn(target + 3, "0123456789abcdef") &&
           (size != strcspn(device->target, ":") || strncmp(target, device->target, size) != 0);
}

gpuc_status gpuc_cu_run_rtc(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                            const gpuc_names *names, gpuc_cache_entry *entry)
{
    const gpuc_cu_rtc *rtc = device->rtc;
    gpuc_log *log = &entry->notes.log;
    log->print(log, "%s", gpuc_text_string(&rtc->remarks));
    if (rtc->status) return rtc->status;

    const gpuc_cu_value target = GPUC_CU_NAMED_TARGET(desc->options);
    const char *older = strstr(rtc->target.data, "compute_");
    if (!*target.text && older)
        log->print(log, "built for %s, since %s does not know %s\n", older,
                   gpuc_os_library_file((gpuc_function)rtc->calls.compile), device->target);
    if (device->driver->vendor->quirks & GPUC_CU_RTC_CRASHES_ON_TARGET &&
        gpuc_cu_is_other_processor(device, target.text)) {
        log->print(log, "the code is for another device than %s\n", device->target);
        return GPUC_ABSENT;
    }
    const gpuc_status status = gpuc_cu_rtc_compile(rtc, desc, names, entry);
    return status == GPUC_REJECTED ? gpuc_cu_judge_refusal(device, target.text, log) : status;
}
