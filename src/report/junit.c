/* JUnit's XML, and GoogleTest's dialect of it. */
#include "src/report/entries.h"
#include "src/report/escape.h"
#include "src/report/formats.h"

#include <stdlib.h>
#include <string.h>

static void gpuc_put_attribute(gpuc_text *to, const char *name, const char *value, size_t size)
{
    gpuc_text_printf(to, " %s=\"", name);
    gpuc_put_escaped(to, value, size, GPUC_XML_VALUE);
    gpuc_text_put(to, "\"");
}

/* GoogleTest has no <error>, and flakyFailure is Maven's word, which Jenkins knows too. */
static const char *gpuc_xml_element(const gpuc_entry *entry, bool by_test)
{
    if (entry->verdict == GPUC_VERDICT_PASSED) return "system-out";
    if (entry->verdict == GPUC_VERDICT_FLAKY) return "flakyFailure";
    if (entry->verdict < GPUC_VERDICT_FAILED) return "skipped";
    return by_test || (entry->verdict == GPUC_VERDICT_FAILED && entry->result) ? "failure" : "error";
}

static void gpuc_put_xml_totals(gpuc_text *to, const gpuc_entry *entries, size_t count, bool by_test)
{
    size_t failures = 0, errors = 0, skipped = 0;
    int64_t nanoseconds = 0;
    for (size_t i = 0; i < count; i++) {
        const char *element = gpuc_xml_element(&entries[i], by_test);
        failures += strcmp(element, "failure") == 0;
        errors += strcmp(element, "error") == 0;
        skipped += strcmp(element, "skipped") == 0;
        nanoseconds += entries[i].nanoseconds;
    }
    gpuc_text_printf(to, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"", count, failures,
                     errors, skipped);
    gpuc_put_seconds(to, " time=\"", nanoseconds);
    gpuc_text_put(to, "\">\n");
}

static void gpuc_put_xml_case(gpuc_text *to, const gpuc_run *run, const gpuc_entry *entry, bool by_test)
{
    const char *element = gpuc_xml_element(entry, by_test), *file = entry->test->file;
    gpuc_text text = GPUC_ZEROED;
    const size_t suite = gpuc_put_entry_name(&text, run, entry);
    gpuc_text_put(to, "    <testcase");
    gpuc_put_attribute(to, "name", text.data + suite + 1, text.size - suite - 1);
    gpuc_put_attribute(to, "classname", text.data, suite);
    if (file) gpuc_put_attribute(to, "file", file, strlen(file));
    if (file) gpuc_text_printf(to, " line=\"%d\"", entry->test->line);
    if (by_test)
        gpuc_text_printf(to, " status=\"run\" result=\"%s\"",
                         strcmp(element, "skipped") == 0 ? element : "completed");
    gpuc_put_seconds(to, " time=\"", entry->nanoseconds);
    gpuc_text_truncate(&text, 0);
    gpuc_put_entry_text(&text, run, entry);
    if (text.size) gpuc_text_printf(to, "\">\n      <%s", element);
    if (text.size && entry->verdict != GPUC_VERDICT_PASSED) {
        /* The line below the heading gives the first reason. */
        const char *reason = text.data + strcspn(text.data, "\n");
        reason += strspn(reason, "\n ");
        gpuc_put_attribute(to, "message", reason, strcspn(reason, "\n"));
        gpuc_text_printf(to, " type=\"%s\"", gpuc_verdict_word(entry->verdict));
    }
    gpuc_text_put(to, text.size ? ">" : "\"/>\n");
    gpuc_put_escaped(to, text.data, text.size, GPUC_XML_TEXT);
    if (text.size) gpuc_text_printf(to, "</%s>\n    </testcase>\n", element);
    gpuc_text_free(&text);
}

/* Says what each label stands for. */
static void gpuc_put_xml_labels(gpuc_text *to, const gpuc_run *run)
{
    size_t written = 0;
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_run_device *device = &run->devices.items[i];
        if (!device->selected || !device->variant.label) continue;
        gpuc_text about = gpuc_new_text("%s", device->info.name);
        gpuc_put_variant(&about, ", ", &device->variant);
        gpuc_text_put(to, written++ ? "      <property" : "    <properties>\n      <property");
        gpuc_put_attribute(to, "name", device->info.id, strlen(device->info.id));
        gpuc_put_attribute(to, "value", about.data, about.size);
        gpuc_text_put(to, "/>\n");
        gpuc_text_free(&about);
    }
    if (written) gpuc_text_put(to, "    </properties>\n");
}

void gpuc_format_xml(gpuc_text *to, const gpuc_run *run, bool by_test)
{
    const gpuc_entries entries = gpuc_list_entries(run, by_test);
    gpuc_text_put(to, GPUC_XML_OPENING " name=\"AllTests\"");
    gpuc_put_xml_totals(to, entries.items, entries.count, by_test);
    for (size_t at = 0; at < entries.count;) {
        const size_t end = gpuc_end_of_suite(&entries, at);
        gpuc_text name = GPUC_ZEROED;
        const size_t suite = gpuc_put_entry_name(&name, run, &entries.items[at]);
        gpuc_text_put(to, "  <testsuite");
        gpuc_put_attribute(to, "name", name.data, suite);
        gpuc_put_xml_totals(to, entries.items + at, end - at, by_test);
        gpuc_put_xml_labels(to, run);
        while (at < end)
            gpuc_put_xml_case(to, run, &entries.items[at++], by_test);
        gpuc_text_put(to, "  </testsuite>\n");
        gpuc_text_free(&name);
    }
    gpuc_text_put(to, "</testsuites>\n");
    free(entries.items);
}
