#!/usr/bin/env bash
# Builds the library for other platforms, and runs its tests there on the simulated device.
# The arguments choose among: windows arm64 x86 libc++. With none, all run.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

# build_and_test NAME C_COMPILER CXX_COMPILER OPTIONS...: unoptimised, with assertions, and with warnings as errors.
build_and_test() {
    cmake -G Ninja -S tests/platforms -B "build-$1" -DCMAKE_C_COMPILER="$2" -DCMAKE_CXX_COMPILER="$3" \
        -DCMAKE_CXX_STANDARD=17 -DCMAKE_CXX_SCAN_FOR_MODULES=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
        -DASHLAR_WARNINGS_AS_ERRORS=ON "${@:4}" >/dev/null
    cmake --build "build-$1" -- -k 0
    ctest --test-dir "build-$1" --parallel "${CTEST_PARALLEL_LEVEL:-$core_count}" --output-on-failure --no-tests=error
}

# The tests are C++23, which Debian 12's cross compilers (GCC 12) do not support, so these come from conda-forge.
test_windows() {
    local prefix=$root/.cache/gcc-windows
    install_conda_packages "$prefix" gxx_impl_win-64=15
    install_missing wine wine64
    export WINEPREFIX=$root/.cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    mkdir -p "$WINEPREFIX"
    wineboot --init
    build_and_test windows "$prefix"/bin/x86_64-w64-mingw32-{gcc,g++} -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_CROSSCOMPILING_EMULATOR=wine -DCMAKE_CXX_FLAGS=-Wa,-mbig-obj -DCMAKE_EXE_LINKER_FLAGS=-static
}

test_arm64() {
    local prefix=$root/.cache/gcc-arm64 triple=aarch64-conda-linux-gnu
    install_conda_packages "$prefix" gxx_impl_linux-aarch64=15
    install_missing qemu-user
    QEMU_LD_PREFIX=$prefix/$triple/sysroot build_and_test arm64 "$prefix/bin/$triple"-{gcc,g++} -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DCMAKE_EXE_LINKER_FLAGS='-static-libstdc++ -static-libgcc'
}

# conda-forge has no GCC for 32-bit x86. Zig bundles Clang with libc++ and musl for that target.
# Its linker driver rejects --dependency-file.
test_x86() {
    local prefix=$root/.cache/zig
    install_conda_packages "$prefix" zig=0.15
    ZIG_GLOBAL_CACHE_DIR=$prefix/cache build_and_test x86 "$prefix/bin/zig;"{cc,c++}";--target=x86-linux-musl" \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CROSSCOMPILING_EMULATOR=env -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF
}

test_libc++() {
    install_missing clang-22 libc++-22-dev libc++abi-22-dev
    # Debian's shared libc++ may be older than these headers.
    build_and_test libc++ clang-22 clang++-22 -DCMAKE_CXX_FLAGS=-stdlib=libc++ \
        -DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++
}

(($#)) || set -- windows arm64 x86 libc++
for platform; do
    has_command "test_$platform" || die "unknown platform $platform: expected windows, arm64, x86 or libc++"
done
install_missing "${packages[@]}"
for platform; do run_stage "$platform" "test_$platform"; done
echo "Passed on $* in $SECONDS s"
