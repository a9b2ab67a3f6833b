#include "src/report/files.h"
#include "src/report/baseline.h"
#include "src/report/formats.h"

#include <errno.h>
#include <string.h>

/* In the order of gpuc_report_kind. A baseline has no fixed opening, so it is recognised by parsing it. */
static const char *const gpuc_report_openings[] = {
    GPUC_JSON_OPENING, GPUC_HTML_OPENING, GPUC_XML_OPENING, GPUC_XML_OPENING, "{\"name\":\"AllTests\"", ""};

static bool gpuc_run_is_whole(const gpuc_run *run)
{
    for (size_t i = 0; i < run->results.count; i++)
        if (!run->results.items[i].finished ||
            (!run->results.items[i].attempts && run->results.items[i].observed != GPUC_VERDICT_SKIPPED))
            return false;
    return (run->results.count || run->empty_shard) && !run->lacks_device && !run->interruption;
}

void gpuc_write_report_file(const gpuc_run *run, const gpuc_report_file *file, gpuc_text *why)
{
    const char *path = file->path.data, *trouble = NULL;
    const bool exists = !file->is_stream && gpuc_os_path_kind(path) == GPUC_PATH_FILE;
    gpuc_text text = GPUC_ZEROED;
    if (file->kind == GPUC_REPORT_JSON)
        gpuc_format_json(&text, run);
    else if (file->kind == GPUC_REPORT_HTML)
        gpuc_format_html(&text, run);
    else if (file->kind == GPUC_REPORT_GTEST_JSON)
        gpuc_format_gtest_json(&text, run);
    else if (file->kind != GPUC_REPORT_BASELINE)
        gpuc_format_xml(&text, run, file->kind == GPUC_REPORT_GTEST_XML);
    else if (gpuc_run_is_whole(run))
        gpuc_update_baseline(&text, run, exists ? path : NULL, why);
    else
        gpuc_text_printf(why, "%s is not written, since some tests did not run", path);
    if (!why->size && !file->is_stream)
        trouble = gpuc_os_save_file(path, gpuc_report_openings[file->kind], &text);
    if (!why->size && file->is_stream && !gpuc_os_append_file(path, text.data, text.size))
        trouble = strerror(errno);
    if (trouble) gpuc_text_printf(why, "cannot write %s: %s", path, trouble);
    gpuc_text_free(&text);
}

/* Returns what is wrong, or NULL. It may keep that text in `room`. */
static const char *gpuc_clear_report_file(const gpuc_run *run, gpuc_report_file *file, const char *path,
                                          gpuc_text *room)
{
    const gpuc_path_kind kind = gpuc_os_path_kind(path);
    file->is_stream = kind == GPUC_PATH_OTHER || gpuc_starts_with(path, "/dev/std") ||
                      gpuc_starts_with(path, "/dev/fd/") || gpuc_starts_with(path, "/proc/self/fd/");
    if (file->is_stream) {
        gpuc_text_put(&file->path, path);
        return NULL;
    }
    if (kind == GPUC_PATH_FOLDER) return "it is a folder";
    if (!gpuc_os_may_replace(path, gpuc_report_openings[file->kind])) return GPUC_FOREIGN_FILE;
    const bool stays = kind == GPUC_PATH_FILE && file->kind == GPUC_REPORT_BASELINE;
    const gpuc_run no_run = GPUC_ZEROED;
    gpuc_text_put(room, "it is no baseline: ");
    if (stays && !gpuc_update_baseline(NULL, &no_run, path, room)) return room->data;
    /* Opening the file shows before the run that it can be written, and finds where a link leads. */
    gpuc_make_parent_folders(path);
    if ((stays || kind == GPUC_PATH_MISSING) && !gpuc_os_append_file(path, "", 0)) return strerror(errno);
    if (!gpuc_os_real_path(path, &file->path) || (!stays && !gpuc_os_remove_file(file->path.data)))
        return strerror(errno);
    for (const gpuc_report_file *other = run->files.items; other < file; other++)
        if (strcmp(gpuc_text_string(&other->path), file->path.data) == 0) return "two reports have that name";
    return NULL;
}

void gpuc_add_report_file(gpuc_run *run, const char *path, gpuc_report_kind kind, gpuc_text *why)
{
    gpuc_report_file *file = GPUC_PUSH(gpuc_report_file, run->files);
    gpuc_text room = GPUC_ZEROED;
    file->kind = kind;
    const char *trouble = gpuc_clear_report_file(run, file, path, &room);
    if (trouble && !why->size) gpuc_text_printf(why, "cannot write %s: %s", path, trouble);
    gpuc_text_free(&room);
}
