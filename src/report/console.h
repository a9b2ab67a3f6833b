/* The report that people read. */
#ifndef GPUC_REPORT_CONSOLE_H
#define GPUC_REPORT_CONSOLE_H

#include "src/report/results.h"

typedef enum { GPUC_COLOR_AUTO, GPUC_COLOR_ALWAYS, GPUC_COLOR_NEVER } gpuc_color_choice;

typedef struct {
    gpuc_color_choice color;
    bool verbose;
    bool shares_output; /* tests print to the same place, so there is no progress line */
} gpuc_console_desc;

/* There is one, and it lives as long as the process. */
GPUC_INTERNAL gpuc_reporter *gpuc_console_reporter(const gpuc_console_desc *desc);

/* Appends text that cannot steer a terminal or pose as a line of the report: control bytes and bad UTF-8
 * become \xNN, and each later line starts with `indent`. With no indent, newlines are escaped too. */
GPUC_INTERNAL void gpuc_put_defused(gpuc_text *to, const char *bytes, size_t size, const char *indent);
/* Appends a line for each device, and what came of each driver that gave none. */
GPUC_INTERNAL void gpuc_put_device_list(gpuc_text *to, const gpuc_run *run);

#endif
