/* Launches that do not fit their kernel. Drivers take many of them without a word. */
#include "twins.h"

GPUC_SOURCE_FILE(parameters, "kernels/parameters.cl");

/* Each kernel stores a 3. The broken launch has no check after it, so only the launch itself can fail. */
#define LAUNCH_EITHER(name, broken, sound)                                       \
    do {                                                                         \
        gpuc_buffer *out = GPUC_BUFFER(float, 1);                                \
        if (bug) {                                                               \
            GPUC_LAUNCH(GPUC_KERNEL(parameters, name), gpuc_1d(1), out, broken); \
        } else {                                                                 \
            GPUC_LAUNCH(GPUC_KERNEL(parameters, name), gpuc_1d(1), out, sound);  \
            GPUC_EXPECT_EACH(out, i, 3);                                         \
        }                                                                        \
    } while (0)

/* fails: takes_float: parameter 1 ... cannot take 3.0 ... of 4 bytes ... of 8 bytes (double) */
TWINS(double_for_float)
{
    LAUNCH_EITHER("takes_float", 3.0, 3.0F);
}

/* fails: takes_real: parameter 1 ... cannot take 3.0 ... of 4 bytes */
TWINS(double_for_a_typedef_of_float)
{
    LAUNCH_EITHER("takes_real", 3.0, 3.0F);
}

/* fails: parameter 1 ... it needs a real number */
TWINS(int_for_float)
{
    LAUNCH_EITHER("takes_float", 3, 3.0F);
}

/* fails: parameter 1 ... it needs a real number */
TWINS(int_for_a_typedef_of_float)
{
    LAUNCH_EITHER("takes_real", 3, 3.0F);
}

/* fails: parameter 1 ... it needs an integer */
TWINS(float_for_int)
{
    LAUNCH_EITHER("takes_int", 3.0F, 3U);
}

/* fails: parameter 1 ... of 8 bytes ... of 4 bytes */
TWINS(float_for_ulong)
{
    LAUNCH_EITHER("takes_ulong", 3.0F, 3);
}

/* fails: parameter 1 ... of 4 bytes ... of 8 bytes */
TWINS(int64_for_int)
{
    LAUNCH_EITHER("takes_int", INT64_C(3) << 32, INT64_C(3));
}

/* fails: parameter 1 ... of 2 bytes ... of 4 bytes */
TWINS(int_for_short)
{
    LAUNCH_EITHER("takes_short", 3 << 16, 3);
}

/* fails: parameter 1 ... of 12 bytes ... of 4 bytes */
TWINS(part_of_a_struct)
{
    const int32_t triple[] = {1, 2, 3};
    LAUNCH_EITHER("takes_triple", gpuc_bytes(triple, 4), gpuc_bytes(triple, 12));
}

/* fails: parameter 1 ... of 16 bytes ... of 12 bytes */
TWINS(float3_without_its_padding)
{
    const float vector[] = {1, 2, 3, 0};
    LAUNCH_EITHER("takes_float3", gpuc_bytes(vector, 12), gpuc_bytes(vector, 16));
}

/* fails: parameter 1 ... it needs an integer ... this is a buffer */
TWINS(buffer_for_a_scalar_of_its_size)
{
    LAUNCH_EITHER("takes_ulong", out, UINT64_C(3));
}

/* fails: parameter 1 ... it needs gpuc_local(bytes), and this is a buffer */
TWINS(buffer_for_local_memory)
{
    LAUNCH_EITHER("takes_local", out, gpuc_local(4));
}

/* fails: parameter 1 ... it asks for 0 bytes of local memory */
TWINS(no_local_memory)
{
    LAUNCH_EITHER("takes_local", gpuc_local(0), gpuc_local(4));
}

/* fails: parameter 1 ... bytes of local memory, and 1 to */
TWINS(too_much_local_memory)
{
    const size_t all = (size_t)gpuc_device()->local_memory_bytes;
    LAUNCH_EITHER("takes_local", gpuc_local(all + 1), gpuc_local(all / 2));
}

static void launch_alone(gpuc_range range, gpuc_arg out)
{
    GPUC_LAUNCH(GPUC_KERNEL(parameters, "alone"), range, out);
}

#define SOME_BUFFER GPUC_ARG(GPUC_BUFFER(float, 1))

/* fails: parameter 0 ... it needs a buffer, and this is a value of 8 bytes */
TWINS(scalar_for_a_buffer)
{
    launch_alone(gpuc_1d(1), bug ? GPUC_ARG(UINT64_C(0)) : SOME_BUFFER);
}

/* fails: parameter 0 ... it needs a buffer */
TWINS(host_array_for_a_buffer)
{
    float on_host[1] = {0};
    launch_alone(gpuc_1d(1), bug ? GPUC_ARG(on_host) : SOME_BUFFER);
}

/* fails: parameter 0 ... the buffer belongs to another context */
TWINS(buffer_of_another_context)
{
    const gpuc_arg in_the_first = SOME_BUFFER;
    gpuc_use_queue(gpuc_new_context());
    launch_alone(gpuc_1d(1), bug ? in_the_first : SOME_BUFFER);
}

/* fails: has 0 items */
TWINS(empty_range)
{
    launch_alone(gpuc_1d(1 - bug), SOME_BUFFER);
}

/* fails: alone requires groups of 1 x 1 x 1, not 2 x 1 x 1 */
TWINS(group_other_than_the_required)
{
    launch_alone(gpuc_group(gpuc_1d(1 + bug), 1 + bug, 1, 1), SOME_BUFFER);
}

/* fails: is too large */
TWINS(group_too_large)
{
    const uint64_t items = bug ? 2 * gpuc_device()->max_group_items : 1;
    GPUC_LAUNCH(GPUC_KERNEL(parameters, "takes_int"), gpuc_group(gpuc_1d(items), items, 1, 1), SOME_BUFFER,
                3);
}

/* After a sound launch, a driver still holds the argument that is left out. */
/* fails: takes_int takes 2 arguments, not 1: there is none for parameter 1 */
TWINS(argument_left_out)
{
    gpuc_kernel *kernel = GPUC_KERNEL(parameters, "takes_int");
    GPUC_LAUNCH(kernel, gpuc_1d(1), SOME_BUFFER, 3);
    if (bug) GPUC_LAUNCH(kernel, gpuc_1d(1), SOME_BUFFER);
}

/* fails: takes_int takes 2 arguments, not 3 */
TWINS(argument_too_many)
{
    gpuc_kernel *kernel = GPUC_KERNEL(parameters, "takes_int");
    GPUC_LAUNCH(kernel, gpuc_1d(1), SOME_BUFFER, 3);
    if (bug) GPUC_LAUNCH(kernel, gpuc_1d(1), SOME_BUFFER, 3, 4);
}

/* fails: takes_itn ... takes_int */
TWINS(kernel_name_mistyped)
{
    GPUC_LAUNCH(GPUC_KERNEL(parameters, bug ? "takes_itn" : "takes_int"), gpuc_1d(1), SOME_BUFFER, 3);
}
