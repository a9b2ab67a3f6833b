/* The reports that go to files. Each appends the whole of its file. */
#ifndef GPUC_REPORT_FORMATS_H
#define GPUC_REPORT_FORMATS_H

#include "src/report/results.h"

/* Raised only when a member of the JSON report is dropped or changes its meaning. */
enum { GPUC_JSON_VERSION = 1 };

/* A run replaces a file only if it starts with one of these, so they must never change. */
#define GPUC_JSON_OPENING "{\"format\":\"gpucheck-results\""
#define GPUC_HTML_OPENING "<!DOCTYPE html><html lang=en><meta charset=utf-8><title>gpucheck</title>\n"
#define GPUC_XML_OPENING "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites"

GPUC_INTERNAL void gpuc_format_json(gpuc_text *to, const gpuc_run *run);
GPUC_INTERNAL void gpuc_format_html(gpuc_text *to, const gpuc_run *run);
/* JUnit's, or with `by_test` GoogleTest's. */
GPUC_INTERNAL void gpuc_format_xml(gpuc_text *to, const gpuc_run *run, bool by_test);
/* Of a run that has no results, this is the listing. */
GPUC_INTERNAL void gpuc_format_gtest_json(gpuc_text *to, const gpuc_run *run);

/* Takes the text of a GPUC_EVENT_PICTURE into the result's members, unless it has a picture. */
GPUC_INTERNAL void gpuc_result_add_picture(gpuc_test_result *result, const char *packed);

#endif
