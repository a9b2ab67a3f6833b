#!/bin/sh
# What `make lint` and `make test-all` need. What Debian lacks comes from conda-forge, into .deps/.
set -eu
. scripts/packages.sh

deps=$(mkdir -p .deps && cd .deps && pwd -P)

# install_from_conda FOLDER PACKAGE...
install_from_conda() {
    folder=$deps/$1
    shift
    [ "$(cat "$folder/.installed" 2>/dev/null)" != "$*" ] || return 0
    echo "installing with micromamba, in $folder: $*"
    rm -rf "$folder"
    micromamba create -q -y -p "$folder" -c conda-forge "$@"
    echo "$*" > "$folder/.installed"
}

# Tools
install_packages clang clang-format clang-tidy libclang-rt-dev mypy libmpfr-dev locales

# OpenCL
install_packages ocl-icd-opencl-dev mesa-opencl-icd oclgrind
install_from_conda intel intel-opencl-rt
install_from_conda pocl pocl-cpu=7.1

# CUDA and HIP
install_packages libamdhip64-dev
install_from_conda cuda cuda-nvrtc cuda-driver-dev cuda-cudart-dev cuda-nvrtc-dev
install_from_conda hip hip-runtime-amd=6.3.3

# Level Zero, and clang's routes from OpenCL C
install_packages libze-dev clang-15 llvm-spirv-15 libclc-15 spirv-tools
install_from_conda level-zero level-zero
