/* CUDA C++ through NVRTC and hipRTC. */
#include "backends/cuda/compile.h"
#include "backends/cuda/library.h"
#include "src/base/log.h"
#include "src/compile/cache.h"
#include "src/compile/options.h"
#include "src/compile/standards.h"
#include "src/compile/toolchain.h"
#include "src/os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpuc_cu_rtc {
    gpuc_cu_rtc_calls calls;
    gpuc_status status;
    gpuc_text remarks; /* why there is none; or a note, if it is not the one that the user named */
    gpuc_text target;  /* as an option */
    gpuc_names includes;
};

gpuc_status gpuc_cu_option_words(const gpuc_program_desc *desc, gpuc_names *words, gpuc_log *log)
{
    gpuc_names given = GPUC_ZEROED;
    gpuc_add_word(&given, gpuc_new_salt().option);
    if (desc->folder) {
        gpuc_add_word(&given, "-I");
        gpuc_add_word(&given, desc->folder);
    }
    const bool closed = gpuc_split_options(desc->options, &given);
    if (!closed) log->print(log, "a double quote is left open in the options: %s\n", desc->options);
    for (size_t i = 0; i < given.count; i++) {
        gpuc_text word = GPUC_ZEROED;
        gpuc_text_put(&word, given.items[i]);
        if (word.size == 2 && i + 1 < given.count && gpuc_has_word("-D -U -I", word.data))
            gpuc_text_put(&word, given.items[++i]);
        gpuc_add_word(words, gpuc_text_string(&word));
        gpuc_text_free(&word);
    }
    gpuc_names_free(&given);
    return closed ? GPUC_OK : GPUC_REJECTED;
}

const char *gpuc_cu_find_option(const gpuc_names *words, const char *prefix)
{
    for (size_t i = words->count; i-- > 0;)
        if (gpuc_starts_with(words->items[i], prefix)) return words->items[i];
    return NULL;
}

bool gpuc_cu_named_target(const char *options, gpuc_text *target)
{
    gpuc_names words = GPUC_ZEROED;
    gpuc_split_options(options, &words);
    for (size_t i = words.count; i-- > 0 && !target->size;) {
        char *word = words.items[i], *sign = strchr(word, '=');
        if (sign) *sign = '\0';
        if (gpuc_has_word("-arch --gpu-architecture --offload-arch", word))
            gpuc_text_put(target, sign ? sign + 1 : i + 1 < words.count ? words.items[i + 1] : "");
    }
    gpuc_names_free(&words);
    return target->size > 0;
}

/* Where toolkits, conda and pip keep the headers, seen from the compiler's folder; else in a named toolkit.
 */
static void gpuc_cu_find_headers(bool hip, const char *home, gpuc_cu_rtc *rtc)
{
    static const char *const folders[] = {"..", "../..", "../../cuda_runtime"};
    /* These are packages of their own, updated apart. The whole folder may be /usr/include. */
    static const char *const parts[] = {"",
                                        "hip" GPUC_WHOLE_TREE,
                                        "cccl" GPUC_WHOLE_TREE,
                                        "cub" GPUC_WHOLE_TREE,
                                        "cuda" GPUC_WHOLE_TREE,
                                        "thrust" GPUC_WHOLE_TREE,
                                        "nv" GPUC_WHOLE_TREE,
                                        "crt" GPUC_WHOLE_TREE,
                                        "cooperative_groups" GPUC_WHOLE_TREE};
    const char *sample = hip ? "hip" : "cuda_fp16.h";
    gpuc_names roots = GPUC_ZEROED;
    gpuc_text option = GPUC_ZEROED;
    const size_t own = GPUC_COUNT_OF(folders), count = own + gpuc_cu_list_toolkits(hip, &roots);
    for (size_t i = 0; i < count && !rtc->includes.count; i++) {
        gpuc_text_truncate(&option, 0);
        gpuc_text_printf(&option, "-I%s%s/include/%s", i < own ? home : "",
                         i < own ? folders[i] : roots.items[i - own], sample);
        if (gpuc_os_path_kind(option.data + 2) == GPUC_PATH_MISSING) continue;
        for (size_t k = 0; k < GPUC_COUNT_OF(parts); k++)
            gpuc_toolchain_add(option.data + 2, parts[k]);
        gpuc_text_truncate(&option, option.size - strlen(sample));
        gpuc_add_word(&rtc->includes, option.data);
        gpuc_text_put(&option, "cccl");
        if (!hip) gpuc_add_word(&rtc->includes, option.data);
    }
    gpuc_text_free(&option);
    gpuc_names_free(&roots);
}

/* NVRTC opens this by its bare name, which fails off the search path in pip's layout and under ASan. */
static void gpuc_cu_load_nvidia_built_ins(const char *home)
{
    gpuc_names files = GPUC_ZEROED;
    gpuc_os_list_folder(home, &files);
    for (size_t i = 0; i < files.count; i++) {
        if (!gpuc_starts_with(files.items[i], GPUC_OS_PICK("libnvrtc-builtins.so.", "nvrtc-builtins64_")))
            continue;
        gpuc_text path = GPUC_ZEROED, ignored = GPUC_ZEROED;
        gpuc_text_printf(&path, "%s%s", home, files.items[i]);
        gpuc_os_library(path.data, &ignored);
        gpuc_text_free(&ignored);
        gpuc_text_free(&path);
    }
    gpuc_names_free(&files);
}

static void gpuc_cu_add_nvrtc_places(gpuc_cu_search *search, int newest, int oldest)
{
    gpuc_text files = GPUC_ZEROED;
    /* All of 11.2 to 11.8 are named 11.2. */
    for (int major = newest; major >= oldest; major--)
        gpuc_text_printf(&files, GPUC_OS_PICK("libnvrtc.so.%d%s ", "nvrtc64_%d%s_0.dll "), major,
                         major == 11 ? GPUC_OS_PICK(".2", "2") : GPUC_OS_PICK("", "0"));
    gpuc_cu_add_places(search, false, gpuc_text_string(&files), NULL);
    gpuc_text_free(&files);
}

static void gpuc_cu_add_rtc_places(const gpuc_cu_driver *driver, gpuc_cu_search *search)
{
    if (!driver->hip) {
        /* A driver cannot load the output of a later major version. */
        gpuc_cu_add_nvrtc_places(search, driver->major, 11);
        return;
    }
    gpuc_text files = GPUC_ZEROED;
    gpuc_text_printf(&files, GPUC_OS_PICK("libhiprtc.so.%d", "hiprtc%04d.dll"),
                     GPUC_OS_PICK(driver->major, driver->major * 100 + driver->minor));
    gpuc_cu_put_sdk_names(&files, "hiprtc", driver->major);
    gpuc_cu_add_places(search, true, files.data, (gpuc_function)driver->calls.init);
    gpuc_text_free(&files);
    /* Early in ROCm 5 it is part of the runtime. */
    const char *runtime = gpuc_os_library_file((gpuc_function)driver->calls.init);
    if (runtime) gpuc_add_word(&search->places, runtime);
}

/* The newest architecture that it knows and that is not after `wanted`, or 0. */
static int gpuc_cu_nearest_target(const gpuc_cu_rtc_calls *calls, int wanted)
{
    int known[256], count = 0, best = 0;
    if (calls->target_count(&count) || count > (int)GPUC_COUNT_OF(known) || calls->targets(known)) count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted) best = GPUC_MAX(best, known[i]);
    return best;
}

#define GPUC_CU_RTC_ROWS(X) GPUC_CU_RTC_CALLS(X) GPUC_CU_NVRTC_CALLS(X)

/* A named NVRTC wins, and then the one that comes nearest to the device. If it does not know the device, it
 * makes PTX for an older one, which the driver compiles. */
static void gpuc_cu_choose_nvrtc(const gpuc_cu_device *device, gpuc_cu_search *search, gpuc_cu_rtc *rtc)
{
    static const char *const names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_CUDA_NAME)};
    const int wanted = gpuc_cu_architecture(device);
    gpuc_cu_rtc_calls calls;
    int best = 0;
    bool is_named = false;
    while (best != wanted && !is_named &&
           (rtc->status = gpuc_cu_load_next(search, names, "", &calls, sizeof calls)) == GPUC_OK) {
        const int target = gpuc_cu_nearest_target(&calls, wanted);
        if (!target)
            gpuc_text_printf(&search->tried, "%s cannot build for %s\n",
                             search->places.items[search->next - 1], device->target);
        if (target <= best) continue;
        best = target;
        rtc->calls = calls;
        is_named = search->next <= search->named;
    }
    if (best) rtc->status = GPUC_OK;
    gpuc_text_printf(&rtc->target, "--gpu-architecture=%s_%d", best == wanted ? "sm" : "compute", best);
    if (is_named) return;

    gpuc_cu_search later = GPUC_ZEROED;
    gpuc_cu_add_nvrtc_places(&later, device->driver->major + 4, device->driver->major + 1);
    if (later.named || (!best && gpuc_cu_load_next(&later, names, "", &calls, sizeof calls) == GPUC_OK))
        gpuc_text_printf(&search->tried, "%s is too new for the driver, which is for CUDA %s\n",
                         later.places.items[later.named ? 0 : later.next - 1], device->driver->version);
    if (best && search->named + later.named > 0)
        gpuc_text_printf(&rtc->remarks, "built by %s, since %s",
                         gpuc_os_library_file((gpuc_function)rtc->calls.compile), search->tried.data);
    gpuc_cu_end_search(&later);
}

static gpuc_cu_rtc *gpuc_cu_find_rtc(const gpuc_cu_device *device)
{
    static const char *const hip_names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_HIP_NAME)};
    const bool hip = device->driver->hip;
    gpuc_cu_rtc *rtc = GPUC_NEW(gpuc_cu_rtc, 1);
    gpuc_cu_search search = GPUC_ZEROED;
    gpuc_text home = GPUC_ZEROED;
    gpuc_cu_add_rtc_places(device->driver, &search);
    if (hip) {
        rtc->status = gpuc_cu_load_next(&search, hip_names, "", &rtc->calls, sizeof rtc->calls);
        gpuc_text_printf(&rtc->target, "--offload-arch=%s", device->target);
    } else {
        gpuc_cu_choose_nvrtc(device, &search, rtc);
    }
    if (rtc->status) {
        gpuc_text_printf(&rtc->remarks,
                         "CUDA C++ needs %s: install it, or set %s to its toolkit's folder\n%s",
                         hip ? "hipRTC, which comes with ROCm" : "NVRTC, from CUDA 11.2 or later",
                         hip ? "ROCM_PATH" : "CUDA_HOME", gpuc_text_string(&search.tried));
    } else if (gpuc_cu_library_folder((gpuc_function)rtc->calls.compile, &home)) {
        gpuc_cu_find_headers(hip, home.data, rtc);
        if (!hip) gpuc_cu_load_nvidia_built_ins(home.data);
    }
    gpuc_text_free(&home);
    gpuc_cu_end_search(&search);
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

/* NVRTC writes a place as "file(5):", and every other compiler as "file:5:". */
static void gpuc_cu_print_errors(const char *errors, gpuc_log *log)
{
    while (*errors) {
        const size_t size = strcspn(errors, "\n");
        const char *end = *errors == ' ' ? NULL : (const char *)memchr(errors, ')', size), *line = end;
        while (line && line > errors && line[-1] >= '0' && line[-1] <= '9')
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
    if (result == 0 && code->size == 0 && calls->ptx)
        result = gpuc_cu_rtc_fetch(program, calls->ptx_size, calls->ptx, code);
    if (result != 0 || *gpuc_text_string(code))
        return gpuc_cu_rtc_check(GPUC_CU_NAME(*calls, code), result, log);
    log->print(log,
               "the compiler made no code that can be loaded: options that leave it to a linker, such as "
               "-dlto, are not supported\n");
    return GPUC_REJECTED;
}

static gpuc_status gpuc_cu_rtc_options(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                       gpuc_names *words, gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_option_words(desc, words, log);
    gpuc_text target = GPUC_ZEROED;
    if (!gpuc_cu_named_target(desc->options, &target)) gpuc_add_word(words, rtc->target.data);
    gpuc_text_free(&target);
    if (!gpuc_cu_find_option(words, "-std") && !gpuc_cu_find_option(words, "--std"))
        gpuc_add_word(words, "-std=c++17");
    for (size_t i = 0; i < rtc->includes.count; i++)
        gpuc_add_word(words, rtc->includes.items[i]);
    return status;
}

static gpuc_status gpuc_cu_rtc_compile(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                       const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                       gpuc_log *log)
{
    /* What kernels need of these is built in, and the files are for host compilers. */
    static const char *const headers[] = {"cuda_runtime.h", "hip/hip_runtime.h"}, *const empty[] = {"\n",
                                                                                                    "\n"};
    gpuc_names options = GPUC_ZEROED;
    void *program = NULL;
    /* NVRTC looks for headers beside this name first. hipRTC makes a file of it in a folder of its own. */
    gpuc_text file = GPUC_ZEROED;
    if (desc->folder && rtc->calls.ptx) gpuc_text_printf(&file, "%s/", desc->folder);
    gpuc_text_put(&file, "kernels.cu");
    gpuc_status status = gpuc_cu_rtc_options(rtc, desc, &options, log);
    if (!status)
        status = GPUC_CU_RTC_CALL(rtc, create, (&program, desc->code, file.data, 2, empty, headers), log);
    for (size_t i = 0; i < names->count && !status; i++)
        status = GPUC_CU_RTC_CALL(rtc, add_name, (program, names->items[i]), log);
    if (!status) status = gpuc_cu_rtc_build(rtc, program, &options, code, log);
    for (size_t i = 0; i < names->count && !status; i++) {
        const char *symbol = NULL;
        const bool known = rtc->calls.lowered_name(program, names->items[i], &symbol) == 0 && symbol;
        gpuc_add_word(symbols, known ? symbol : "");
    }
    if (program && GPUC_CU_RTC_CALL(rtc, destroy, (&program), log)) status = GPUC_BROKEN;
    gpuc_names_free(&options);
    gpuc_text_free(&file);
    return status;
}

static bool gpuc_cu_rtc_builds_trial(const gpuc_cu_rtc *rtc, const char *options)
{
    static const char trial[] = "__global__ void empty() {}\n";
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, trial, sizeof trial - 1, options, NULL};
    gpuc_names none = GPUC_ZEROED;
    gpuc_text code = GPUC_ZEROED;
    gpuc_text_log ignored = gpuc_new_text_log();
    const bool builds = gpuc_cu_rtc_compile(rtc, &desc, &none, &none, &code, &ignored.log) == GPUC_OK;
    gpuc_text_free(&code);
    gpuc_text_free(&ignored.text);
    return builds;
}

/* Such as sm_90a or compute_120. Anything else is a slip, and no architecture that NVRTC may lack. */
static bool gpuc_cu_is_nvidia_target(const char *target)
{
    if (!gpuc_starts_with(target, "sm_") && !gpuc_starts_with(target, "compute_")) return false;
    const char *number = strchr(target, '_') + 1, *variant = number + strspn(number, "0123456789");
    return variant - number >= 2 && (!*variant || gpuc_has_word("a f", variant));
}

/* A refusal says something of the source only if the compiler takes an empty kernel for the same target. */
static gpuc_status gpuc_cu_judge_refusal(const gpuc_cu_device *device, const char *target, gpuc_log *log)
{
    const bool hip = device->driver->hip;
    if (!gpuc_cu_rtc_builds_trial(device->rtc, "")) {
        log->print(log, "%s cannot build even an empty kernel for %s\n", hip ? "hipRTC" : "NVRTC",
                   device->target);
        /* hipRTC may be older than the device. NVRTC has said that it knows the target. */
        return hip ? GPUC_ABSENT : GPUC_BROKEN;
    }
    char option[64];
    snprintf(option, sizeof option, "-arch=%s", target);
    if (hip || !gpuc_cu_is_nvidia_target(target) || gpuc_cu_rtc_builds_trial(device->rtc, option))
        return GPUC_REJECTED;
    log->print(log, "this version of NVRTC has no architecture %s\n", target);
    return GPUC_ABSENT;
}

/* Whether it is one processor, such as gfx90a, and not the device's. hipRTC crashes on one that it lacks. */
static bool gpuc_cu_is_other_processor(const gpuc_cu_device *device, const char *target)
{
    const size_t size = strcspn(target, ":");
    return gpuc_starts_with(target, "gfx") && size >= 6 &&
           size == 3 + strspn(target + 3, "0123456789abcdef") &&
           (size != strcspn(device->target, ":") || strncmp(target, device->target, size) != 0);
}

static gpuc_status gpuc_cu_run_rtc(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                   const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                   gpuc_log *log)
{
    if (!device->rtc) device->rtc = gpuc_cu_find_rtc(device);
    const gpuc_cu_rtc *rtc = device->rtc;
    log->print(log, "%s", gpuc_text_string(&rtc->remarks));
    if (rtc->status) return rtc->status;

    gpuc_text target = GPUC_ZEROED;
    gpuc_status status = GPUC_ABSENT;
    const char *older = strstr(rtc->target.data, "compute_");
    if (!gpuc_cu_named_target(desc->options, &target) && older)
        log->print(log, "built for %s, since %s does not know %s\n", older,
                   gpuc_os_library_file((gpuc_function)rtc->calls.compile), device->target);
    if (device->driver->hip && gpuc_cu_is_other_processor(device, gpuc_text_string(&target)))
        log->print(log, "the code is for another device than %s\n", device->target);
    else
        status = gpuc_cu_rtc_compile(rtc, desc, names, symbols, code, log);
    if (status == GPUC_REJECTED) status = gpuc_cu_judge_refusal(device, gpuc_text_string(&target), log);
    gpuc_text_free(&target);
    return status;
}

/* An entry is the symbols, the code and the notes. Its key has the places, so that a new toolkit is noticed.
 */
gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                const gpuc_names *names, gpuc_names *symbols, gpuc_text *code, gpuc_log *log)
{
    gpuc_text what = GPUC_ZEROED, entry = GPUC_ZEROED;
    gpuc_cu_search search = GPUC_ZEROED;
    gpuc_cu_add_rtc_places(device->driver, &search);
    gpuc_text_put(&what, "CUDA C++");
    for (size_t i = 0; i < search.places.count; i++)
        gpuc_text_printf(&what, "\n%s", search.places.items[i]);
    for (size_t i = 0; i < names->count; i++)
        gpuc_text_printf(&what, "\n%zu %s", strlen(names->items[i]), names->items[i]);
    gpuc_cache_ticket ticket;
    gpuc_text_log said = gpuc_new_text_log();
    gpuc_status status = GPUC_OK;
    if (gpuc_cache_find(&ticket, what.data, desc, &entry)) {
        gpuc_detach_notes(&entry, log);
        const char *at = entry.data;
        for (size_t i = 0; i < names->count; i++)
            gpuc_add_word(symbols, gpuc_entry_take(&at));
        gpuc_text_append(code, at, entry.size - (size_t)(at - entry.data));
    } else if ((status = gpuc_cu_run_rtc(device, desc, names, symbols, code, &said.log)) == GPUC_OK) {
        for (size_t i = symbols->count - names->count; i < symbols->count; i++)
            gpuc_entry_put(&entry, symbols->items[i]);
        gpuc_text_append(&entry, code->data, code->size);
        gpuc_attach_notes(&entry, &said.text);
        gpuc_cache_keep(&ticket, &entry);
    }
    log->print(log, "%s", gpuc_text_string(&said.text));
    gpuc_cu_end_search(&search);
    gpuc_text_free(&said.text);
    gpuc_text_free(&what);
    gpuc_text_free(&entry);
    return status;
}
