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
#define GPUC_SPELL(major, minor, patch) #major "." #minor "." #patch
#define GPUC_SPELL_VALUES(major, minor, patch) GPUC_SPELL(major, minor, patch)
/* A string, such as "1.2.3". */
#define GPUCHECK_VERSION \
    GPUC_SPELL_VALUES(GPUCHECK_VERSION_MAJOR, GPUCHECK_VERSION_MINOR, GPUCHECK_VERSION_PATCH)

#include "src/api/public/tests.h"

#include "src/api/public/checks.h"

#include "src/api/public/launch.h"

#include "src/api/public/device.h"

#include "src/api/public/accuracy.h"

#include "src/api/public/files.h"

#include "src/api/public/grids.h"

#include "src/api/public/data.h"

#include "src/api/public/timing.h"

#include "src/api/public/exceptions.h"

#endif
