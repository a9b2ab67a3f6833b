/* Holds the rule, the prefilter, whole comparisons and conversion to the verdicts in a file from judge.c. */
#include "src/os/float_mode.h"
#include "src/verify/compare.h"
#include "src/verify/number.h"
#include "src/verify/prefilter.h"
#include "tests/programs/oracle/cases.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static heading batch;
static unsigned char gots[(MOST_IN_BATCH + 64) * 8], wants[(MOST_IN_BATCH + 64) * 16];
static unsigned char converted[MOST_IN_BATCH * 8], facts[MOST_IN_BATCH];
static long faults, cases, passing, filtered;

static void fault(const char *what, size_t i)
{
    if (faults++ >= 20) return;
    gpuc_text text = {0};
    gpuc_number_spell(&text, batch.got.type, gots + i * batch.got.size);
    gpuc_text_put(&text, " against ");
    gpuc_number_spell(&text, batch.want.type, wants + i * batch.want.size);
    printf("%s: %s and %s, %s, kind %d ulp %g rel %g abs %g, facts %d\n", what,
           gpuc_type_name(batch.got.type), gpuc_type_name(batch.want.type), text.data,
           (int)batch.tolerance.kind, batch.tolerance.ulp, batch.tolerance.rel, batch.tolerance.abs,
           facts[i]);
    gpuc_text_free(&text);
}

static bool marked(const gpuc_marks *marks, size_t i)
{
    return marks->count && (marks->words[i / 64] >> i % 64 & 1);
}

static void check_prefilter(const gpuc_rule *rule, bool find_wrong)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    gpuc_prefilter prefilter = {0};
    gpuc_prefilter_start(&prefilter, rule, (int64_t)batch.count);
    prefilter.seeks_wrong = find_wrong;
    for (size_t at = 0; at < batch.count; at += prefilter.block) {
        const size_t count = GPUC_MIN(prefilter.block, batch.count - at);
        gpuc_prefilter_run(&prefilter, gots + at * batch.got.size, wants + at * batch.want.size, count);
        for (size_t i = 0; i < count; i++) {
            const bool open = marked(&prefilter.uncleared, i), wrong = marked(&prefilter.wrong, i);
            if (!open && !(facts[at + i] & FACT_PASSES)) fault("the prefilter passed it", at + i);
            if (wrong && (!open || facts[at + i] & FACT_PASSES))
                fault("the prefilter called it wrong", at + i);
            filtered += find_wrong && (!open || wrong);
        }
    }
    free(prefilter.scratch);
    gpuc_os_restore_float_mode(mode);
}

/* Amid mismatches, an element that passes while it equals poison may be counted as part of their hole. */
static bool counts_right(int64_t mismatches)
{
    gpuc_suspects suspects = {0};
    gpuc_text text = {0};
    const gpuc_comparison_desc desc = {.got = batch.got,
                                       .want = batch.want,
                                       .tolerance = batch.tolerance,
                                       .count = (int64_t)batch.count,
                                       .suspects = &suspects,
                                       .got_name = "got",
                                       .want_name = "want"};
    gpuc_comparison *comparison = gpuc_comparison_begin(&desc, &text);
    const size_t split = batch.count / 2 + 1;
    gpuc_comparison_feed(comparison, gots, wants, split);
    gpuc_comparison_feed(comparison, gots + split * batch.got.size, wants + split * batch.want.size,
                         batch.count - split);
    const gpuc_comparison_result result = gpuc_comparison_end(comparison, &text);
    gpuc_text_free(&text);
    int64_t most = mismatches;
    for (size_t i = 0; mismatches && i < suspects.count; i++)
        most += suspects.items[i].count;
    free(suspects.items);
    return result.mismatches >= mismatches && result.mismatches <= most;
}

static bool is_nan(gpuc_type type, const void *value)
{
    return gpuc_exact_from(type, value).kind == GPUC_EXACT_NAN;
}

/* In bulk, which uses vectors, and one by one, which does not. */
static void check_conversion(void)
{
    static unsigned char ours[MOST_IN_BATCH * 8];
    const size_t size = batch.got.size;
    const bool wraps = !gpuc_type_is_real(batch.want.type);
    const size_t done = gpuc_convert(batch.got.type, ours, batch.want.type, wants, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        const unsigned char *want = wants + i * batch.want.size;
        const bool converts = facts[i] & FACT_CONVERTS;
        uint64_t one = 0;
        if (gpuc_convert(batch.got.type, &one, batch.want.type, want, 1) != (converts || wraps))
            fault("range", i);
        if (i <= done && (i < done) != (converts || wraps)) fault("range in bulk", i);
        if (i < done && memcmp(&one, ours + i * size, size) != 0) fault("conversion in bulk", i);
        if (converts && memcmp(&one, converted + i * size, size) != 0 &&
            !(is_nan(batch.want.type, want) && is_nan(batch.got.type, &one)))
            fault("conversion", i);
    }
}

static void check_batch(void)
{
    gpuc_rule rule;
    gpuc_text why = {0};
    int64_t mismatches = 0;
    if (!gpuc_rule_make(&rule, batch.got, batch.want, &batch.tolerance, &why)) abort();
    for (size_t i = 0; i < batch.count; i++) {
        const bool passes = facts[i] & FACT_PASSES;
        if (gpuc_rule_accepts(&rule, gots + i * batch.got.size, wants + i * batch.want.size) != passes)
            fault("the rule disagrees", i);
        mismatches += !passes;
    }
    cases += (long)batch.count;
    passing += (long)batch.count - (long)mismatches;
    check_prefilter(&rule, false);
    check_prefilter(&rule, true);
    if (!counts_right(mismatches)) fault("the count of mismatches is wrong in the batch that starts with", 0);
    if (batch.tolerance.kind <= GPUC_WITHIN_BITS) check_conversion();
}

static void read_array(void *to, size_t size, size_t padding)
{
    if (fread(to, size, batch.count, stdin) != batch.count) abort();
    memset((char *)to + batch.count * size, 0, padding * size);
}

int main(int argc, char **argv)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (argc != 2 || !freopen(argv[1], "rb", stdin)) return 2;
    for (unsigned turn = 0; fread(&batch, sizeof batch, 1, stdin) == 1; turn++) {
        read_array(gots, batch.got.size, 64);
        read_array(wants, batch.want.size, 64);
        read_array(converted, batch.got.size, 0);
        read_array(facts, 1, 0);
        /* The file's long doubles are those of the machine that wrote it. */
        if (batch.want.type == GPUC_TYPE_LONG_DOUBLE && batch.long_double_digits != LDBL_MANT_DIG) continue;
        fesetround(modes[turn / 3 % 4]);
        check_batch();
        if (fegetround() != modes[turn / 3 % 4]) fault("the rounding mode was not put back", 0);
    }
    printf("%ld cases, %ld pass, %ld filtered, %ld faults\n", cases, passing, filtered, faults);
    return faults != 0;
}
