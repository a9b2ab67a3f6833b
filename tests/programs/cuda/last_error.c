/* The last error of HIP, or of CUDA's runtime: the linked one, or else the library SHARED_RUNTIME. The tests
 * pass when one worker runs them in order. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

int cudaSetDevice(int device);
int cudaGetLastError(void);

static void *shared_runtime;

__attribute__((constructor)) static void open_runtime(void)
{
    const char *file = getenv("SHARED_RUNTIME");
    if (file && *file) shared_runtime = dlopen(file, RTLD_NOW);
}

static gpuc_function find(const char *hip, const char *cuda, gpuc_function linked)
{
    if (strcmp(gpuc_device()->backend, "hip") == 0) return gpuc_symbol(hip);
    void *address = shared_runtime ? dlsym(shared_runtime, cuda) : NULL;
    if (address) memcpy(&linked, &address, sizeof linked);
    return linked;
}

static int make_error(void)
{
    return ((int (*)(int))find("hipSetDevice", "cudaSetDevice", (gpuc_function)cudaSetDevice))(99);
}

static int take_error(void)
{
    return ((int (*)(void))find("hipGetLastError", "cudaGetLastError", (gpuc_function)cudaGetLastError))();
}

GPUC_SOURCE(no_range, "kernel void put(global int *out) { *out = 1; }");

GPUC_TEST(error, a_is_none_after_a_build)
{
    GPUC_EXPECT(GPUC_KERNEL(no_range, "put") != NULL);
    GPUC_EXPECT_EQ(take_error(), 0);
}

GPUC_TEST(error, b_is_left_behind)
{
    GPUC_EXPECT_NE(make_error(), 0);
}

GPUC_TEST(error, c_does_not_reach_the_next_test)
{
    GPUC_EXPECT_EQ(take_error(), 0);
}

GPUC_TEST(error, d_stays_within_its_test)
{
    const int error = make_error();
    GPUC_FILL(GPUC_BUFFER(int, 4), i, 1);
    gpuc_sync();
    GPUC_EXPECT_EQ(take_error(), error);
}
