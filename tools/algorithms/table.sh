#!/usr/bin/env bash
# Prints the table in docs/algorithms.md, which is the same on any machine. It needs build/ashlar and jq.
# With --update, it replaces the table in that page instead.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/../..
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

# Each size becomes a power of two, and its own alignment.
"$root/build/ashlar" generate assets-5000 |
    awk '$1 == "a" { for (size = 1; size < $4;) size *= 2; $4 = $5 = size } { print }' >"$temporary_directory/powers-of-two.trace"

algorithms=tlsf,best-fit,first-fit,segregated-fit,buddy,buddy-plain,linear
table=$("$root/build/ashlar" compare "$temporary_directory/powers-of-two.trace" assets-5000 frames small-20000 streaming-400 \
    --bundled --algorithms $algorithms --repeats 0 --format json |
    jq --raw-output --arg names $algorithms '
        def format_two_decimals: . * 100 | round | tostring | .[:-2] + "." + .[-2:];
        def format_row: "| " + join(" | ") + " |";
        ($names | split(",")) as $names |
        (["trace"] + $names | format_row), "|---" + "|--:" * ($names | length) + "|",
        (.traces[] | [.trace, ($names[] as $name | .results[] | select(.algorithm == $name) |
            if .failed > 0 then "fails" else (.committed_per_live | format_two_decimals) end + " / " +
            (.span_per_lower_bound | format_two_decimals))] | format_row)')

if [[ ${1:-} == --update ]]; then
    sed --in-place "/^| trace |/,/^$/c ${table//$'\n'/\\n}\n" "$root/docs/algorithms.md"
else
    echo "$table"
fi
