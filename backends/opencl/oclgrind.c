/* Oclgrind reports a kernel's faults only in its log, which is taken over here. */
#include "backends/opencl/context.h"

#include "src/os/system.h"

#include <errno.h>
#include <string.h>

enum { GPUC_CL_FAULT_BYTES_SHOWN = 1200 };

/* Oclgrind reads its variables as each context is made. Its check for uninitialised values stays off, since
 * that crashes or gives false alarms on many sound kernels. Its limit on errors is raised, since excused
 * races count against it too. */
gpuc_status gpuc_cl_make_logged_context(gpuc_cl_context *context, gpuc_log *log)
{
    if (!gpuc_os_alias_new_file(&context->fault_log)) {
        log->print(log, "cannot make a file for Oclgrind's log: %s\n", strerror(errno));
        return GPUC_BROKEN;
    }
    static const char *const names[] = {"OCLGRIND_LOG", "OCLGRIND_DATA_RACES", "OCLGRIND_MAX_ERRORS"};
    const char *const values[] = {context->fault_log.path, "1", "20000"};
    char *saved[GPUC_COUNT_OF(names)];
    for (size_t i = 0; i < GPUC_COUNT_OF(names); i++) {
        const char *own = i > 0 ? gpuc_os_variable(names[i]) : NULL;
        saved[i] = gpuc_cl_swap_variable(names[i], own ? own : values[i]);
    }
    const gpuc_status status = gpuc_cl_make_context(context->device, &context->native, log);
    for (size_t i = 0; i < GPUC_COUNT_OF(names); i++)
        gpuc_cl_restore_variable(names[i], saved[i]);
    if (status != GPUC_OK) gpuc_os_close_alias(&context->fault_log);
    return status;
}

/* False at the end of the log. Leaves out the lines that gpuc_cl_quotable_copy has joined to line 1. */
static bool gpuc_cl_read_log_line(FILE *file, gpuc_text *line)
{
    gpuc_text_truncate(line, 0);
    for (int next = 0, last = 0; last != '\n' && (next = getc(file)) != EOF; last = next) {
        const char letter = (char)next;
        if (last == '\r' && next != '\n') gpuc_text_truncate(line, strspn(line->data, " \t"));
        gpuc_text_append(line, &letter, 1);
    }
    return line->size > 0;
}

/* Any entry is GPUC_BROKEN: Oclgrind soon stops logging, so the next test needs a new process. */
gpuc_status gpuc_cl_check_fault_log(gpuc_cl_context *context, gpuc_log *log)
{
    FILE *file = gpuc_os_open_file(context->fault_log.path, "rb");
    if (!file) {
        log->print(log, "cannot read Oclgrind's log: %s\n", strerror(errno));
        return GPUC_BROKEN;
    }
    fseek(file, context->fault_log_read, SEEK_SET);
    gpuc_text line = GPUC_ZEROED, shown = GPUC_ZEROED;
    bool is_excused = true;
    while (shown.size <= GPUC_CL_FAULT_BYTES_SHOWN && gpuc_cl_read_log_line(file, &line)) {
        /* Only the first line of an entry has no indent. */
        if (!strchr("\t\r\n", *line.data))
            is_excused = context->device->excuses_races && strstr(line.data, " data race at ");
        if (!is_excused) gpuc_text_put(&shown, line.data);
    }
    context->fault_log_read = ftell(file);
    fclose(file);
    const gpuc_status status = shown.size ? GPUC_BROKEN : GPUC_OK;
    if (gpuc_starts_with(gpuc_text_string(&shown), "Oclgrind: "))
        log->print(log, "Oclgrind has stopped checking, after too many of the races that tests allow: raise "
                        "OCLGRIND_MAX_ERRORS, or set OCLGRIND_DATA_RACES=0\n");
    else if (shown.size)
        log->print(log, "Oclgrind reports:\n%.*s%s\n", GPUC_CL_FAULT_BYTES_SHOWN, shown.data,
                   shown.size > GPUC_CL_FAULT_BYTES_SHOWN ? "..." : "");
    gpuc_text_free(&line);
    gpuc_text_free(&shown);
    return status;
}
