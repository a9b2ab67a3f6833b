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
    const float *a_values, *b_values; /* read before the library could change them */
} product;

static product new_product(void)
{
    product made = {GPUC_MATRIX(float, M, K, PITCH),
                    GPUC_MATRIX(float, K, N, PITCH),
                    GPUC_MATRIX(float, M, N, PITCH),
                    gpuc_native_queue(),
                    NULL,
                    NULL};
    GPUC_FILL_RANDOM(made.a, -1, 1);
    GPUC_FILL_RANDOM(made.b, -1, 1);
    made.a_values = GPUC_READ(float, made.a);
    made.b_values = GPUC_READ(float, made.b);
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
    GPUC_EXPECT_EACH(p.c, i, row_times_column(p.a_values, p.b_values, i / N, i % N), gpuc_abs(1e-5));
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
