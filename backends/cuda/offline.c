/* CUDA C++ through nvcc or hipcc, for what only they can take: the host's headers, and host code. */
#include "backends/cuda/compile.h"
#include "src/compile/headers.h"
#include "src/compile/options.h"
#include "src/compile/paths.h"
#include "src/compile/toolchain.h"
#include "src/os/cache_dir.h"
#include "src/os/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_CU_LARGEST_FILE = 1 << 30 };
/* The source's copy lies deep in the scratch folder, so that its #include "../a.h" finds nothing in /tmp. */
#define GPUC_CU_COPY "_/_/_/_/_/_/_/_/gpuc_source.cu"

/* Each of the compiler's names is looked for in the named toolkits, on PATH, and in the other toolkits. */
static bool gpuc_cu_find_offline(const gpuc_cu_device *device, gpuc_text *path)
{
    gpuc_names tools = GPUC_ZEROED, roots = GPUC_ZEROED;
    gpuc_split_options(device->rtc->offline->names, &tools);
    const size_t named = gpuc_cu_list_toolkits(&device->driver->vendor->toolkit, &roots);
    for (size_t i = 0; i < tools.count && !path->size; i++) {
        for (size_t k = 0; k <= roots.count && !path->size; k++) {
            if ((k == named && gpuc_os_find_tool(tools.items[i], path)) || k == roots.count) break;
            gpuc_text_printf(path, "%s/bin/%s%s", roots.items[k], tools.items[i], GPUC_OS_PICK("", ".exe"));
            if (gpuc_os_path_kind(path->data) != GPUC_PATH_FILE) gpuc_text_truncate(path, 0);
        }
    }
    gpuc_names_free(&tools);
    gpuc_names_free(&roots);
    return path->size > 0;
}

/* Both compilers hand their arguments to a shell, so a word there must mean nothing to one. */
static bool gpuc_cu_is_plain(const char *word)
{
    for (; *word; word++)
        if (!GPUC_IS_NAME_CHAR(*word) && (unsigned char)*word < 128 &&
            !strchr(GPUC_OS_PICK("+,-./:=@", "+,-./:=@\\~"), *word))
            return false;
    return true;
}

/* Appends a line of a response file, which the preprocessor reads for itself. */
static void gpuc_cu_put_response(gpuc_text *file, const char *option, const char *value)
{
    gpuc_text_printf(file, "\"%s", option);
    for (; *value; value++)
        gpuc_text_printf(file, "%s%c", strchr(GPUC_OS_PICK("\"\\", "\""), *value) ? "\\" : "",
                         *value == '\n' ? ' ' : *value);
    gpuc_text_put(file, "\"\n");
}

/* Adds the options to the command. Macros and folders, which may hold any text, go to the response file. */
static gpuc_status gpuc_cu_offline_options(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                           gpuc_names *command, gpuc_text *response, gpuc_log *log)
{
    gpuc_names words = GPUC_ZEROED;
    gpuc_status status = gpuc_parse_options(desc->options, &words, log);
    gpuc_cu_add_defaults(rtc, desc, &words);
    for (size_t i = 0; i < words.count && !status; i++) {
        const char *word = words.items[i];
        if (word[0] == '-' && word[1] && strchr("DUI", word[1])) {
            gpuc_cu_put_response(response, "", word);
        } else if (gpuc_cu_is_plain(word)) {
            gpuc_add_word(command, word);
        } else {
            log->print(log, "%s would give %s to a shell: only -D, -U and -I may hold spaces or such signs\n",
                       gpuc_path_name(command->items[0]), word);
            status = GPUC_REJECTED;
        }
    }
    gpuc_names_free(&words);
    return status;
}

static void gpuc_cu_advise(const char *errors, gpuc_log *log)
{
    if (strstr(errors, "identifier \"cuda") || strstr(errors, "\"cudaDeviceProp\" has no member"))
        log->print(log, "nvcc checks host code too; a name that the toolkit has dropped can be replaced, as "
                        "by -DcudaThreadSynchronize=cudaDeviceSynchronize or -DclockRate=pciBusID\n");
    if (strstr(errors, "to \"cudaMemLocation\""))
        log->print(log,
                   "nvcc checks host code too; a call that the toolkit has changed can be removed, as by "
                   "-DcudaMemAdvise(...)=cudaGetLastError()\n");
    if (strstr(errors, "requires separate compilation mode")) log->print(log, "add the option -rdc=true\n");
    if (strstr(errors, "multiple GPU code instances"))
        log->print(log, "leave out -gencode, and gpucheck builds for each device that it tests\n");
}

static gpuc_status gpuc_cu_run_command(gpuc_names *command, gpuc_log *log)
{
    gpuc_tool_result result = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    *GPUC_PUSH(char *, *command) = NULL;
    if (!gpuc_os_run_tool((const char *const *)command->items, "", 0, &result)) {
        log->print(log, "cannot run %s: %s\n", command->items[0], strerror(errno));
        status = GPUC_BROKEN;
    } else if (result.exit_code != 0) {
        gpuc_text_put(&result.errors, gpuc_text_string(&result.output));
        const char *errors = gpuc_text_string(&result.errors);
        /* nvcc ends by naming the main file, which is not the user's. */
        const char *main_file = strstr(errors, " in the compilation of \"/dev/null");
        if (main_file) gpuc_text_truncate(&result.errors, (size_t)(main_file - errors));
        gpuc_cu_print_errors(errors, log);
        gpuc_cu_advise(errors, log);
        const bool crashed = result.exit_code < 0 || strstr(errors, " due to signal") ||
                             strstr(errors, "PLEASE submit a bug report");
        if (crashed) log->print(log, "%s crashed\n", command->items[0]);
        status = crashed ? GPUC_BROKEN : GPUC_REJECTED;
    }
    gpuc_text_free(&result.output);
    gpuc_text_free(&result.errors);
    return status;
}

/* Adds the files that a make rule depends on, except those in the scratch folder. */
static void gpuc_cu_read_rule(const char *rule, const char *scratch, gpuc_names *files)
{
    gpuc_text file = GPUC_ZEROED;
    for (const char *at = rule; *(at += strspn(at, " \r\n")); gpuc_text_truncate(&file, 0)) {
        for (; *at && !strchr(" \r\n", *at); at++) {
            at += gpuc_starts_with(at, "\\ ") || gpuc_starts_with(at, "\\#") || gpuc_starts_with(at, "$$");
            gpuc_text_append(&file, at, 1);
        }
        const char *path = gpuc_text_string(&file);
        if (!gpuc_has_word("\\ : /dev/null", path) && !strstr(path, gpuc_path_name(scratch)))
            gpuc_add_word(files, path);
    }
    gpuc_text_free(&file);
}

/* Takes the code, the PTX and the list of included files out of the scratch folder, and removes that. */
static void gpuc_cu_clear_scratch(const char *scratch, gpuc_text *code, gpuc_names *files)
{
    gpuc_names paths = GPUC_ZEROED;
    gpuc_text rule = GPUC_ZEROED, copy = gpuc_new_text("%s/" GPUC_CU_COPY, scratch);
    while (copy.size > strlen(scratch) && gpuc_os_remove_file(copy.data))
        gpuc_text_truncate(&copy, (size_t)(gpuc_path_name(copy.data) - 1 - copy.data));
    gpuc_list_paths(scratch, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (gpuc_ends_with(path, "/includes")) gpuc_os_read_file(path, GPUC_CU_LARGEST_FILE, &rule);
        /* The code's name sorts first. */
        if (gpuc_ends_with(path, "/code") || gpuc_ends_with(path, ".ptx"))
            gpuc_os_read_file(path, GPUC_CU_LARGEST_FILE, code);
        if (gpuc_ends_with(path, "/code") && strlen(gpuc_text_string(code)) < code->size)
            gpuc_text_append(code, "", 1);
        gpuc_os_remove_file(path);
    }
    gpuc_os_remove_file(scratch);
    gpuc_cu_read_rule(gpuc_text_string(&rule), scratch, files);
    gpuc_text_free(&rule);
    gpuc_text_free(&copy);
    gpuc_names_free(&paths);
}

static bool gpuc_cu_write_scratch(const char *scratch, const char *name, const gpuc_text *contents)
{
    char *path = gpuc_path_in(scratch, name);
    gpuc_make_parent_folders(path);
    const bool written = gpuc_os_append_file(path, gpuc_text_string(contents), contents->size);
    free(path);
    return written;
}

static gpuc_status gpuc_cu_check_output(const gpuc_cu_driver *driver, const char *tool, const gpuc_text *code,
                                        gpuc_log *log)
{
    if (!code->size) {
        log->print(log, "%s made no code that can be loaded\n", tool);
        return GPUC_REJECTED;
    }
    const char *release = strstr(gpuc_cu_ptx_of(code), "compilation tools, release ");
    if (!release || strtol(release + strcspn(release, "0123456789"), NULL, 10) <= driver->major)
        return GPUC_OK;
    log->print(log, "%s is too new for the driver, which is for CUDA %s\n", tool, driver->version);
    return GPUC_ABSENT;
}

static gpuc_status gpuc_cu_run_offline(const gpuc_cu_device *device, const char *tool,
                                       const gpuc_program_desc *desc, const gpuc_names *names,
                                       gpuc_text *code, gpuc_names *files, gpuc_log *log)
{
    const gpuc_cu_rtc *rtc = device->rtc;
    const char *parent = gpuc_os_variable(GPUC_OS_TEMPORARY_VARIABLE);
    /* nvcc splits what it hands to the host's compiler at commas. */
    if (!parent || !*parent || !gpuc_cu_is_plain(parent) || strchr(parent, ',')) parent = "/tmp";
    gpuc_text scratch =
        gpuc_new_text("%s/gpucheck-%llu-%llx", parent, (unsigned long long)gpuc_os_process_id(),
                      (unsigned long long)gpuc_os_calendar_nanoseconds());
    /* nvcc makes the symbols of unnamed namespaces from the main file's path and first definition. Those must
     * be the same in every compile, so the source is included into an empty file. */
    gpuc_text source = gpuc_new_text("int gpuc_module = 0;\n"), response = GPUC_ZEROED;
    const bool has_paths = gpuc_put_source_with_paths(&source, desc);
    /* Unlike -I, -iquote and -idirafter let no header beside the source hide a standard one. */
    if (desc->folder && !has_paths)
        gpuc_cu_put_response(&response, GPUC_OS_PICK("-iquote", "-I"), desc->folder);
    gpuc_text_put(&source, "\n");
    for (size_t i = 0; i < names->count; i++)
        gpuc_text_printf(&source, "\nconst void *gpuc_instance_%zu = (const void *)%s;", i, names->items[i]);
    gpuc_text words = GPUC_ZEROED;
    rtc->offline->put_options(rtc, desc, scratch.data, &words);
    gpuc_text_printf(&words, "%s/options -MD -MF %s/includes -o %s/code", scratch.data, scratch.data,
                     scratch.data);
    gpuc_names command = GPUC_ZEROED;
    gpuc_add_word(&command, tool);
    gpuc_split_options(words.data, &command);
    gpuc_status status = gpuc_cu_offline_options(rtc, desc, &command, &response, log);
    if (has_paths) gpuc_cu_put_response(&response, GPUC_OS_PICK("-idirafter", "-I"), desc->folder);
    gpuc_split_options(GPUC_OS_PICK("/dev/null -include", ""), &command);
    *GPUC_PUSH(char *, command) = gpuc_path_in(scratch.data, GPUC_CU_COPY);
    if (!gpuc_os_make_cache_dir(scratch.data) ||
        !gpuc_cu_write_scratch(scratch.data, GPUC_CU_COPY, &source) ||
        !gpuc_cu_write_scratch(scratch.data, "options", &response)) {
        log->print(log, "cannot write to %s: %s\n", scratch.data, strerror(errno));
        status = GPUC_BROKEN;
    }
    gpuc_note_slow_compile(true);
    if (!status) status = gpuc_cu_run_command(&command, log);
    gpuc_note_slow_compile(false);
    gpuc_cu_clear_scratch(scratch.data, code, files);
    if (!status) status = gpuc_cu_check_output(device->driver, tool, code, log);
    gpuc_names_free(&command);
    gpuc_text_free(&words);
    gpuc_text_free(&source);
    gpuc_text_free(&response);
    gpuc_text_free(&scratch);
    return status;
}

/* The cache cannot follow the host's headers without a preprocessor. So one entry lists the files that the
 * compiler read, and the key of a second, which has the code, holds their texts. The user's own headers count
 * in both keys, so that a new one is noticed which hides another. */
static gpuc_text gpuc_cu_offline_key(const gpuc_program_desc *desc, const char *what)
{
    const gpuc_digest headers = gpuc_digest_headers(desc);
    return gpuc_new_text("offline %s\n%llx %llx\n%s\n%s\n%s", what, (unsigned long long)headers.low,
                         (unsigned long long)headers.high, desc->folder ? desc->folder : "", desc->options,
                         desc->code);
}

static bool gpuc_cu_look_up_files(gpuc_cache_entry *entry, const gpuc_cu_device *device, const char *key)
{
    gpuc_cache_scope untraced = device->cache;
    untraced.trace = false;
    return gpuc_cache_lookup(entry, &untraced, NULL, key);
}

/* False if the code may depend on more than those texts: on the time, or on an edit made since `start`. A
 * name that only a #line gave is no file, and counts as an empty one. */
static bool gpuc_cu_add_texts(gpuc_text *key, const gpuc_names *files, int64_t start)
{
    gpuc_digest texts = GPUC_ZEROED;
    gpuc_text text = gpuc_new_text("%s", key->data);
    bool is_settled = true;
    for (size_t i = 0; i <= files->count; i++) {
        gpuc_digest_add(&texts, text.data, text.size);
        is_settled = is_settled && !strstr(text.data, "__TIME__") && !strstr(text.data, "__DATE__");
        gpuc_text_truncate(&text, 0);
        if (i == files->count || gpuc_os_path_kind(files->items[i]) != GPUC_PATH_FILE) continue;
        gpuc_os_read_file(files->items[i], GPUC_CU_LARGEST_FILE, &text);
        is_settled = is_settled && gpuc_os_stamp(files->items[i]).changed <= start;
    }
    gpuc_text_printf(key, "\n%llx %llx", (unsigned long long)texts.low, (unsigned long long)texts.high);
    gpuc_text_free(&text);
    return is_settled;
}

bool gpuc_cu_recall_offline(const gpuc_cu_device *device, const gpuc_program_desc *desc, const char *what,
                            gpuc_text *code)
{
    gpuc_text key = gpuc_cu_offline_key(desc, what);
    gpuc_cache_entry files, entry = GPUC_ZEROED;
    const bool is_known = gpuc_cu_look_up_files(&files, device, key.data) &&
                          gpuc_cu_add_texts(&key, &files.facts, INT64_MAX) &&
                          gpuc_cache_lookup(&entry, &device->cache, NULL, key.data);
    gpuc_cache_close(&entry, code, NULL);
    gpuc_cache_close(&files, NULL, NULL);
    gpuc_text_free(&key);
    return is_known;
}

static gpuc_status gpuc_cu_run_and_save(const gpuc_cu_device *device, const char *tool,
                                        const gpuc_program_desc *desc, const gpuc_names *names,
                                        const char *what, gpuc_text *code, gpuc_log *log)
{
    const int64_t start = gpuc_os_calendar_nanoseconds();
    gpuc_text key = gpuc_cu_offline_key(desc, what);
    gpuc_cache_entry files, entry;
    gpuc_cu_look_up_files(&files, device, key.data);
    gpuc_names_free(&files.facts);
    const gpuc_status status = gpuc_cu_run_offline(device, tool, desc, names, code, &files.facts, log);
    /* Options that lie in a file are not in the key. */
    const bool has_own_options = !strstr(desc->options, "-optf") && !strstr(desc->options, "-options-file") &&
                                 !strchr(desc->options, '@');
    if (!status && files.facts.count && has_own_options && gpuc_cu_add_texts(&key, &files.facts, start)) {
        if (!gpuc_cache_lookup(&entry, &device->cache, NULL, key.data)) {
            gpuc_text_append(&entry.code, code->data, code->size);
            gpuc_cache_save(&entry);
        }
        gpuc_cache_close(&entry, NULL, NULL);
        gpuc_cache_save(&files);
    }
    gpuc_cache_close(&files, NULL, NULL);
    gpuc_text_free(&key);
    return status;
}

static bool gpuc_cu_offline_works(const gpuc_cu_device *device, const char *tool, const char *options)
{
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, GPUC_CU_TRIAL, strlen(GPUC_CU_TRIAL), options, NULL};
    const gpuc_names none = GPUC_ZEROED;
    gpuc_text code = GPUC_ZEROED, what = gpuc_new_text("trial\n%s", tool);
    gpuc_text_log errors = gpuc_new_text_log();
    const bool works = gpuc_cu_recall_offline(device, &desc, what.data, &code) ||
                       !gpuc_cu_run_and_save(device, tool, &desc, &none, what.data, &code, &errors.log);
    gpuc_text_free(&code);
    gpuc_text_free(&what);
    gpuc_text_free(&errors.text);
    return works;
}

gpuc_status gpuc_cu_compile_offline(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                    const gpuc_names *names, const char *what, gpuc_text *code, gpuc_log *log)
{
    gpuc_text tool = GPUC_ZEROED;
    gpuc_status status = GPUC_ABSENT;
    if (gpuc_cu_find_offline(device, &tool)) {
        gpuc_toolchain_add(tool.data, "");
        gpuc_toolchain_add(tool.data, "../nvvm/bin/cicc");
        status = gpuc_cu_run_and_save(device, tool.data, desc, names, what, code, log);
    }
    /* The source is to blame only if the compiler works, as it may only with an option such as -ccbin. */
    if (status == GPUC_REJECTED && !gpuc_cu_offline_works(device, tool.data, "") &&
        !(*desc->options && gpuc_cu_offline_works(device, tool.data, desc->options))) {
        log->print(log, "%s cannot build even an empty kernel for %s\n", tool.data, device->target);
        status = GPUC_ABSENT;
    }
    if (status == GPUC_ABSENT)
        log->print(log, "standard headers and host code need %s to its toolkit's folder\n",
                   device->rtc->offline->advice);
    if (status) gpuc_text_free(code);
    gpuc_text_free(&tool);
    return status;
}
