#include "as_cuda.h"
#include "chained_scan.cl"
