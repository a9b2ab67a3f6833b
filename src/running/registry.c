#include "src/running/registry.h"
#include "src/base/memory.h"
#include "src/base/text.h"
#include "src/os/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    GPUC_LIST(gpuc_test) tests;
    GPUC_LIST(gpuc_function) adders;
    GPUC_LIST(const gpuc_impl_fixture *) fixtures;
    GPUC_LIST(gpuc_case) cases;
    gpuc_text names;
    bool closed;
} gpuc_registry;

void(gpuc_add_test)(const gpuc_test *test)
{
    if (gpuc_registry.closed || !test || !test->suite || !test->name || !test->body ||
        (test->row_count && !test->row_size)) {
        fputs("gpucheck: gpuc_add_test needs a suite, a name, a body and the size of any rows, and must come "
              "before the tests run\n",
              stderr);
        exit(2);
    }
    gpuc_test *added = GPUC_PUSH(gpuc_test, gpuc_registry.tests);
    *added = *test;
    added->suite = gpuc_copy_string(test->suite);
    added->name = gpuc_copy_string(test->name);
    added->file = test->file ? gpuc_copy_string(test->file) : NULL;
}

gpuc_test gpuc_test_of(const char *suite, const char *name, void (*body)(const void *data, void *self),
                       const void *data)
{
    gpuc_test test = GPUC_ZEROED;
    test.suite = suite;
    test.name = name;
    test.body = body;
    test.rows = data;
    return test;
}

void gpuc_impl_add_adder(void (*adder)(void))
{
    *GPUC_PUSH(gpuc_function, gpuc_registry.adders) = adder;
}

void(gpuc_impl_add_fixture)(const gpuc_impl_fixture *fixture)
{
    *GPUC_PUSH(const gpuc_impl_fixture *, gpuc_registry.fixtures) = fixture;
}

bool gpuc_same_fixture(const gpuc_impl_fixture *a, const gpuc_impl_fixture *b)
{
    return a->line == b->line && strcmp(a->name, b->name) == 0 &&
           strcmp(gpuc_path_name(a->file), gpuc_path_name(b->file)) == 0;
}

/* Whether `other` is a copy of the fixture. Only a header can declare one fixture in several files. */
static bool gpuc_shares_steps(const gpuc_impl_fixture *fixture, const gpuc_impl_fixture *other)
{
    const char *ending = strrchr(fixture->file, '.');
    return gpuc_same_fixture(fixture, other) &&
           !(ending && gpuc_has_word(".c .cc .cpp .cxx .cu .hip", ending));
}

gpuc_impl_fixture gpuc_complete_fixture(const gpuc_impl_fixture *fixture)
{
    gpuc_impl_fixture complete = *fixture;
    for (size_t i = 0; i < gpuc_registry.fixtures.count && !(complete.setup && complete.teardown); i++) {
        const gpuc_impl_fixture *other = gpuc_registry.fixtures.items[i];
        if (!gpuc_shares_steps(fixture, other)) continue;
        if (!complete.setup) complete.setup = other->setup;
        if (!complete.teardown) complete.teardown = other->teardown;
    }
    return complete;
}

static void gpuc_add_cases(const gpuc_test *test)
{
    const size_t suite_length = strlen(test->suite);
    for (size_t row = 0; row < GPUC_MAX(test->row_count, 1); row++) {
        const gpuc_case added = {NULL, suite_length, test, row};
        *GPUC_PUSH(gpuc_case, gpuc_registry.cases) = added;
        if (test->row_count)
            gpuc_text_printf(&gpuc_registry.names, "%s.%s/%zu%c", test->suite, test->name, row, 0);
        else
            gpuc_text_printf(&gpuc_registry.names, "%s.%s%c", test->suite, test->name, 0);
    }
}

gpuc_cases gpuc_all_cases(void)
{
    if (!gpuc_registry.closed) {
        for (size_t i = 0; i < gpuc_registry.adders.count; i++)
            gpuc_registry.adders.items[i]();
        gpuc_registry.closed = true;
        for (size_t i = 0; i < gpuc_registry.tests.count; i++)
            gpuc_add_cases(&gpuc_registry.tests.items[i]);
        const char *name = gpuc_registry.names.data;
        for (size_t i = 0; i < gpuc_registry.cases.count; i++, name += strlen(name) + 1)
            gpuc_registry.cases.items[i].name = name;
    }
    const gpuc_cases cases = {gpuc_registry.cases.items, gpuc_registry.cases.count};
    return cases;
}
