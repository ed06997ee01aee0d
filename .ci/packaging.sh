#!/usr/bin/env bash
# Integrates Ashlar by each method in docs/installing.md, outside the checkout, and runs tests/packaging with it.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$work}

# run_quietly COMMAND...: shows the output only if it fails.
run_quietly() { "$@" >"$work/log" 2>&1 || die "failed: $*"$'\n'"$(tail -n 60 "$work/log")"; }

# build_project SOURCE BUILD OPTIONS...: unoptimised and in unity files, which is the quickest.
build_project() {
    run_quietly cmake -G Ninja -S "$1" -B "$2" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "${@:3}"
    run_quietly cmake --build "$2"
}

# test_consumer NAME OPTIONS...: builds and runs the programs. None of Ashlar's flags may reach them.
test_consumer() {
    build_project consumer "$1" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}"
    for program in native drop_in placement; do run_quietly "$1/$program"; done
    local commands
    commands=$(grep '"command".* -o CMakeFiles/' "$1/compile_commands.json")
    if grep -E ' -[DOUWfg]' <<<"$commands"; then die "$1: flags have leaked"; fi
}

# test_c_consumer NAME OPTIONS...: a project without a C++ compiler of its own.
test_c_consumer() {
    build_project consumer/c_only "$1" "${@:2}"
    run_quietly "$1/drop_in"
}

# test_subproject NAME OPTIONS...: as part of another project, Ashlar needs no package, builds no tool and installs nothing.
test_subproject() {
    test_consumer "$@" -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,CLI11,benchmark,nlohmann_json}=ON
    if grep -E '/(tools|tests|bench)/' "$1/compile_commands.json"; then die "$1: more than the library was built"; fi
    run_quietly cmake --install "$1" --prefix "$1-installed"
    [[ ! -e $1-installed ]] || die "$1: Ashlar was installed with its parent"
}

copy_sources() {
    mkdir source
    (cd "$root" && git ls-files -z --cached --others --exclude-standard |
        tar --create --null --ignore-failed-read --files-from=-) | tar --extract --directory=source
    cp -r source/tests/packaging consumer
    git -C source init --quiet --initial-branch=main
    git -C source add --all
    git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Snapshot
}

# install_prefix NAME OPTIONS...: installs, then moves the prefix, so that no path in it may be absolute.
install_prefix() {
    build_project source build -DCMAKE_BUILD_TYPE=None -DASHLAR_BUILD_TESTS=OFF "${@:2}"
    run_quietly cmake --install build --prefix "$work/staging"
    mv staging "$1"
    [[ ! -e $1/include/vk_mem_alloc.h && ! -e $1/include/vma ]] || die "$1: a real VMA would be overwritten"
}

build_packages() {
    run_quietly cpack --config build/CPackConfig.cmake -G 'TGZ;DEB' -B packages
    mkdir tar
    tar --extract --file=packages/ashlar-0.1.0-Linux.tar.gz --strip-components=1 --directory=tar
    dpkg-deb --extract packages/ashlar_0.1.0_*.deb deb
    dpkg-deb --field packages/ashlar_0.1.0_*.deb Depends | grep 'libvulkan-dev.*libstdc++'
}

# test_pkg_config PREFIX
test_pkg_config() (
    PKG_CONFIG_PATH=$(dirname "$(find "$work/$1" -name ashlar.pc)")
    export PKG_CONFIG_PATH
    pkg-config --exact-version=0.1.0 ashlar
    for pair in native:ashlar placement:ashlar drop_in:ashlar-vma; do
        read -ra flags <<<"$(pkg-config --cflags --libs "${pair#*:}" vulkan)"
        run_quietly c++ -std=c++17 "consumer/${pair%:*}.cpp" "${flags[@]}" -o program
        LD_LIBRARY_PATH=$(pkg-config --variable=libdir ashlar) run_quietly ./program
    done
    read -ra flags <<<"$(pkg-config --static --cflags --libs ashlar-vma)"
    run_quietly cc -std=c99 consumer/c_only/drop_in.c "${flags[@]}" -o program
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir ashlar) run_quietly ./program
)

# test_command PREFIX: it must find its layers, traces and layouts.
test_command() (
    ashlar=$work/$1/bin/ashlar
    cd "$(mktemp --directory --tmpdir="$work")"
    [[ $("$ashlar" --version) == "ashlar 0.1.0" ]] || die "$1: the version is wrong"
    run_quietly xvfb-run --auto-servernum "$ashlar" record -o cube.trace -- vkcube --c 10
    [[ $(grep -c '^n$' cube.trace) == 10 ]] || die "$1: vkcube's 10 frames were not recorded"
    run_quietly "$ashlar" replay cube.trace --device arm-mali-g68 --verify
    run_quietly xvfb-run --auto-servernum "$ashlar" run --device arm-mali-g68 --format json -o run.json -- vkcube --c 10
    grep -q '"frames": 10,' run.json || die "$1: vkcube's 10 frames were not emulated"
    run_quietly "$ashlar" replay chromium-angle --max-events 500 --verify --defragment
)

# test_prefix PREFIX
test_prefix() {
    test_consumer "use-${1//\//-}" -DCMAKE_PREFIX_PATH="$work/$1"
    test_c_consumer "use-c-${1//\//-}" -DCMAKE_PREFIX_PATH="$work/$1"
    build_project consumer/tools "use-tools-${1//\//-}" -DCMAKE_PREFIX_PATH="$work/$1"
    run_quietly "use-tools-${1//\//-}/tool_libraries"
    test_pkg_config "$1"
    test_command "$1"
}

# The installed packages must load in a consumer's older CMake, and the headers must compile with its older compiler.
test_old_consumer() (
    install_conda_packages "$root/.cache/cmake-3.21" cmake=3.21
    export PATH=$root/.cache/cmake-3.21/bin:$PATH CC=gcc-12 CXX=g++-12
    test_consumer use-old -DCMAKE_PREFIX_PATH="$work/old"
    test_c_consumer use-c-old -DCMAKE_PREFIX_PATH="$work/old"
    build_project "$root/tests/vulkan_backend/vma/builds/package" use-old-vma -DVulkanMemoryAllocator_DIR="$work/old/share/ashlar/single-header"
    run_quietly use-old-vma/engine
)

test_single_header() {
    mkdir alone
    cp static/share/ashlar/single-header/vk_mem_alloc.h alone
    run_quietly c++ -std=c++17 -Ialone -DVMA_IMPLEMENTATION consumer/drop_in.cpp -lvulkan -o program
    run_quietly ./program
}

install_missing "${packages[@]}" g++-12 git pkg-config dpkg-dev file vulkan-tools xvfb xauth
cd "$work"
copy_sources
run_stage "FetchContent" test_subproject fetched -DASHLAR_GIT_URL="file://$work/source"
run_stage "add_subdirectory, shared" test_subproject added -DASHLAR_CHECKOUT_DIR="$work/source" -DBUILD_SHARED_LIBS=ON
run_stage "add_subdirectory, from C" test_c_consumer added-c -DASHLAR_CHECKOUT_DIR="$work/source"
run_stage "install static" install_prefix static
run_stage "CPack" build_packages
run_stage "install shared" install_prefix shared -DBUILD_SHARED_LIBS=ON
rm -rf build
run_stage "install the library with GCC 12" install_prefix old -DASHLAR_BUILD_TOOLS=OFF -DCMAKE_CXX_COMPILER=g++-12
rm -rf source build # The installed files must not depend on them.
for prefix in static shared tar deb/usr; do
    run_stage "find_package, pkg-config and the command from $prefix" test_prefix "$prefix"
done
run_stage "find_package with CMake 3.21 and GCC 12" test_old_consumer
run_stage "single header" test_single_header
echo "Packaging passed in $SECONDS s"
