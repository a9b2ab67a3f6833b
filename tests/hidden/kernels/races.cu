#include "as_cuda.h"
#include "races.cl"
