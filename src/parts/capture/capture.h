/* --capture: a failed test runs again, and its failing launch becomes a declarative test. */
#ifndef GPUC_PARTS_CAPTURE_CAPTURE_H
#define GPUC_PARTS_CAPTURE_CAPTURE_H

#include "src/test/execute.h"

/* Ends the name of the file that hands a vote's majority values to the test that is run again. */
#define GPUC_MAJORITY_ENDING ".majority"

/* Appends the path of a capture, without its ending. */
GPUC_INTERNAL void gpuc_put_capture_stem(gpuc_text *to, const char *folder, const char *test,
                                         const char *device, uint64_t seed);
/* As gpuc_execute. With GPUC_RECORDING, the last GPUC_EVENT_CAPTURE says what was written, or why not. */
GPUC_INTERNAL gpuc_outcome gpuc_execute_or_record(const gpuc_execution *execution, const char *folder);

#endif
