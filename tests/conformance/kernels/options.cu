#ifdef WITH_FAR
#include "far.h"
#endif
#ifdef WITH_MISTAKE
__global__ void mistaken(int *out) { *out = no_such_name; }
#endif

__global__ void value(int *out) { *out = VALUE; }
