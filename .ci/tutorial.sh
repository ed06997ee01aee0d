#!/usr/bin/env bash
# Installs build/, which must have VMA's plug-in, and runs the steps of docs/new-algorithm.md outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
export PREFIX=$work/prefix XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$work}
export PATH=$PREFIX/bin:$PATH

# print_code_blocks LANGUAGE
print_code_blocks() {
    awk -v fence='```'"$1" '/^```/ { is_inside = $0 == fence; next } is_inside' "$root/docs/new-algorithm.md"
}

cmake --install build --prefix "$PREFIX" >/dev/null
mkdir "$work/project"
cd "$work/project"
print_code_blocks cpp >worst_fit.cpp
print_code_blocks cmake >CMakeLists.txt
print_code_blocks sh | bash -eu

for name in worst-fit tlsf buddy vma; do
    grep --quiet "<title>$name</title>" mlp.svg || die "mlp.svg has no point for $name"
done
# The page's last CMake block has built Ashlar's single header as a peer.
ashlar replay mlp.trace --plugin build/other-ashlar.so --verify
ashlar compare mlp.trace --plugin build/other-ashlar.so --algorithms tlsf --format json |
    jq --exit-status '[.ranking[] | select(.rank)] | length == 2'
