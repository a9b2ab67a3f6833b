/* The assembled header, with its internal functions visible to the other files here. Compiling it as one file
 * is quicker than compiling src/ and backends/, and the program then runs the code that users get. */
#define GPUC_INTERNAL extern
#define GPUCHECK_IMPLEMENTATION
#include <gpucheck.h>
