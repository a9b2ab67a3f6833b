/* What a seed gives is fixed, and gpuc_nmse finds nearly every lone hole. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

/* These sums must come out alike under every compiler, flag and processor. */
GPUC_HOST_TEST(draws, are_the_same_everywhere)
{
    uint64_t normal = 0, edges = 0;
    for (uint64_t key = 0; key < 20000; key++) {
        const double value = gpuc_draw_normal(key, 0.1, 0.3);
        normal = gpuc_mix(normal ^ gpuc_load_bits(&value, 8));
        edges = gpuc_mix(edges ^ gpuc_draw_edge(key, (gpuc_type)(GPUC_TYPE_I8 + key % GPUC_TYPE_DOUBLE)));
    }
    GPUC_EXPECT_EQ(normal, UINT64_C(10177669922073364817));
    GPUC_EXPECT_EQ(edges, UINT64_C(17061110308625124962));
}

GPUC_HOST_TEST(nmse, finds_one_zero_among_128_by_128)
{
    enum { AREA = 128 * 128, TRIED = 512 };
    static double want[AREA];
    static gpuc_half got[AREA];
    double signal = 0;
    for (uint64_t i = 0; i < AREA; i++) {
        want[i] = gpuc_draw_normal(i, 0, 1);
        got[i] = gpuc_to_half(want[i]);
        signal += want[i] * want[i];
    }
    gpuc_suspects suspects = {0};
    gpuc_text report = {0};
    const gpuc_comparison_desc desc = {.got = GPUC_ELEMENT(gpuc_half),
                                       .want = GPUC_ELEMENT(double),
                                       .tolerance = gpuc_nmse(5e-4),
                                       .count = AREA,
                                       .suspects = &suspects,
                                       .got_name = "got",
                                       .want_name = "want"};
    GPUC_EXPECT_EQ(gpuc_compare_whole(&desc, got, want, &report).mismatches, 0);
    int found = 0, found_by_the_mean = 0;
    for (int i = 0; i < AREA; i += AREA / TRIED) {
        got[i].bits = 0;
        found += gpuc_compare_whole(&desc, got, want, &report).mismatches != 0;
        found_by_the_mean += want[i] * want[i] > 5e-4 * signal;
        got[i] = gpuc_to_half(want[i]);
    }
    GPUC_NOTE("of %d holes it finds %d, and the mean alone %d", TRIED, found, found_by_the_mean);
    GPUC_EXPECT_GE(found, TRIED * 98 / 100);
    GPUC_EXPECT_LE(found_by_the_mean, TRIED / 50);
    gpuc_text_free(&report);
}
