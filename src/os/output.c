#include "src/os/output.h"
#include "src/os/file.h"
#include "src/os/system.h"

#ifdef _WIN32
#include <io.h>
#else
#include "src/os/posix/posix.h"
#endif

static FILE *gpuc_diverted_output;
static int gpuc_usual_output;

bool gpuc_os_divert_output(void)
{
    if (gpuc_diverted_output) return true;
    fflush(stdout);
    gpuc_diverted_output = gpuc_os_temporary_file();
    if (!gpuc_diverted_output) return false;
    gpuc_usual_output = GPUC_OS_PICK(dup, _dup)(1);
    return gpuc_usual_output >= 0 &&
           GPUC_OS_PICK(dup2, _dup2)(GPUC_OS_PICK(fileno, _fileno)(gpuc_diverted_output), 1) >= 0;
}

void gpuc_os_pass_on_output(gpuc_text *taken)
{
    if (!gpuc_diverted_output || gpuc_usual_output < 0) return;
    GPUC_OS_PICK(dup2, _dup2)(gpuc_usual_output, 1);
    const int file = GPUC_OS_PICK(fileno, _fileno)(gpuc_diverted_output);
    char bytes[4096];
    bool is_shown = true;
    GPUC_OS_PICK(lseek, _lseek)(file, 0, SEEK_SET);
    for (int64_t size; (size = GPUC_OS_PICK(read, _read)(file, bytes, sizeof bytes)) > 0;) {
        is_shown = is_shown && GPUC_OS_PICK(write, _write)(1, bytes, (unsigned)size) == size;
        gpuc_text_append(taken, bytes, (size_t)size);
    }
}

void gpuc_os_restore_output(gpuc_text *taken)
{
    if (!gpuc_diverted_output) return;
    fflush(stdout);
    gpuc_os_pass_on_output(taken);
    if (gpuc_usual_output >= 0) GPUC_OS_PICK(close, _close)(gpuc_usual_output);
    fclose(gpuc_diverted_output);
    gpuc_diverted_output = NULL;
}
