/* The whole of gpucheck and its main, for builds that compile them once and link them into each test program.
 */
#define GPUCHECK_MAIN
#include "gpucheck.h"
