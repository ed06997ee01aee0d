#!/usr/bin/env bash
# Tests the Tracy listener against Tracy's client, and bounds the instructions that a tag adds.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

programs=build/tests/vulkan_backend/profiling

build_programs() {
    install_conda_packages "$root/.cache/tracy" tracy-profiler-client
    cmake --preset release "-DASHLAR_TRACY_DIR=$root/.cache/tracy" >/dev/null
    cmake --build --preset release --target profiling_tracy profiling_instruction_counts
}

# The client listens on every interface and broadcasts its presence, so it gets a namespace with only a loopback.
test_tracy() {
    TRACY_NO_INVARIANT_CHECK=1 TRACY_NO_SYS_TRACE=1 \
        unshare --map-root-user --net sh -c "ip link set lo up && exec $programs/profiling_tracy"
}

# count_instructions INTERFACE MODE: per creation and destruction.
count_instructions() {
    local profile=$programs/callgrind.out step_count
    step_count=$(valgrind --quiet --tool=callgrind --callgrind-out-file="$profile" --collect-atstart=no \
        --toggle-collect='*run_measured_loop*' "$programs/profiling_instruction_counts" "$@") || return
    echo $(($(sed -n 's/^totals: //p' "$profile") / step_count))
}

check_tag_overhead() {
    local interface untagged_count tagged_count
    for interface in native vma slice; do
        untagged_count=$(count_instructions "$interface" untagged)
        tagged_count=$(count_instructions "$interface" tagged)
        echo "$interface: $untagged_count instructions untagged, $tagged_count tagged"
        ((untagged_count > 0 && 100 * tagged_count <= 115 * untagged_count)) ||
            die "a tag adds more than 15% to $interface"
    done
}

install_missing "${packages[@]}" iproute2 valgrind
run_stage "build" build_programs
run_stage "Tracy" test_tracy
run_stage "instructions of tags" check_tag_overhead
