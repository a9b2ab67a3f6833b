/* The implementation alone, which most test programs link. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"
