#include "src/runner/history.h"
#include "src/compile/store.h"

#include <stdlib.h>
#include <string.h>

/* An entry is a list of these. A suite is known by its first job. */
typedef struct {
    int64_t nanoseconds, job;
} gpuc_long_suite;

enum { GPUC_LEAST_LONG_SUITE = 200000000 };

static int gpuc_longest_first(const void *a, const void *b)
{
    const int64_t x = ((const gpuc_long_suite *)a)->nanoseconds,
                  y = ((const gpuc_long_suite *)b)->nanoseconds;
    return (x < y) - (x > y);
}

static void gpuc_lane_hoist(gpuc_lane *lane, const gpuc_run *run, int64_t job)
{
    gpuc_lane_job *jobs = lane->jobs.items;
    size_t first = 0;
    while (first < lane->jobs.count && jobs[first].job != job)
        first++;
    if (first == lane->jobs.count) return;
    const size_t count = gpuc_lane_suite_end(lane, run, first + 1, lane->jobs.count) - first;
    char *suite = gpuc_copy_bytes(jobs + first, count * sizeof *jobs);
    memmove(jobs + count, jobs, first * sizeof *jobs);
    memcpy(jobs, suite, count * sizeof *jobs);
    free(suite);
}

void gpuc_lane_recall(gpuc_lane *lane, const gpuc_run *run)
{
    if (!lane->jobs.count) return;
    gpuc_digest_put(&lane->history, lane->device ? lane->device->info.id : "host");
    for (size_t i = 0; i < lane->jobs.count; i++)
        gpuc_digest_put(&lane->history, run->results.items[lane->jobs.items[i].job].test->name);
    gpuc_text entry = GPUC_ZEROED;
    gpuc_long_suite suite;
    lane->has_history = gpuc_store_read(lane->history, &entry);
    for (size_t i = entry.size / sizeof suite; i-- > 0;) {
        memcpy(&suite, entry.data + i * sizeof suite, sizeof suite);
        gpuc_lane_hoist(lane, run, suite.job);
    }
    gpuc_text_free(&entry);
}

void gpuc_lane_remember(const gpuc_lane *lane, const gpuc_run *run, size_t workers)
{
    const int64_t least = GPUC_MAX(lane->busy / (int64_t)(8 * workers), (int64_t)GPUC_LEAST_LONG_SUITE);
    gpuc_text entry = GPUC_ZEROED;
    for (size_t at = 0; at < lane->jobs.count;) {
        gpuc_long_suite suite = {0, lane->jobs.items[at].job};
        for (const size_t end = gpuc_lane_suite_end(lane, run, at + 1, lane->jobs.count); at < end; at++)
            suite.nanoseconds += run->results.items[lane->jobs.items[at].job].nanoseconds;
        const bool is_all = at == lane->jobs.count && suite.job == lane->jobs.items[0].job;
        if (suite.nanoseconds >= least && !is_all) gpuc_text_append(&entry, &suite, sizeof suite);
    }
    if (entry.size)
        qsort(entry.data, entry.size / sizeof(gpuc_long_suite), sizeof(gpuc_long_suite), gpuc_longest_first);
    if (entry.size || lane->has_history) gpuc_store_write(lane->history, &entry);
}
