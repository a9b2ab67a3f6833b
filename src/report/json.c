/* gpucheck's own report: see docs/reports.md. The page shows it, and merge and diff read it. */
#include "include/interface.h"
#include "src/base/timing.h"
#include "src/report/escape.h"
#include "src/report/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_PICTURES = 1000 };

/* A wild kernel may have damaged the worker's memory, so each string is escaped and each number is parsed. */
void gpuc_result_add_picture(gpuc_test_result *result, const char *packed)
{
    static const char *const keys[] = {"buffer", "unit",      "cells",        "count",   "columns",
                                       "width",  "cell_rows", "cell_columns", "sampled", "unmeasured"};
    static size_t pictures;
    gpuc_text *to = &result->members;
    if (strstr(gpuc_text_string(to), ",\"picture\":{") || pictures++ >= GPUC_MOST_PICTURES) return;
    gpuc_text_put(to, ",\"picture\":{");
    for (size_t i = 0; i < 3; i++) {
        const size_t length = strcspn(packed, "\n");
        gpuc_text_printf(to, "\"%s\":\"", keys[i]);
        gpuc_put_escaped(to, packed, length, GPUC_JSON_TEXT);
        gpuc_text_put(to, "\",");
        packed += length + (packed[length] != '\0');
    }
    char *end = NULL;
    for (size_t i = 3; i < GPUC_COUNT_OF(keys); i++, packed = end)
        gpuc_text_printf(to, "\"%s\":%lld,", keys[i], strtoll(packed, &end, 10));
    gpuc_text_put(to, "\"histogram\":[");
    for (size_t i = 0; *end && i < 256; i++) {
        const long long power = strtoll(end, &end, 10);
        gpuc_text_printf(to, "%s[%lld,%lld]", i ? "," : "", power, strtoll(end, &end, 10));
    }
    gpuc_text_put(to, "]}");
}

static void gpuc_put_json_timing(gpuc_text *to, const gpuc_timing *timing)
{
    gpuc_put_json(to, "{\"name\":", (const char *)(timing + 1));
    gpuc_text_printf(to,
                     ",\"clock\":\"%s\",\"runs\":%" PRId64 ",\"median_ns\":%" PRId64 ",\"least_ns\":%" PRId64
                     ",\"most_ns\":%" PRId64 ",\"spread_ns\":%" PRId64 ",\"bytes\":%" PRId64
                     ",\"flops\":%" PRId64 "}",
                     timing->by_device ? "device" : "host", timing->runs, timing->median, timing->least,
                     timing->most, timing->spread, timing->bytes, timing->flops);
}

static void gpuc_put_json_result(gpuc_text *to, const gpuc_run *run, const gpuc_test_result *result)
{
    const gpuc_run_test *test = result->test;
    gpuc_text text = gpuc_new_text("%.*s", (int)test->suite_length, test->name);
    gpuc_put_json(to, "\n{\"test\":", test->name);
    gpuc_put_json(to, ",\"suite\":", text.data);
    gpuc_put_json(to, ",\"device\":", gpuc_result_place(result));
    gpuc_put_json(to, ",\"verdict\":", gpuc_verdict_word(result->verdict));
    if (result->observed != result->verdict)
        gpuc_put_json(to, ",\"observed\":", gpuc_verdict_word(result->observed));
    gpuc_put_seconds(to, ",\"seconds\":", result->nanoseconds);
    gpuc_text_printf(to, ",\"seed\":%llu,\"index\":%zu", (unsigned long long)result->seed, test->case_index);
    if (result->repetition) gpuc_text_printf(to, ",\"repetition\":%u", (unsigned)result->repetition);
    if (result->attempts != 1) gpuc_text_printf(to, ",\"attempts\":%u", (unsigned)result->attempts);
    if (result->has_broken_setup) gpuc_text_put(to, ",\"broken_setup\":1");
    if (test->file) gpuc_put_json(to, ",\"file\":", test->file);
    if (test->file) gpuc_text_printf(to, ",\"line\":%d", test->line);
    for (size_t i = 0; i < result->messages.count; i++) {
        const gpuc_result_message *message = &result->messages.items[i];
        gpuc_put_json(to, i ? ",{\"kind\":" : ",\"messages\":[{\"kind\":",
                      message->verdict ? gpuc_verdict_word(message->verdict) : "note");
        gpuc_put_json(to, ",\"text\":", message->text);
        gpuc_text_put(to, i + 1 < result->messages.count ? "}" : "}]");
    }
    if (result->messages_left_out)
        gpuc_text_printf(to, ",\"messages_left_out\":%zu", result->messages_left_out);
    if (result->output.size) {
        gpuc_text_put(to, ",\"output\":\"");
        gpuc_put_escaped(to, result->output.data, result->output.size, GPUC_JSON_TEXT);
        gpuc_text_put(to, "\"");
    }
    if (result->verdict > GPUC_VERDICT_PASSED && result->verdict != GPUC_VERDICT_SKIPPED) {
        gpuc_text_truncate(&text, 0);
        gpuc_result_replay(run, result, &text);
        gpuc_put_json(to, ",\"replay\":", text.data);
    }
    if (result->timings.count) gpuc_text_put(to, ",\"timings\":[");
    for (size_t i = result->timings.count; i-- > 0;) {
        gpuc_put_json_timing(to, (const gpuc_timing *)(const void *)result->timings.items[i]);
        gpuc_text_put(to, i ? "," : "]");
    }
    gpuc_text_printf(to, "%s}", gpuc_text_string(&result->members));
    gpuc_text_free(&text);
}

static void gpuc_put_json_variant(gpuc_text *to, const gpuc_variant *variant)
{
    if (variant->label) gpuc_put_json(to, ",\"label\":", variant->label);
    if (variant->library) gpuc_put_json(to, ",\"library\":", variant->library);
    if (variant->tool) gpuc_put_json(to, ",\"tool\":", variant->tool);
    for (size_t i = 0; i < variant->variables.count; i++)
        gpuc_put_json(to, i ? "," : ",\"variables\":[", variant->variables.items[i]);
    if (variant->variables.count) gpuc_text_put(to, "]");
}

static void gpuc_put_json_devices(gpuc_text *to, const gpuc_run *run)
{
    for (size_t i = 0, written = 0; i < run->devices.count; i++) {
        const gpuc_device_info *info = &run->devices.items[i].info;
        if (!run->devices.items[i].selected) continue;
        gpuc_put_json(to, written++ ? ",\n{\"id\":" : "\n{\"id\":", info->id);
        gpuc_put_json(to, ",\"backend\":", info->backend);
        gpuc_put_json(to, ",\"name\":", info->name);
        gpuc_put_json(to, ",\"vendor\":", info->vendor);
        gpuc_put_json(to, ",\"platform\":", info->platform);
        gpuc_put_json(to, ",\"driver\":", info->driver_version);
        gpuc_put_json(to, ",\"api\":", info->api_version);
        gpuc_put_json_variant(to, &run->devices.items[i].variant);
        if (run->devices.items[i].named_by)
            gpuc_text_printf(to, ",\"named_by\":%u", (unsigned)run->devices.items[i].named_by);
        gpuc_text_put(to, "}");
    }
}

void gpuc_format_json(gpuc_text *to, const gpuc_run *run)
{
    const int exit_code = gpuc_run_exit_code(run);
    gpuc_text_printf(to, GPUC_JSON_OPENING ",\"version\":%d,\"gpucheck\":\"" GPUCHECK_VERSION "\"",
                     GPUC_JSON_VERSION);
    gpuc_put_json(to, ",\n\"program\":", run->program);
    gpuc_put_json(to, ",\"outcome\":",
                  exit_code == GPUC_EXIT_NOTHING_RAN ? "nothing ran"
                  : exit_code                        ? "failed"
                                                     : "passed");
    gpuc_put_json(to, ",\"filter\":", run->filter ? run->filter : "*");
    if (run->build) gpuc_text_printf(to, ",\"build\":\"%016llx\"", (unsigned long long)run->build);
    gpuc_put_seconds(to, ",\"seconds\":", run->nanoseconds);
    gpuc_text_printf(to,
                     ",\"started\":%lld,\"seed\":%llu,\"repetitions\":%u,\n\"shard\":%u,\"shards\":%u,"
                     "\"selection\":\"%016llx\",\n\"counts\":",
                     (long long)run->date, (unsigned long long)run->seed, (unsigned)run->repetitions,
                     (unsigned)run->shard.index + 1, (unsigned)GPUC_MAX(run->shard.count, 1),
                     (unsigned long long)run->selection);
    for (int i = 0; i < GPUC_VERDICT_COUNT; i++)
        gpuc_text_printf(to, "%c\"%s\":%zu", i ? ',' : '{', gpuc_verdict_word((gpuc_test_verdict)i),
                         i ? run->counts.of[i] : run->results.count - run->finished);
    gpuc_text_put(to, "},\n\"devices\":[");
    gpuc_put_json_devices(to, run);
    gpuc_text_put(to, "],\n\"errors\":[");
    for (size_t i = 0; i < run->errors.count; i++)
        gpuc_put_json(to, i ? ",\n" : "\n", run->errors.items[i]);
    gpuc_text_put(to, "],\n\"results\":[");
    for (size_t i = 0; i < run->results.count; i++) {
        if (i) gpuc_text_put(to, ",");
        gpuc_put_json_result(to, run, &run->results.items[i]);
    }
    gpuc_text_put(to, "]}\n");
}
