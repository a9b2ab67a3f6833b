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
    micromamba create -y -p "$folder" -c conda-forge "$@"
    echo "$*" > "$folder/.installed"
}

# unpack_from_debian FOLDER PACKAGE...
unpack_from_debian() {
    folder=$deps/$1
    shift
    [ "$(cat "$folder/.installed" 2>/dev/null)" != "$*" ] || return 0
    echo "unpacking Debian packages, in $folder: $*"
    rm -rf "$folder"
    mkdir "$folder"
    apt-cache show "$@" >/dev/null 2>&1 || $([ "$(id -u)" = 0 ] || echo sudo) apt-get update -qq
    (cd "$folder" && apt-get download -qq "$@" && for deb in *.deb; do dpkg -x "$deb" . && rm "$deb"; done)
    echo "$*" > "$folder/.installed"
}

# Debian's piglit unpacks to 2 GB, so this takes only its OpenCL tests, their tester and its runner.
unpack_piglit() {
    [ ! -e "$deps/piglit" ] || return 0
    echo "unpacking part of Debian's piglit, in $deps/piglit"
    scratch=$(mktemp -d "$deps/piglit.XXXXXX")
    (cd "$scratch" && apt-get download -qq piglit)
    dpkg-deb --fsys-tarfile "$scratch"/piglit_*.deb | tar -x -C "$scratch" --wildcards ./usr/bin/piglit \
        '*/piglit/framework' '*/piglit/tests/__init__.py' '*/piglit/tests/cl.xml.gz' '*/piglit/tests/cl/program' \
        '*/piglit/generated_tests/cl' '*/piglit/bin/cl-program-tester' '*/libpiglitutil.so.0' '*/libpiglitutil_cl.so.0'
    mv "$scratch"/usr/bin/piglit "$scratch"/usr/lib/*/piglit/
    mv "$scratch"/usr/lib/*/piglit "$deps/piglit"
    rm -rf "$scratch"
}

# Tools
install_packages clang clang-format clang-tidy libclang-rt-dev mypy libmpfr-dev libgtest-dev locales python3-numpy valgrind

# The tools that drive test programs, and a browser for the HTML report
install_packages cmake meson llvm-15-tools perl bazel-bootstrap chromium

# OpenCL
install_packages ocl-icd-opencl-dev mesa-opencl-icd oclgrind libclblast-dev
install_from_conda actionlint actionlint
install_from_conda intel intel-opencl-rt
install_from_conda pocl pocl-cpu=7.1

# CUDA and HIP
install_packages libamdhip64-dev hipcc libamd-comgr-dev llvm-15
install_from_conda cuda cuda-nvrtc cuda-driver-dev cuda-cudart-dev cuda-nvrtc-dev
install_from_conda hip hip-runtime-amd=6.3.3

# Level Zero, and clang's routes from OpenCL C
install_packages libze-dev clang-15 llvm-spirv-15 libclc-15 spirv-tools
install_from_conda level-zero level-zero
# Intel's GPU driver and libocloc. Installed, they would add a platform to every OpenCL program's list.
install_packages libclang-cpp14
unpack_from_debian intel-gpu intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14 libllvmspirvlib14

# The example plug-in. Unified Runtime's interface changes from release to release.
install_from_conda unified-runtime intel-cmplr-lib-ur=2025.3 intel-sycl-rt=2025.3

# Packaging, and the header under nvcc
install_packages cmake git groff-base meson ninja-build pkgconf
install_from_conda nvcc cuda-nvcc-impl=13.2

# Other platforms
install_packages g++-mingw-w64-x86-64-win32 wine wine64
install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user gcc-i686-linux-gnu libc6-dev-i386-cross musl-tools

# piglit's corpus
install_packages python3-mako python3-six libegl1
unpack_piglit
