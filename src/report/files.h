/* Report files: gone from the start of a run, and whole at its end. */
#ifndef GPUC_REPORT_FILES_H
#define GPUC_REPORT_FILES_H

#include "src/report/formats.h"

/* Adds a reporter that lives as long as the process, unless the path is NULL. Removes the old file, so that a
 * run that is killed leaves nothing to be believed; a baseline stays until a whole run replaces it. If the
 * file cannot be written, adds the reason to an empty `why`. */
GPUC_INTERNAL void gpuc_add_report_file(gpuc_run *run, const char *path, gpuc_report_format *format,
                                        gpuc_text *why);

#endif
