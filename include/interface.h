/* gpucheck: write a GPU kernel test once, and run it on every OpenCL, CUDA, HIP and Level Zero device.
 *
 *     #define GPUCHECK_MAIN        in one file; or GPUCHECK_IMPLEMENTATION, and call gpuc_main yourself
 *     #include "gpucheck.h"
 *
 * The interface comes first and the implementation after it. Each part opens with its path in the project, so
 * search for "==== include/tests.h" and the like:
 *
 *     tests.h    tests and fixtures                 grids.h     a test for each combination of values
 *     checks.h   checks on host values, and skips   data.h      more fills, and NumPy's files
 *     kernels.h  sources and kernels                timing.h    timing what is checked
 *     buffers.h  making, filling and checking them  accuracy.h  a function's error over all inputs
 *     types.h    element types and tolerances       files.h     declarative tests
 *     launch.h   ranges, arguments and launches     device.h    queues, contexts and the vendor's API
 *     backend.h  the contract for a plug-in
 *
 * In each part the supported names come first. Those with gpuc_impl_ or GPUC_IMPL_ may change in any release.
 *
 * Copyright (c) 2027 The gpucheck authors. SPDX-License-Identifier: MIT */
#ifndef GPUCHECK_H
#define GPUCHECK_H

#define GPUCHECK_VERSION_MAJOR 0
#define GPUCHECK_VERSION_MINOR 2
#define GPUCHECK_VERSION_PATCH 0
/* The version as a string, such as "1.2.3". */
#define GPUCHECK_VERSION \
    GPUC_IMPL_SPELL_VALUES(GPUCHECK_VERSION_MAJOR, GPUCHECK_VERSION_MINOR, GPUCHECK_VERSION_PATCH)
#define GPUC_IMPL_SPELL(major, minor, patch) #major "." #minor "." #patch
#define GPUC_IMPL_SPELL_VALUES(major, minor, patch) GPUC_IMPL_SPELL(major, minor, patch)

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
