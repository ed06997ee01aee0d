#!/usr/bin/env bash
# Prints the library's line coverage by directory, and fails if the total is under 95%.
# build-coverage/coverage.txt lists the lines that did not run.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

suites=(base placement allocator vulkan_backend defragmentation streaming vma api_fuzz)
install_missing "${packages[@]}" gcovr jq
for suite in "${suites[@]}"; do build_preset coverage "${suite}_test"; done
find build-coverage -name '*.gcda' -delete
ctest --test-dir build-coverage --output-on-failure --parallel "$core_count" --tests-regex "^($(IFS='|' && echo "${suites[*]}"))\$"

gcovr build-coverage -j "$core_count" --filter '(base|tlsf|buddy|linear|allocator|vulkan_backend)/' --json >build-coverage/coverage.json
# gcovr counts a template's line once for each instantiation. Here a line is covered if any instantiation ran it.
jq --raw-output '.files[] | .file as $file | .lines | map(select(.["gcovr/noncode"] | not)) | group_by(.line_number)[] |
    "\($file):\(.[0].line_number) \(map(.count) | add)"' build-coverage/coverage.json |
    awk '{ directory = $1; sub(/\/(include\/.*|[^\/]*)$/, "", directory); ++lines[directory]; ++total }
        $2 > 0 { ++covered[directory]; ++total_covered }
        $2 == 0 { print $1 >"build-coverage/coverage.txt" }
        END {
            for (directory in lines) printf "%-26s %5.1f%% of %d lines\n", directory, 100 * covered[directory] / lines[directory], lines[directory] | "sort"
            close("sort")
            printf "%-26s %5.1f%% of %d lines\n", "total", 100 * total_covered / total, total
            exit total_covered < 0.95 * total
        }' || die "line coverage is under 95%"
