/* A tiled half-precision GEMM, over odd sizes and padded rows, and timed: cc -I.. gemm.c */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_FILE(blas, "kernels/gemm.cl");

typedef struct {
    int m, n, k, pad, tile;
    float beta;
    gpuc_buffer *a, *b, *c;
    const double *a_values, *b_values, *c_values;
} problem;

static void prepare(problem *p)
{
    p->a = GPUC_MATRIX(gpuc_half, p->m, p->k, p->k + p->pad);
    p->b = GPUC_MATRIX(gpuc_half, p->k, p->n, p->n + p->pad);
    p->c = GPUC_MATRIX(gpuc_half, p->m, p->n, p->n + p->pad);
    GPUC_FILL_NORMAL(p->a, 0, 1);
    GPUC_FILL_NORMAL(p->b, 0, 1);
    p->a_values = GPUC_READ_DOUBLES(p->a);
    p->b_values = GPUC_READ_DOUBLES(p->b);
    if (p->beta == 0) return; /* C stays poisoned, so a kernel that reads it fails */
    GPUC_FILL_NORMAL(p->c, 0, 1);
    p->c_values = GPUC_READ_DOUBLES(p->c);
}

static void launch(gpuc_kernel *gemm, const problem *p)
{
    const int tile = p->tile, across = (p->n + tile - 1) / tile, down = (p->m + tile - 1) / tile;
    if (gpuc_kernel_attributes(gemm)->max_group_items < (uint64_t)tile * (uint64_t)tile)
        GPUC_SKIP("needs larger groups");
    GPUC_LAUNCH(gemm, gpuc_group(gpuc_2d(across * tile, down * tile), tile, tile, 1), p->m, p->n, p->k, 2.0f,
                p->a, p->k + p->pad, p->b, p->n + p->pad, p->beta, p->c, p->n + p->pad);
}

static double product(const problem *p, int64_t i)
{
    const int64_t row = i / p->n, column = i % p->n;
    double sum = 0;
    for (int j = 0; j < p->k; j++)
        sum += p->a_values[row * p->k + j] * p->b_values[(int64_t)j * p->n + column];
    return 2 * sum + (p->c_values ? p->beta * p->c_values[i] : 0);
}

/* Rounding each result to half costs at most 2^-22. */
#define HALF_ROUNDING gpuc_nmse(3e-7)

GPUC_TEST_GRID(gemm, matches, "tile = 8, 16", "m n k = 1 5 3, 16 32 16, 35 19 203", "pad = 0, 3",
               "beta = 0, 0.5")
{
    problem p = {.m = gpuc_axis_int("m"),
                 .n = gpuc_axis_int("n"),
                 .k = gpuc_axis_int("k"),
                 .pad = gpuc_axis_int("pad"),
                 .tile = gpuc_axis_int("tile"),
                 .beta = (float)gpuc_axis_real("beta")};
    prepare(&p);
    launch(GPUC_KERNEL(blas, "gemm", gpuc_with_axes("-DTILE={tile}")), &p);
    GPUC_EXPECT_EACH(p.c, i, product(&p, i), HALF_ROUNDING);
}

GPUC_TEST(gemm, speed)
{
    const int side = gpuc_device()->compute_units > 32 ? 512 : 48;
    problem p = {.m = side, .n = side, .k = side, .tile = 16, .beta = 0.5f};
    gpuc_kernel *gemm = GPUC_KERNEL(blas, "gemm", "-DTILE=16");
    prepare(&p);
    GPUC_TIMED("gemm", 0, 2.0 * side * side * side) launch(gemm, &p);
    GPUC_EXPECT_EACH(p.c, i, product(&p, i), HALF_ROUNDING);
}
