#include "src/base/log.h"

GPUC_PRINTF(2, 3) static void gpuc_text_log_print(gpuc_log *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&((gpuc_text_log *)(void *)log)->text, format, arguments);
    va_end(arguments);
}

gpuc_text_log gpuc_new_text_log(void)
{
    const gpuc_text_log log = {{gpuc_text_log_print}, {NULL, 0, 0}};
    return log;
}

static const char *gpuc_noted_call;

void gpuc_note_call(const char *name)
{
    gpuc_noted_call = name;
}

const char *gpuc_last_call(void)
{
    return gpuc_noted_call;
}
