#!/bin/sh
# What `make run` and `make test` need: compilers, Python, and PoCL as a device that needs no GPU.
set -eu
. scripts/packages.sh

install_packages gcc g++ libc6-dev python3 pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers
