#!/usr/bin/env bash
# Builds and runs programs that use the single header as engines do, and compiles it with each compiler, standard
# and version of the Vulkan headers.
#   single_header.sh [BUILD_DIRECTORY [VULKAN_1_4_INCLUDE_DIRECTORY]]     The defaults are those that .ci/run makes.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

build_directory=$(realpath "${1:-build}")
new_headers=${2:-.cache/vulkan-1.4/include}
[[ -f $new_headers/vulkan/vulkan_core.h ]] || die "there are no Vulkan headers in $new_headers; .ci/run installs them"
volk=$(sed -n 's/^ASHLAR_VOLK_DIR:PATH=//p' "$build_directory/CMakeCache.txt")
sources=tests/vulkan_backend/vma/builds
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
package=$work/prefix/share/ashlar/single-header
strict_flags=(-Wall -Wextra -Wshadow -Wconversion -Werror -fno-exceptions -fno-rtti "-I$package")

install_beside_vma() {
    local vma_files=(include/vk_mem_alloc.h include/vma/vk_mem_alloc.h
        share/cmake/VulkanMemoryAllocator/VulkanMemoryAllocatorConfig.cmake)
    for file in "${vma_files[@]}"; do
        install -D <(echo '#error "the real VMA"') "$work/prefix/$file"
    done
    cmake --build "$build_directory" --target single-header >/dev/null
    cmake --install "$build_directory" --component single-header --prefix "$work/prefix" >/dev/null
    for file in "${vma_files[@]}"; do
        grep -q 'the real VMA' "$work/prefix/$file" || die "$file was overwritten"
    done
}

# test_package REQUESTED_VERSION EXPECTED_OUTPUT
test_package() {
    cmake -S $sources/package -B "$work/engine" -G Ninja -DREQUESTED_VERSION="$1" -DCMAKE_PREFIX_PATH="$work/prefix" \
        -DVulkanMemoryAllocator_DIR="$package" >/dev/null
    cmake --build "$work/engine"
    [[ $("$work/engine/engine") == "$2" ]] || die "asking for version '$1' did not give the structures of $2"
}

# test_program COMPILER ARGUMENTS...
test_program() {
    echo "$*"
    "$1" -std=c++17 "${strict_flags[@]}" "${@:2}" -ldl -o "$work/program"
    "$work/program"
}

test_programs() {
    cc -c "$volk/volk.c" -o "$work/volk.o"
    test_program g++ $sources/supplied_functions.cpp
    test_program g++ $sources/global_pointers.cpp
    test_program clang++-22 -DFROM_NAMESPACE $sources/global_pointers.cpp
    test_program g++ $sources/debug_macros.cpp "$work/volk.o"
    test_program g++ $sources/leak_origins.cpp -lvulkan
    test_program clang++-22 -I$sources/windows $sources/win32_handles.cpp -lvulkan

    # The header must also compile as a source file with another name.
    cp "$package/vk_mem_alloc.h" "$work/gpu_memory.cpp"
    g++ -std=c++17 "${strict_flags[@]}" -DVMA_IMPLEMENTATION -DASHLAR_VMA_NATIVE_API -c "$work/gpu_memory.cpp" \
        -o "$work/implementation.o"
    test_program g++ -std=c++20 $sources/native_api.cpp "$work/implementation.o" -lvulkan
}

# GCC 12 and Clang 14 represent the older compilers of applications.
# Some of GCC's warnings come only from its optimiser, which is slow: it runs once for each standard.
compile_matrix() {
    local compiler standard headers mode_flags
    printf '#define VMA_IMPLEMENTATION\n#include "vk_mem_alloc.h"\n' >"$work/implementation.cpp"
    for headers in "" "$new_headers"; do
        for compiler in gcc clang-22 gcc-12 clang-14; do
            $compiler -std=c99 -pedantic -Wall -Wextra -Werror "-I$package" ${headers:+-isystem "$headers"} \
                -fsyntax-only $sources/package/caller.c
            for standard in 17 20; do
                echo "$compiler, C++$standard, ${headers:-system headers}"
                case $compiler$standard${headers:+new} in
                gcc17) mode_flags=(-O2 -DNDEBUG -c -o /dev/null) ;;
                gcc20new) mode_flags=(-O3 -c -o /dev/null) ;;
                *) mode_flags=(-fsyntax-only) ;;
                esac
                $compiler -std=c++$standard "${strict_flags[@]}" ${headers:+-isystem "$headers"} "${mode_flags[@]}" \
                    "$work/implementation.cpp"
            done
        done
    done
}

install_missing clang-22 g++-12 clang-14
run_stage "install beside a real VMA" install_beside_vma
run_stage "find_package" test_package "" 3.3
run_stage "find_package for 3.4" test_package 3.4 3.4
run_stage "programs" test_programs
run_stage "compilers, standards and headers" compile_matrix
