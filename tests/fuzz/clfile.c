/* A libFuzzer target for the parser of declarative tests: `make fuzz`. */
#include "src/parts/files/names.h"
#include "src/parts/files/numbers.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void insist(bool holds)
{
    if (!holds) abort();
}

static void convert_values(const gpuc_clf_file *file)
{
    for (size_t i = 0; i < file->arguments.count; i++) {
        const gpuc_clf_argument *argument = &file->arguments.items[i];
        const size_t bytes = gpuc_clf_bytes(argument);
        insist(bytes <= GPUC_CLF_MAX_BUFFER);
        if (argument->kind == GPUC_CLF_SAMPLER || argument->data >= GPUC_CLF_NULL || bytes > 4096) continue;
        void *values = gpuc_allocate(bytes, 1);
        gpuc_clf_convert(argument, 1, values);
        free(values);
    }
}

static void name_tests(const gpuc_clf_file *file)
{
    const size_t count = file->tests.count;
    gpuc_clf_name *names = GPUC_NEW(gpuc_clf_name, count);
    for (size_t i = 0; i < count; i++)
        names[i].source = file->tests.items[i].name;
    gpuc_clf_name_tests(names, count);
    gpuc_clf_find_repeats(names, count);
    for (size_t i = 0; i < count; i++) {
        insist(!names[i].clashes && names[i].text.size);
        for (const char *at = names[i].text.data; *at; at++)
            insist(GPUC_IS_NAME_CHAR(*at) || *at == '/' || (unsigned char)*at > 0x7F);
        gpuc_text_free(&names[i].text);
    }
    free(names);
}

static void parse(const uint8_t *data, size_t size, gpuc_clf_form form)
{
    gpuc_clf_file *file = gpuc_clf_new("input");
    gpuc_text_append(&file->text, data, size);
    if (gpuc_clf_parse(file, form)) {
        insist(!file->error.size && file->program_start + file->program_size <= size);
        convert_values(file);
        name_tests(file);
    } else {
        insist(file->error.size && file->error_line >= 1 && (size_t)file->error_line <= size + 1);
    }
    gpuc_clf_free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    parse(data, size, GPUC_CLF_EMBEDDED);
    parse(data, size, GPUC_CLF_ALONE);
    return 0;
}
