#!/usr/bin/env bash
# Builds the benchmarks and runs them with the given arguments; see --help.
# To measure VMA too, set ASHLAR_VMA_DIR to the prefix that holds include/vma/vk_mem_alloc.h. The build remembers it.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "$0")")/../tools/common.sh"

# Standard output belongs to the report.
{
    install_missing "${packages[@]}"
    if [[ -n ${ASHLAR_VMA_DIR:-} ]]; then
        cmake -S "$root" --preset release "-DASHLAR_VMA_DIR=$(readlink -f "$ASHLAR_VMA_DIR")" >/dev/null
    fi
    build_preset release ashlar_bench
} >&2 </dev/null

exec "$root/build/bench/ashlar-bench" "$@"
