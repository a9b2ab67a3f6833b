#include "include/files.h"
#include "src/parts/files.h"
#include "src/running/running.h"

#ifdef GPUCHECK_NO_FILES
static void gpuc_refuse_files(const void *data GPUC_IMPL_MAYBE_UNUSED, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    gpuc_stop_at(NULL, 0, "test files cannot be added: this program was built with GPUCHECK_NO_FILES");
}

/* Adds one failing test, which any pattern chooses, since the files' tests could have had any name. */
void gpuc_impl_add_files(const char *file, const char *path GPUC_IMPL_MAYBE_UNUSED)
{
    static bool is_added;
    gpuc_test test = gpuc_test_of("gpucheck", "test_files", gpuc_refuse_files, NULL);
    test.file = file;
    test.line = 1;
    test.host_only = true;
    test.stands_for = GPUC_IMPL_ANY_TEST;
    if (!is_added) gpuc_add_test(&test);
    is_added = true;
}

void gpuc_digest_test_files(gpuc_digest *digest)
{
    (void)digest;
}
#endif
