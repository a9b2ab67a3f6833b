/* A real library under test, on gpucheck's queue and buffers: cc -I../.. clblast.c -lclblast */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

enum { M = 7, N = 5, K = 9, PITCH = 12 };

/* C = A B. Poison shows what the library leaves out, and the padding of each row is a guard. */
typedef struct {
    gpuc_buffer *a, *b, *c;
    cl_command_queue queue;
} product;

static product new_product(void)
{
    const product made = {GPUC_MATRIX(float, M, K, PITCH), GPUC_MATRIX(float, K, N, PITCH),
                          GPUC_MATRIX(float, M, N, PITCH), gpuc_native_queue()};
    GPUC_FILL_RANDOM(made.a, -1, 1);
    GPUC_FILL_RANDOM(made.b, -1, 1);
    return made;
}

static CLBlastStatusCode multiply(product p)
{
    return CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, M, N, K, 1,
                        gpuc_native_buffer(p.a), 0, PITCH, gpuc_native_buffer(p.b), 0, PITCH, 0,
                        gpuc_native_buffer(p.c), 0, PITCH, &p.queue, NULL);
}

static double row_times_column(const float *a, const float *b, int64_t row, int64_t column)
{
    double sum = 0;
    for (int64_t k = 0; k < K; k++)
        sum += (double)a[row * K + k] * (double)b[k * N + column];
    return sum;
}

static void expect_product(product p)
{
    const float *a = GPUC_READ(float, p.a), *b = GPUC_READ(float, p.b);
    GPUC_EXPECT_EACH(p.c, i, row_times_column(a, b, i / N, i % N), gpuc_abs(1e-5));
}

GPUC_FIXTURE(clblast)
{
    product first;
};

GPUC_SETUP(clblast)
{
    GPUC_NEEDS_BACKEND("opencl");
    self->first = new_product();
}

/* The library's cache holds programs of contexts that end with the test. */
GPUC_TEARDOWN(clblast)
{
    GPUC_CALL(CLBlastClearCache());
}

GPUC_TEST_F(clblast, gemm)
{
    GPUC_CALL(multiply(self->first));
    expect_product(self->first);
}

GPUC_TEST_F(clblast, refuses_a_null_queue)
{
    self->first.queue = NULL;
    GPUC_EXPECT_ERROR(multiply(self->first), CLBlastInvalidCommandQueue);
}

GPUC_TEST_F(clblast, gemm_in_two_contexts)
{
    gpuc_use_queue(gpuc_new_context());
    const product second = new_product();
    GPUC_CALL(multiply(self->first));
    GPUC_CALL(multiply(second));
    expect_product(self->first);
    expect_product(second);
}
