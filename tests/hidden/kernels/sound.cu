#include "as_cuda.h"
#include "sound.cl"
