/* Report files: gone from the start of a run, and whole at its end. */
#ifndef GPUC_REPORT_FILES_H
#define GPUC_REPORT_FILES_H

#include "src/report/results.h"

typedef enum {
    GPUC_REPORT_JSON,
    GPUC_REPORT_HTML,
    GPUC_REPORT_JUNIT,
    GPUC_REPORT_GTEST_XML,
    GPUC_REPORT_GTEST_JSON,
    GPUC_REPORT_BASELINE
} gpuc_report_kind;

/* Adds a reporter that lives as long as the process. Removes an old report of that kind, so that a run that
 * is killed leaves nothing to be believed; a baseline stays until a whole run updates it. If the file cannot
 * be written, or is of another kind, adds the reason to an empty `why`. */
GPUC_INTERNAL void gpuc_add_report_file(gpuc_run *run, const char *path, gpuc_report_kind kind,
                                        gpuc_text *why);

#endif
