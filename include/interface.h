/* gpucheck: write a GPU kernel test once, and run it on every OpenCL, CUDA, HIP and Level Zero device.
 *
 *     #define GPUCHECK_MAIN        in one file; or GPUCHECK_IMPLEMENTATION, and call gpuc_main yourself
 *     #include "gpucheck.h"
 *
 * The interface comes first and the implementation after it. Each part opens with its path in the project.
 * Copyright (c) 2027 The gpucheck authors. SPDX-License-Identifier: MIT */
#ifndef GPUCHECK_H
#define GPUCHECK_H

#define GPUCHECK_VERSION_MAJOR 0
#define GPUCHECK_VERSION_MINOR 1
#define GPUCHECK_VERSION_PATCH 0
#define GPUC_IMPL_SPELL(major, minor, patch) #major "." #minor "." #patch
#define GPUC_IMPL_SPELL_VALUES(major, minor, patch) GPUC_IMPL_SPELL(major, minor, patch)
/* A string, such as "1.2.3". */
#define GPUCHECK_VERSION \
    GPUC_IMPL_SPELL_VALUES(GPUCHECK_VERSION_MAJOR, GPUCHECK_VERSION_MINOR, GPUCHECK_VERSION_PATCH)

#include "include/tests.h"

#include "include/checks.h"

#include "include/launch.h"

#include "include/device.h"

#include "include/accuracy.h"

#include "include/files.h"

#include "include/grids.h"

#include "include/data.h"

#include "include/timing.h"

#include "include/exceptions.h"

#endif
