#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include "to_spirv.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#ifndef LLVM_SUFFIX
#define LLVM_SUFFIX "-15"
#endif

static char clang_name[] = "clang" LLVM_SUFFIX, translator_name[] = "llvm-spirv" LLVM_SUFFIX;

extern char **environ;

enum { SOURCE, OPTIONS, BITCODE, MODULE, ERRORS, FILE_COUNT };

/* Returns the exit code, or -1 if the tool is missing. */
static int run(char *const *command, FILE *input, FILE *output, FILE *errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), 1);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), 2);
    rewind(input);
    pid_t child;
    int status = 0;
    const int error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) return -1;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 128;
}

static char *contents(FILE *file, size_t *size)
{
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(*size + 1, 1);
    if (!bytes || fread(bytes, 1, *size, file) != *size) abort();
    return bytes;
}

static gpuc_status compile(const gpuc_program_desc *desc, FILE **files, gpuc_log *log)
{
    /* clang splits the words of an @file itself, so no shell is needed. */
    char options[32];
    snprintf(options, sizeof options, "@/dev/fd/%d", fileno(files[OPTIONS]));
    fprintf(files[OPTIONS],
            "-x cl -cl-std=CL3.0 -target spir64 -c -emit-llvm -Xclang -disable-llvm-passes "
            "-fgnu89-inline -fno-crash-diagnostics -o - %s",
            desc->options);
    fwrite(desc->code, 1, desc->size, files[SOURCE]);
    if (fflush(files[OPTIONS]) || fflush(files[SOURCE])) {
        log->print(log, "cannot write a temporary file\n");
        return GPUC_BROKEN;
    }
    /* Not "-": clang would then look for headers in the working folder before the source's. */
    char *clang[] = {clang_name, "-I",         (char *)(desc->folder ? desc->folder : "."),
                     options,    "/dev/stdin", NULL};
    char *translator[] = {translator_name, "--spirv-max-version=1.2", "-o", "-", NULL};
    int code = run(clang, files[SOURCE], files[BITCODE], files[ERRORS]);
    const bool refused = code == 1;
    if (code == 0) code = run(translator, files[BITCODE], files[MODULE], files[ERRORS]);
    if (code == 0) return GPUC_OK;
    if (code < 0) {
        log->print(log, "OpenCL C needs %s and %s on PATH\n", clang[0], translator[0]);
        return GPUC_ABSENT;
    }
    size_t size;
    char *errors = contents(files[ERRORS], &size);
    log->print(log, "%sthe compiler ended with code %d\n", errors, code);
    free(errors);
    return refused ? GPUC_REJECTED : GPUC_BROKEN;
}

gpuc_status to_spirv(const gpuc_program_desc *desc, char **spirv, size_t *size, gpuc_log *log)
{
    FILE *files[FILE_COUNT];
    int opened = 0;
    while (opened < FILE_COUNT && (files[opened] = tmpfile()))
        opened++;
    if (opened < FILE_COUNT) log->print(log, "cannot make a temporary file\n");
    const gpuc_status status = opened < FILE_COUNT ? GPUC_BROKEN : compile(desc, files, log);
    if (status == GPUC_OK) *spirv = contents(files[MODULE], size);
    while (opened > 0)
        fclose(files[--opened]);
    return status;
}

bool has_variables(const char *spirv, size_t size)
{
    enum { HEADER_BYTES = 20, OP_VARIABLE = 59, CROSS_WORKGROUP = 5 };
    uint32_t words[4];
    for (size_t at = HEADER_BYTES; at + sizeof words <= size; at += (size_t)(words[0] >> 16) * 4) {
        memcpy(words, spirv + at, sizeof words);
        if (words[0] >> 16 == 0) break;
        if ((words[0] & 0xffff) == OP_VARIABLE && words[3] == CROSS_WORKGROUP) return true;
    }
    return false;
}
