/* A C program with declarative tests beside its own. It takes the user's locale. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include <locale.h>

GPUC_TEST_FILES(offsets, "../../../examples/global_offsets.cl");

GPUC_ADD_TESTS(more)
{
    gpuc_add_files(".");
    gpuc_add_files("no such folder");
}

GPUC_HOST_TEST(own, decimal_comma)
{
    GPUC_EXPECT_STREQ(localeconv()->decimal_point, ",");
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    return gpuc_main(argc, argv);
}
