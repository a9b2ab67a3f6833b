#include "src/parts/files/collect.h"
#include "include/checks.h"
#include "include/files.h"
#include "src/kernel/sources.h"
#include "src/os/file.h"
#include "src/parts/files.h"
#include "src/parts/files/load.h"
#include "src/parts/files/names.h"
#include "src/parts/files/run.h"
#include "src/running/running.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The files that wait to be added, and those whose tests have been. */
static GPUC_LIST(gpuc_clf_file *) gpuc_clf_pending, gpuc_clf_added;

void gpuc_clf_note(gpuc_clf_file *file, bool is_named)
{
    *GPUC_PUSH(gpuc_clf_file *, gpuc_clf_pending) = file;
    file->is_named = is_named;
    if (!gpuc_os_real_path(file->path.data, &file->real_path))
        gpuc_text_put(&file->real_path, file->path.data);
}

static void gpuc_clf_note_fault(const char *path, const char *why)
{
    gpuc_clf_file *file = gpuc_clf_new(path);
    gpuc_text_put(&file->error, why);
    file->is_folder = true;
    gpuc_clf_note(file, true);
}

/* A CUDA or HIP file that is found in a folder is a test only if it has a block. */
static void gpuc_clf_note_if_test(const char *path)
{
    const gpuc_clf_ending ending = gpuc_clf_ending_of(path);
    if (ending == GPUC_CLF_OTHER) return;
    gpuc_clf_file *file = gpuc_clf_load(path, NULL);
    if (ending <= GPUC_CLF_PROGRAM_TEST || file->has_block || file->error.size)
        gpuc_clf_note(file, false);
    else
        gpuc_clf_free(file);
}

typedef struct gpuc_clf_ancestor {
    gpuc_text real_path;
    const struct gpuc_clf_ancestor *parent;
} gpuc_clf_ancestor;

static void gpuc_clf_search(const char *folder, const gpuc_clf_ancestor *parent)
{
    gpuc_clf_ancestor self = {GPUC_ZEROED, parent};
    gpuc_names entries = GPUC_ZEROED;
    bool enter = gpuc_os_real_path(folder, &self.real_path) && gpuc_os_list_folder(folder, &entries);
    if (!enter) gpuc_clf_note_fault(folder, strerror(errno));
    /* A link may lead back to a folder that is being searched. */
    for (; parent && enter; parent = parent->parent)
        enter = strcmp(parent->real_path.data, self.real_path.data) != 0;
    for (size_t i = 0; i < entries.count && enter; i++) {
        if (entries.items[i][0] == '.') continue;
        gpuc_text path =
            gpuc_new_text("%s%s%s", folder, *gpuc_path_name(folder) ? "/" : "", entries.items[i]);
        if (gpuc_os_path_kind(path.data) == GPUC_PATH_FOLDER)
            gpuc_clf_search(path.data, &self);
        else
            gpuc_clf_note_if_test(path.data);
        gpuc_text_free(&path);
    }
    gpuc_names_free(&entries);
    gpuc_text_free(&self.real_path);
}

size_t gpuc_clf_collect(const char *path)
{
    const size_t before = gpuc_clf_pending.count;
    if (gpuc_os_path_kind(path) == GPUC_PATH_FOLDER)
        gpuc_clf_search(path, NULL);
    else
        gpuc_clf_note(gpuc_clf_load(path, NULL), true);
    return gpuc_clf_pending.count - before;
}

static void gpuc_clf_fail(const void *data, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    const gpuc_clf_file *file = ((const gpuc_clf_test *)data)->file;
    gpuc_stop_at(file->path.data, GPUC_MAX(file->error_line, 1), "%s", file->error.data);
}

static void gpuc_clf_add_test(const char *suite, const char *name, const gpuc_clf_test *test)
{
    const bool refused = test->file->error.size > 0;
    gpuc_test added = gpuc_test_of(suite, name, refused ? gpuc_clf_fail : gpuc_clf_run, test);
    added.file = test->file->path.data;
    added.line = test->line;
    added.host_only = refused;
    added.stands_for = !refused                ? GPUC_IMPL_ITSELF
                       : test->file->is_folder ? GPUC_IMPL_ANY_TEST
                                               : GPUC_IMPL_ITS_SUITE;
    gpuc_add_test(&added);
}

static void gpuc_clf_add_file(const char *suite, gpuc_clf_file *file)
{
    *GPUC_PUSH(gpuc_clf_file *, gpuc_clf_added) = file;
    const size_t count = file->error.size ? 0 : file->tests.count;
    if (!count) gpuc_clf_add_test(suite, file->error.size ? "malformed" : "build", &file->defaults);
    gpuc_clf_name *names = GPUC_NEW(gpuc_clf_name, count);
    for (size_t i = 0; i < count; i++)
        names[i].source = file->tests.items[i].name;
    gpuc_clf_name_tests(names, count);
    for (size_t i = 0; i < count; i++) {
        gpuc_clf_add_test(suite, names[i].text.data, &file->tests.items[i]);
        gpuc_text_free(&names[i].text);
    }
    free(names);
}

static int gpuc_clf_by_path(const void *a, const void *b)
{
    return strcmp((*(gpuc_clf_file *const *)a)->real_path.data, (*(gpuc_clf_file *const *)b)->real_path.data);
}

static int gpuc_clf_has_path(const void *path, const void *file)
{
    return strcmp((const char *)path, (*(gpuc_clf_file *const *)file)->real_path.data);
}

/* Frees the dropped files, closes the gaps, and returns how many are left. */
static size_t gpuc_clf_remove_dropped(gpuc_clf_file **files, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (files[i]->is_dropped)
            gpuc_clf_free(files[i]);
        else
            files[kept++] = files[i];
    return kept;
}

void gpuc_clf_add_tests(void)
{
    gpuc_clf_file **files = gpuc_clf_pending.items;
    size_t count = gpuc_clf_pending.count;
    if (!count) return;
    gpuc_clf_pending.count = 0;
    qsort(files, count, sizeof(void *), gpuc_clf_by_path);
    for (size_t i = count - 1; i > 0; i--) {
        files[i]->is_dropped = gpuc_clf_by_path(&files[i - 1], &files[i]) == 0;
        if (files[i]->is_dropped) files[i - 1]->is_named |= files[i]->is_named;
    }
    count = gpuc_clf_remove_dropped(files, count);
    /* A program that a .program_test names is no test itself, unless it has a block or the user named it. */
    for (size_t i = 0; i < count; i++) {
        if (!files[i]->program_name || files[i]->error.size) continue;
        void *found = bsearch(files[i]->program_path.data, files, count, sizeof(void *), gpuc_clf_has_path);
        gpuc_clf_file *program = found ? *(gpuc_clf_file **)found : NULL;
        if (program) program->is_dropped = !program->is_named && !program->values && !program->error.size;
    }
    count = gpuc_clf_remove_dropped(files, count);
    gpuc_clf_name *suites = GPUC_NEW(gpuc_clf_name, count);
    for (size_t i = 0; i < count; i++)
        suites[i].source = files[i]->real_path.data;
    gpuc_clf_name_suites(suites, count);
    for (size_t i = 0; i < count; i++) {
        gpuc_clf_add_file(suites[i].text.data, files[i]);
        gpuc_text_free(&suites[i].text);
    }
    free(suites);
}

void gpuc_impl_add_files(const char *file, const char *path)
{
    gpuc_text found = GPUC_ZEROED, why = GPUC_ZEROED;
    if (!gpuc_clf_pending.count) gpuc_impl_add_adder(gpuc_clf_add_tests);
    if (!path)
        gpuc_text_put(&why, "a path cannot be NULL");
    else if (!gpuc_locate(file, path, &found))
        gpuc_text_printf(&why, "it %s", found.data);
    else if (!gpuc_clf_collect(found.data))
        gpuc_text_printf(&why, "%s holds no test file", found.data);
    if (why.size) gpuc_clf_note_fault(path ? path : "NULL", why.data);
    gpuc_text_free(&found);
    gpuc_text_free(&why);
}

void gpuc_digest_test_files(gpuc_digest *digest)
{
    for (size_t i = 0; i < gpuc_clf_added.count; i++) {
        const gpuc_clf_file *file = gpuc_clf_added.items[i];
        gpuc_digest_add(digest, file->text.data, file->text.size);
        gpuc_digest_add(digest, file->program.data, file->program.size);
    }
}
