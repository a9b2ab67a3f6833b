/* Names the installed drivers as ocl-icd and Khronos's loader find them, without loading any. */
#include "backends/opencl/context.h"

#include "src/os/file.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_CL_ICD_FILE_LIMIT = 1 << 16 };

/* The system's search may resolve a bare name to that path, and libx.so.2 to libx.so.2.12.0. */
static bool gpuc_cl_may_resolve_to(const char *name, const char *path)
{
    const char *file = gpuc_path_name(path);
    return gpuc_starts_with(file, name) && (file[strlen(name)] == '\0' || file[strlen(name)] == '.');
}

static bool gpuc_cl_is_same_library(const char *one, const char *other)
{
    if (gpuc_cl_may_resolve_to(one, other) || gpuc_cl_may_resolve_to(other, one)) return true;
    gpuc_text real = GPUC_ZEROED, other_real = GPUC_ZEROED;
    const bool same = gpuc_os_real_path(one, &real) && gpuc_os_real_path(other, &other_real)
                          ? strcmp(real.data, other_real.data) == 0
                          : strcmp(one, other) == 0;
    gpuc_text_free(&real);
    gpuc_text_free(&other_real);
    return same;
}

static void gpuc_cl_add_library(gpuc_names *libraries, const char *name, size_t size)
{
    while (size > 0 && (name[size - 1] == ' ' || name[size - 1] == '\t'))
        size--;
    char *library = gpuc_copy_bytes(name, size);
    bool wanted = size > 0;
    for (size_t i = 0; wanted && i < libraries->count; i++)
        wanted = !gpuc_cl_is_same_library(libraries->items[i], library);
    if (wanted)
        *GPUC_PUSH(char *, *libraries) = library;
    else
        free(library);
}

/* A NULL folder leaves the name as it is. */
static bool gpuc_cl_read_icd_file(gpuc_names *libraries, const char *folder, const char *name)
{
    gpuc_text path = gpuc_new_text("%s%s%s", folder ? folder : "", folder ? "/" : "", name),
              contents = GPUC_ZEROED;
    const bool readable = gpuc_os_read_file(path.data, GPUC_CL_ICD_FILE_LIMIT, &contents);
    if (readable) {
        const char *line = gpuc_text_string(&contents);
        gpuc_skip_prefix(&line, "\xEF\xBB\xBF");
        line += strspn(line, " \t\r\n");
        gpuc_cl_add_library(libraries, line, strcspn(line, "\r\n"));
    } else if (gpuc_os_path_kind(path.data) == GPUC_PATH_FILE) {
        /* An unreadable file is listed as a library, so that loading it fails with the system's reason. */
        gpuc_cl_add_library(libraries, path.data, path.size);
    }
    gpuc_text_free(&path);
    gpuc_text_free(&contents);
    return readable;
}

static bool gpuc_cl_read_icd_folder(gpuc_names *libraries, const char *folder)
{
    gpuc_names files = GPUC_ZEROED;
    const bool readable = gpuc_os_list_folder(folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (gpuc_ends_with(files.items[i], ".icd")) gpuc_cl_read_icd_file(libraries, folder, files.items[i]);
    gpuc_names_free(&files);
    return readable;
}

static const char *gpuc_cl_setting(const char *variable, const char *usual)
{
    const char *value = gpuc_os_variable(variable);
    return value && *value ? value : usual;
}

static void gpuc_cl_find_libraries(gpuc_names *libraries)
{
    for (const char *list = gpuc_cl_setting("OCL_ICD_FILENAMES", ""); *list; list += *list == ':') {
        const size_t size = strcspn(list, ":");
        gpuc_cl_add_library(libraries, list, size);
        list += size;
    }
    const char *folder = gpuc_cl_setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *choice = gpuc_cl_setting("OCL_ICD_VENDORS", NULL);
    if (gpuc_cl_read_icd_folder(libraries, choice ? choice : folder) || !choice) return;
    if (!gpuc_ends_with(choice, ".icd"))
        gpuc_cl_add_library(libraries, choice, strlen(choice));
    else if (strchr(choice, '/') || !gpuc_cl_read_icd_file(libraries, folder, choice))
        gpuc_cl_read_icd_file(libraries, NULL, choice);
}

void gpuc_cl_list_drivers(void (*found)(void *listener, const char *driver), void *listener)
{
    /* Windows keeps its drivers in the registry, where only its loader looks. */
    if (GPUC_OS_PICK(false, true)) return;
    gpuc_names libraries = GPUC_ZEROED;
    gpuc_cl_find_libraries(&libraries);
    for (size_t i = 0; i < libraries.count; i++)
        found(listener, libraries.items[i]);
    gpuc_names_free(&libraries);
}
