# find_package(gpucheck). It lies in PREFIX/share/cmake/gpucheck, and PREFIX may have been moved.
if(CMAKE_VERSION VERSION_LESS 3.21)
    set(gpucheck_FOUND FALSE)
    set(gpucheck_NOT_FOUND_MESSAGE "gpucheck's package needs CMake 3.21")
    return()
endif()
cmake_policy(VERSION 3.21)

include("${CMAKE_CURRENT_LIST_DIR}/gpucheck-functions.cmake")
get_filename_component(_gpucheck_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
_gpucheck_add_target("${_gpucheck_prefix}/include")
unset(_gpucheck_prefix)
