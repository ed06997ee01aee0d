#!/usr/bin/env bash
# Runs vkcube, the example and the drop-in suite on Ashlar and on VMA under `ashlar run`, with validation, on each bundled
# layout or on those given as arguments. It needs the build of the ci preset, which .ci/run makes.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$work}

# check_run LAYOUT PROGRAM ARGUMENTS...: the run must pass, allocate memory, leak nothing and print no validation error.
check_run() {
    local condition='.device_allocations > 0 and .leaked_memory_objects + .warning_count == 0'
    rm -f "$work/report.json"
    if ! build/ashlar run --device "$1" --format json -o "$work/report.json" -- "${@:2}" >"$work/log" 2>&1 ||
        ! jq --exit-status "$condition" "$work/report.json" >/dev/null || grep -q 'VUID-' "$work/log"; then
        die "FAILED under $1: ${*:2}"$'\n'"$(tail -n 60 "$work/log" "$work/report.json")"
    fi
}

install_missing "${packages[@]}" jq vulkan-tools xvfb xauth
[[ -x build/tests/vulkan_backend/vma/vma_real_test ]] || die "the drop-in suite on VMA is not built: run .ci/run first"
layouts=("$@")
((${#layouts[@]})) || mapfile -t layouts < <(basename --suffix=.json data/devices/*.json)

build/docs/examples/ashlar-example "$work/expected.png" >/dev/null
for layout in "${layouts[@]}"; do
    start=$SECONDS
    check_run "$layout" xvfb-run --auto-servernum vkcube --validate --c 10
    jq --exit-status '.frames == 10' "$work/report.json" >/dev/null || die "vkcube's frame count is not 10 under $layout"
    check_run "$layout" build/docs/examples/ashlar-example --validate "$work/actual.png"
    cmp "$work/expected.png" "$work/actual.png" || die "the example's picture differs under $layout"
    for suite in vma vma_real; do check_run "$layout" "build/tests/vulkan_backend/vma/${suite}_test"; done
    echo "$layout: passed in $((SECONDS - start)) s"
done
