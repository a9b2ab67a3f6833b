/* What the two halves of the faulty OpenCL driver share. */
#ifndef FAULTY_OPENCL_H
#define FAULTY_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <stdlib.h>

#ifndef PREFIX
#define PREFIX "FAULTY_"
#endif
#define SETTING(name) getenv(PREFIX name)

__attribute__((visibility("hidden"))) void add_regressions(cl_icd_dispatch *table);

#endif
