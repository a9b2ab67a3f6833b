/* CUDA C++ through NVRTC and hipRTC. */
#include "backends/cuda/compile.h"
#include "backends/cuda/library.h"
#include "src/base/log.h"
#include "src/compile/cache.h"
#include "src/compile/options.h"
#include "src/compile/toolchain.h"
#include "src/os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpuc_cu_rtc {
    gpuc_cu_rtc_calls calls;
    bool is_found;
    gpuc_text tried;
    gpuc_text target; /* as an option */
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

/* Machine code if NVRTC knows the device. Else PTX for the newest older one, which the driver compiles. */
static bool gpuc_cu_choose_nvidia_target(const gpuc_cu_device *device, gpuc_cu_rtc *rtc)
{
    const int wanted = device->limits[GPUC_CU_MAJOR] * 10 + device->limits[GPUC_CU_MINOR];
    int known[256], count = 0, best = 0;
    if (rtc->calls.target_count(&count) || count > (int)GPUC_COUNT_OF(known) || rtc->calls.targets(known))
        count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted) best = GPUC_MAX(best, known[i]);
    if (best)
        gpuc_text_printf(&rtc->target, "--gpu-architecture=%s_%d", best == wanted ? "sm" : "compute", best);
    return best != 0;
}

/* Where toolkits, conda and pip keep cuda_fp16.h, seen from NVRTC's folder. */
static void gpuc_cu_find_nvidia_headers(const char *home, gpuc_cu_rtc *rtc)
{
    static const char *const folders[] = {"../include", "../../include", "../../cuda_runtime/include"};
    /* These are packages of their own, updated apart. The whole folder may be /usr/include. */
    static const char *const parts[] = {"",
                                        "cccl" GPUC_WHOLE_TREE,
                                        "cub" GPUC_WHOLE_TREE,
                                        "cuda" GPUC_WHOLE_TREE,
                                        "thrust" GPUC_WHOLE_TREE,
                                        "nv" GPUC_WHOLE_TREE,
                                        "crt" GPUC_WHOLE_TREE,
                                        "cooperative_groups" GPUC_WHOLE_TREE};
    gpuc_text option = GPUC_ZEROED;
    for (size_t i = 0; i < GPUC_COUNT_OF(folders) && !rtc->includes.count; i++) {
        gpuc_text_truncate(&option, 0);
        gpuc_text_printf(&option, "-I%s%s/cuda_fp16.h", home, folders[i]);
        if (gpuc_os_path_kind(option.data + 2) != GPUC_PATH_FILE) continue;
        for (size_t k = 0; k < GPUC_COUNT_OF(parts); k++)
            gpuc_toolchain_add(option.data + 2, parts[k]);
        gpuc_text_truncate(&option, option.size - strlen("cuda_fp16.h"));
        gpuc_add_word(&rtc->includes, option.data);
        gpuc_text_put(&option, "cccl");
        gpuc_add_word(&rtc->includes, option.data);
    }
    gpuc_text_free(&option);
}

/* NVRTC opens this by its bare name, which fails off the search path in pip's layout and under ASan. */
static void gpuc_cu_load_nvidia_built_ins(const char *home, gpuc_text *tried)
{
    gpuc_names files = GPUC_ZEROED;
    gpuc_os_list_folder(home, &files);
    for (size_t i = 0; i < files.count; i++) {
        if (!gpuc_starts_with(files.items[i], GPUC_OS_PICK("libnvrtc-builtins.so.", "nvrtc-builtins64_")))
            continue;
        gpuc_text path = GPUC_ZEROED;
        gpuc_text_printf(&path, "%s%s", home, files.items[i]);
        gpuc_os_library(path.data, tried);
        gpuc_text_free(&path);
    }
    gpuc_names_free(&files);
}

static void gpuc_cu_list_rtc_places(const gpuc_cu_driver *driver, gpuc_names *places)
{
    char file[64];
    if (driver->hip) {
        snprintf(file, sizeof file, GPUC_OS_PICK("libhiprtc.so.%d", "hiprtc%04d.dll"),
                 GPUC_OS_PICK(driver->major, driver->major * 100 + driver->minor));
        gpuc_cu_add_places(places, true, file, (gpuc_function)driver->calls.init);
        /* Early in ROCm 5 it is part of the runtime. */
        const char *runtime = gpuc_os_library_file((gpuc_function)driver->calls.init);
        if (runtime) gpuc_add_word(places, runtime);
        return;
    }
    /* A driver cannot load the output of a later major version. All of 11.2 to 11.8 are named 11.2. */
    for (int major = driver->major; major >= 11; major--) {
        snprintf(file, sizeof file, GPUC_OS_PICK("libnvrtc.so.%d%s", "nvrtc64_%d%s_0.dll"), major,
                 major == 11 ? GPUC_OS_PICK(".2", "2") : GPUC_OS_PICK("", "0"));
        gpuc_cu_add_places(places, false, file, NULL);
    }
}

static gpuc_cu_rtc *gpuc_cu_find_rtc(const gpuc_cu_device *device)
{
#define GPUC_CU_RTC_ROWS(X) GPUC_CU_RTC_CALLS(X) GPUC_CU_NVRTC_CALLS(X)
    static const char *const cuda_names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_CUDA_NAME)};
    static const char *const hip_names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_HIP_NAME)};
    const bool hip = device->driver->hip;
    gpuc_cu_rtc *rtc = GPUC_NEW(gpuc_cu_rtc, 1);
    gpuc_names places = GPUC_ZEROED;
    gpuc_cu_list_rtc_places(device->driver, &places);
    for (size_t i = 0; i < places.count && !rtc->is_found; i++) {
        if (!gpuc_cu_load_library(places.items[i], hip ? hip_names : cuda_names, "", &rtc->calls,
                                  sizeof rtc->calls, &rtc->tried))
            continue;
        rtc->is_found = hip || gpuc_cu_choose_nvidia_target(device, rtc);
        if (!rtc->is_found)
            gpuc_text_printf(&rtc->tried, "%s cannot build for %s\n", places.items[i], device->target);
    }
    gpuc_names_free(&places);
    if (hip) gpuc_text_printf(&rtc->target, "--offload-arch=%s", device->target);
    gpuc_text home = GPUC_ZEROED;
    if (!hip && rtc->is_found && gpuc_cu_library_folder((gpuc_function)rtc->calls.compile, &home)) {
        gpuc_cu_find_nvidia_headers(home.data, rtc);
        gpuc_cu_load_nvidia_built_ins(home.data, &rtc->tried);
    }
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
    return gpuc_cu_rtc_check(GPUC_CU_NAME(*calls, code), result, log);
}

static gpuc_status gpuc_cu_rtc_options(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                       gpuc_names *words, gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_option_words(desc, words, log);
    if (!gpuc_cu_find_option(words, "-arch") && !gpuc_cu_find_option(words, "--gpu-architecture") &&
        !gpuc_cu_find_option(words, "--offload-arch"))
        gpuc_add_word(words, rtc->target.data);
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

/* A refusal says something of the source only if the compiler takes a faultless one. */
static bool gpuc_cu_rtc_works(const gpuc_cu_rtc *rtc)
{
    static const char faultless[] = "__global__ void empty() {}\n";
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, faultless, sizeof faultless - 1, "", NULL};
    gpuc_names none = GPUC_ZEROED;
    gpuc_text_log ignored = gpuc_new_text_log();
    const bool works = gpuc_cu_rtc_compile(rtc, &desc, &none, &none, &ignored.text, &ignored.log) == GPUC_OK;
    gpuc_text_free(&ignored.text);
    return works;
}

static gpuc_status gpuc_cu_run_rtc(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                   const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                   gpuc_log *log)
{
    const char *compiler =
        device->driver->hip ? "hipRTC, which comes with ROCm" : "NVRTC, from CUDA 11.2 or later";
    if (!device->rtc) device->rtc = gpuc_cu_find_rtc(device);
    if (!device->rtc->is_found) {
        log->print(log, "CUDA C++ needs %s: install it, or set %s to its toolkit's folder\n%s", compiler,
                   device->driver->hip ? "ROCM_PATH" : "CUDA_HOME", gpuc_text_string(&device->rtc->tried));
        return GPUC_ABSENT;
    }
    const gpuc_status status = gpuc_cu_rtc_compile(device->rtc, desc, names, symbols, code, log);
    if (status != GPUC_REJECTED || gpuc_cu_rtc_works(device->rtc)) return status;
    log->print(log, "this version of %s, cannot build for %s\n", compiler, device->target);
    return GPUC_ABSENT;
}

/* An entry is the symbols and then the code. Its key has the places, so that a new toolkit is noticed. */
gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                const gpuc_names *names, gpuc_names *symbols, gpuc_text *code, gpuc_log *log)
{
    gpuc_text what = GPUC_ZEROED, entry = GPUC_ZEROED;
    gpuc_names places = GPUC_ZEROED;
    gpuc_cu_list_rtc_places(device->driver, &places);
    gpuc_text_put(&what, "CUDA C++");
    for (size_t i = 0; i < places.count; i++)
        gpuc_text_printf(&what, "\n%s", places.items[i]);
    for (size_t i = 0; i < names->count; i++)
        gpuc_text_printf(&what, "\n%zu %s", strlen(names->items[i]), names->items[i]);
    gpuc_cache_ticket ticket;
    gpuc_status status = GPUC_OK;
    if (gpuc_cache_find(&ticket, what.data, desc, &entry)) {
        const char *at = entry.data;
        for (size_t i = 0; i < names->count; i++)
            gpuc_add_word(symbols, gpuc_entry_take(&at));
        gpuc_text_append(code, at, entry.size - (size_t)(at - entry.data));
    } else if ((status = gpuc_cu_run_rtc(device, desc, names, symbols, code, log)) == GPUC_OK) {
        for (size_t i = symbols->count - names->count; i < symbols->count; i++)
            gpuc_entry_put(&entry, symbols->items[i]);
        gpuc_text_append(&entry, code->data, code->size);
        gpuc_cache_keep(&ticket, &entry);
    }
    gpuc_names_free(&places);
    gpuc_text_free(&what);
    gpuc_text_free(&entry);
    return status;
}
