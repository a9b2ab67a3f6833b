#include "cli/operands.h"
#include "src/os/terminal.h"

#include <string.h>

static gpuc_option_values operands;

gpuc_option_values take_operands(gpuc_options *options)
{
    operands = options->operands;
    options->operands.count = 0;
    return operands;
}

/* The result lasts as long as the process. */
static const char *quote_operands(const char *const *words, size_t count)
{
    gpuc_text line = {0};
    for (size_t i = 0; i < count && !line.size; i++)
        if (words[i][0] == '-') gpuc_text_put(&line, " --");
    for (size_t i = 0; i < count; i++) {
        gpuc_text_put(&line, " ");
        gpuc_os_quote(&line, words[i]);
    }
    return line.data;
}

void set_replay_operands(gpuc_run *run, bool own_file)
{
    const char *all = NULL;
    for (size_t i = 0; i < run->tests.count; i++) {
        gpuc_run_test *test = &run->tests.items[i];
        /* A suite has a / in its name only because it clashed with another file, which a replay then needs.
         */
        const bool needs_all = !own_file || memchr(test->name, '/', test->suite_length);
        if (needs_all && !all) all = quote_operands(operands.items, operands.count);
        test->operand = needs_all ? all : quote_operands(&test->file, 1);
    }
}
