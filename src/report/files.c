#include "src/report/files.h"
#include "src/os/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    gpuc_reporter reporter;
    gpuc_report_format *format;
    gpuc_text path; /* absolute, since a test under --in-process may change the working folder */
    bool is_stream; /* a pipe or a device, which must not be replaced */
} gpuc_report_file;

static bool gpuc_run_is_whole(const gpuc_run *run)
{
    for (size_t i = 0; i < run->results.count; i++)
        if (!run->results.items[i].finished ||
            (!run->results.items[i].attempts && run->results.items[i].observed != GPUC_VERDICT_SKIPPED))
            return false;
    return (run->results.count || run->empty_shard) && !run->lacks_device && !run->interruption;
}

static bool gpuc_end_report_file(gpuc_reporter *self, const gpuc_run *run, gpuc_text *why)
{
    const gpuc_report_file *file = (const gpuc_report_file *)self;
    if (file->format == gpuc_format_baseline && !gpuc_run_is_whole(run)) {
        gpuc_text_printf(why, "%s is not written, since some tests did not run", file->path.data);
        return false;
    }
    gpuc_text text = GPUC_ZEROED;
    file->format(&text, run);
    const char *trouble = !file->is_stream ? gpuc_os_save_file(file->path.data, "", &text)
                          : gpuc_os_append_file(file->path.data, text.data, text.size) ? NULL
                                                                                       : strerror(errno);
    if (trouble) gpuc_text_printf(why, "cannot write %s: %s", file->path.data, trouble);
    gpuc_text_free(&text);
    return !trouble;
}

/* Returns what is wrong, or NULL. */
static const char *gpuc_clear_report_file(const gpuc_run *run, gpuc_report_file *file, const char *path)
{
    const gpuc_path_kind kind = gpuc_os_path_kind(path);
    const char *ending = strrchr(path, '.');
    file->is_stream =
        kind == GPUC_PATH_OTHER || gpuc_starts_with(path, "/dev/std") || gpuc_starts_with(path, "/dev/fd/");
    if (file->is_stream) gpuc_text_put(&file->path, path);
    if (file->is_stream) return NULL;
    if (kind == GPUC_PATH_FOLDER) return "it is a folder";
    /* As in `--json a.cl b.cl`, where the report's name was forgotten. */
    if (ending && gpuc_has_word(".c .h .cpp .cl .cu .hip .program_test", ending))
        return "that is a source file's name";
    /* Making the file shows before the run that it can be made, and gives it a real path. */
    if (kind == GPUC_PATH_MISSING && !gpuc_os_publish_file(path, "", 0)) return strerror(errno);
    if (!gpuc_os_real_path(path, &file->path)) return strerror(errno);
    if ((kind == GPUC_PATH_MISSING || file->format != gpuc_format_baseline) &&
        !gpuc_os_remove_file(file->path.data))
        return strerror(errno);
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->end == gpuc_end_report_file &&
            strcmp(gpuc_text_string(&((const gpuc_report_file *)run->reporters.items[i])->path),
                   file->path.data) == 0)
            return "two reports have that name";
    return NULL;
}

void gpuc_add_report_file(gpuc_run *run, const char *path, gpuc_report_format *format, gpuc_text *why)
{
    if (!path) return;
    gpuc_report_file *file = GPUC_NEW(gpuc_report_file, 1);
    file->reporter.end = gpuc_end_report_file;
    file->format = format;
    const char *trouble = gpuc_clear_report_file(run, file, path);
    if (trouble && !why->size) gpuc_text_printf(why, "cannot write %s: %s", path, trouble);
    *GPUC_PUSH(gpuc_reporter *, run->reporters) = &file->reporter;
}
