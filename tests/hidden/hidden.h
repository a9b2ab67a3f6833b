/* Each body runs as broken.NAME, with its fault, and as sound.NAME, without, in OpenCL C and in CUDA C++.
 * docs/guarantees.md says where the broken one fails. */
#ifndef HIDDEN_H
#define HIDDEN_H

#include "gpucheck.h"

#define LANGUAGES "in = opencl_c, cuda_cpp"

#define TWINS_IN(name, languages)           \
    static void name(int bug);              \
    GPUC_TEST_GRID(broken, name, languages) \
    {                                       \
        name(1);                            \
    }                                       \
    GPUC_TEST_GRID(sound, name, languages)  \
    {                                       \
        name(0);                            \
    }                                       \
    static void name(int bug)
#define TWINS(name) TWINS_IN(name, LANGUAGES)

bool in_cuda_cpp(void);
/* These give a kernel of memory.cl, races.cl or sound.cl, in the running case's language. */
gpuc_kernel *memory_kernel(const char *name);
gpuc_kernel *race_kernel(const char *name, int bug);
gpuc_kernel *sound_kernel(const char *name);

/* Whole groups that cover the items. */
gpuc_range in_groups(int items, int group);
gpuc_buffer *drawn_ints(int count, int low, int high);

/* Checks that more than one test makes. */
void check_transpose(int bug, size_t allowed_overread);
void check_scatter(int bug, int count, int dropped);
void check_nibbles(int bug);

#endif
