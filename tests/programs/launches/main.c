#define GPUCHECK_MAIN
#include "gpucheck.h"
