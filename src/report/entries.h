/* A run as other tools see it: a flat list of cases, each with one verdict. */
#ifndef GPUC_REPORT_ENTRIES_H
#define GPUC_REPORT_ENTRIES_H

#include "src/report/results.h"

typedef struct {
    const gpuc_run_test *test;
    const gpuc_test_result *result; /* NULL if it stands for all of the test's results, or for the run */
    bool has_errors;                /* the run's errors are reported as this entry's failure */
    gpuc_test_verdict verdict;      /* never GPUC_VERDICT_NOT_RUN: that is a skip here */
    int64_t nanoseconds;
} gpuc_entry;

typedef GPUC_LIST(gpuc_entry) gpuc_entries;

/* One entry for all of a test's results: failed if any failed, else flaky or passed if any was, else known or
 * skipped. With NULL for a test, the entry "gpucheck.run". */
GPUC_INTERNAL gpuc_entry gpuc_entry_of_test(const gpuc_run_test *test, bool has_errors);
/* An entry for each result, and "gpucheck.run" if the run has errors. With `by_test`, one for each test, as
 * GoogleTest's tools need: they know only the tests that were listed, so the last one carries the errors. A
 * run that only lists its tests has one for each. Free the items. */
GPUC_INTERNAL gpuc_entries gpuc_list_entries(const gpuc_run *run, bool by_test);
/* The index of the first entry after `first` that is of another suite. */
GPUC_INTERNAL size_t gpuc_end_of_suite(const gpuc_entries *entries, size_t first);
/* Appends "suite.name", unique in the list, and returns the length of the suite. */
GPUC_INTERNAL size_t gpuc_put_entry_name(gpuc_text *to, const gpuc_run *run, const gpuc_entry *entry);
/* Appends what the console prints of its results, except passes that have no message. */
GPUC_INTERNAL void gpuc_put_entry_text(gpuc_text *to, const gpuc_run *run, const gpuc_entry *entry);

#endif
