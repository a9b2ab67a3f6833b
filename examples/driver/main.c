/* The driver gets just what the tests wrote, unless the program is run with --verbatim=0. */
#define GPUCHECK_VERBATIM
#define GPUCHECK_MAIN
#include "suite.h"

void release_event(void *event)
{
    GPUC_CALL(CL(ReleaseEvent)(event));
}

void release_mem(void *memory)
{
    GPUC_CALL(CL(ReleaseMemObject)(memory));
}

void release_program(void *program)
{
    GPUC_CALL(CL(ReleaseProgram)(program));
}

void release_kernel(void *kernel)
{
    GPUC_CALL(CL(ReleaseKernel)(kernel));
}
