/* What watches a test that is being run again for --capture. Each call is made with the lock held. */
#ifndef GPUC_BUFFER_RECORDER_H
#define GPUC_BUFFER_RECORDER_H

#include "src/buffer/call.h"
#include "src/buffer/readback.h"

struct gpuc_recorder {
    /* On either side of a launch whose arguments fit. */
    void (*launching)(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *record,
                      const gpuc_launch_desc *desc);
    void (*launched)(gpuc_running *test);
    /* A readback failed. Unless it was a read, it has kept its values. */
    void (*mismatch)(gpuc_running *test, const gpuc_readback *readback, bool unwritten, const char *report);
    /* Empty; or a uint64_t that numbers one of the test's agreements from 0, then the majority's values. */
    gpuc_text majority;
};

#endif
