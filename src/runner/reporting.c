#include "src/runner/reporting.h"
#include "src/base/hash.h"
#include "src/os/file.h"
#include "src/os/system.h"
#include "src/parts/files.h"
#include "src/report/files.h"
#include "src/report/streams.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *gpuc_premature_exit_file;

static const char *gpuc_touch_named_file(const char *variable, gpuc_text *why)
{
    const char *path = gpuc_os_variable(variable);
    if (!path || !*path) return NULL;
    if (!gpuc_os_append_file(path, "", 0) && !why->size)
        gpuc_text_printf(why, "cannot write %s, which %s names: %s", path, variable, strerror(errno));
    return path;
}

static bool gpuc_is_among_files(const gpuc_text *real_path, const gpuc_option_values *files)
{
    bool found = false;
    for (size_t i = 0; i < files->count && !found; i++) {
        gpuc_text other = GPUC_ZEROED;
        found = gpuc_os_real_path(files->items[i], &other) && strcmp(other.data, real_path->data) == 0;
        gpuc_text_free(&other);
    }
    return found;
}

static void gpuc_open_report_file(const gpuc_options *options, gpuc_run *run, const char *path,
                                  gpuc_report_kind kind, gpuc_text *why)
{
    if (!path) return;
    gpuc_text real = GPUC_ZEROED;
    const bool is_read =
        gpuc_os_path_kind(path) == GPUC_PATH_FILE && gpuc_os_real_path(path, &real) &&
        (gpuc_is_among_files(&real, &options->operands) || gpuc_is_among_files(&real, &options->skips) ||
         gpuc_is_among_files(&real, &options->flakes) ||
         (kind != GPUC_REPORT_BASELINE && gpuc_is_among_files(&real, &options->baselines)));
    if (is_read && !why->size) gpuc_text_printf(why, "%s is both read and written", path);
    if (!is_read) gpuc_add_report_file(run, path, kind, why);
    gpuc_text_free(&real);
}

static void gpuc_open_gtest_file(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    const char *output = options->gtest_output, *place = output + strcspn(output, ":");
    const bool is_xml = *output == 'x';
    if (options->list && is_xml) return;
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_put(&path, *place && place[1] ? place + 1 : is_xml ? "test_detail.xml" : "test_detail.json");
    if (!*gpuc_path_name(path.data)) {
        /* It is a folder. Other runs of this program may be writing there now, so each needs its own name. */
        gpuc_text_put(&path, gpuc_path_name(run->program));
        if (options->filter || options->shard.count)
            gpuc_text_printf(&path, "_%016llx",
                             (unsigned long long)gpuc_hash_string(options->shard.index,
                                                                  options->filter ? options->filter : ""));
        gpuc_text_put(&path, is_xml ? ".xml" : ".json");
    }
    gpuc_open_report_file(options, run, path.data, is_xml ? GPUC_REPORT_GTEST_XML : GPUC_REPORT_GTEST_JSON,
                          why);
    gpuc_text_free(&path);
}

void gpuc_open_named_reports(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    gpuc_open_report_file(options, run, options->junit, GPUC_REPORT_JUNIT, why);
    gpuc_open_report_file(options, run, options->json, GPUC_REPORT_JSON, why);
    gpuc_open_report_file(options, run, options->html, GPUC_REPORT_HTML, why);
    gpuc_open_report_file(options, run, options->new_baseline, GPUC_REPORT_BASELINE, why);
}

void gpuc_open_report_files(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    if (options->help || options->version || options->list_devices) return;
    if (options->gtest_output) gpuc_open_gtest_file(options, run, why);
    if (options->list) return;
    gpuc_open_report_file(options, run, options->bazel_junit, GPUC_REPORT_JUNIT, why);
    gpuc_open_named_reports(options, run, why);
    gpuc_touch_named_file("GTEST_SHARD_STATUS_FILE", why);
    gpuc_touch_named_file("TEST_SHARD_STATUS_FILE", why);
    gpuc_premature_exit_file = gpuc_touch_named_file("TEST_PREMATURE_EXIT_FILE", why);
}

void gpuc_identify_build(const gpuc_options *options, gpuc_run *run)
{
    if (!options->json || run->shard.count < 2) return;
    gpuc_text path = GPUC_ZEROED, program = GPUC_ZEROED;
    gpuc_digest digest = GPUC_ZEROED;
    const bool is_read = gpuc_os_program_path(&path) && gpuc_os_read_file(path.data, INT32_MAX, &program);
    gpuc_digest_add(&digest, program.data, program.size);
    gpuc_digest_test_files(&digest);
    run->build = is_read ? digest.low : 0;
    gpuc_text_free(&path);
    gpuc_text_free(&program);
}

gpuc_reporter *gpuc_usual_reporter(const gpuc_options *options)
{
    const gpuc_console_desc desc = {options->tap ? GPUC_COLOR_NEVER : options->color, options->verbose,
                                    options->each_failure, options->in_process};
    gpuc_reporter *console = gpuc_console_reporter(&desc);
    return options->tap     ? gpuc_tap_reporter()
           : options->gtest ? gpuc_gtest_reporter(options->gtest_brief)
                            : console;
}

void gpuc_close_report_files(void)
{
    /* Bazel fails the test if this file stays. If it is not empty, it is someone else's. */
    if (gpuc_premature_exit_file && gpuc_os_may_replace(gpuc_premature_exit_file, NULL))
        gpuc_os_remove_file(gpuc_premature_exit_file);
}
