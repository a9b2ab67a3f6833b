/* Kernel files that change while the tests run. Run it in a scratch folder. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>

#define KERNEL "kernel void k(global int *out) { *out = VALUE; }\n"

static void save(const char *path, const char *before, int value, const char *after)
{
    FILE *file = fopen(path, "w");
    GPUC_REQUIRE(file != NULL);
    fprintf(file, "%s\n#define VALUE %d\n%s", before, value, after);
    GPUC_EXPECT_EQ(fclose(file), 0);
}

static void expect_value(const gpuc_source *source, const char *options, int value)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(gpuc_impl_kernel(GPUC_HERE, source, "k", options), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, value);
}

GPUC_SOURCE_FILE(generated, "gen.cl");
GPUC_SOURCE(nested, "#include \"outer.h\"\n" KERNEL);
GPUC_SOURCE(by_option, "#include NAME\n" KERNEL);
GPUC_SOURCE(pasted, "#define TEXT(x) #x\n#define NAME(x) TEXT(val##x.h)\n#include NAME(ue)\n" KERNEL);

static const int values[] = {1, 2};

GPUC_TEST_EACH(rewritten, source, int, values)
{
    save("gen.cl", "", *param, KERNEL);
    expect_value(gpuc_source_of_generated, "", *param);
}

GPUC_TEST_EACH(rewritten, header, int, values)
{
    mkdir("more", 0700);
    save("outer.h", "", 0, "#undef VALUE\n#include <inner.h>\n");
    save("more/inner.h", "", *param, "");
    expect_value(gpuc_source_of_nested, "-I more", *param);
    expect_value(gpuc_source_of_by_option, "-DNAME=\\\"more/inner.h\\\"", *param);
}

GPUC_TEST(rewritten, within_a_test)
{
    for (int value = 1; value <= 10; value *= 10) {
        save("value.h", "", value, "");
        expect_value(gpuc_source_of_pasted, "", value);
    }
}

GPUC_TEST(rewritten, header_that_was_missing)
{
    GPUC_SOURCE_PRINTF(late, GPUC_OPENCL_C, "%s", "#include \"late.h\"\n" KERNEL);
    remove("late.h");
    GPUC_EXPECT_BUILD_ERROR(late, "", "late.h");
    save("late.h", "", 3, "");
    expect_value(gpuc_source_of_late, "", 3);
}

GPUC_TEST(unchanged, files_are_built_once)
{
    save("gen.cl", "#include \"value.h\"\n#undef VALUE", 1, KERNEL);
    save("value.h", "", 1, "");
    const gpuc_kernel *first = GPUC_KERNEL(generated, "k");
    save("value.h", "", 1, "");
    GPUC_EXPECT(GPUC_KERNEL(generated, "k") == first);
}

static atomic_bool is_built;
static atomic_int misses;

static void *watch(void *path)
{
    const struct timespec pause = {0, 100000};
    for (struct stat status; !is_built; nanosleep(&pause, NULL))
        misses += stat((const char *)path, &status) != 0;
    return NULL;
}

GPUC_SOURCE_FILE(pasting, "pasting/k.cl");

/* The two headers are equal, unless the runner has put another in the working folder. */
GPUC_TEST(working_folder, holds_a_pasted_name)
{
    struct stat found;
    mkdir("pasting", 0700);
    save("pasting/k.cl", "#define TEXT(x) #x\n#define NAME(x) TEXT(x.h)\n#include NAME(pasted)\n#if 0", 0,
         "#endif\n" KERNEL);
    save("pasting/pasted.h", "", 5, "");
    if (stat("pasted.h", &found) != 0) save("pasted.h", "", 5, "");
    GPUC_EXPECT_BUILD(pasting, "");
}

GPUC_SOURCE_FILE(apart, "apart/k.cl");

GPUC_TEST(working_folder, stays_during_a_build_and_hides_no_header)
{
    static char marker[] = "marker";
    mkdir("apart", 0700);
    save("apart/k.cl", "#include \"value.h\"\n#if 0", 0, "#endif\n" KERNEL);
    save("apart/value.h", "", 5, "");
    save("value.h", "", 6, "");
    save(marker, "", 0, "");
    pthread_t thread;
    GPUC_REQUIRE(pthread_create(&thread, NULL, watch, marker) == 0);
    expect_value(gpuc_source_of_apart, "", 5);
    is_built = true;
    pthread_join(thread, NULL);
    const int missed = misses;
    GPUC_EXPECT_EQ(missed, 0);
}
