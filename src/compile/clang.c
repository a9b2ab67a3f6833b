#include "src/compile/clang.h"
#include "src/compile/options.h"
#include "src/compile/toolchain.h"
#include "src/os/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Before 14, clang lacks OpenCL C 3.0. */
enum { GPUC_OLDEST_CLANG = 14, GPUC_NEWEST_CLANG = 40 };

static bool gpuc_find_versioned_tool(const char *name, int version, gpuc_text *path)
{
    char versioned[64];
    snprintf(versioned, sizeof versioned, "%s-%d", name, version);
    gpuc_text_truncate(path, 0);
    return gpuc_os_find_tool(version < GPUC_OLDEST_CLANG ? name : versioned, path);
}

/* Has the cache watch the tool's libraries, and the built-in headers in lib/clang/VERSION/include. */
static void gpuc_note_llvm_files(const char *tool)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_names versions = GPUC_ZEROED;
    if (!tool || !gpuc_os_real_path(tool, &path)) return;
    gpuc_toolchain_add(tool, "../lib");
    gpuc_toolchain_add(tool, "../lib64");
    gpuc_text_truncate(&path, (size_t)(gpuc_path_name(path.data) - path.data));
    gpuc_text_put(&path, "../lib/clang");
    gpuc_os_list_folder(path.data, &versions);
    for (size_t i = 0; i < versions.count; i++) {
        gpuc_text_truncate(&path, 0);
        gpuc_text_printf(&path, "../lib/clang/%s/include", versions.items[i]);
        gpuc_toolchain_add(tool, path.data);
    }
    gpuc_names_free(&versions);
    gpuc_text_free(&path);
}

gpuc_status gpuc_find_clang(const char *companion, gpuc_clang *clang, gpuc_log *log)
{
    gpuc_text path = GPUC_ZEROED, other = GPUC_ZEROED;
    for (int version = GPUC_NEWEST_CLANG; version >= GPUC_OLDEST_CLANG - 1; version--) {
        if (!gpuc_find_versioned_tool("clang", version, &path)) continue;
        if (companion && !gpuc_find_versioned_tool(companion, version, &other)) continue;
        gpuc_note_llvm_files(path.data);
        gpuc_note_llvm_files(other.data);
        clang->path = path.data;
        clang->companion = other.data;
        return GPUC_OK;
    }
    gpuc_text_free(&path);
    gpuc_text_free(&other);
    log->print(log, "install clang %d or later", GPUC_OLDEST_CLANG);
    if (companion) log->print(log, " and %s of the same version", companion);
    log->print(log, ", on PATH\n");
    return GPUC_ABSENT;
}

/* clang's driver may exit with 1 after the compiler proper has crashed. */
static bool gpuc_llvm_tool_crashed(const gpuc_tool_result *result)
{
    const char *errors = gpuc_text_string(&result->errors);
    return result->exit_code != 1 || strstr(errors, "PLEASE submit a bug report") ||
           strstr(errors, "error in backend") || strstr(errors, "command failed due to signal");
}

gpuc_status gpuc_run_llvm_tool(const char *const *command, const void *input, size_t size, gpuc_text *output,
                               gpuc_log *log)
{
    gpuc_tool_result result = GPUC_ZEROED;
    gpuc_status status = GPUC_BROKEN;
    if (!gpuc_os_run_tool(command, input, size, &result)) {
        log->print(log, "cannot run %s: %s\n", command[0], strerror(errno));
    } else if (result.exit_code == 0 && result.output.size > 0) {
        gpuc_text_append(output, result.output.data, result.output.size);
        status = GPUC_OK;
    } else {
        log->print(log, "%s", gpuc_text_string(&result.errors));
        if (gpuc_llvm_tool_crashed(&result))
            log->print(log, "%s made nothing, and ended with %s %d\n", command[0],
                       result.exit_code < 0 ? "signal" : "exit code",
                       GPUC_MAX(result.exit_code, -result.exit_code));
        else /* A clang with no number in its name may be older than OpenCL C 3.0. */
            status = strstr(gpuc_text_string(&result.errors), "invalid value 'CL3.0'") ? GPUC_ABSENT
                                                                                       : GPUC_REJECTED;
    }
    gpuc_text_free(&result.output);
    gpuc_text_free(&result.errors);
    return status;
}

/* For a source on standard input, #include "..." looks first in clang's working folder, so that must be the
 * source's folder. The user's -I folders are made absolute, so that they keep their meaning. */
static void gpuc_clang_work_in(const char *folder, gpuc_names *command)
{
    for (size_t i = 1; i < command->count; i++) {
        const char *path = gpuc_value_after(command->items[i], "-I");
        gpuc_text absolute = gpuc_new_text("-I");
        if (path && gpuc_os_real_path(path, &absolute)) {
            free(command->items[i]);
            command->items[i] = gpuc_copy_string(absolute.data);
        }
        gpuc_text_free(&absolute);
    }
    gpuc_split_options("-Xclang -working-directory -Xclang", command);
    gpuc_add_word(command, folder);
}

gpuc_status gpuc_run_clang(const gpuc_clang *clang, const char *const *target, const gpuc_program_desc *desc,
                           gpuc_text *output, gpuc_log *log)
{
    gpuc_names command = GPUC_ZEROED;
    gpuc_add_word(&command, clang->path);
    gpuc_split_options("-x cl -fno-crash-diagnostics -fno-color-diagnostics -o - -", &command);
    for (; *target; target++)
        gpuc_add_word(&command, *target);
    if (desc->folder) *GPUC_PUSH(char *, command) = gpuc_new_text("-I%s", desc->folder).data;
    gpuc_status status = gpuc_parse_options(desc->options, &command, log);
    if (desc->folder) gpuc_clang_work_in(desc->folder, &command);
    *GPUC_PUSH(char *, command) = NULL;
    if (!status)
        status = gpuc_run_llvm_tool((const char *const *)command.items, desc->code, desc->size, output, log);
    gpuc_names_free(&command);
    return status;
}
