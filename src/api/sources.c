#include "src/api/sources.h"
#include "src/os/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_SOURCE = 256 << 20 };

static bool gpuc_try_path(gpuc_text *found, gpuc_text *tried, const char *base, size_t base_length,
                          const char *rest)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_printf(&path, "%.*s%s", (int)base_length, base, rest);
    const bool exists = gpuc_os_real_path(path.data, found);
    gpuc_text_printf(tried, "%s%s", tried->size ? ", " : "", path.data);
    gpuc_text_free(&path);
    return exists;
}

/* A relative __FILE__ starts where the compiler ran, which is usually the program's folder or one above it.
 */
bool gpuc_locate(const char *declared_in, const char *path, gpuc_text *found)
{
    gpuc_text beside = GPUC_ZEROED, program = GPUC_ZEROED, tried = GPUC_ZEROED;
    if (declared_in && !gpuc_path_is_absolute(path))
        gpuc_text_append(&beside, declared_in, (size_t)(gpuc_path_name(declared_in) - declared_in));
    gpuc_text_put(&beside, path);
    const char *folders = gpuc_os_program_path(&program) ? program.data : "";
    const size_t own_folder = (size_t)(gpuc_path_name(folders) - folders);

    bool exists = false;
    for (size_t end = gpuc_path_is_absolute(beside.data) ? 0 : own_folder; end > 0 && !exists; end--)
        if (folders[end - 1] == folders[own_folder - 1])
            exists = gpuc_try_path(found, &tried, folders, end, beside.data);
    if (!exists) exists = gpuc_try_path(found, &tried, "", 0, beside.data);
    if (!exists && strcmp(beside.data, path) != 0)
        exists = gpuc_try_path(found, &tried, folders, own_folder, path) ||
                 gpuc_try_path(found, &tried, "", 0, path);
    if (!exists) gpuc_text_put(found, tried.data);
    gpuc_text_free(&beside);
    gpuc_text_free(&program);
    gpuc_text_free(&tried);
    return exists;
}

static bool gpuc_language_of(const char *path, gpuc_language *language)
{
    static const struct {
        const char *ending;
        gpuc_language language;
    } endings[] = {{".cl", GPUC_OPENCL_C}, {".cu", GPUC_CUDA_CPP}, {".hip", GPUC_CUDA_CPP},
                   {".spv", GPUC_SPIRV},   {".ptx", GPUC_PTX},     {".cubin", GPUC_CUBIN},
                   {".hsaco", GPUC_HSACO}};
    char ending[8] = "";
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && dot[i] && i + 1 < sizeof ending; i++)
        ending[i] = gpuc_lower(dot[i]);
    for (size_t i = 0; i < GPUC_COUNT_OF(endings); i++) {
        *language = endings[i].language;
        if (strcmp(ending, endings[i].ending) == 0) return true;
    }
    return false;
}

/* A path that a source names. It is looked up, and read, once in a process. */
typedef struct {
    char *declared_in, *path;
    gpuc_text folder;
    gpuc_text contents;
} gpuc_source_file;

static const gpuc_source_file *gpuc_open_source_file(gpuc_running *test, const gpuc_source *source)
{
    static GPUC_LIST(gpuc_source_file) files;
    const char *declared_in = source->code || !source->file ? "" : source->file;
    for (size_t i = files.count; i-- > 0;) {
        const gpuc_source_file *file = &files.items[i];
        if (strcmp(file->path, source->path) == 0 && strcmp(file->declared_in, declared_in) == 0 &&
            (source->code || file->contents.data))
            return file;
    }

    gpuc_source_file file = GPUC_ZEROED;
    if (source->code ? !gpuc_os_real_path(source->path, &file.folder)
                     : !gpuc_locate(declared_in, source->path, &file.folder))
        gpuc_stop(test, "%s is not found; tried %s", source->path,
                  source->code ? source->path : file.folder.data);
    else if (!source->code && !gpuc_os_read_file(file.folder.data, GPUC_LARGEST_SOURCE, &file.contents))
        gpuc_stop(test, "%s cannot be read: %s", file.folder.data,
                  errno == EFBIG ? "it is larger than 256 MiB" : strerror(errno));
    if (test->stopped) {
        gpuc_text_free(&file.folder);
        gpuc_text_free(&file.contents);
        return NULL;
    }
    gpuc_text_truncate(&file.folder,
                       GPUC_MAX((size_t)(gpuc_path_name(file.folder.data) - file.folder.data) - 1, 1));
    file.declared_in = gpuc_copy_string(declared_in);
    file.path = gpuc_copy_string(source->path);
    gpuc_source_file *kept = GPUC_PUSH(gpuc_source_file, files);
    *kept = file;
    return kept;
}

bool gpuc_load_source(gpuc_running *test, const gpuc_source *source, gpuc_code *code)
{
    const gpuc_code given = {source->name, source->language, source->code, source->size, ""};
    *code = given;
    if (!source->code && !source->path) return gpuc_stop(test, "the source %s has no code", source->name);
    if (!source->code && !gpuc_language_of(source->path, &code->language))
        return gpuc_stop(test, "%s must end in .cl, .cu, .hip, .spv, .ptx, .cubin or .hsaco", source->path);
    if (source->path) {
        const gpuc_source_file *file = gpuc_open_source_file(test, source);
        if (!file) return false;
        code->folder = file->folder.data;
        if (!source->code) {
            code->code = file->contents.data;
            code->size = file->contents.size;
        }
    }
    if (code->language != GPUC_OPENCL_C && code->language != GPUC_CUDA_CPP && code->language != GPUC_PTX)
        return true;

    /* A byte order mark is no longer first once the #line is there. */
    if (code->size >= 3 && memcmp(code->code, "\xEF\xBB\xBF", 3) == 0) {
        code->code += 3;
        code->size -= 3;
    }
    if (code->size && code->code[code->size - 1] == '\0') code->size--;
    if (memchr(code->code, 0, code->size))
        return gpuc_stop(test, "%s holds a NUL byte, as a file saved as UTF-16 does; save it as UTF-8",
                         source->name);
    return true;
}

gpuc_program *gpuc_try_source(gpuc_running *test, const gpuc_source *source, const char *options)
{
    gpuc_code code;
    if (!gpuc_load_source(test, source, &code)) return NULL;
    gpuc_program *program = gpuc_get_program(test->queue->context, &code, options ? options : "");
    if (!program || program->status != GPUC_ABSENT) return program;
    gpuc_skip(test, "%s", program->log);
    return NULL;
}

gpuc_program *gpuc_build_source(gpuc_running *test, const gpuc_source *source, const char *options)
{
    gpuc_program *program = gpuc_try_source(test, source, options);
    if (!program || program->status == GPUC_OK) return program;
    gpuc_text log = GPUC_ZEROED;
    gpuc_put_build_log(&log, source, program);
    gpuc_stop(test, "%s does not build%s%s\n%s", source->name, *program->options ? " with " : "",
              program->options, log.data);
    gpuc_text_free(&log);
    return NULL;
}

const gpuc_source *gpuc_source_at(const char *file, int line, const char *name, gpuc_language language,
                                  const void *code, size_t size)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_source *source = NULL;
    if (test) {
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

const gpuc_source *gpuc_source_printf_at(const char *file, int line, const char *name, gpuc_language language,
                                         const char *format, ...)
{
    gpuc_text code = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&code, format, arguments);
    va_end(arguments);
    const gpuc_source *source = gpuc_source_at(file, line, name, language, code.data, code.size);
    gpuc_text_free(&code);
    return source;
}
