/* Each body runs as broken.NAME, with its bug, and as sound.NAME, without. The comment above it says what the
 * broken one's report must hold, in the form that tests/support/annotations.py describes. */
#ifndef TWINS_H
#define TWINS_H

#include "gpucheck.h"

#define TWINS(name)            \
    static void name(int bug); \
    GPUC_TEST(broken, name)    \
    {                          \
        name(1);               \
    }                          \
    GPUC_TEST(sound, name)     \
    {                          \
        name(0);               \
    }                          \
    static void name(int bug)

#define TWINS_EACH(name, type, rows)         \
    static void name(int bug, type row);     \
    GPUC_TEST_EACH(broken, name, type, rows) \
    {                                        \
        name(1, *param);                     \
    }                                        \
    GPUC_TEST_EACH(sound, name, type, rows)  \
    {                                        \
        name(0, *param);                     \
    }                                        \
    static void name(int bug, type row)

GPUC_SOURCE_FILE(writes, "kernels/writes.cl");

/* Every type of number that a buffer can hold. */
extern const gpuc_element number_types[12];

#define BUFFER_OF(element, count) gpuc_impl_buffer(GPUC_HERE, element, count, GPUC_IMPL_GUARDED)

/* A buffer of ints that holds 0, 1, 2 and so on. */
gpuc_buffer *counting(int64_t count);

#endif
