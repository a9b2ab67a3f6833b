#ifdef WITH_FAR
#include "far.h"
#endif
#ifdef WITH_MISTAKE
kernel void mistaken(global int *out) { *out = no_such_name; }
#endif

kernel void value(global int *out) { *out = VALUE; }
