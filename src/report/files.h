/* Report files. The old one is removed as a run starts, and the new one appears whole as it ends. */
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

struct gpuc_report_file {
    gpuc_report_kind kind;
    gpuc_text path; /* absolute, since a test under --in-process may change the working folder */
    bool is_stream; /* a pipe or a device, which must not be replaced */
};

/* Adds it to the run's files. Removes an old report of that kind, so that a run that is killed leaves none to
 * be mistaken for its own; a baseline stays until a whole run updates it. If the file cannot be written, or
 * is of another kind, adds the reason to an empty `why`. */
GPUC_INTERNAL void gpuc_add_report_file(gpuc_run *run, const char *path, gpuc_report_kind kind,
                                        gpuc_text *why);
/* If it fails, it leaves the reason in `why`, which must be empty. */
GPUC_INTERNAL void gpuc_write_report_file(const gpuc_run *run, const gpuc_report_file *file, gpuc_text *why);

#endif
