#include "cli/saved_run.h"
#include "src/report/formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SAVED_MOST_BYTES = 1 << 30, SAVED_MOST_DEVICES = 4096 };

static void saved_refuse(saved_run *saved, const char *key, const char *trouble)
{
    if (!saved->why->size) gpuc_text_printf(saved->why, "%s: \"%s\" %s", saved->path, key, trouble);
}

static const json *saved_member(saved_run *saved, const json *object, const char *key, json_kind kind,
                                bool required)
{
    const json *found = object->kind == JSON_OBJECT ? object->first : NULL;
    while (found && strcmp(found->key, key) != 0)
        found = found->next;
    if (found ? found->kind != kind : required)
        saved_refuse(saved, key, found ? "has the wrong type" : "is missing");
    return found && found->kind == kind ? found : NULL;
}

static const char *saved_string(saved_run *saved, const json *object, const char *key)
{
    const json *found = saved_member(saved, object, key, JSON_STRING, true);
    return found ? found->text : "";
}

static char *saved_optional_string(saved_run *saved, const json *object, const char *key)
{
    const json *found = saved_member(saved, object, key, JSON_STRING, false);
    return found ? found->text : NULL;
}

static const json *saved_items(saved_run *saved, const json *object, const char *key, bool required)
{
    const json *found = saved_member(saved, object, key, JSON_ARRAY, required);
    return found ? found->first : NULL;
}

/* `usual` is the value of a member that is absent, or SAVED_REQUIRED if it must be there. */
#define SAVED_REQUIRED UINT64_MAX
static uint64_t saved_number(saved_run *saved, const json *object, const char *key, uint64_t most,
                             uint64_t usual)
{
    const json *found = saved_member(saved, object, key, JSON_NUMBER, usual == SAVED_REQUIRED);
    if (!found) return usual == SAVED_REQUIRED ? 0 : usual;
    const char *at = found->text;
    uint64_t number = 0;
    if (!gpuc_read_decimal(&at, most, &number) || *at) saved_refuse(saved, key, "is out of range");
    return number;
}

static int64_t saved_nanoseconds(saved_run *saved, const json *object)
{
    const json *found = saved_member(saved, object, "seconds", JSON_NUMBER, true);
    const double seconds = found ? strtod(found->text, NULL) : 0; /* this program keeps the C locale */
    if (seconds >= 0 && seconds < 1e7) return (int64_t)(seconds * 1e9) + 1;
    saved_refuse(saved, "seconds", "is out of range");
    return 0;
}

static gpuc_test_verdict saved_verdict(saved_run *saved, const char *word)
{
    for (int i = 0; i < GPUC_VERDICT_COUNT; i++)
        if (strcmp(word, gpuc_verdict_word((gpuc_test_verdict)i)) == 0) return (gpuc_test_verdict)i;
    saved_refuse(saved, word, "is no verdict");
    return GPUC_VERDICT_NOT_RUN;
}

static void saved_read_device(saved_run *saved, const json *object)
{
    gpuc_run_device *device = GPUC_PUSH(gpuc_run_device, saved->run.devices);
    device->selected = true;
    device->info.id = saved_string(saved, object, "id");
    device->info.backend = saved_string(saved, object, "backend");
    device->info.name = saved_string(saved, object, "name");
    device->info.vendor = saved_string(saved, object, "vendor");
    device->info.platform = saved_string(saved, object, "platform");
    device->info.driver_version = saved_string(saved, object, "driver");
    device->info.api_version = saved_string(saved, object, "api");
    device->named_by = (uint32_t)saved_number(saved, object, "named_by", UINT32_MAX, 0);
    device->variant.label = saved_optional_string(saved, object, "label");
    device->variant.library = saved_optional_string(saved, object, "library");
    device->variant.tool = saved_optional_string(saved, object, "tool");
    for (const json *item = saved_items(saved, object, "variables", false); item; item = item->next)
        if (item->kind == JSON_STRING) *GPUC_PUSH(char *, device->variant.variables) = item->text;
    if (saved->run.devices.count > SAVED_MOST_DEVICES) saved_refuse(saved, "devices", "has more than 4096");
}

gpuc_run_device *device_with_id(const gpuc_run *run, const char *id)
{
    for (size_t i = 0; i < run->devices.count; i++)
        if (strcmp(run->devices.items[i].info.id, id) == 0) return &run->devices.items[i];
    return NULL;
}

static void saved_read_test(saved_run *saved, const json *object, gpuc_run_test *test)
{
    const char *suite = saved_string(saved, object, "suite");
    test->name = saved_string(saved, object, "test");
    test->suite_length = strlen(suite);
    if (!gpuc_starts_with(test->name, suite) || test->name[test->suite_length] != '.')
        saved_refuse(saved, test->name, "does not start with its suite and a dot");
    test->file = saved_optional_string(saved, object, "file");
    test->line = (int)saved_number(saved, object, "line", INT32_MAX, 0);
    test->case_index = (size_t)saved_number(saved, object, "index", UINT32_MAX, SAVED_REQUIRED);
}

static void saved_read_details(saved_run *saved, const json *object, gpuc_test_result *result)
{
    static const char known[] = "test suite device verdict observed seconds seed index repetition attempts "
                                "file line messages messages_left_out output replay broken_setup";
    for (const json *message = saved_items(saved, object, "messages", false); message;
         message = message->next) {
        const char *kind = saved_string(saved, message, "kind");
        gpuc_result_say(result, strcmp(kind, "note") == 0 ? GPUC_VERDICT_NOT_RUN : saved_verdict(saved, kind),
                        "%s", saved_string(saved, message, "text"));
    }
    const char *output = saved_optional_string(saved, object, "output");
    if (output) gpuc_text_put(&result->output, output);
    result->messages_left_out = (size_t)saved_number(saved, object, "messages_left_out", SIZE_MAX, 0);
    result->replay = saved_optional_string(saved, object, "replay");
    for (const json *member = object->first; member && member->key; member = member->next) {
        if (gpuc_has_word(known, member->key)) continue;
        gpuc_text_put(&result->members, ",");
        json_write(&result->members, member);
    }
}

static void saved_read_result(saved_run *saved, const json *object)
{
    gpuc_run *run = &saved->run;
    gpuc_run_test *test = GPUC_PUSH(gpuc_run_test, run->tests);
    gpuc_test_result *result = GPUC_PUSH(gpuc_test_result, run->results);
    const char *place = saved_string(saved, object, "device"),
               *observed = saved_optional_string(saved, object, "observed");
    saved_read_test(saved, object, test);
    saved_read_details(saved, object, result);
    result->device = device_with_id(run, place);
    test->host_only = strcmp(place, "host") == 0;
    if (strcmp(place, "no device") == 0)
        run->lacks_device = true;
    else if (!result->device == !test->host_only)
        saved_refuse(saved, place, "is none of its devices");
    result->verdict = saved_verdict(saved, saved_string(saved, object, "verdict"));
    result->observed = observed ? saved_verdict(saved, observed) : result->verdict;
    result->nanoseconds = saved_nanoseconds(saved, object);
    result->seed = saved_number(saved, object, "seed", UINT64_MAX, SAVED_REQUIRED);
    result->repetition = (uint32_t)saved_number(saved, object, "repetition", UINT32_MAX, 0);
    result->attempts = (uint32_t)saved_number(saved, object, "attempts", UINT32_MAX, 1);
    result->has_broken_setup = saved_number(saved, object, "broken_setup", 1, 0) != 0;
    run->counts.of[result->verdict]++;
}

static void saved_read_heading(saved_run *saved)
{
    const json *top = saved->tree;
    gpuc_run *run = &saved->run;
    const char *format = saved_optional_string(saved, top, "format");
    if (!format || strcmp(format, "gpucheck-results") != 0)
        saved_refuse(saved, "format", "does not say that --json wrote this file");
    if (saved_number(saved, top, "version", UINT32_MAX, SAVED_REQUIRED) > GPUC_JSON_VERSION)
        saved_refuse(saved, "version", "is too high: it needs a newer gpucheck");
    run->program = saved_string(saved, top, "program");
    run->filter = saved_string(saved, top, "filter");
    run->nanoseconds = saved_nanoseconds(saved, top);
    run->date = (int64_t)saved_number(saved, top, "started", INT64_MAX, SAVED_REQUIRED);
    run->seed = saved_number(saved, top, "seed", UINT64_MAX, SAVED_REQUIRED);
    run->repetitions = (uint32_t)saved_number(saved, top, "repetitions", UINT32_MAX, SAVED_REQUIRED);
    run->shard.index = (uint32_t)saved_number(saved, top, "shard", UINT32_MAX, SAVED_REQUIRED) - 1;
    run->shard.count = (uint32_t)saved_number(saved, top, "shards", UINT32_MAX, SAVED_REQUIRED);
    if (run->shard.index >= run->shard.count) saved_refuse(saved, "shard", "is out of range");
    run->selection = strtoull(saved_string(saved, top, "selection"), NULL, 16);
    const char *build = saved_optional_string(saved, top, "build");
    run->build = build ? strtoull(build, NULL, 16) : 0;
}

bool saved_read(saved_run *saved, const char *path, gpuc_text *why)
{
    gpuc_text text = {0};
    gpuc_run *run = &saved->run;
    saved->path = path;
    saved->why = why;
    if (gpuc_os_read_file(path, SAVED_MOST_BYTES, &text))
        saved->tree = json_parse(path, &text, why);
    else
        gpuc_text_printf(why, "cannot read %s: %s", path,
                         errno == EFBIG ? "it is over 1 GiB" : strerror(errno));
    gpuc_text_free(&text);
    if (!saved->tree) return false;
    saved_read_heading(saved);
    for (const json *item = saved_items(saved, saved->tree, "devices", true); item && !why->size;
         item = item->next)
        saved_read_device(saved, item);
    for (const json *item = saved_items(saved, saved->tree, "errors", true); item; item = item->next)
        if (item->kind == JSON_STRING)
            *GPUC_PUSH(char *, run->errors) = item->text;
        else
            saved_refuse(saved, "errors", "has the wrong type");
    for (const json *item = saved_items(saved, saved->tree, "results", true); item && !why->size;
         item = item->next)
        saved_read_result(saved, item);
    for (size_t i = 0; i < run->results.count; i++)
        run->results.items[i].test = &run->tests.items[i];
    const json *counts = saved_member(saved, saved->tree, "counts", JSON_OBJECT, true);
    for (int i = 0; counts && i < GPUC_VERDICT_COUNT; i++)
        if (saved_number(saved, counts, gpuc_verdict_word((gpuc_test_verdict)i), UINT64_MAX, 0) !=
            run->counts.of[i])
            saved_refuse(saved, "counts", "does not agree with the results");
    return !why->size;
}
