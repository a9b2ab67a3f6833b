/* Calls the OpenCL backend's slot for fences, on the one driver that the environment names. */
#undef GPUC_IMPLEMENTED /* The linter sets it, and this program needs the internals. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>

static const gpuc_backend *backend;
static gpuc_text_log said;
static void *context, *queue, *kernel;

#define MUST(condition) must(condition, #condition)
#define CALL(slot, ...) must(backend->slot(__VA_ARGS__, &said.log) == GPUC_OK, #slot)

static void must(bool holds, const char *text)
{
    if (holds) return;
    printf("%s failed: %s\n", text, gpuc_text_string(&said.text));
    exit(1);
}

/* Returns whether the kernel wrote to the host's memory, and not to a copy. */
static bool is_used_in_place(size_t count, gpuc_fence fence)
{
    void *memory = NULL, *address = NULL, *word = NULL;
    CALL(allocate_fenced, context, count * sizeof(int), fence, &memory, &address);
    int *values = address, *copy = GPUC_NEW(int, count);
    MUST(!gpuc_os_peek(fence == GPUC_FENCE_AFTER ? values + count : values - 2, &word));
    MUST(!gpuc_os_peek(fence == GPUC_FENCE_AFTER ? values + count + 32768 : values - 32768, &word));

    const gpuc_region all = {memory, 0, count * sizeof(int)};
    const gpuc_launch_argument argument = {GPUC_PASS_MEMORY, memory, NULL, 0};
    const gpuc_launch_desc desc = {
        .dimensions = 1, .size = {count, 1, 1}, .arguments = &argument, .argument_count = 1};
    CALL(write, queue, all, copy);
    CALL(launch, queue, kernel, &desc);
    CALL(finish, queue);
    const bool in_place = values[count - 1] == (int)count;
    CALL(read, queue, all, copy);
    CALL(finish, queue);
    MUST(copy[0] == 1 && copy[count - 1] == (int)count);
    CALL(release, context, GPUC_HANDLE_MEMORY, memory);
    free(copy);
    return in_place;
}

/* Takes fences until there are no more, and returns their number. */
static size_t use_up_fences(void)
{
    static void *memory[5000];
    size_t count = 0;
    void *address = NULL;
    while (backend->allocate_fenced(context, 4, GPUC_FENCE_AFTER, &memory[count], &address, &said.log) ==
           GPUC_OK)
        MUST(++count < GPUC_COUNT_OF(memory));
    void *room = malloc(100 << 20);
    MUST(room && !said.text.size);
    free(room);
    for (size_t i = 0; i < count; i++)
        CALL(release, context, GPUC_HANDLE_MEMORY, memory[i]);
    return count;
}

int main(void)
{
    static const char source[] =
        "kernel void k(global int *x) { x[get_global_id(0)] += get_global_id(0) + 1; }";
    const gpuc_driver_desc driver_desc = {0};
    const gpuc_program_desc program_desc = {GPUC_OPENCL_C, source, sizeof source - 1, "", NULL};
    gpuc_kernel_info info = {0};
    void *driver = NULL, *program = NULL;
    uint32_t devices = 0;
    backend = gpuc_opencl_backend();
    said = gpuc_new_text_log();
    CALL(open, &driver_desc, &driver, &devices);
    CALL(create_context, driver, 0, true, &context);
    CALL(create_queue, context, &queue);
    CALL(build, context, &program_desc, &program);
    CALL(create_kernel, program, "k", &kernel, &info);
    const size_t most = use_up_fences();
    const bool in_place = most > 0 && is_used_in_place(1001, GPUC_FENCE_AFTER) &&
                          is_used_in_place(1001, GPUC_FENCE_BEFORE) &&
                          is_used_in_place(300007, GPUC_FENCE_AFTER);
    printf("%zu fences%s\n", most, in_place ? ", in place" : "");
    return 0;
}
