#include "src/report/alike.h"
#include "src/base/hash.h"
#include "src/base/memory.h"

#include <string.h>

/* Past the limit on kinds, failures are shown in full. */
enum { GPUC_ALIKE_SHOWN = 2, GPUC_MOST_KINDS = 64, GPUC_MOST_LABELS = 64 };

typedef struct {
    uint64_t key;
    const gpuc_test_result *first;
    size_t count;
    uint64_t differing; /* a bit for each label that its cases do not all share */
    bool is_summed;
} gpuc_failure_kind;

/* A family is the cases of one grid or table. Their names differ only in labels, such as "/n_17". */
static struct {
    const gpuc_test_result *family; /* the first result of the current one */
    size_t count, taken;
    gpuc_failure_kind kinds[GPUC_MOST_KINDS];
    GPUC_LIST(gpuc_failure_kind) build_errors; /* of the whole run */
} gpuc_alike;

static size_t gpuc_family_length(const gpuc_run_test *test)
{
    return test->suite_length + strcspn(test->name + test->suite_length, "/");
}

static bool gpuc_are_family(const gpuc_test_result *a, const gpuc_test_result *b)
{
    return a->repetition == b->repetition &&
           strncmp(a->test->name, b->test->name, gpuc_family_length(a->test) + 1) == 0;
}

static uint64_t gpuc_differing_labels(const gpuc_run_test *a, const gpuc_run_test *b)
{
    uint64_t differing = 0;
    const char *one = a->name + gpuc_family_length(a), *other = b->name + gpuc_family_length(b);
    for (int i = 0; i < GPUC_MOST_LABELS && *one; i++) {
        const size_t length = 1 + strcspn(one + 1, "/"),
                     other_length = *other ? 1 + strcspn(other + 1, "/") : 0;
        if (length != other_length || memcmp(one, other, length) != 0) differing |= UINT64_C(1) << i;
        one += length;
        other += other_length;
    }
    return differing;
}

/* The compiler's log, if the message is gpuc_build_source's. The line above the log has the options. */
static const char *gpuc_build_log_in(const char *message)
{
    const char *log = strchr(message, '\n'), *words = strstr(message, " does not build");
    return log && words && words < log && !strstr(message, " as expected, ") ? log : NULL;
}

/* Hashes a failure's first line, and the next one if that ends in a colon. Sizes and counts change from case
 * to case, so the only numbers that count are those of a place, as in "gemm.c:31". */
static uint64_t gpuc_hash_gist(uint64_t key, const char *text)
{
    bool in_place = false;
    for (char last = 0; *text && (*text != '\n' || last == ':'); last = *text++) {
        if (!GPUC_IS_DIGIT(last)) in_place = last == ':';
        if (!GPUC_IS_DIGIT(*text) || in_place) key = gpuc_mix(key + (unsigned char)*text);
    }
    return key;
}

/* Notes count in full, since one may name a case's own drawn sizes or saved files. A build error's do not. */
static uint64_t gpuc_failure_key(const gpuc_test_result *result, bool *is_build_error)
{
    uint64_t key = gpuc_hash_string((uint64_t)result->verdict, gpuc_result_place(result));
    for (size_t i = 0; i < result->messages.count; i++) {
        const char *text = result->messages.items[i].text, *log = gpuc_build_log_in(text);
        const bool is_note = result->messages.items[i].verdict < GPUC_VERDICT_FAILED;
        if (!is_note) *is_build_error = log && i == 0;
        if (is_note && *is_build_error) continue;
        key = is_note || log ? gpuc_hash_string(key, is_note ? text : log) : gpuc_hash_gist(key, text);
    }
    return key;
}

/* Returns the earlier result that had this error, or NULL if it is new. */
static const gpuc_test_result *gpuc_record_build_error(const gpuc_failure_kind *error)
{
    for (size_t i = 0; i < gpuc_alike.build_errors.count; i++)
        if (gpuc_alike.build_errors.items[i].key == error->key) return gpuc_alike.build_errors.items[i].first;
    *GPUC_PUSH(gpuc_failure_kind, gpuc_alike.build_errors) = *error;
    return NULL;
}

gpuc_likeness gpuc_find_likeness(const gpuc_test_result *result)
{
    gpuc_likeness likeness = GPUC_ZEROED;
    if (!gpuc_alike.family) gpuc_alike.family = result;
    if (result->verdict < GPUC_VERDICT_FAILED) return likeness;
    const gpuc_failure_kind own = {gpuc_failure_key(result, &likeness.is_build_error), result, 0, 0, false};
    if (likeness.is_build_error) likeness.earlier = gpuc_record_build_error(&own);

    size_t at = 0;
    while (at < gpuc_alike.count && gpuc_alike.kinds[at].key != own.key)
        at++;
    if (at == GPUC_MOST_KINDS) return likeness;
    if (at == gpuc_alike.count) gpuc_alike.kinds[gpuc_alike.count++] = own;
    gpuc_failure_kind *kind = &gpuc_alike.kinds[at];
    kind->differing |= gpuc_differing_labels(kind->first->test, result->test);
    if (++kind->count > GPUC_ALIKE_SHOWN && !likeness.earlier) likeness.earlier = kind->first;
    kind->is_summed |= likeness.is_summed = likeness.earlier && kind->count > 1;
    return likeness;
}

/* Names the labels that the kind's cases share and others lack, and counts the cases that ran with them. */
static void gpuc_put_sum(gpuc_text *to, const gpuc_failure_kind *kind, const gpuc_test_result *end)
{
    const gpuc_run_test *test = kind->first->test;
    uint64_t telling = 0;
    size_t cases = 0;
    for (const gpuc_test_result *other = gpuc_alike.family; other < end; other++) {
        if (other->device != kind->first->device || !other->finished ||
            other->verdict == GPUC_VERDICT_SKIPPED || !gpuc_are_family(kind->first, other))
            continue;
        const uint64_t lacking = gpuc_differing_labels(test, other->test) & ~kind->differing;
        telling |= lacking;
        cases += !lacking;
    }
    const char *label = test->name + gpuc_family_length(test);
    gpuc_text_printf(to, "%.*s on %s: ", (int)(label - test->name), test->name,
                     gpuc_result_place(kind->first));
    if (kind->count < cases) gpuc_text_printf(to, "%zu of the %zu cases", kind->count, cases);
    if (kind->count >= cases) gpuc_text_printf(to, "all %zu cases", kind->count);
    for (bool is_first = true; telling; telling >>= 1, label += 1 + strcspn(label + 1, "/")) {
        if (!(telling & 1)) continue;
        gpuc_text_put(to, is_first ? " with " : telling > 1 ? ", " : " and ");
        gpuc_text_append(to, label + 1, strcspn(label + 1, "/"));
        is_first = false;
    }
    gpuc_text_printf(to, " failed like %s", test->name);
}

bool gpuc_take_sum(const gpuc_run *run, const gpuc_test_result *next, gpuc_text *sum)
{
    if (!gpuc_alike.family || (next && gpuc_are_family(gpuc_alike.family, next))) return false;
    while (gpuc_alike.taken < gpuc_alike.count) {
        const gpuc_failure_kind *kind = &gpuc_alike.kinds[gpuc_alike.taken++];
        if (!kind->is_summed) continue;
        gpuc_put_sum(sum, kind, next ? next : run->results.items + run->results.count);
        return true;
    }
    gpuc_alike.family = NULL;
    gpuc_alike.count = gpuc_alike.taken = 0;
    return false;
}
