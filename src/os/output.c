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

void gpuc_os_restore_output(gpuc_text *taken)
{
    if (!gpuc_diverted_output) return;
    fflush(stdout);
    if (gpuc_usual_output >= 0) {
        GPUC_OS_PICK(dup2, _dup2)(gpuc_usual_output, 1);
        GPUC_OS_PICK(close, _close)(gpuc_usual_output);
    }
    char bytes[4096];
    fseek(gpuc_diverted_output, 0, SEEK_SET);
    for (size_t size; (size = gpuc_os_read_bytes(gpuc_diverted_output, bytes, sizeof bytes)) != 0;) {
        fwrite(bytes, 1, size, stdout);
        gpuc_text_append(taken, bytes, size);
    }
    fflush(stdout);
    fclose(gpuc_diverted_output);
    gpuc_diverted_output = NULL;
}
