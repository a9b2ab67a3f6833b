#include "src/parts/files/load.h"
#include "src/os/file.h"

#include <errno.h>
#include <string.h>

gpuc_clf_ending gpuc_clf_ending_of(const char *path)
{
    const char *dot = strrchr(gpuc_path_name(path), '.');
    const int place = dot ? gpuc_clf_find(dot, strlen(dot), ".cl .program_test .cu .hip") : -1;
    return place < 0 ? GPUC_CLF_OTHER : (gpuc_clf_ending)place;
}

static bool gpuc_clf_read_file(gpuc_clf_file *file, const char *path, gpuc_text *contents)
{
    /* Opening a pipe would wait for ever. */
    const bool special = gpuc_os_path_kind(path) == GPUC_PATH_OTHER;
    gpuc_text_free(&file->program_path);
    if (!special && gpuc_os_read_file(path, GPUC_CLF_MAX_FILE, contents) &&
        gpuc_os_real_path(path, &file->program_path))
        return true;
    if (!special && errno == EFBIG)
        gpuc_text_printf(&file->error, "%s is over the limit of %d MiB", path, GPUC_CLF_MAX_FILE >> 20);
    else
        gpuc_text_printf(&file->error, "cannot read %s: %s", path,
                         special ? "not a regular file" : strerror(errno));
    gpuc_text_free(contents);
    return false;
}

/* Binaries have no usual endings, so their first bytes decide. */
static gpuc_language gpuc_clf_kind_of_binary(const char *code, size_t size)
{
    enum { GPUC_ELF_MACHINE_AT = 18, GPUC_ELF_CUDA = 190, GPUC_ELF_AMDGPU = 224 };
    const bool is_elf = size > GPUC_ELF_MACHINE_AT && gpuc_starts_with(code, "\177ELF");
    const int machine = is_elf ? (unsigned char)code[GPUC_ELF_MACHINE_AT] : 0;
    if (machine == GPUC_ELF_CUDA) return GPUC_CUBIN;
    if (machine == GPUC_ELF_AMDGPU) return GPUC_HSACO;
    if (gpuc_starts_with(code, "\x03\x02\x23\x07")) return GPUC_SPIRV;
    /* NVIDIA's OpenCL binaries are PTX too, but have texmode_independent and their own calling convention. */
    return strstr(code, ".version") && !strstr(code, "texmode_independent") ? GPUC_PTX : GPUC_OPENCL_BINARY;
}

gpuc_text gpuc_clf_path_beside(const char *file, const char *name, size_t size)
{
    const int folder = gpuc_path_is_absolute(name) ? 0 : (int)(gpuc_path_name(file) - file);
    return gpuc_new_text("%.*s%.*s", folder, file, (int)size, name);
}

static void gpuc_clf_load_program(gpuc_clf_file *file, const char *path, gpuc_clf_form form)
{
    file->error_line = file->program_line;
    if (form == GPUC_CLF_BESIDE) {
        file->program_is_binary = gpuc_clf_ending_of(path) == GPUC_CLF_OTHER;
        gpuc_clf_read_file(file, path, &file->program);
    } else if (file->program_name) {
        path = file->program_name;
        gpuc_text beside = gpuc_clf_path_beside(file->program_path.data, path, strlen(path));
        gpuc_clf_read_file(file, beside.data, &file->program);
        gpuc_text_free(&beside);
    } else if (form == GPUC_CLF_ALONE) {
        /* Blank lines in front keep the line numbers of build logs right. */
        for (int line = 0; line < file->program_line && !file->program_is_binary; line++)
            gpuc_text_put(&file->program, "\n");
        gpuc_text_append(&file->program, file->text.data + file->program_start, file->program_size);
    }
    if (file->error.size) return;
    const gpuc_text *program = form == GPUC_CLF_EMBEDDED ? &file->text : &file->program;
    const size_t mark = gpuc_starts_with(program->data, GPUC_CLF_BYTE_ORDER_MARK) ? 3 : 0;
    const gpuc_clf_ending ending = gpuc_clf_ending_of(path);
    gpuc_source *source = &file->source;
    source->file = file->path.data;
    source->line = file->defaults.line;
    source->path = file->program_path.data;
    source->name = file->program_name || form == GPUC_CLF_BESIDE ? source->path : source->file;
    source->language = ending == GPUC_CLF_CU || ending == GPUC_CLF_HIP ? GPUC_CUDA_CPP : GPUC_OPENCL_C;
    source->code = program->data + mark;
    source->size = program->size - mark;
    if (file->program_is_binary) source->language = gpuc_clf_kind_of_binary(source->code, source->size);
}

gpuc_clf_file *gpuc_clf_load(const char *path, const char *config)
{
    const gpuc_clf_ending ending = gpuc_clf_ending_of(path);
    const gpuc_clf_form form = config                            ? GPUC_CLF_BESIDE
                               : ending == GPUC_CLF_PROGRAM_TEST ? GPUC_CLF_ALONE
                                                                 : GPUC_CLF_EMBEDDED;
    gpuc_clf_file *file = gpuc_clf_new(config ? config : path);
    if (!gpuc_clf_read_file(file, file->path.data, &file->text)) return file;
    if (!config && ending == GPUC_CLF_OTHER)
        gpuc_text_put(&file->error, "a test file's name ends in .cl, .program_test, .cu or .hip");
    else if (gpuc_clf_parse(file, form))
        gpuc_clf_load_program(file, path, form);
    return file;
}
