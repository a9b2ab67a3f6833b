/* The implementation with its shared functions visible, to link with what calls them. */
#define GPUC_INTERNAL extern __attribute__((visibility("hidden")))
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"
