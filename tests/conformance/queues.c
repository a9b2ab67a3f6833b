/* Further queues and contexts, other threads, and the vendor's own handles. */
#include "conformance.h"

#include <string.h>
#include <threads.h>

TEST_IN_BOTH(second_queue)
{
    gpuc_buffer *a = counting(64), *b = counting(64);
    gpuc_queue *first = gpuc_current_queue(), *second = gpuc_new_queue();
    for (int round = 0; round < 20; round++) {
        gpuc_use_queue(round % 2 ? first : second);
        GPUC_LAUNCH(CORE("add"), gpuc_1d(64), round % 2 ? a : b, round);
    }
    gpuc_sync();
    GPUC_LAUNCH(CORE("add"), gpuc_1d(64), b, 1000); /* the first queue takes over the second's buffer */
    GPUC_EXPECT_EACH(a, i, i + 100);
    GPUC_EXPECT_EACH(b, i, i + 1090);
}

TEST_IN_BOTH(second_context)
{
    gpuc_queue *queues[] = {gpuc_current_queue(), gpuc_new_context()};
    gpuc_buffer *values[2];
    for (int round = 0; round < 4; round++) {
        gpuc_use_queue(queues[round % 2]);
        if (round < 2) values[round] = counting(64);
        GPUC_LAUNCH(CORE("add"), gpuc_1d(64), values[round % 2], round);
    }
    GPUC_EXPECT_EACH(values[0], i, i + 2);
    GPUC_EXPECT_EACH(values[1], i, i + 4);
}

static int add_one(void *language)
{
    const dialect *in = (const dialect *)language;
    gpuc_buffer *values = counting(64);
    GPUC_LAUNCH(CORE("add"), gpuc_1d(64), values, 1);
    GPUC_EXPECT_EACH(values, i, i + 1);
    return 0;
}

TEST_IN_BOTH(another_thread)
{
    dialect copy = *in;
    thrd_t thread;
    GPUC_REQUIRE_EQ(thrd_create(&thread, add_one, &copy), thrd_success);
    GPUC_REQUIRE_EQ(thrd_join(thread, NULL), thrd_success);
    add_one(&copy);
}

TEST_IN_BOTH(native_buffers_as_arguments)
{
    gpuc_buffer *values = counting(64);
    GPUC_LAUNCH(CORE("add"), gpuc_1d(64), gpuc_native_arg(gpuc_native_buffer(values)), 7);
    GPUC_EXPECT_EACH(values, i, i + 7);
}

TEST_IN_BOTH(native_kernels)
{
    void *add = gpuc_native_kernel(CORE("add"));
    GPUC_EXPECT(add != NULL);
    GPUC_EXPECT_EQ(gpuc_native_kernel(CORE("add")), add);
    GPUC_EXPECT_NE(gpuc_native_kernel(CORE("nothing")), add);
}

GPUC_TEST(native, queues_share_their_device_and_context)
{
    void *device = gpuc_native_device(), *context = gpuc_native_context(), *queue = gpuc_native_queue();
    gpuc_use_queue(gpuc_new_queue());
    GPUC_EXPECT_EQ(gpuc_native_device(), device);
    GPUC_EXPECT_EQ(gpuc_native_context(), context);
    GPUC_EXPECT_NE(gpuc_native_queue(), queue);
}

static void fill_with_opencl(void *buffer, const int32_t *values, size_t bytes)
{
    typedef int (*write_call)(void *, void *, unsigned, size_t, size_t, const void *, unsigned, void *,
                              void *);
    const write_call write = (write_call)gpuc_symbol("clEnqueueWriteBuffer");
    GPUC_EXPECT_ERROR(write(gpuc_native_queue(), NULL, 0, 0, bytes, values, 0, NULL, NULL), -38);
    GPUC_CALL(write(gpuc_native_queue(), buffer, 0, 0, bytes, values, 0, NULL, NULL));
}

static void fill_with_stream_call(const char *name, void *buffer, const int32_t *values, size_t bytes)
{
    typedef int (*copy_call)(void *, const void *, size_t, void *);
    GPUC_CALL(((copy_call)gpuc_symbol(name))(buffer, values, bytes, gpuc_native_queue()));
}

/* Nothing here waits for the copy: the check must. A plug-in's API is unknown, so it has no such test. */
GPUC_TEST(native, vendor_calls_reach_buffers)
{
    GPUC_NEEDS_BACKEND("opencl,cuda,hip");
    static const int32_t values[] = {3, 1, 4, 1, 5};
    const char *backend = gpuc_device()->backend;
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 5);
    if (strcmp(backend, "opencl") == 0)
        fill_with_opencl(gpuc_native_buffer(out), values, sizeof values);
    else
        fill_with_stream_call(strcmp(backend, "hip") == 0 ? "hipMemcpyHtoDAsync" : "cuMemcpyHtoDAsync_v2",
                              gpuc_native_buffer(out), values, sizeof values);
    GPUC_EXPECT_ARRAY(out, values, 5);
}

GPUC_TEST(native, level_zero_calls_reach_the_context)
{
    GPUC_NEEDS_BACKEND("level-zero");
    typedef int (*free_call)(void *, void *);
    typedef int (*allocate_call)(void *, const void *, size_t, size_t, void **);
    const struct {
        uint32_t type;
        const void *next;
        uint32_t flags;
    } host_memory = {0x16, NULL, 0}; /* ze_host_mem_alloc_desc_t */
    void *memory = NULL;
    GPUC_CALL(
        ((allocate_call)gpuc_symbol("zeMemAllocHost"))(gpuc_native_context(), &host_memory, 64, 8, &memory));
    GPUC_CALL(((free_call)gpuc_symbol("zeMemFree"))(gpuc_native_context(), memory));
}
