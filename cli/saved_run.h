/* Reads a report that --json wrote back into a run. */
#ifndef GPUC_CLI_SAVED_RUN_H
#define GPUC_CLI_SAVED_RUN_H

#include "cli/json.h"
#include "src/report/results.h"

/* The run's strings point into the tree. Each result has a test of its own. */
typedef struct {
    const char *path;
    json *tree;
    gpuc_run run;
    gpuc_text *why;
} saved_run;

/* Fills a zeroed `saved`. Returns false, and gives the reason in an empty `why`, if the file is no sound
 * report. */
bool saved_read(saved_run *saved, const char *path, gpuc_text *why);
/* NULL if the run has no such device. */
gpuc_run_device *device_with_id(const gpuc_run *run, const char *id);

#endif
