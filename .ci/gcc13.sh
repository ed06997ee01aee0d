#!/usr/bin/env bash
# Usage: .ci/gcc13.sh [TARGET...]
# Repeats the C++ compile commands of build/ with GCC 13, the oldest compiler that the tools support, and -fsyntax-only.
# Build the targets first, so that their generated sources exist. The default is all.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

prefix=$root/.cache/gcc-13
install_conda_packages "$prefix" gxx=13
compiler="${prefix@Q}/bin/g++ --sysroot=/ -idirafter /usr/include/$(cc -print-multiarch) -fsyntax-only"

# Ninja also lists the targets that compile_commands.json omits. sed replaces the compiler and removes the output options.
cd build
commands=$(ninja -t commands "${@:-all}" | sed -nE "s|^([^ ]+ )?[^ ]*\+\+[^ ]* (.*) -MD -MT .* -c (.*)|$compiler \2 \3|p")
[[ -n $commands ]] || die "build/ has no C++ compile command for ${*:-all}"
xargs --delimiter='\n' --max-procs="$CMAKE_BUILD_PARALLEL_LEVEL" --max-args=1 sh -c <<<"$commands"
echo "GCC 13 compiles all $(wc -l <<<"$commands") translation units"
