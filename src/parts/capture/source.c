/* A program as one text: its includes in place, and awkward macros moved out of its options. */
#include "src/compile/options.h"
#include "src/parts/capture/recording.h"
#include "src/parts/files/keywords.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_GATHERED = 16 << 20, GPUC_DEEPEST_INCLUDE = 64 };

typedef struct {
    gpuc_text *to;
    gpuc_names folders;
    gpuc_names seen;                          /* real paths */
    size_t open[GPUC_DEEPEST_INCLUDE], depth; /* indices in `seen` of the files being read, outermost first */
} gpuc_gathering;

/* What follows the directive on this line, or NULL if it is another. */
static const char *gpuc_after_directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line++ != '#') return NULL;
    line += strspn(line, " \t");
    return gpuc_skip_prefix(&line, name) ? line + strspn(line, " \t") : NULL;
}

static bool gpuc_find_include(const gpuc_gathering *self, const char *name, size_t length, gpuc_text *found)
{
    const char *includer =
        self->depth && name[-1] == '"' ? self->seen.items[self->open[self->depth - 1]] : NULL;
    for (size_t i = includer ? 0 : 1; i <= self->folders.count && !found->size; i++) {
        const char *folder = i ? self->folders.items[i - 1] : includer;
        gpuc_text path = GPUC_ZEROED;
        if (!gpuc_path_is_absolute(name))
            gpuc_text_printf(&path, "%.*s/",
                             (int)(i ? strlen(folder) : (size_t)(gpuc_path_name(folder) - folder)), folder);
        gpuc_text_append(&path, name, length);
        if (gpuc_os_path_kind(path.data) == GPUC_PATH_FILE) gpuc_os_real_path(path.data, found);
        gpuc_text_free(&path);
    }
    return found->size > 0;
}

static void gpuc_gather_text(gpuc_gathering *self, const char *text);

/* Returns whether the file was found and put in. Includes in every branch of an #if are followed, so one that
 * is not found is no error yet: the trial build shows whether it is needed. */
static bool gpuc_gather_include(gpuc_gathering *self, const char *name, size_t length)
{
    gpuc_text path = GPUC_ZEROED, text = GPUC_ZEROED;
    const bool found = self->depth < GPUC_DEEPEST_INCLUDE && gpuc_find_include(self, name, length, &path) &&
                       gpuc_os_read_file(path.data, GPUC_LARGEST_GATHERED, &text);
    size_t number = 0;
    while (found && number < self->seen.count && strcmp(self->seen.items[number], path.data) != 0)
        number++;
    bool is_open = false; /* a file that includes itself must have a guard, so it is not read again */
    for (size_t i = 0; i < self->depth; i++)
        is_open |= self->open[i] == number;
    if (found && number == self->seen.count) gpuc_add_word(&self->seen, path.data);
    if (found) gpuc_text_printf(self->to, "// #include \"%.*s\"\n", (int)length, name);
    if (found && !is_open) {
        self->open[self->depth++] = number;
        gpuc_gather_text(self, text.data + (gpuc_starts_with(text.data, GPUC_CLF_BYTE_ORDER_MARK) ? 3 : 0));
        self->depth--;
    }
    gpuc_text_free(&path);
    gpuc_text_free(&text);
    return found;
}

static void gpuc_gather_text(gpuc_gathering *self, const char *text)
{
    bool once = false;
    for (const char *end; *text && self->to->size <= GPUC_LARGEST_GATHERED; text = end + (*end != 0)) {
        end = text + strcspn(text, "\n");
        const char *name = gpuc_after_directive(text, "include"),
                   *pragma = gpuc_after_directive(text, "pragma");
        if (name && (*name == '"' || *name == '<')) {
            const size_t length = strcspn(++name, "\">\n");
            if (name + length < end && gpuc_gather_include(self, name, length)) text = name + length + 1;
        } else if (pragma && gpuc_starts_with(pragma, "once") && self->depth && !once) {
            const size_t number = self->open[self->depth - 1];
            gpuc_text_printf(self->to, "#ifndef CAPTURED_ONCE_%zu\n#define CAPTURED_ONCE_%zu", number,
                             number);
            text = pragma + strlen("once");
            once = true;
        }
        gpuc_text_append(self->to, text, (size_t)(end - text));
        gpuc_text_put(self->to, "\n");
    }
    if (once) gpuc_text_put(self->to, "\n#endif\n");
}

static bool gpuc_fits_in_block(const char *word)
{
    for (; *word; word++)
        if (*word <= ' ' || strchr("#\"'\\*?", *word)) return false;
    return true;
}

/* Sorts the options into include folders, words for the block, and macros that must move into the source. */
static const char *gpuc_gather_options(gpuc_gathering *self, const char *given, gpuc_text *options)
{
    gpuc_names words = GPUC_ZEROED;
    const char *obstacle = NULL;
    gpuc_parse_options(given, &words, NULL); /* this cannot fail, since the program was built with them */
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *folder = gpuc_value_after(word, "-I");
        if (folder)
            gpuc_add_word(&self->folders, folder);
        else if (gpuc_fits_in_block(word))
            gpuc_text_printf(options, " %s", word);
        else if (!gpuc_put_macro_line(self->to, word))
            obstacle = "the format cannot hold one of the build options";
    }
    gpuc_names_free(&words);
    return obstacle;
}

/* Builds the source as a replay will. If it builds only under another -cl-std, adds that to the options. */
static const char *gpuc_try_gathered(gpuc_context *context, const gpuc_text *source, gpuc_text *options)
{
    if (context->session->status != GPUC_OK) return NULL; /* a lost device builds nothing */
    const gpuc_code code = {"capture", GPUC_OPENCL_C, source->data, source->size, ""};
    const unsigned usual =
        GPUC_MIN(gpuc_device_features(context->session)->opencl_c_version, GPUC_CLF_USUAL_VERSION);
    const unsigned versions[] = {usual, 12, 20, 30};
    const size_t size = options->size;
    const bool chosen = strstr(gpuc_text_string(options), "-cl-std") != NULL;
    for (size_t i = 0; i < (chosen ? 1 : GPUC_COUNT_OF(versions)); i++, gpuc_text_truncate(options, size)) {
        if (!chosen && versions[i] > 10)
            gpuc_text_printf(options, " -cl-std=CL%u.%u", versions[i] / 10, versions[i] % 10);
        const gpuc_program *program = gpuc_get_program(context, &code, gpuc_text_string(options));
        if (!program || program->status != GPUC_OK) continue;
        if (i == 0) gpuc_text_truncate(options, size);
        return NULL;
    }
    return "the source does not build as one file; an #include may take its name from a macro";
}

const char *gpuc_gather_source(const gpuc_program *program, gpuc_text *source, gpuc_text *options)
{
    gpuc_text whole = GPUC_ZEROED;
    gpuc_gathering self = GPUC_ZEROED;
    self.to = &whole;
    if (*program->code.folder) gpuc_add_word(&self.folders, program->code.folder);
    const char *obstacle = gpuc_gather_options(&self, program->options, options);
    gpuc_add_word(&self.folders, ".");
    gpuc_gather_text(&self, program->code.code);
    if (whole.size > GPUC_LARGEST_GATHERED) obstacle = "with its includes, the source is larger than 16 MiB";
    /* piglit's block runs to the file's last closing mark. A line splice hides one from piglit, but not from
     * the C compiler. */
    const char *at = gpuc_text_string(&whole);
    for (const char *mark; (mark = strstr(at, "!*/")) != NULL; at = mark + 1) {
        gpuc_text_append(source, at, (size_t)(mark - at));
        gpuc_text_put(source, "!\\\n");
    }
    gpuc_text_put(source, at);
    gpuc_text_free(&whole);
    gpuc_names_free(&self.folders);
    gpuc_names_free(&self.seen);
    return obstacle ? obstacle : gpuc_try_gathered(program->context, source, options);
}
