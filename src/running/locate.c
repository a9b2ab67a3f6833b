#include "src/running/locate.h"
#include "src/compile/headers.h"
#include "src/os/file.h"

#include <string.h>

bool gpuc_language_of(const char *path, gpuc_language *language)
{
    static const struct {
        const char *ending;
        gpuc_language language;
    } endings[] = {{".cl", GPUC_OPENCL_C},  {".cu", GPUC_CUDA_CPP}, {".cuh", GPUC_CUDA_CPP},
                   {".hip", GPUC_CUDA_CPP}, {".spv", GPUC_SPIRV},   {".ptx", GPUC_PTX},
                   {".cubin", GPUC_CUBIN},  {".hsaco", GPUC_HSACO}};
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

void gpuc_cut_to_folder(gpuc_text *path)
{
    gpuc_text_truncate(path, GPUC_MAX((size_t)(gpuc_path_name(path->data) - path->data) - 1, 1));
}

/* Digests a file with the headers that it includes. For anything else, such as a folder, digests the path. */
static gpuc_digest gpuc_digest_candidate(const char *path)
{
    gpuc_text contents = GPUC_ZEROED, folder = gpuc_new_text("%s", path);
    gpuc_cut_to_folder(&folder);
    if (!gpuc_os_read_file(path, SIZE_MAX, &contents)) gpuc_text_put(&contents, path);
    gpuc_program_desc desc = {GPUC_OPENCL_C, gpuc_text_string(&contents), contents.size, "", folder.data};
    gpuc_language_of(path, &desc.language);
    gpuc_digest digest = gpuc_digest_headers(&desc);
    gpuc_digest_add(&digest, desc.code, desc.size);
    gpuc_text_free(&contents);
    gpuc_text_free(&folder);
    return digest;
}

typedef struct {
    gpuc_text path;  /* the place being tried */
    gpuc_text tried; /* a list of the places, for the message */
    gpuc_text first; /* the first that exists */
    gpuc_text rival; /* another that exists with other contents, which makes the name ambiguous */
} gpuc_search;

static bool gpuc_is_at(gpuc_search *search, const char *base, size_t base_size, const char *rest)
{
    gpuc_text_truncate(&search->path, 0);
    gpuc_text_printf(&search->path, "%.*s%s", (int)base_size, base, rest);
    return gpuc_os_path_kind(search->path.data) != GPUC_PATH_MISSING;
}

static void gpuc_try_path(gpuc_search *search, const char *base, size_t base_size, const char *rest)
{
    gpuc_text real = GPUC_ZEROED;
    if (gpuc_is_at(search, base, base_size, rest) && gpuc_os_real_path(search->path.data, &real)) {
        if (!search->first.size)
            gpuc_text_put(&search->first, real.data);
        else if (!search->rival.size && strcmp(real.data, search->first.data) != 0 &&
                 !gpuc_digest_equal(gpuc_digest_candidate(real.data),
                                    gpuc_digest_candidate(search->first.data)))
            gpuc_text_put(&search->rival, real.data);
    }
    gpuc_text_printf(&search->tried, "%s%s", search->tried.size ? ", " : "", search->path.data);
    gpuc_text_free(&real);
}

/* A relative __FILE__ starts where the compiler ran: in the program's folder, in one above it, or in the
 * working folder. If `c_file` is given, only the folders from which that exists are tried. */
static void gpuc_try_folders(gpuc_search *search, const char *program, const char *path, const char *c_file)
{
    const size_t own_folder = (size_t)(gpuc_path_name(program) - program);
    for (size_t end = own_folder + 1; end-- > 0;) {
        if (end > 0 && program[end - 1] != program[own_folder - 1]) continue;
        if (c_file && !gpuc_is_at(search, program, end, c_file)) continue;
        gpuc_try_path(search, program, end, path);
        /* Stop at the top of the program's checkout. An outer one, as around a worktree, has other copies. */
        if (search->first.size && gpuc_is_at(search, program, end, ".git")) return;
    }
}

bool gpuc_locate(const char *declared_in, const char *path, gpuc_text *found)
{
    static gpuc_text own_path;
    if (!own_path.size) gpuc_os_program_path(&own_path);
    const char *program = gpuc_text_string(&own_path);
    gpuc_search search = GPUC_ZEROED;
    gpuc_text beside = GPUC_ZEROED;
    if (declared_in && !gpuc_path_is_absolute(path))
        gpuc_text_append(&beside, declared_in, (size_t)(gpuc_path_name(declared_in) - declared_in));
    gpuc_text_put(&beside, path);

    if (gpuc_path_is_absolute(beside.data)) {
        gpuc_try_path(&search, "", 0, beside.data);
    } else {
        gpuc_try_folders(&search, program, beside.data, declared_in);
        gpuc_text_truncate(&search.tried, 0);
    }
    /* If the file is not beside the C file, one of them was generated, or the program has been moved. */
    const bool is_elsewhere = !search.first.size;
    if (is_elsewhere && !gpuc_path_is_absolute(beside.data))
        gpuc_try_folders(&search, program, beside.data, NULL);
    if (is_elsewhere && strcmp(beside.data, path) != 0) {
        gpuc_try_path(&search, program, (size_t)(gpuc_path_name(program) - program), path);
        gpuc_try_path(&search, "", 0, path);
    }

    const bool is_located = search.first.size && !search.rival.size;
    if (is_located)
        gpuc_text_put(found, search.first.data);
    else if (search.rival.size)
        gpuc_text_printf(found, "could be %s or %s, which differ; remove one", search.first.data,
                         search.rival.data);
    else
        gpuc_text_printf(found, "is not found; tried %s", search.tried.data);
    gpuc_text_free(&beside);
    gpuc_text_free(&search.path);
    gpuc_text_free(&search.tried);
    gpuc_text_free(&search.first);
    gpuc_text_free(&search.rival);
    return is_located;
}
