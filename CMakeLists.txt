# For add_subdirectory and FetchContent. gpucheck itself is built, tested and installed by its Makefile.
cmake_minimum_required(VERSION 3.21)

file(STRINGS include/interface.h gpucheck_version REGEX "^#define GPUCHECK_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM gpucheck_version REPLACE "[^0-9]" "")
list(JOIN gpucheck_version "." gpucheck_version)
project(gpucheck VERSION ${gpucheck_version} LANGUAGES NONE)

# A copy, so that folders such as src/ stay off the user's include path.
configure_file(gpucheck.h include/gpucheck.h COPYONLY)
include(packaging/gpucheck-functions.cmake)
_gpucheck_add_target("${PROJECT_BINARY_DIR}/include" GLOBAL)
