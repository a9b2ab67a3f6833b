/* The program's list of tests, as the runner sees it. */
#ifndef GPUC_RUNNING_REGISTRY_H
#define GPUC_RUNNING_REGISTRY_H

#include "include/tests.h"
#include "src/base/compiler.h"

typedef struct {
    const char *name;    /* "suite.name" or "suite.name/3" */
    size_t suite_length; /* of the part before the dot */
    const gpuc_test *test;
    size_t row;
} gpuc_case;

typedef struct {
    const gpuc_case *items;
    size_t count;
} gpuc_cases;

/* Runs the GPUC_ADD_TESTS blocks and gives every case, in the order of registration. Names may repeat. The
 * list is made once, and lives as long as the process. */
GPUC_INTERNAL gpuc_cases gpuc_all_cases(void);

/* A fixture that is declared in a header has a copy in each file that includes it. */
GPUC_INTERNAL bool gpuc_same_fixture(const gpuc_impl_fixture *a, const gpuc_impl_fixture *b);
/* Returns it with the setup and the teardown that any of those files defines. */
GPUC_INTERNAL gpuc_impl_fixture gpuc_complete_fixture(const gpuc_impl_fixture *fixture);

#endif
