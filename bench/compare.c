/* Times the host's comparison beside memcmp on as many bytes: cc -O0 -I. bench/compare.c && ./a.out [MiB]
 * Each figure is the least processor time of five runs. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef enum { SAME, LAST_BIT, ALL_WRONG, UNWRITTEN } flaw;

typedef struct {
    gpuc_type got, want;
    gpuc_tolerance tolerance;
    flaw flaw;
} scenario;

static size_t most_bytes;
static unsigned char *gots, *wants, *twin;

static double milliseconds_since(clock_t start)
{
    return 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

static double time_memcmp(size_t bytes)
{
    int (*volatile call)(const void *, const void *, size_t) = memcmp;
    const clock_t start = clock();
    if (call(wants, twin, bytes)) abort();
    return milliseconds_since(start);
}

static void compare(const scenario *which, size_t count)
{
    enum { PIECE = 1 << 18 };
    gpuc_suspects suspects = {0};
    gpuc_text report = {0};
    const gpuc_comparison_desc desc = {.got = {which->got, gpuc_type_size(which->got)},
                                       .want = {which->want, gpuc_type_size(which->want)},
                                       .tolerance = which->tolerance,
                                       .count = (int64_t)count,
                                       .got_was_poisoned = true,
                                       .suspects = &suspects,
                                       .got_name = "got",
                                       .want_name = "want"};
    gpuc_comparison *comparison = gpuc_comparison_begin(&desc, &report);
    for (size_t at = 0; at < count; at += PIECE)
        gpuc_comparison_feed(comparison, gots + at * desc.got.size, wants + at * desc.want.size,
                             GPUC_MIN(count - at, (size_t)PIECE));
    const int64_t mismatches = gpuc_comparison_end(comparison, &report).mismatches;
    if (mismatches != (which->flaw >= ALL_WRONG ? desc.count : 0)) abort();
    gpuc_text_free(&report);
    free(suspects.items);
}

static void fill(gpuc_type type, void *to, size_t count, int low, int high)
{
    const gpuc_uniform uniform = {type, 1, GPUC_IMPL_NUMBER(low), GPUC_IMPL_NUMBER(high)};
    gpuc_uniform_fill(&uniform, 0, count, to);
}

static void measure(gpuc_type got, gpuc_type want, gpuc_tolerance tolerance, flaw with)
{
    static const char *const flaws[] = {"same", "last bit off", "all wrong", "unwritten"};
    static const char *const kinds[] = {"equal", "bits", "ulp", "abs", "rel", "close"};
    const scenario which = {got, want, tolerance, with};
    const size_t size = gpuc_type_size(got), count = most_bytes / gpuc_type_size(want);
    const size_t bytes = count * (size + gpuc_type_size(want)) / 2;
    fill(want, wants, count, got == GPUC_TYPE_U8 ? 0 : 60,
         got == GPUC_TYPE_U8 && with < ALL_WRONG ? 255 : 120);
    memcpy(twin, wants, bytes);
    gpuc_convert(got, gots, want, wants, count);
    for (size_t i = 0; with == LAST_BIT && i < count; i++)
        gots[i * size] ^= 1;
    if (with == ALL_WRONG)
        fill(got, gots, count, got == GPUC_TYPE_U8 ? 125 : 1, got == GPUC_TYPE_U8 ? 255 : 30);
    if (with == UNWRITTEN) gpuc_poison_fill(got, false, gots, count * size);

    double ours = 1e9, theirs = 1e9;
    for (int run = 0; run < 5; run++) {
        const clock_t start = clock();
        compare(&which, count);
        const double comparison = milliseconds_since(start), plain = time_memcmp(bytes);
        ours = GPUC_MIN(ours, comparison);
        theirs = GPUC_MIN(theirs, plain);
    }
    printf("| %-9s | %-9s | %-5s | %-12s | %6.2f | %6.2f | %4.1fx |\n", gpuc_type_name(got),
           gpuc_type_name(want), kinds[tolerance.kind], flaws[with], ours, theirs, ours / theirs);
}

static void measure_small(void)
{
    enum { COUNT = 1000, RUNS = 20000 };
    const scenario which = {GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE, gpuc_ulp(1), SAME};
    fill(which.want, wants, COUNT, 0, 100);
    gpuc_convert(which.got, gots, which.want, wants, COUNT);
    const clock_t start = clock();
    for (int run = 0; run < RUNS; run++)
        compare(&which, COUNT);
    printf("\n%d floats against doubles: %.1f us\n", COUNT, 1e3 * milliseconds_since(start) / RUNS);
}

static void measure_filling(gpuc_type type)
{
    const size_t count = most_bytes / 8;
    clock_t start = clock();
    fill(type, gots, count, 0, 100);
    const double random = milliseconds_since(start);
    fill(GPUC_TYPE_DOUBLE, wants, count, 0, 100);
    start = clock();
    if (gpuc_convert(type, gots, GPUC_TYPE_DOUBLE, wants, count) != count) abort();
    printf("| %-9s | %4.2f | %4.2f |\n", gpuc_type_name(type), 1e6 * random / (double)count,
           1e6 * milliseconds_since(start) / (double)count);
}

int main(int argc, char **argv)
{
    static const gpuc_type types[] = {GPUC_TYPE_U8,   GPUC_TYPE_I16,  GPUC_TYPE_I32,   GPUC_TYPE_U64,
                                      GPUC_TYPE_HALF, GPUC_TYPE_BF16, GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE};
    most_bytes = (argc > 1 ? strtoul(argv[1], NULL, 10) : 256) << 20;
    gots = GPUC_NEW(unsigned char, most_bytes);
    wants = GPUC_NEW(unsigned char, most_bytes);
    twin = GPUC_NEW(unsigned char, most_bytes);
    puts("| Result | Expected | Tolerance | Data | ms | memcmp, ms | Ratio |");
    for (size_t i = 0; i < GPUC_COUNT_OF(types); i++)
        for (int with = SAME; with <= ALL_WRONG; with++)
            measure(types[i], types[i], gpuc_ulp(2), (flaw)with);
    measure(GPUC_TYPE_FLOAT, GPUC_TYPE_FLOAT, gpuc_close(1e-5, 1e-8), LAST_BIT);
    measure(GPUC_TYPE_FLOAT, GPUC_TYPE_FLOAT, gpuc_ulp(2), UNWRITTEN);
    measure(GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE, gpuc_equal(), SAME);
    measure(GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE, gpuc_ulp(4), LAST_BIT);
    measure(GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE, gpuc_ulp(2), ALL_WRONG);
    measure(GPUC_TYPE_HALF, GPUC_TYPE_FLOAT, gpuc_rel(1e-2), LAST_BIT);
    measure(GPUC_TYPE_HALF, GPUC_TYPE_DOUBLE, gpuc_ulp(4), LAST_BIT);
    measure(GPUC_TYPE_I32, GPUC_TYPE_I64, gpuc_equal(), SAME);
    measure(GPUC_TYPE_I32, GPUC_TYPE_I32, gpuc_rel(0.1), LAST_BIT);
    measure(GPUC_TYPE_U8, GPUC_TYPE_I32, gpuc_abs(1), LAST_BIT);
    most_bytes /= 16;
    measure(GPUC_TYPE_DOUBLE, GPUC_TYPE_LONG_DOUBLE, gpuc_ulp(4), LAST_BIT);
    most_bytes *= 16;
    measure_small();
    puts("\n| Type | Random fill, ns each | Conversion from double, ns each |");
    for (size_t i = 0; i < GPUC_COUNT_OF(types); i++)
        measure_filling(types[i]);
    return 0;
}
