#!/usr/bin/env bash
# Installs missing packages, builds everything and runs the tests. Arguments go to CTest.
# ASHLAR_PRESET selects a preset of CMakePresets.json; the default is "release".
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "$0")")/common.sh"

preset=${ASHLAR_PRESET:-release}
install_missing "${packages[@]}"
build_preset "$preset"
cd "$root"
ctest --preset "$preset" "$@"
