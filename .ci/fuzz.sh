#!/usr/bin/env bash
# Usage: .ci/fuzz.sh SECONDS
# Fuzzes the native API and vk_mem_alloc.h on the simulated device, on one core, under ASan and UBSan. The corpus
# stays in build-fuzz/api-corpus for the next run. An input that violates an invariant is saved as build-fuzz/api-crash-*:
# pass that file to build-fuzz/tests/fuzz/api/api_fuzzer to reproduce the failure.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

[[ $# == 1 && $1 =~ ^[1-9][0-9]*$ ]] || die "usage: .ci/fuzz.sh SECONDS"
install_missing "${packages[@]}" clang-22 libclang-rt-22-dev
build_preset fuzz api_fuzzer

# Every byte sequence decodes to a valid call sequence, so random bytes are usable seeds.
corpus=build-fuzz/api-corpus
mkdir -p "$corpus"
for seed in {1..16}; do head -c 3000 /dev/urandom >"$corpus/seed-$seed"; done
nice build-fuzz/tests/fuzz/api/api_fuzzer -max_total_time="$1" -max_len=4096 -len_control=0 -timeout=120 \
    -print_final_stats=1 -artifact_prefix=build-fuzz/api- "$corpus"
