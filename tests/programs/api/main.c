/* The other files in this folder say above each test how it must end. They also compile as C++. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include "kernels.h"

/* Its tests are in another file. */
GPUC_SETUP(spread)
{
    self->value = 7;
}
