/* The outputs of GPUC_EXPECT_AGREE, kept in temporary files until every device has had its turn. */
#ifndef GPUC_RUNNER_OUTPUTS_H
#define GPUC_RUNNER_OUTPUTS_H

#include "src/report/results.h"
#include "src/running/execution.h"

typedef struct gpuc_spool gpuc_spool;

typedef struct {
    gpuc_output desc;
    char *place; /* "file:line: "; the name lies in the same memory */
    const char *name;
    gpuc_spool *spool;
    uint64_t offset, bytes, received;
    bool is_void, is_judged; /* a void output gets no vote */
} gpuc_kept_output;

typedef GPUC_LIST(gpuc_kept_output) gpuc_kept_outputs;

/* Takes a GPUC_EVENT_OUTPUT_ event. An output that cannot be kept fails the result. */
GPUC_INTERNAL void gpuc_keep_output(gpuc_kept_outputs *outputs, gpuc_test_result *result, gpuc_event kind,
                                    const void *bytes, size_t size);
GPUC_INTERNAL bool gpuc_read_output(const gpuc_kept_output *output, uint64_t offset, void *to, size_t size);
GPUC_INTERNAL void gpuc_drop_outputs(gpuc_kept_outputs *outputs);

#endif
