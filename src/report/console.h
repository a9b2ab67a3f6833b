/* The report that people read. */
#ifndef GPUC_REPORT_CONSOLE_H
#define GPUC_REPORT_CONSOLE_H

#include "src/report/escape.h"
#include "src/report/results.h"

#define GPUC_NO_TESTS "there are no tests; those in a static library need the linker's --whole-archive"

typedef enum { GPUC_COLOR_AUTO, GPUC_COLOR_ALWAYS, GPUC_COLOR_NEVER } gpuc_color_choice;

typedef struct {
    gpuc_color_choice color;
    bool verbose, each_failure;
    bool shares_output; /* tests print to the same place, so there is no progress line */
} gpuc_console_desc;

/* Sets up the console, for every function here, and returns its reporter. */
GPUC_INTERNAL gpuc_reporter *gpuc_console_reporter(const gpuc_console_desc *desc);

/* Appends a line for each device, and what came of each driver that gave none. */
GPUC_INTERNAL void gpuc_put_device_list(gpuc_text *to, const gpuc_run *run);

/* Adds a line about the whole run to the summary. It changes no verdict. */
GPUC_INTERNAL void gpuc_console_note(const char *format, ...) GPUC_PRINTF(1, 2);
/* A note that is made once for each place, which is a device's id or NULL. See gpuc_work_around. */
GPUC_INTERNAL void gpuc_note_workaround(const char *place, const char *what);

/* The console's paragraphs, for other reports to hold. */
GPUC_INTERNAL void gpuc_put_heading(gpuc_text *to, const gpuc_run *run);
GPUC_INTERNAL void gpuc_put_result(gpuc_text *to, const gpuc_run *run, const gpuc_test_result *result);
/* The indented lines below a result's first: its messages and output. The details add its replay line. */
GPUC_INTERNAL void gpuc_put_findings(gpuc_text *to, const gpuc_test_result *result);
GPUC_INTERNAL void gpuc_put_details(gpuc_text *to, const gpuc_run *run, const gpuc_test_result *result);
GPUC_INTERNAL void gpuc_put_errors(gpuc_text *to, const gpuc_run *run);
GPUC_INTERNAL void gpuc_put_summary(gpuc_text *to, const gpuc_run *run);

/* The text that waits to be printed, for the reports that take the console's place. */
GPUC_INTERNAL gpuc_text *gpuc_console_text(void);
/* Appends the words, in the verdict's colour if `to` is that text and colour is on. */
GPUC_INTERNAL void gpuc_put_colored(gpuc_text *to, gpuc_test_verdict verdict, const char *words);
GPUC_INTERNAL void gpuc_console_flush(void);
/* Flushes. If any write has failed, adds the reason to `why`. */
GPUC_INTERNAL void gpuc_console_close(gpuc_text *why);

#endif
