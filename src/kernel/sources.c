#include "src/kernel/sources.h"
#include "src/compile/options.h"
#include "src/compile/workarounds.h"
#include "src/os/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_SOURCE = 256 << 20 };

bool gpuc_is_declarative(const gpuc_source *source)
{
    return source && source->code && source->path;
}

/* A test may rewrite a file at any time, so it is found and read at each use. */
static bool gpuc_read_source_file(gpuc_running *test, const gpuc_source *source, gpuc_code *code)
{
    static gpuc_text path, contents;
    gpuc_text_truncate(&path, 0);
    gpuc_text_truncate(&contents, 0);
    if (source->code) {
        if (!gpuc_os_real_path(source->path, &path)) return gpuc_stop(test, "%s is not found", source->path);
    } else {
        if (!gpuc_locate(source->file, source->path, &path))
            return gpuc_stop(test, "%s %s", source->path, path.data);
        if (!gpuc_os_read_file(path.data, GPUC_LARGEST_SOURCE, &contents))
            return gpuc_stop(test, "%s cannot be read: %s", path.data,
                             errno == EFBIG ? "it is larger than 256 MiB" : strerror(errno));
        code->code = gpuc_text_string(&contents);
        code->size = contents.size;
    }
    gpuc_cut_to_folder(&path);
    code->folder = path.data;
    return true;
}

bool gpuc_load_source(gpuc_running *test, const gpuc_source *source, gpuc_code *code)
{
    if (!source) return gpuc_stop(test, "the source is NULL");
    const gpuc_code given = {source->name, source->language, source->code, source->size, ""};
    *code = given;
    if (!source->code && !source->path) return gpuc_stop(test, "the source %s has no code", source->name);
    if (!source->code && !gpuc_language_of(source->path, &code->language))
        return gpuc_stop(test,
                         "%s must end in .cl, .cu, .cuh, .hip, .spv, .ptx, .cubin or .hsaco; "
                         "test a header through a file that includes it",
                         source->path);
    if ((source->path && !gpuc_read_source_file(test, source, code)) || !code->code) return false;
    if (code->language != GPUC_OPENCL_C && code->language != GPUC_CUDA_CPP && code->language != GPUC_PTX)
        return true;

    /* Compilers accept a byte order mark only at the start, where the #line that names the source will go. */
    if (!gpuc_is_verbatim() && code->size >= 3 && memcmp(code->code, "\xEF\xBB\xBF", 3) == 0) {
        code->code += 3;
        code->size -= 3;
    }
    if (code->size && code->code[code->size - 1] == '\0') code->size--;
    if (memchr(code->code, 0, code->size))
        return gpuc_stop(test, "%s holds a NUL byte, as a file saved as UTF-16 does; save it as UTF-8",
                         source->name);
    return true;
}

void gpuc_tell_notes(gpuc_running *test, gpuc_program *program)
{
    if (program->notes.size) gpuc_note(test, "%s: %s", program->code.name, program->notes.data);
    gpuc_text_free(&program->notes);
}

/* Appends the folder's path, if the working folder lacks it and the C file's folder has it. */
static bool gpuc_find_beside_c_file(const gpuc_source *source, const char *folder, gpuc_text *found)
{
    gpuc_text path = GPUC_ZEROED;
    bool is_there = !gpuc_path_is_absolute(folder) && gpuc_os_path_kind(folder) == GPUC_PATH_MISSING &&
                    source->file && gpuc_locate(source->file, gpuc_path_name(source->file), &path);
    if (is_there) {
        gpuc_cut_to_folder(&path);
        gpuc_text_printf(&path, "/%s", folder);
        is_there = gpuc_os_real_path(path.data, found);
    }
    gpuc_text_free(&path);
    return is_there;
}

/* Returns the options with such -I folders replaced, or nothing if they stand as they are. */
static gpuc_text gpuc_locate_include_folders(const gpuc_source *source, const char *options)
{
    gpuc_text located = GPUC_ZEROED;
    gpuc_names words = GPUC_ZEROED;
    bool is_changed = false;
    if (!strstr(options, "-I") || gpuc_is_declarative(source) || gpuc_is_verbatim()) return located;
    const bool is_readable = gpuc_parse_options(options, &words, NULL) == GPUC_OK;
    for (size_t i = 0; i < words.count; i++) {
        const char *folder = gpuc_value_after(words.items[i], "-I");
        gpuc_text found = gpuc_new_text("-I");
        const bool is_found = folder && gpuc_find_beside_c_file(source, folder, &found);
        gpuc_put_option(&located, is_found ? found.data : words.items[i]);
        is_changed |= is_found;
        gpuc_text_free(&found);
    }
    if (!is_changed || !is_readable) gpuc_text_free(&located);
    gpuc_names_free(&words);
    return located;
}

gpuc_program *gpuc_try_source(gpuc_running *test, const gpuc_source *source, const char *options)
{
    gpuc_code code;
    if (!gpuc_load_source(test, source, &code)) return NULL;
    if (!options) options = "";
    gpuc_text located = gpuc_locate_include_folders(source, options);
    gpuc_program *program =
        gpuc_get_program(test->queue->context, &code, located.size ? located.data : options);
    gpuc_text_free(&located);
    if (program) gpuc_tell_notes(test, program);
    if (!program || program->status != GPUC_ABSENT) return program;
    gpuc_skip(test, "%s", program->log);
    return NULL;
}

gpuc_program *gpuc_build_source(gpuc_running *test, const gpuc_source *source, const char *options,
                                bool may_lack_header)
{
    gpuc_program *program = gpuc_try_source(test, source, options);
    if (!program || program->status == GPUC_OK) return program;
    gpuc_text log = gpuc_new_text("%s does not build%s%s\n", source->name, *program->options ? " with " : "",
                                  program->options);
    gpuc_put_build_log(&log, source, program);
    /* A baseline may excuse a compiler's fault, but not a missing header. */
    if (!may_lack_header &&
        (strstr(program->log, "' file not found") || strstr(program->log, "open source file") ||
         strstr(program->log, "name its folder with -I")))
        gpuc_stop(test, "%s", log.data);
    else
        gpuc_fail(test, "%s", log.data);
    test->stopped = true;
    gpuc_text_free(&log);
    return NULL;
}

const gpuc_source *gpuc_impl_source(const char *file, int line, const char *name, gpuc_language language,
                                    const void *code, size_t size)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_source *source = NULL;
    if (test) {
        /* One allocation holds the struct, the code and the name. */
        source = (gpuc_source *)gpuc_own_memory(test, sizeof *source + size + 1 + strlen(name) + 1);
        char *copy = (char *)(source + 1);
        if (code) memcpy(copy, code, size);
        memcpy(copy + size + 1, name, strlen(name) + 1);
        const gpuc_source made = {copy + size + 1, file, line, language, code ? copy : NULL, size, NULL};
        *source = made;
    }
    gpuc_leave();
    return source;
}

const gpuc_source *gpuc_impl_source_printf(const char *file, int line, const char *name,
                                           gpuc_language language, const char *format, ...)
{
    gpuc_text code = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    if (format) gpuc_text_vprintf(&code, format, arguments);
    va_end(arguments);
    const gpuc_source *source = gpuc_impl_source(file, line, name, language, code.data, code.size);
    gpuc_text_free(&code);
    return source;
}
